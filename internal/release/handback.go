package release

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
)

// helmManager is the field manager of the helm command.
const helmManager = "helm"

// HandBack makes the last revision of a release the current one of a Helm release, and removes Berth's records.
// It changes only the metadata of objects. The records go last, so that a run that is killed can be repeated.
func (m *Manager) HandBack(ctx context.Context, release record.Release, options Options) (Outcome, error) {
	r, err := m.runOn(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	if err = r.locked(ctx, r.handBack); err == nil {
		m.RemoveLock(ctx, release)
	}
	return r.end(err)
}

func (r *run) handBack(ctx context.Context) error {
	if err := r.requireHistory(); err != nil {
		return err
	}
	last := r.history.Last()
	if last.Status != record.Deployed || r.isDamagedAfter(last) {
		return fmt.Errorf("the last revision of %s is not deployed: apply it again, or roll it back", r.release)
	}
	if err := r.inspect(ctx, r.lastContent()); err != nil {
		return err
	}
	r.carryIntoRevision(last)
	heir := cmp.Or(last.HelmRelease, r.release)
	templated := slices.DeleteFunc(slices.Clone(r.target.Objects), func(object *manifest.Object) bool { return isAmong(r.target.CRDs, object) })
	next, err := helmRevision(heir, r.target.Content, templated)
	if err != nil {
		return err
	}
	history, err := r.HelmHistory(ctx, heir)
	if err != nil {
		return err
	}
	if current := history.Current(); current != nil {
		if theirs := namesOf(r.objectsIn(current.Manifest, heir.Namespace)); len(notIn(templated, theirs)) == len(theirs) {
			return fmt.Errorf("the name %s is that of another Helm release", heir)
		}
	}
	objects, err := r.owned(ctx, r.leftBy(record.Content{}).names)
	if err != nil {
		return err
	}
	r.summarize("%s is handed back in part. Run the same command to carry on.", r.release)
	if err := r.AppendToHelm(history, next); err != nil {
		return err
	}
	// An object that was kept gets Helm's marks too, so that Helm takes it back if the chart has it again.
	err = inParallel(objects, func(_ int, object *manifest.Object) error {
		return r.giveToHelm(ctx, object.Ref(), heir, !helm.IsHook(object) && !isAmong(r.target.CRDs, object))
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := retry(ctx, func() error { return r.Remove(ctx, r.release, nil) }); err != nil {
		return err
	}
	r.summarize("%s is revision %d of the Helm release %s.", r.release, next.Version, heir)
	return nil
}

// helmRevision returns some content as Helm would have recorded it, but for the chart's files.
func helmRevision(of record.Release, content record.Content, templated []*manifest.Object) (*helmrelease.Release, error) {
	revision := &helmrelease.Release{Chart: &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: of.Name, Version: "0.0.0"}}}
	if content.Chart != nil {
		if err := json.Unmarshal(content.Chart, revision); err != nil {
			return nil, err
		}
	}
	var documents []string
	for _, object := range slices.Concat(templated, content.Hooks) {
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		documents = append(documents, string(document))
	}
	hooks, _, err := releaseutil.SortManifests(map[string]string{"hooks": joinDocuments(documents[len(templated):])}, nil, releaseutil.InstallOrder)
	revision.Name, revision.Namespace = of.Name, of.Namespace
	revision.Manifest, revision.Hooks = joinDocuments(documents[:len(templated)]), hooks
	revision.ApplyMethod = string(helmrelease.ApplyMethodServerSideApply)
	revision.Info = &helmrelease.Info{Status: common.StatusDeployed, Description: "Handed back by Berth"}
	return revision, err
}

func joinDocuments(documents []string) string {
	var joined strings.Builder
	for _, document := range documents {
		joined.WriteString("---\n" + strings.TrimSuffix(document, "\n") + "\n")
	}
	return joined.String()
}

// giveToHelm replaces Berth's marks and field manager with Helm's. Helm marks neither hooks nor crds/.
func (r *run) giveToHelm(ctx context.Context, name manifest.Ref, heir record.Release, isMarked bool) error {
	return r.edit(ctx, name, helmManager, func(live *manifest.Object) (*manifest.Object, error) {
		given := copyOf(live)
		annotations := given.GetAnnotations()
		for _, key := range []string{record.ReleaseAnnotation, record.AdoptedAnnotation, record.HookRunAnnotation} {
			delete(annotations, key)
		}
		given.SetAnnotations(annotations)
		if isMarked {
			// None of these can fail on the metadata that an API server has stored.
			_ = unstructured.SetNestedField(given.Object, record.ManagedByHelm, "metadata", "labels", record.ManagedByLabel)
			_ = unstructured.SetNestedField(given.Object, heir.Name, "metadata", "annotations", record.HelmNameAnnotation)
			_ = unstructured.SetNestedField(given.Object, heir.Namespace, "metadata", "annotations", record.HelmNamespaceAnnotation)
		}
		return given, mergeManagers(given, helmManager, isBerth)
	})
}
