package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

// A HelmHistory is the revisions that Helm has recorded of one release, the oldest first.
type HelmHistory []*helmrelease.Release

// Last returns nil for a release that Helm has no record of.
func (h HelmHistory) Last() *helmrelease.Release {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1]
}

// Current returns the revision that "helm upgrade" would start from, or nil if the release is not installed.
func (h HelmHistory) Current() *helmrelease.Release {
	for _, revision := range slices.Backward(h) {
		if revision.Info.Status == common.StatusDeployed {
			return revision
		} else if revision.Info.Status == common.StatusUninstalled {
			break
		}
	}
	if last := h.Last(); last != nil && last.Info.Status != common.StatusUninstalled {
		return last
	}
	return nil
}

func (s Store) helmStorage(namespace string) *storage.Storage {
	return storage.Init(driver.NewSecrets(s.Client.CoreV1().Secrets(namespace)))
}

// Revisions returns the history in Berth's form, with Helm's words for each status. Nothing of that is to be stored.
func (h HelmHistory) Revisions() History {
	var history History
	for _, stored := range h {
		history = append(history, &Revision{
			Release: Release{Namespace: stored.Namespace, Name: stored.Name}, Number: stored.Version, IsHelm: true,
			Status: Status(stored.Info.Status), Description: stored.Info.Description,
			Source: stored.Chart.Name() + "-" + stored.Chart.Metadata.Version, Started: stored.Info.LastDeployed.UTC().Truncate(time.Second),
		})
	}
	return history
}

// IsServerSide reports whether the next upgrade is a server-side apply. Helm 4 keeps to the method of the last revision.
func (h HelmHistory) IsServerSide() bool {
	return len(h) > 0 && h.Last().ApplyMethod == string(helmrelease.ApplyMethodServerSideApply)
}

// HelmHistory reads the records that Helm keeps in Secrets.
func (s Store) HelmHistory(ctx context.Context, of Release) (HelmHistory, error) {
	return s.helmRecords(ctx, of.Namespace, labels.Set{"owner": "helm", "name": of.Name}.String())
}

// HelmReleases returns those that are installed in a namespace, or in all, in order. It leaves out superseded revisions.
func (s Store) HelmReleases(ctx context.Context, namespace string) ([]HelmHistory, error) {
	records, err := s.helmRecords(ctx, namespace, "owner=helm,status!="+common.StatusSuperseded.String())
	var histories []HelmHistory
	for i, stored := range records {
		if i == 0 || records[i-1].Namespace != stored.Namespace || records[i-1].Name != stored.Name {
			histories = append(histories, nil)
		}
		histories[len(histories)-1] = append(histories[len(histories)-1], stored)
	}
	return slices.DeleteFunc(histories, func(history HelmHistory) bool { return history.Current() == nil }), err
}

// helmRecords returns revisions by release and number. Like Helm, it passes over a record that cannot be decoded.
func (s Store) helmRecords(ctx context.Context, namespace, selector string) ([]*helmrelease.Release, error) {
	secrets, err := s.Client.CoreV1().Secrets(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("read the records of Helm: %w", err)
	}
	found, err := driver.NewSecrets(listedSecrets{list: secrets}).List(func(release.Releaser) bool { return true })
	var records []*helmrelease.Release
	for _, revision := range found {
		if read, isRead := revision.(*helmrelease.Release); isRead && read.Info != nil && read.Chart != nil && read.Chart.Metadata != nil {
			records = append(records, read)
		}
	}
	slices.SortFunc(records, func(a, b *helmrelease.Release) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), a.Version-b.Version)
	})
	return records, err
}

// listedSecrets hands a list to Helm's driver for decoding, since the driver's own request would take no context.
type listedSecrets struct {
	typedcorev1.SecretInterface
	list *corev1.SecretList
}

func (l listedSecrets) List(context.Context, metav1.ListOptions) (*corev1.SecretList, error) {
	return l.list, nil
}

// AppendToHelm makes a revision the last one of a Helm release. The earlier ones stay, as superseded.
// It fills in the revision's number and times.
func (s Store) AppendToHelm(history HelmHistory, next *helmrelease.Release) error {
	now := time.Now()
	next.Version, next.Info.FirstDeployed, next.Info.LastDeployed = 1, now, now
	if last := history.Last(); last != nil {
		next.Version, next.Info.FirstDeployed = last.Version+1, last.Info.FirstDeployed
	}
	records := s.helmStorage(next.Namespace)
	if err := records.Create(next); err != nil {
		return fmt.Errorf("record revision %d of the Helm release %s: %w", next.Version, next.Name, err)
	}
	for _, earlier := range history {
		if earlier.Info.Status != common.StatusDeployed {
			continue
		}
		earlier.Info.Status = common.StatusSuperseded
		if err := records.Update(earlier); err != nil {
			return fmt.Errorf("mark revision %d of the Helm release %s as superseded: %w", earlier.Version, earlier.Name, err)
		}
	}
	return nil
}
