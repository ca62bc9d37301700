package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/release/record"
)

// An Installed is a release as its records have it, whether Berth or Helm keeps those.
type Installed struct {
	// History is not empty. Its revisions say which of the two has made them.
	History record.History
	// Content is that of the last revision, with its objects in their namespaces.
	record.Content
}

// Find looks up a release of Berth, or else one of Helm. It only reads. The error wraps ErrNoRelease if neither has it.
func (m *Manager) Find(ctx context.Context, release record.Release) (Installed, error) {
	history, err := m.History(ctx, release)
	if err != nil {
		return Installed{}, err
	}
	if len(history) > 0 {
		last := cmp.Or(history.Readable().Last(), history.Last())
		if last.Err != nil {
			return Installed{}, last.Err
		}
		content, err := m.Content(ctx, last)
		return Installed{history.Readable(), content}, err
	}
	ofHelm, err := m.HelmHistory(ctx, release)
	if err != nil || ofHelm.Current() == nil {
		return Installed{}, cmp.Or(err, fmt.Errorf("%w %s", ErrNoRelease, release))
	}
	content, err := m.helmContent(ctx, ofHelm.Last())
	return Installed{ofHelm.Revisions(), content}, err
}

// Revisions returns the history of a release of Berth, or else that of Helm, which may have uninstalled it.
func (m *Manager) Revisions(ctx context.Context, release record.Release) (record.History, error) {
	history, err := m.History(ctx, release)
	if err != nil || len(history) > 0 {
		return history, err
	}
	ofHelm, err := m.HelmHistory(ctx, release)
	if err != nil || len(ofHelm) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%w %s", ErrNoRelease, release))
	}
	return ofHelm.Revisions(), nil
}

// List returns the last revision of each release of Berth and of Helm, in a namespace or in all.
func (m *Manager) List(ctx context.Context, namespace string) ([]*record.Revision, error) {
	own, err := m.Histories(ctx, record.Release{Namespace: namespace})
	if err != nil {
		return nil, err
	}
	ofHelm, err := m.HelmReleases(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var last []*record.Revision
	for _, history := range own {
		last = append(last, history.Last())
	}
	for _, history := range ofHelm {
		last = append(last, history.Revisions().Last())
	}
	slices.SortStableFunc(last, func(a, b *record.Revision) int { return cmp.Compare(a.String(), b.String()) })
	return last, nil
}
