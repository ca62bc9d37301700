package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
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
	case d.Has(block.Child("chart")):
		if r.subject = block.Child("chart"); !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		archive, err := r.download(ctx, fetch.ChartIn(url, d.Text(r.subject), d.Text(block.Child("targetRevision"))), d, block.Child("targetRevision"))
		if err != nil {
			return err
		}
		return r.applicationChart(ctx, block, tree{root: archive}, archive)
	case d.Has(block.Child("ref")) && !d.Has(block.Child("path")):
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
	isDirectory := slices.ContainsFunc([]string{"include", "exclude"}, func(key string) bool { return d.Text(block.Child("directory", key)) != "" }) || d.IsTrue(block.Child("directory", "recurse"))
	switch overrides, _ := filepath.Glob(filepath.Join(r.Path, ".argocd-source*.yaml")); { // a path that is no pattern matches nothing
	case len(overrides) > 0:
		return r.skip(r.subject, "%s overrides its settings", filepath.Base(overrides[0]))
	case !isDirectory && (helm.IsChart(r.Path) || isFile(r.Path)) && !d.Has(block.Child("kustomize")):
		return r.applicationChart(ctx, block, t, r.Path)
	case !isDirectory && kustomize.IsFolder(r.Path):
		return r.build(ctx, t, r.Path, r.kustomizeEdit(block.Child("kustomize")), r.mayLoadFromAnywhere())
	}
	return r.directory(t, block.Child("directory"))
}

// mayLoadFromAnywhere reports whether the repository has Argo CD lift the load restrictions of kustomize.
func (r *render) mayLoadFromAnywhere() bool {
	return strings.Contains(r.argoSetting("argocd-cm", "kustomize.buildOptions"), "LoadRestrictionsNone")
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
	return r.gitTree(ctx, fetch.Git{URL: url, Revision: revision}, "", r.GitOpsObject, field)
}

func (r *render) kustomizeEdit(block manifest.Path) edit {
	d, e := r.GitOpsObject, r.newEdit()
	e.take(block, "namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches")
	e.takeComponents(block, r.Path)
	if pairs := d.Block(block.Child("commonLabels")); pairs != nil {
		labels := map[string]any{"pairs": pairs, "includeSelectors": !d.IsTrue(block.Child("labelWithoutSelector")), "includeTemplates": d.IsTrue(block.Child("labelIncludeTemplates"))}
		e.set("labels", []any{labels}, block.Child("commonLabels"))
	}
	var images, replicas []any
	for item := range d.Items(block.Child("images")) {
		images = append(images, imageOverride(d.Text(item)))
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

func (r *render) directory(t tree, block manifest.Path) error {
	include, includeErr := glob.Compile(cmp.Or(r.GitOpsObject.Text(block.Child("include")), "*"))
	exclude, err := glob.Compile(r.GitOpsObject.Text(block.Child("exclude")))
	if err = cmp.Or(includeErr, err); err != nil {
		return err
	}
	return t.walk(r.Path, func(file string, isFolder bool) error {
		name, err := filepath.Rel(r.Path, file)
		switch name = filepath.ToSlash(name); {
		case isFolder && !r.GitOpsObject.IsTrue(block.Child("recurse")):
			return fs.SkipDir
		case err != nil || isFolder || !include.Match(name) || exclude.Match(name):
			return err
		case filepath.Ext(file) == ".jsonnet":
			_ = r.skip(r.subject, "%s is Jsonnet", name) // the other files are still judged
		case plain.HasExtension(file):
			return r.readManifest(file)
		}
		return nil
	})
}

// readManifest passes over a file that does not look like one, as Argo CD does.
func (r *render) readManifest(path string) error {
	data, err := manifest.ReadBytes(path)
	file := manifest.NewFile(path, data)
	lacks := func(word string) bool { return !strings.Contains(file.Text, word) }
	if r.files = append(r.files, path); !slices.ContainsFunc([]string{"apiVersion", "kind", "metadata"}, lacks) && lacks("+argocd:skip-file-rendering") {
		r.Add(plain.Read(file.Documents()))
	}
	return err
}
