package record

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/berth-dev/berth/internal/source/generated"
)

// LongestHistory is how many revisions are kept, beside the last good one.
const LongestHistory = 10

// A Store reads and writes records. After a failure, each write may be repeated.
type Store struct{ Client kubernetes.Interface }

func (s Store) list(ctx context.Context, of Release, selector labels.Set) ([]corev1.Secret, error) {
	if of.Name != "" {
		selector[releaseLabel] = of.Name
	}
	list, err := s.Client.CoreV1().Secrets(of.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String(), FieldSelector: "type=" + SecretType})
	if err != nil {
		return nil, fmt.Errorf("read the records of releases: %w", err)
	}
	return list.Items, nil
}

// Histories returns those of a namespace, or of all, in order. With a name, it returns at most that one.
func (s Store) Histories(ctx context.Context, of Release) ([]History, error) {
	heads, err := s.list(ctx, of, labels.Set{partLabel: "0"})
	if err != nil {
		return nil, err
	}
	revisions := make([]*Revision, len(heads))
	for i := range heads {
		revisions[i] = revisionIn(&heads[i])
	}
	slices.SortFunc(revisions, func(a, b *Revision) int { return cmp.Or(cmp.Compare(a.String(), b.String()), a.Number-b.Number) })
	var histories []History
	for i, revision := range revisions {
		if i == 0 || revisions[i-1].Release != revision.Release {
			histories = append(histories, nil)
		}
		histories[len(histories)-1] = append(histories[len(histories)-1], revision)
	}
	return histories, nil
}

// History is empty for a release that does not exist.
func (s Store) History(ctx context.Context, of Release) (History, error) {
	histories, err := s.Histories(ctx, of)
	return slices.Concat(histories...), err
}

// Create writes a revision with its content. Its first Secret comes last, so that none is ever half there.
func (s Store) Create(ctx context.Context, revision *Revision, content Content) error {
	secrets, err := pack(revision, content)
	if err != nil {
		return err
	}
	for _, secret := range slices.Backward(secrets) {
		wanted := applycorev1.Secret(secret.Name, secret.Namespace).WithType(secret.Type).WithLabels(secret.Labels).WithData(secret.Data)
		if _, err := s.Client.CoreV1().Secrets(secret.Namespace).Apply(ctx, wanted, metav1.ApplyOptions{FieldManager: FieldManager, Force: true}); err != nil {
			return fmt.Errorf("record revision %d: %w", revision.Number, err)
		}
	}
	return nil
}

// Update writes a revision again, without its content.
func (s Store) Update(ctx context.Context, revision *Revision) error {
	head, err := json.Marshal(revision)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(map[string]map[string][]byte{"data": {revisionKey: head}})
	if err == nil {
		_, err = s.Client.CoreV1().Secrets(revision.Namespace).Patch(ctx, secretName(revision, 0), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	}
	return err
}

// Content reads what a revision applies. The error wraps ErrDamaged if a part is missing or broken.
func (s Store) Content(ctx context.Context, revision *Revision) (Content, error) {
	var secrets []*corev1.Secret
	for part := range revision.Parts {
		secret, err := s.Client.CoreV1().Secrets(revision.Namespace).Get(ctx, secretName(revision, part), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return Content{}, damaged(revision)
		} else if err != nil {
			return Content{}, fmt.Errorf("read revision %d: %w", revision.Number, err)
		}
		secrets = append(secrets, secret)
	}
	content, err := contentIn(secrets)
	if err != nil {
		return Content{}, damaged(revision)
	}
	// Only a chart has a digest other than that of its content, and only a chart generates values.
	if content.Generated == nil {
		if digest, err := content.Digest(); err == nil && digest == revision.Digest {
			content.Generated = generated.Values{}
		}
	}
	return content, nil
}

// Trim removes the oldest revisions, but never the last good one.
func (s Store) Trim(ctx context.Context, history History) error {
	if len(history) <= LongestHistory {
		return nil
	}
	return s.Remove(ctx, history.Last().Release, slices.Concat(history[len(history)-LongestHistory:], History{cmp.Or(history.LastGood(), history.Last())}))
}

// Remove deletes all records of a release but some, and any parts that a killed run has left.
func (s Store) Remove(ctx context.Context, of Release, except History) error {
	secrets, err := s.list(ctx, of, labels.Set{})
	if err != nil {
		return err
	}
	// The last revision knows all objects, so it goes last. Each loses its first Secret first.
	slices.SortFunc(secrets, func(a, b corev1.Secret) int {
		return cmp.Or(numberIn(&a, revisionLabel)-numberIn(&b, revisionLabel), numberIn(&a, partLabel)-numberIn(&b, partLabel))
	})
	for _, secret := range secrets {
		if slices.ContainsFunc(except, func(kept *Revision) bool { return kept.Number == numberIn(&secret, revisionLabel) }) {
			continue
		}
		if err := s.Client.CoreV1().Secrets(of.Namespace).Delete(ctx, secret.Name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("remove the record %s: %w", secret.Name, err)
		}
	}
	return nil
}
