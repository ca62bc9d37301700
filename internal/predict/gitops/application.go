package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// application renders as Argo CD's repository server does.
func (r *render) application(ctx context.Context) error {
	r.Namespace, r.CreateNamespace = r.GitOpsObject.Text(spec("destination", "namespace")), r.hasSyncOption("CreateNamespace=true")
	var failure error
	for _, block := range r.sources() {
		earlier := r.Objects
		r.Objects, r.subject = nil, block.Child("repoURL")
		err := r.applicationSource(ctx, block)
		if !errors.Is(err, errStopped) {
			failure = cmp.Or(failure, err)
		}
		// Of two sources with the same object, the later one counts.
		r.Objects = append(slices.DeleteFunc(earlier, func(object *manifest.Object) bool {
			return slices.ContainsFunc(r.Objects, func(later *manifest.Object) bool { return later.Key() == object.Key() })
		}), r.Objects...)
	}
	r.hideVaultPlaceholders()
	for _, object := range r.Objects {
		object.Phase = simulate.SyncPhaseOf(object)
	}
	return failure
}

func (r *render) sources() []manifest.Path {
	if several := slices.Collect(r.GitOpsObject.Items(spec("sources"))); len(several) > 0 || !r.GitOpsObject.Has(spec("source")) {
		return several
	}
	return []manifest.Path{spec("source")}
}

func (r *render) applicationSource(ctx context.Context, block manifest.Path) error {
	d := r.GitOpsObject
	switch url := d.Text(block.Child("repoURL")); {
	case d.Has(block.Child("plugin")):
		return r.skip(block.Child("plugin"), "Berth runs no plugin")
	case len(r.toolsOf(block)) > 1:
		return r.refuseTools(block)
	case d.Text(block.Child("chart")) != "" && !strings.HasPrefix(url, "oci://"):
		if r.subject = block.Child("chart"); !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		archive, err := r.download(ctx, fetch.ChartIn(url, d.Text(r.subject), d.Text(block.Child("targetRevision"))), d, block.Child("targetRevision"))
		if err != nil {
			return err
		}
		return r.applicationChart(ctx, block, tree{root: archive}, archive)
	case d.Has(block.Child("ref")) && d.Text(block.Child("path")) == "" && !strings.HasPrefix(url, "oci://"):
		return nil
	}
	t, err := r.sourceTree(ctx, block)
	if err != nil {
		return err
	}
	r.subject = block.Child("path")
	if r.Path, err = r.locate(t, d, r.subject, d.Text(r.subject)); err != nil {
		return err
	}
	if err := r.applyOverrides(t, block); err != nil {
		return err
	}
	return r.applicationPath(ctx, t, block)
}

// applicationPath renders a folder with the tool that its source has settings for, or else with the one whose file it holds.
func (r *render) applicationPath(ctx context.Context, t tree, block manifest.Path) error {
	tools, isChart, isKustomization := r.toolsOf(block), helm.IsChart(r.Path) || isFile(r.Path), kustomize.IsFolder(r.Path)
	switch {
	case len(tools) > 1:
		return r.refuseTools(block)
	case slices.Contains(tools, "helm") && !isChart:
		return r.refuseFolder(t, block.Child("helm"), "Chart.yaml")
	case slices.Contains(tools, "kustomize") && !isKustomization:
		return r.refuseFolder(t, block.Child("kustomize"), "kustomization.yaml")
	case slices.Contains(tools, "directory") && !isFile(r.Path):
	case isKustomization && !slices.Contains(tools, "helm"):
		return r.build(ctx, t, r.Path, r.kustomizeEdit(block), r.mayLoadFromAnywhere())
	case isChart:
		return r.applicationChart(ctx, block, t, r.Path)
	}
	return r.directory(t, block.Child("directory"))
}

// sourceTools are the keys of a source that have the settings of a tool.
var sourceTools = []string{"helm", "kustomize", "directory"}

// toolsOf returns those that a source names. The controller removes a block that sets nothing.
func (r *render) toolsOf(source manifest.Path) []string {
	return slices.DeleteFunc(slices.Clone(sourceTools), func(tool string) bool {
		for _, value := range r.GitOpsObject.Leaves(source.Child(tool)) {
			switch value := value.(type) {
			case map[string]any, []any, nil:
			default:
				if value != "" && value != false {
					return false
				}
			}
		}
		return true
	})
}

