package gitops

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
)

// applyOverrides merges the files with which a folder changes the settings of a source, as Argo CD Image Updater writes them.
func (r *render) applyOverrides(t tree, source manifest.Path) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.GitOpsObject.GetName() + ".yaml"} {
		path := filepath.Join(r.Path, name)
		if !isFile(path) || !t.holds(path) {
			continue
		}
		data, err := disk.Read(path)
		if err != nil {
			return err
		}
		changed, err := overridden(r.GitOpsObject, source, manifest.NewFile(path, data))
		if err != nil {
			return fmt.Errorf("%s is not a map of settings", name)
		}
		r.GitOpsObject, r.files = changed, append(r.files, path)
	}
	return nil
}

// overridden returns a copy of an Application with a merge patch on one source. No patch can change where that source is.
func overridden(application *manifest.Object, source manifest.Path, file *manifest.File) (*manifest.Object, error) {
	patch := &manifest.Object{}
	if err := yaml.Unmarshal([]byte(file.Text), &patch.Object); err != nil {
		return nil, err
	}
	changed := &manifest.Object{Unstructured: *application.DeepCopy(), Phase: application.Phase}
	block := changed.Block(source)
	for _, tool := range sourceTools {
		if !patch.Has(manifest.Field(tool)) {
			continue
		}
		merged, err := mergePatch(application.Block(source.Child(tool)), patch.Object[tool])
		if err != nil {
			return nil, err
		}
		block[tool] = merged
	}
	changed.Origin = manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		if len(field) > len(source) && field.HasPrefix(source) {
			for _, document := range file.Documents() {
				if _, isThere := document.Find(field[len(source):], part); isThere {
					return document.Locate(field[len(source):], part)
				}
			}
		}
		return application.Locate(field, part)
	})
	return changed, nil
}

func mergePatch(original map[string]any, patch any) (merged map[string]any, err error) {
	if original == nil {
		original = map[string]any{}
	}
	originalJSON, err := json.Marshal(original)
	if err != nil {
		return nil, err
	}
	patchJSON, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	mergedJSON, err := jsonpatch.MergePatch(originalJSON, patchJSON)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(mergedJSON, &merged)
	return merged, err
}
