package release

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/plain"
)

// findHelmRelease makes the Helm release that a first install would replace the run's history: the one with
// the same name, or else one of the same chart that has some of the install's objects.
func (p installRun) findHelmRelease(ctx context.Context) error {
	if !p.TakeOwnership || len(p.recorded) > 0 {
		return nil
	}
	if err := p.importHelm(ctx, p.release); err != nil || p.fromHelm != nil {
		return err
	}
	next, err := p.plan(ctx)
	if err != nil || next.Chart == nil || p.inspect(ctx, next.Content) != nil {
		return nil // the run itself reports what fails
	}
	var wanted helmrelease.Release
	if err := json.Unmarshal(next.Chart, &wanted); err != nil {
		return err
	}
	for _, owner := range helmReleasesOf(p.foundObjects()) {
		history, err := p.HelmHistory(ctx, owner)
		if err != nil {
			return err
		}
		if current := history.Current(); current != nil && current.Chart.Name() == wanted.Chart.Name() {
			return p.importHelm(ctx, owner)
		}
	}
	return nil
}

// importHelm makes the current revision of a Helm release the run's history, if that release is installed.
func (r *run) importHelm(ctx context.Context, of record.Release) error {
	r.fromHelm, r.recorded, r.history = nil, nil, nil
	history, err := r.HelmHistory(ctx, of)
	current, last := history.Current(), history.Last()
	if err != nil || current == nil {
		return err
	}
	// One that has been pending for longer was killed, and Helm itself cannot go on from there.
	if since := time.Since(last.Info.LastDeployed); last.Info.Status.IsPending() && since < r.Timeout {
		return faultOf(rule.NotOwnedByRelease.New("Helm is at work on the release %s, which is %s", of, last.Info.Status).
			WithFix("wait until it has finished, or until it has been pending for longer than --timeout").
			WithSpecFix("wait until it has finished, or until it has been pending for longer than the timeout in the spec"))
	}
	content, err := r.helmContent(ctx, current)
	if err != nil {
		return err
	}
	revision := &record.Revision{
		Release: r.release, Number: last.Version, Status: record.Failed, Started: current.Info.LastDeployed.UTC().Truncate(time.Second),
		Description: fmt.Sprintf("revision %d of Helm", current.Version), Source: current.Chart.Name() + "-" + current.Chart.Metadata.Version,
		Digest: fmt.Sprintf("helm:%s:%d", of, current.Version), HelmRelease: of, Owner: r.Owner, IsAdopted: r.Owner != "",
	}
	if status := current.Info.Status; status == common.StatusDeployed || status == common.StatusSuperseded {
		revision.Status = record.Deployed
	}
	// An upgrade that has failed may have left objects of its own.
	for _, tried := range history[slices.Index(history, current)+1:] {
		revision.Stale = notIn(content.All(), append(revision.Stale, namesOf(r.objectsIn(tried.Manifest, of.Namespace))...))
	}
	if len(current.Chart.Values) == 0 {
		revision.SkippedFiles = []string{source.EmptyDefaults.ID()}
	}
	r.fromHelm = &of
	r.recorded, r.history, r.contents[revision.Number] = record.History{revision}, record.History{revision}, content
	return nil
}

func (m *Manager) helmContent(ctx context.Context, revision *helmrelease.Release) (content record.Content, err error) {
	content.Objects = m.objectsIn(revision.Manifest, revision.Namespace)
	for _, hook := range revision.Hooks {
		content.Hooks = append(content.Hooks, m.objectsIn(hook.Manifest, revision.Namespace)...)
	}
	slices.SortStableFunc(content.Hooks, helm.HookOrder)
	redact.From(ctx).AddObjects(content.All()...)
	brief := &chart.Chart{Metadata: revision.Chart.Metadata, Values: revision.Chart.Values}
	content.Chart, err = json.Marshal(&helmrelease.Release{Chart: brief, Config: revision.Config})
	return content, err
}

// objectsIn reads a manifest that Helm has recorded, and places its objects as Helm has.
func (m *Manager) objectsIn(text, namespace string) []*manifest.Object {
	var objects []*manifest.Object
	for _, document := range documentsOf(text) {
		for _, written := range plain.Read(manifest.NewFile("", []byte(document)).Documents()).Objects {
			object := withoutServerFields(written)
			// A kind that is no longer served has no objects, so its namespace does not matter.
			if isNamespaced, _ := m.client.IsObjectNamespaced(&object.Unstructured); isNamespaced {
				object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
			} else {
				object.SetNamespace("")
			}
			objects = append(objects, object)
		}
	}
	return objects
}

