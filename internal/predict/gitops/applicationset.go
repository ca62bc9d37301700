package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// parameters are what one Application is made from.
type parameters = map[string]any

// applicationSet makes the Applications of its list and git generators.
func (r *render) applicationSet(ctx context.Context) error {
	d := r.GitOpsObject
	if r.subject, r.Namespace = spec("template"), d.GetNamespace(); d.Has(spec("templatePatch")) {
		return r.skip(spec("templatePatch"), "Berth does not apply a templatePatch")
	}
	for item := range d.Items(spec("generators")) {
		sets, err := r.generated(ctx, item)
		if err == nil {
			err = r.addApplications(ctx, sets, d.Block(item.Child("git", "values")))
		}
		if err != nil && !errors.Is(err, errStopped) {
			return err
		}
	}
	return nil
}

func (r *render) generated(ctx context.Context, item manifest.Path) (sets []parameters, err error) {
	d := r.GitOpsObject
	for _, unknown := range []manifest.Path{{}, manifest.Field("list"), manifest.Field("git")} {
		for _, key := range slices.Sorted(maps.Keys(d.Block(item.Join(unknown)))) {
			if !slices.Contains([]string{"list", "git", "elements", "repoURL", "revision", "directories", "files", "values", "requeueAfterSeconds"}, key) {
				return nil, r.skip(item.Join(unknown).Child(key), "of the generators, Berth runs only a plain list or git, and not %s", key)
			}
		}
	}
	for element := range d.Items(item.Child("list", "elements")) {
		sets = append(sets, d.Block(element))
	}
	if !d.Has(item.Child("git")) {
		return sets, nil
	}
	t, err := r.argoTree(ctx, item.Child("git"), "revision")
	if err != nil {
		return nil, err
	}
	err = t.walk(t.root, func(file string, isFolder bool) error {
		name, err := filepath.Rel(t.root, file)
		switch name = filepath.ToSlash(name); {
		case isFolder && strings.HasPrefix(path.Base(name), "."):
			return fs.SkipDir
		case isFolder && r.selects(item.Child("git", "directories"), name, '/'):
			sets = append(sets, parameters{"path": pathParameters(name, "")})
		case !isFolder && r.selects(item.Child("git", "files"), name):
			more, err := parametersIn(file, name)
			sets = append(sets, more...)
			return err
		}
		return err
	})
	return sets, err
}

// selects lets an entry that excludes win over all others. In the path of a file, * also matches a slash.
func (r *render) selects(list manifest.Path, name string, separators ...rune) (isSelected bool) {
	for entry := range r.GitOpsObject.Items(list) {
		if pattern, err := glob.Compile(r.GitOpsObject.Text(entry.Child("path")), separators...); err == nil && pattern.Match(name) {
			if isSelected = true; r.GitOpsObject.IsTrue(entry.Child("exclude")) {
				return false
			}
		}
	}
	return isSelected
}

func pathParameters(folder, file string) parameters {
	var segments []any
	for segment := range strings.SplitSeq(folder, "/") {
		segments = append(segments, segment)
	}
	return parameters{
		"path": folder, "segments": segments, "basename": path.Base(folder), "basenameNormalized": normalName(path.Base(folder)),
		"filename": file, "filenameNormalized": normalName(file),
	}
}

// parametersIn reads a file that has one map, or a list of them.
func parametersIn(file, name string) ([]parameters, error) {
	data, err := manifest.ReadBytes(file)
	text := []byte(manifest.NewFile(file, data).Text)
	var sets []parameters
	if err == nil && yaml.Unmarshal(text, &sets) != nil {
		sets = make([]parameters, 1)
		if yaml.Unmarshal(text, &sets[0]) != nil {
			return nil, errors.New(name + " is neither a map nor a list of maps")
		}
	}
	for i := range sets {
		if sets[i] == nil {
			sets[i] = parameters{}
		}
		sets[i]["path"] = pathParameters(path.Dir(name), path.Base(name))
	}
	return sets, err
}

func (r *render) addApplications(ctx context.Context, sets []parameters, values map[string]any) error {
	d := r.GitOpsObject
	encoded, err := json.Marshal(appTemplate{Template: d.Block(r.subject), Sets: sets, Values: values, IsGo: d.IsTrue(spec("goTemplate")), Options: d.Texts("spec.goTemplateOptions.*")})
	if err != nil {
		return err
	}
	made, err := appTemplateTask.Run(ctx, encoded, nil)
	if err != nil {
		return r.stop(rule.TemplateFails.AtKey(d, r.subject, "the template of %s fails: %s", d, finding.Brief(err.Error())).WithFix("correct the template, or give each generator the parameter that it reads"))
	}
	for _, data := range made {
		application := &manifest.Object{Origin: d.Below(r.subject)}
		err = cmp.Or(err, utiljson.Unmarshal(data, &application.Object))
		application.SetGroupVersionKind(kube.Application.WithVersion("v1alpha1"))
		application.SetNamespace(d.GetNamespace())
		r.Objects = append(r.Objects, application)
	}
	return err
}
