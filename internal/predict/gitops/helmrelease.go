package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// helmRelease renders as Flux's helm-controller does.
func (r *render) helmRelease(ctx context.Context) error {
	d := r.GitOpsObject
	r.Kind, r.Release, r.Namespace = source.Chart, releaseNameOf(d), cmp.Or(d.Text(spec("targetNamespace")), d.GetNamespace())
	r.CreateNamespace = d.IsTrue(spec("install", "createNamespace"))
	// A chart may ask for the APIs that earlier ones bring.
	if r.isBlocked = r.patience == forAll && slices.ContainsFunc(r.pending, r.comesAfter); r.isBlocked {
		return nil
	}
	t, err := r.chartOfRelease(ctx)
	if err == nil {
		err = r.valuesOfRelease()
	}
	if err != nil || r.isBlocked {
		return err
	}
	if err := r.renderRelease(ctx, t); err != nil {
		return err
	}
	for item := range d.Items(spec("postRenderers")) {
		if err := r.postRender(item.Child("kustomize")); err != nil {
			return err
		}
	}
	r.addCommonMetadata()
	return nil
}

// renderRelease follows the settings of the Helm action that the controller will run.
func (r *render) renderRelease(ctx context.Context, t tree) error {
	d, options, action := r.GitOpsObject, r.options.Source, spec("install")
	isUpgrade := r.isInstalled()
	if isUpgrade {
		action = spec("upgrade")
	}
	options.IsInstalled, options.Repackaging = func(string) bool { return isUpgrade }, r.repackaging
	rendered, err := r.renderChart(ctx, r.Path, t.root, options)
	if d.IsTrue(action.Child("disableSchemaValidation")) {
		rendered.Findings = slices.DeleteFunc(rendered.Findings, breaksSchema)
	}
	if d.IsTrue(action.Child("disableHooks")) {
		rendered.Objects = slices.DeleteFunc(rendered.Objects, func(object *manifest.Object) bool { return !isFromCRDs(object) && helm.IsHook(object) })
	}
	if d.Text(spec("install", "crds")) == "Skip" || d.IsTrue(spec("install", "skipCRDs")) {
		rendered.Objects = slices.DeleteFunc(rendered.Objects, isFromCRDs)
	}
	r.Add(rendered)
	return err
}

// isInstalled reports whether the cluster, or the earlier revision of the repository, has this release.
func (r *render) isInstalled() bool {
	earlier, _ := r.viewOf(r.home).Get(r.GitOpsObject.Key())
	if earlier != nil && earlier.Has(manifest.Field("status", "history")) {
		return true
	}
	return r.options.HasRelease != nil && r.options.HasRelease(r.releaseIn(r.root))
}

// A Release names a Helm release of Flux among all clusters. A HelmRelease that gets another one is installed anew.
type Release struct{ root, destination, namespace, name string }

func (u *Unit) releaseIn(r *root) Release {
	return Release{r.name, u.destination, u.Namespace, u.Release}
}

// Releases returns those of all HelmReleases.
func (p *Plan) Releases() map[Release]bool {
	releases := map[Release]bool{}
	for _, c := range p.Clusters {
		for _, u := range c.Units {
			if u.GitOpsObject.GroupKind() == kube.FluxRelease {
				releases[u.releaseIn(c.expansion.root)] = true
			}
		}
	}
	return releases
}

func isFromCRDs(object *manifest.Object) bool { return object.Phase == manifest.PhaseCRDs }

func (r *render) comesAfter(other *Unit) bool {
	kind := other.GitOpsObject.GroupKind()
	return kind == kube.Kustomization || kind == resourceSetKind || slices.ContainsFunc(r.dependencies(), func(needed reference) bool { return needed.to == other.address() })
}

func releaseNameOf(release *manifest.Object) string {
	name := cmp.Or(release.Text(spec("releaseName")), strings.TrimPrefix(release.Text(spec("targetNamespace"))+"-"+release.GetName(), "-"))
	if len(name) > record.LongestName {
		return fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
	}
	return name
}

// Flux adds these to a chart's version: the start of a commit or digest, and the generation of a HelmChart. Only their form matters.
const (
	anyRevision   = "0123456789ab"
	anyGeneration = "1"
)