func documentsOf(text string) []string {
	byName := releaseutil.SplitManifests(text)
	documents := make([]string, len(byName))
	for i := range documents {
		documents[i] = byName[fmt.Sprintf("manifest-%d", i)]
	}
	return documents
}

func helmReleasesOf(objects []*manifest.Object) []record.Release {
	var releases []record.Release
	for _, object := range objects {
		if owner := record.HelmReleaseOf(object); owner.Name != "" && !slices.Contains(releases, owner) {
			releases = append(releases, owner)
		}
	}
	return releases
}

// foundObjects returns the live objects of the target.
func (r *run) foundObjects() []*manifest.Object {
	var objects []*manifest.Object
	for _, name := range notIn(nil, namesOf(r.target.All())) {
		if live := r.target.found.Get(name.Key()); live != nil {
			objects = append(objects, live)
		}
	}
	return objects
}

// takeOver makes the first writes of a run, by which the release and its objects change hands. Objects are marked
// last, so that after a kill they are still refused, until a run that may take them over has done the rest.
func (r *run) takeOver(ctx context.Context) error {
	if err := r.recordNewOwner(ctx); err != nil || !r.TakeOwnership {
		return err
	}
	taken := slices.DeleteFunc(r.foundObjects(), func(live *manifest.Object) bool { return r.isShared(live) || !r.needsAdoption(live) })
	var replaced record.Release
	if last := r.history.Last(); last != nil && last.HelmRelease.Name != "" {
		// What Helm has deployed and the input lacks is the release's too, since a rollback needs it.
		left, err := r.allExisting(ctx, r.leftBy(r.target.Content).names)
		if err != nil {
			return err
		}
		replaced = last.HelmRelease
		taken = append(taken, slices.DeleteFunc(left, func(live *manifest.Object) bool {
			return record.HelmReleaseOf(live) != replaced && !helm.IsHook(live) || live.GetAnnotations()[record.ReleaseAnnotation] != ""
		})...)
	}
	for _, owner := range helmReleasesOf(taken) {
		if err := r.withdrawFromHelm(ctx, owner, taken, owner == replaced || owner == r.release); err != nil {
			return err
		}
	}
	return inParallel(taken, func(_ int, live *manifest.Object) error { return r.adopt(ctx, live.Ref()) })
}

func (r *run) recordNewOwner(ctx context.Context) error {
	last := r.history.Last()
	switch {
	case r.fromHelm != nil:
		r.observer.Step(fmt.Sprintf("Taking over the Helm release %s, as revision %d", r.fromHelm, last.Number))
		r.fromHelm = nil
		return retry(ctx, func() error { return r.Create(ctx, last, r.lastContent()) })
	case r.hasNewOwner:
		r.hasNewOwner = false
		return r.save(ctx, last)
	}
	return nil
}

// withdrawFromHelm adds a revision to a Helm release that lacks some objects, so that Helm never deletes those.
// Without any object, the release stands as "helm uninstall --keep-history" would leave it.
func (r *run) withdrawFromHelm(ctx context.Context, of record.Release, taken []*manifest.Object, isWhole bool) error {
	return retry(ctx, func() error {
		history, err := r.HelmHistory(ctx, of)
		current := history.Current()
		if err != nil || current == nil {
			return err
		}
		documents := documentsOf(current.Manifest)
		rest := slices.DeleteFunc(slices.Clone(documents), func(document string) bool {
			return isWhole || len(notIn(taken, namesOf(r.objectsIn(document, of.Namespace)))) == 0
		})
		next := *current
		next.Manifest, next.Labels = joinDocuments(rest), nil
		next.Info = &helmrelease.Info{Status: common.StatusDeployed, Description: "Some objects were taken over by the Berth release " + r.release.String()}
		if len(rest) == 0 {
			next.Hooks = nil
			next.Info = &helmrelease.Info{Status: common.StatusUninstalled, Deleted: time.Now(), Description: "Taken over by the Berth release " + r.release.String()}
		} else if len(rest) == len(documents) {
			return nil
		}
		return r.AppendToHelm(history, &next)
	})
}
