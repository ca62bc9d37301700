package record

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

// HelmHistory reads the records that Helm keeps in Secrets.
func (s Store) HelmHistory(ctx context.Context, of Release) (HelmHistory, error) {
	// Helm's driver takes no context, so a request of our own finds out whether the cluster answers.
	selector := labels.Set{"owner": "helm", "name": of.Name}.String()
	some, err := s.Client.CoreV1().Secrets(of.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector, Limit: 1})
	if err != nil || len(some.Items) == 0 {
		return nil, err
	}
	found, err := s.helmStorage(of.Namespace).History(of.Name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("read the Helm release %s: %w", of, err)
	}
	var history HelmHistory
	for _, revision := range found {
		if read, isRead := revision.(*helmrelease.Release); isRead && read.Info != nil && read.Chart != nil && read.Chart.Metadata != nil {
			history = append(history, read)
		}
	}
	slices.SortFunc(history, func(a, b *helmrelease.Release) int { return a.Version - b.Version })
	return history, nil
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