// chartOfRelease sets the unit's path, and returns the files that the chart lies in.
func (r *render) chartOfRelease(ctx context.Context) (tree, error) {
	if r.subject = spec("chartRef"); !r.GitOpsObject.Has(r.subject) {
		r.subject = spec("chart", "spec", "chart")
		return r.chartOf(ctx, r.GitOpsObject, spec("chart", "spec"))
	}
	if key := referent(r.GitOpsObject, r.subject, anySource); key.Kind == "HelmChart" {
		if chart := r.find(r.GitOpsObject, r.subject, key, forSources); chart != nil {
			return r.chartOf(ctx, chart, spec())
		}
		return tree{}, errStopped
	}
	t, err := r.fluxTree(ctx, r.GitOpsObject, r.subject)
	r.Path = t.root
	if r.GitOpsObject.Text(r.subject.Child("kind")) == "OCIRepository" && err == nil && r.gate(r.home, disableDigestTracking) == gateOff {
		r.repackaging.VersionMetadata = anyRevision
	}
	if entries, _ := filepath.Glob(filepath.Join(t.root, "*", "Chart.yaml")); err == nil && !helm.IsChart(t.root) && len(entries) == 1 { // the pattern is sound
		r.Path = filepath.Dir(entries[0])
	}
	return t, err
}

// chartOf follows the spec of a HelmChart.
func (r *render) chartOf(ctx context.Context, holder *manifest.Object, block manifest.Path) (t tree, err error) {
	name, key := holder.Text(block.Child("chart")), referent(holder, block.Child("sourceRef"), anySource)
	if key.Kind == "HelmRepository" {
		repository := r.find(holder, block.Child("sourceRef"), key, forSources)
		if repository == nil {
			return tree{}, errStopped
		}
		for item := range holder.Items(block.Child("valuesFiles")) {
			if r.repackaging.VersionMetadata = anyGeneration; path.Clean(holder.Text(item)) != "values.yaml" {
				r.goWithout(r.subject, "the valuesFiles of a packed chart")
				break
			}
		}
		remote := fetch.ChartIn(repository.Text(spec("url")), name, holder.Text(block.Child("version")))
		r.Path, err = r.download(ctx, remote, holder, block.Child("version"))
		return tree{root: r.Path}, err
	}
	if t, err = r.fluxTree(ctx, holder, block.Child("sourceRef")); err != nil {
		return t, err
	}
	if r.Path, err = r.locate(t, holder, block.Child("chart"), name); err != nil {
		return t, err
	}
	if holder.Text(block.Child("reconcileStrategy")) == "Revision" {
		r.repackaging.VersionMetadata = anyRevision
	}
	return t, r.replaceDefaults(t, holder, block)
}

// replaceDefaults follows valuesFiles, which take the place of the chart's values.yaml.
func (r *render) replaceDefaults(t tree, holder *manifest.Object, block manifest.Path) error {
	items := slices.Collect(holder.Items(block.Child("valuesFiles")))
	if len(items) == 0 {
		return nil
	}
	r.repackaging.VersionMetadata = strings.TrimPrefix(r.repackaging.VersionMetadata+"."+anyGeneration, ".")
	r.repackaging.DropsDefaults = true
	for _, item := range items {
		if holder.IsTrue(block.Child("ignoreMissingValuesFiles")) && !t.holds(t.join(holder.Text(item))) {
			continue
		}
		file, err := r.locate(t, holder, item, holder.Text(item))
		switch {
		case err != nil:
			return err
		case file == filepath.Join(r.Path, "values.yaml") && len(r.Values.Files) == 0:
			r.repackaging.DropsDefaults = false
		default:
			r.Values.Files = append(r.Values.Files, file)
		}
	}
	return nil
}

func (r *render) postRender(block manifest.Path) error {
	e := r.newEdit()
	e.take(block, "patches", "images")
	kustomization, fault := kustomize.ReadEdit(e.Object)
	if fault != nil {
		return r.stop(*fault)
	}
	crds := slices.DeleteFunc(slices.Clone(r.Objects), func(object *manifest.Object) bool { return !isFromCRDs(object) })
	templated := slices.DeleteFunc(slices.Clone(r.Objects), isFromCRDs)
	amended, err := kustomize.Amend(templated, kustomization)
	if err != nil {
		// Without the patches, the objects would mislead.
		if r.Objects = crds; r.Incomplete {
			return errStopped
		}
		return r.stop(rule.InvalidKustomization.AtKey(r.GitOpsObject, block, "a post-renderer of %s fails: %s", r.GitOpsObject, finding.Brief(err.Error())).WithFix("correct the patch, or its target"))
	}
	before := cluster.NewSet(templated)
	for i, object := range amended {
		if was := before.Get(object.Key()); was != nil && was != object {
			amended[i] = r.changedBy(block, was, object)
		}
	}
	r.Objects = slices.Concat(crds, amended)
	return nil
}
