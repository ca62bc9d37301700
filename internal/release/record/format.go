package record

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FormatVersion is that of the records that this release of Berth writes. Every later one reads them.
const FormatVersion = 1

// SecretType is that of the Secrets that hold records.
const SecretType = "berth.dev/release"

const (
	releaseLabel  = "berth.dev/release"
	revisionLabel = "berth.dev/revision"
	partLabel     = "berth.dev/part"

	revisionKey = "revision"
	contentKey  = "content"

	// partSize leaves room for the revision in a Secret's 1 MiB.
	partSize = 700 << 10
	// largestContent bounds what a record may inflate to.
	largestContent = 256 << 20
)

func secretName(revision *Revision, part int) string {
	name := fmt.Sprintf("berth.%s.v%d", revision.Name, revision.Number)
	if part > 0 {
		name += fmt.Sprint(".", part)
	}
	return name
}

// pack returns the Secrets of a revision. The first has its JSON, and each a part of its gzipped content.
func pack(revision *Revision, content Content) ([]*corev1.Secret, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(compressor).Encode(content), compressor.Close()); err != nil {
		return nil, err
	}
	var secrets []*corev1.Secret
	for data := range slices.Chunk(packed.Bytes(), partSize) {
		labels := map[string]string{releaseLabel: revision.Name, revisionLabel: strconv.Itoa(revision.Number), partLabel: strconv.Itoa(len(secrets))}
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: revision.Namespace, Name: secretName(revision, len(secrets)), Labels: labels},
			Type:       SecretType,
			Data:       map[string][]byte{contentKey: data},
		})
	}
	revision.Format, revision.Parts = FormatVersion, len(secrets)
	var err error
	secrets[0].Data[revisionKey], err = json.Marshal(revision)
	return secrets, err
}

// The reasons for which a record cannot be read.
var (
	ErrDamaged     = errors.New("is damaged")
	ErrLaterFormat = errors.New("was written by a later Berth")
)

// revisionIn reads the first Secret of a record. If it cannot, the revision is Unreadable.
func revisionIn(head *corev1.Secret) *Revision {
	release := Release{Namespace: head.Namespace, Name: head.Labels[releaseLabel]}
	unreadable := &Revision{Release: release, Number: numberIn(head, revisionLabel), Started: head.CreationTimestamp.UTC()}
	revision := &Revision{Release: release}
	switch err := json.Unmarshal(head.Data[revisionKey], revision); {
	case revision.Format > FormatVersion:
		unreadable.MarkUnreadable(fmt.Errorf("the record %s/%s %w: it has the format %d, and this one reads up to %d, so upgrade it",
			head.Namespace, head.Name, ErrLaterFormat, revision.Format, FormatVersion))
	case err != nil, revision.Number != unreadable.Number, revision.Parts < 1, !slices.Contains([]Status{Pending, Deployed, Failed}, revision.Status):
		unreadable.MarkUnreadable(damaged(unreadable))
	default:
		return revision
	}
	return unreadable
}

// MarkUnreadable notes in memory that a revision's record cannot be used.
func (r *Revision) MarkUnreadable(cause error) {
	r.Status, r.Description, r.Err = Unreadable, cause.Error(), cause
}

// damaged quotes nothing of the record, which holds Secrets.
func damaged(revision *Revision) error {
	return fmt.Errorf("the record of revision %d %w, and is passed over; to remove it, run: kubectl delete secret -n %s -l %s=%s,%s=%d",
		revision.Number, ErrDamaged, revision.Namespace, releaseLabel, revision.Name, revisionLabel, revision.Number)
}

// numberIn returns 0 for a label that is no number.
func numberIn(secret *corev1.Secret, label string) int {
	number, _ := strconv.Atoi(secret.Labels[label])
	return number
}

func contentIn(secrets []*corev1.Secret) (Content, error) {
	var packed bytes.Buffer
	for _, secret := range secrets {
		packed.Write(secret.Data[contentKey])
	}
	var content Content
	inflated, err := gzip.NewReader(&packed)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(inflated, largestContent)).Decode(&content)
	}
	if err == nil {
		// The checksum follows the JSON.
		_, err = io.Copy(io.Discard, io.LimitReader(inflated, largestContent))
	}
	return content, err
}
