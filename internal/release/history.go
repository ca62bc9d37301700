package release

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// readHistory leaves out the damaged revisions. It makes sure of the content of the two that every run may need.
func (r *run) readHistory(ctx context.Context) (err error) {
	if r.recorded, err = r.History(ctx, r.release); err != nil {
		return err
	}
	r.contents = map[int]record.Content{}
	if len(r.recorded) > 0 {
		r.fromHelm = nil
	} else if r.fromHelm != nil {
		return r.importHelm(ctx, *r.fromHelm)
	}
	for _, revision := range r.recorded {
		if errors.Is(revision.Err, record.ErrLaterFormat) {
			return revision.Err
		}
	}
	for _, revision := range slices.Backward(r.recorded.Readable()) {
		_, err := r.contentOf(ctx, revision)
		if err != nil && !errors.Is(err, record.ErrDamaged) {
			return err
		}
		if revision.Status == record.Deployed {
			break
		}
	}
	r.history = r.recorded.Readable()
	return nil
}

// contentOf reads the content of a revision once. It marks a revision that turns out to be damaged.
func (r *run) contentOf(ctx context.Context, revision *record.Revision) (content record.Content, err error) {
	if content, isRead := r.contents[revision.Number]; isRead || revision.Err != nil {
		return content, revision.Err
	}
	err = retry(ctx, func() (err error) { content, err = r.Content(ctx, revision); return err })
	if errors.Is(err, record.ErrDamaged) {
		revision.MarkUnreadable(err)
	} else if err == nil {
		r.contents[revision.Number] = content
	}
	return content, err
}

// lastContent is empty for a release that has no revision.
func (r *run) lastContent() record.Content {
	if last := r.history.Last(); last != nil {
		return r.contents[last.Number]
	}
	return record.Content{}
}

// isDamagedAfter reports whether a later revision than one is unreadable, so that the cluster may have moved on from it.
func (r *run) isDamagedAfter(revision *record.Revision) bool {
	return slices.ContainsFunc(r.recorded, func(later *record.Revision) bool { return later.Number > revision.Number && later.Err != nil })
}

func (r *run) damageNotes() []finding.Finding {
	var notes []finding.Finding
	for _, revision := range r.recorded {
		if errors.Is(revision.Err, record.ErrDamaged) {
			notes = append(notes, rule.NotChecked.New("%s", revision.Err))
		}
	}
	return notes
}

// isUpgrade is true once a revision was deployed, as one that is damaged may have been, and for any release from Helm.
func (r *run) isUpgrade() bool {
	last := r.history.Last()
	isFromHelm := last != nil && last.HelmRelease.Name != ""
	return isFromHelm || r.history.LastGood() != nil || len(r.recorded) > len(r.history)
}

// record writes the next revision, before any of its changes. It inherits all that earlier ones may have left.
func (r *run) record(ctx context.Context, content record.Content, revision record.Revision) (*record.Revision, error) {
	revision.Release, revision.Number, revision.Owner = r.release, r.recorded.NextNumber(), r.Owner
	revision.Status, revision.Started = record.Pending, time.Now().UTC().Truncate(time.Second)
	last := r.history.Last()
	if last != nil {
		revision.IsAdopted, revision.HelmRelease = last.IsAdopted, last.HelmRelease
		// The migration of a revision that has not got through still stands.
		revision.HookHasRun = revision.Description == upgrade.name && last.Status != record.Deployed && last.HookHasRun
	}
	left := r.leftBy(content)
	revision.Stale, revision.StaleSecrets = left.names, left.secrets
	if err := retry(ctx, func() error { return r.Create(ctx, &revision, content) }); err != nil {
		return nil, err
	}
	r.recorded, r.history, r.contents[revision.Number] = append(r.recorded, &revision), append(r.history, &revision), content
	if last != nil && last.Status == record.Pending {
		last.Status, last.Description = record.Failed, last.Description+": interrupted"
		if err := r.save(ctx, last); err != nil {
			return nil, err
		}
	}
	return &revision, retry(ctx, func() error { return r.Trim(ctx, r.history) })
}

func (r *run) save(ctx context.Context, revision *record.Revision) error {
	return retry(ctx, func() error { return r.Update(ctx, revision) })
}

// An inventory names objects that a release may have on the cluster.
type inventory struct {
	names []manifest.Ref
	// secrets are those of them that hold generated values.
	secrets []manifest.Ref
}

// leftBy returns what the release may have on the cluster beside some content.
func (r *run) leftBy(content record.Content) inventory {
	last := r.history.Last()
	if last == nil {
		return inventory{}
	}
	held := r.lastContent()
	secrets := slices.Clone(last.StaleSecrets)
	for _, object := range held.All() {
		if held.Generated.AreIn(object.Key()) || held.Generated == nil && object.GroupKind() == kube.Secret {
			secrets = append(secrets, object.Ref())
		}
	}
	// A chart's crds/ that are skipped are not the release's to prune.
	taken := slices.Concat(content.All(), stubs(content.CRDs))
	return inventory{names: notIn(taken, slices.Concat(last.Stale, namesOf(held.All()))), secrets: notIn(taken, secrets)}
}

// notIn returns each name that is not that of an object, once.
func notIn(objects []*manifest.Object, names []manifest.Ref) []manifest.Ref {
	isHeld := map[manifest.Key]bool{}
	for _, object := range objects {
		isHeld[object.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name manifest.Ref) bool {
		wasHeld := isHeld[name.Key()]
		isHeld[name.Key()] = true
		return wasHeld
	})
}

func isAmong(names []manifest.Ref, object *manifest.Object) bool {
	return slices.ContainsFunc(names, func(name manifest.Ref) bool { return name.Key() == object.Key() })
}
