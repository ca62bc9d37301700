package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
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
	rendered, err := r.renderChart(ctx, r.Path, t.root, r.options.Source)
	if r.Add(rendered); err != nil {
		return err
	}
	if d.Text(spec("install", "crds")) == "Skip" {
		r.Objects = slices.DeleteFunc(r.Objects, isFromCRDs)
	}
	for item := range d.Items(spec("postRenderers")) {
		if err := r.postRender(item.Child("kustomize")); err != nil {
			return err
		}
	}
	r.addCommonMetadata()
	return nil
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
		if holder.Has(block.Child("valuesFiles")) {
			r.goWithout(r.subject, "the valuesFiles of a packed chart")
		}
		remote := fetch.ChartIn(repository.Text(spec("url")), name, holder.Text(block.Child("version")))
		r.Path, err = r.download(ctx, remote, holder, block.Child("version"))
		return tree{root: r.Path}, err
	}
	if t, err = r.fluxTree(ctx, holder, block.Child("sourceRef")); err == nil {
		r.Path, err = r.locate(t, holder, block.Child("chart"), name)
	}
	for item := range holder.Items(block.Child("valuesFiles")) {
		if file := holder.Text(item); err == nil && (t.holds(t.join(file)) || !holder.IsTrue(block.Child("ignoreMissingValuesFiles"))) {
			file, err = r.locate(t, holder, item, file)
			r.Values.Files = append(r.Values.Files, file)
		}
	}
	return t, err
}

// valuesOfRelease puts those with a targetPath last, as Flux does.
func (r *render) valuesOfRelease() error {
	d := r.GitOpsObject
	var assignments []func() error
	for item := range d.Items(spec("valuesFrom")) {
		key, isOptional := referent(d, item, kube.ConfigMap), d.IsTrue(item.Child("optional"))
		holder := r.find(d, item, key, forAll)
		if holder == nil || isSecret(holder) {
			if r.lacksValues = true; holder != nil || isOptional {
				r.goWithout(item, key.String())
			}
			continue
		}
		name := cmp.Or(d.Text(item.Child("valuesKey")), "values.yaml")
		switch entry, hasKey := holder.Entries()[name]; {
		case !hasKey && isOptional:
		case !hasKey:
			return r.stop(rule.SourceUnavailable.At(d, item.Child("valuesKey"), "%s cannot be installed: %s has no key %s", d, holder, name).WithFix("set valuesKey to one of its keys"))
		case d.Has(item.Child("targetPath")):
			text := strings.Trim(entry.Text, `"'`)
			assignments = append(assignments, func() error {
				return r.assign(d.Text(item.Child("targetPath")), text, text != entry.Text, holder, entry.Field)
			})
		default:
			r.hasStandIns = r.hasStandIns || hasStandIn(entry.Text)
			r.addInline(holder.Below(entry.Field), "the key "+name+" of "+holder.String(), entry.Text)
		}
	}
	err := r.addValues(d, spec("values"), "")
	for _, assign := range assignments {
		err = cmp.Or(err, assign())
	}
	return err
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
