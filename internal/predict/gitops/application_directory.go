package gitops

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// directory reads the plain manifests of an Application.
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
			return r.readManifest(file, block)
		}
		return nil
	})
}

func (r *render) readManifest(path string, block manifest.Path) error {
	data, err := disk.Read(path)
	if err != nil {
		return err
	}
	file := manifest.NewFile(path, data)
	if !isManifestToArgo(file) {
		return nil
	}
	r.files = append(r.files, path)
	read := plain.Read(file.Documents())
	read.Objects = slices.DeleteFunc(read.Objects, func(object *manifest.Object) bool {
		if object.GroupKind().Group != "kustomize.config.k8s.io" {
			return false
		}
		found := rule.UnknownAPI.At(object, manifest.Field("kind"), "%s cannot sync: it takes this file of kustomize for an object, of a kind that no cluster serves", r.GitOpsObject).
			WithRelated(r.GitOpsObject.Locate(block, manifest.AtKey).Location, "the folder is read as plain manifests").
			WithFix("exclude the file with directory.exclude, or remove directory and give the path a kustomization.yaml")
		r.leaveOut(found)
		return true
	})
	r.Add(read)
	return nil
}

// isManifestToArgo is true of a file that starts with an object, and of any other that has the words of one.
func isManifestToArgo(file *manifest.File) bool {
	has := func(word string) bool { return strings.Contains(file.Text, word) }
	if has("+argocd:skip-file-rendering") {
		return false
	}
	if has("apiVersion:") && has("kind:") && has("metadata:") {
		return true
	}
	for _, document := range file.Documents() {
		content, err := document.Decode()
		if err != nil {
			return has(`"apiVersion"`) && has(`"kind"`)
		}
		if content.Value != nil {
			fields, _ := content.Value.(map[string]any)
			return fields["kind"] != nil && fields["apiVersion"] != nil
		}
	}
	return false
}