func (r *render) refuseTools(source manifest.Path) error {
	d, tools := r.GitOpsObject, r.toolsOf(source)
	found := rule.InvalidValue.AtKey(d, source.Child(tools[1]), "%s fails: one source has settings for %s, and Argo CD takes only one", d, finding.List(tools))
	return r.stop(found.WithFix("remove the block of the tool that the path is not written for"))
}

func (r *render) refuseFolder(t tree, block manifest.Path, file string) error {
	d := r.GitOpsObject
	found := rule.SourceUnavailable.AtKey(d, block, "%s has settings for %s, and its path has no %s", d, block.LastKey(), file).
		WithFix("correct the path, or remove the block")
	if t.doubt != "" {
		found = found.Doubted("%s", t.doubt)
	}
	return r.stop(found)
}

// mayLoadFromAnywhere is false if the settings of Argo CD are at hand, and keep the load restrictions of kustomize.
func (r *render) mayLoadFromAnywhere() bool {
	settings := r.lookUp(address{r.home, kube.Key(kube.ConfigMap, r.GitOpsObject.GetNamespace(), "argocd-cm")})
	return settings == nil || strings.Contains(settings.Entries()["kustomize.buildOptions"].Text, "LoadRestrictionsNone")
}

// argoSetting returns a key of one of Argo CD's own ConfigMaps, or nothing.
func (r *render) argoSetting(configMap, key string) string {
	settings := r.lookUp(address{r.home, kube.Key(kube.ConfigMap, r.GitOpsObject.GetNamespace(), configMap)})
	if settings == nil {
		return ""
	}
	return settings.Entries()[key].Text
}

// sourceTree returns the files of one of an Application's sources.
func (r *render) sourceTree(ctx context.Context, block manifest.Path) (tree, error) {
	field := block.Child("repoURL")
	return r.argoTree(ctx, r.GitOpsObject.Text(field), r.GitOpsObject.Text(block.Child("targetRevision")), field)
}

func (r *render) argoTree(ctx context.Context, url, revision string, field manifest.Path) (tree, error) {
	if strings.HasPrefix(url, "oci://") {
		root, err := r.download(ctx, fetch.ArtifactAt(url, revision), r.GitOpsObject, field)
		return tree{root: root}, err
	}
	return r.gitTree(ctx, fetch.Git{URL: url, Revision: revision, WithSubmodules: true}, "", r.GitOpsObject, field)
}

func (r *render) kustomizeEdit(source manifest.Path) edit {
	d, e, block := r.GitOpsObject, r.newEdit(), source.Child("kustomize")
	e.take(block, "namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches")
	e.takeComponents(block, r.Path)
	if d.IsTrue(block.Child("commonAnnotationsEnvsubst")) {
		e.set("commonAnnotations", r.expandEach(source, block.Child("commonAnnotations")), block.Child("commonAnnotations"))
	}
	if pairs := r.expandEach(source, block.Child("commonLabels")); pairs != nil {
		labels := map[string]any{"pairs": pairs, "includeSelectors": !d.IsTrue(block.Child("labelWithoutSelector")), "includeTemplates": d.IsTrue(block.Child("labelIncludeTemplates"))}
		e.set("labels", []any{labels}, block.Child("commonLabels"))
	}
	var images, replicas []any
	for item := range d.Items(block.Child("images")) {
		images = append(images, imageOverride(r.expand(source, d.Text(item))))
	}
	for item := range d.Items(block.Child("replicas")) {
		count, _ := item.Child("count").In(d.Object)
		replicas = append(replicas, map[string]any{"name": d.Text(item.Child("name")), "count": json.Number(fmt.Sprint(count))})
	}
	e.set("images", images, block.Child("images"))
	e.set("replicas", replicas, block.Child("replicas"))
	return e
}

var imageParts = regexp.MustCompile(`^(?:(.*)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$`)

// imageOverride reads an argument of "kustomize edit set image".
func imageOverride(text string) map[string]any {
	match := imageParts.FindStringSubmatch(strings.Join(strings.Fields(text), ""))
	override := map[string]any{"name": cmp.Or(match[1], match[2])}
	for key, value := range map[string]string{"newName": match[2], "newTag": match[3], "digest": match[4]} {
		if value != "" && value != "*" && (key != "newName" || match[1] != "") {
			override[key] = value
		}
	}
	return override
}
