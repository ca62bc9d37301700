package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/berth-dev/berth/internal/manifest"
)

// indexAnnotation leads from an amended object back to the one that it was.
const indexAnnotation = "berth.dev/index"

// Amend runs objects through a kustomization that names no files. They keep their order, phases and origins.
func Amend(objects []*manifest.Object, kustomization types.Kustomization) (amended []*manifest.Object, err error) {
	defer shareSchema()()
	defer recoverInto(&err)
	memory := filesys.MakeFsInMemory()
	write := func(name string, data []byte, err error) error { return cmp.Or(err, memory.WriteFile(name, data)) }
	amended = make([]*manifest.Object, len(objects))
	for i, object := range objects {
		// kustomize cannot hold one that is named only when it is created.
		if object.GetName() == "" {
			amended[i] = object
			continue
		}
		numbered := object.DeepCopy()
		numbered.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{indexAnnotation: strconv.Itoa(i)}))
		data, err := numbered.MarshalJSON()
		kustomization.Resources = append(kustomization.Resources, fmt.Sprint(i, ".yaml"))
		if err := write(fmt.Sprint("/", i, ".yaml"), data, err); err != nil {
			return nil, err
		}
	}
	data, err := json.Marshal(kustomization)
	if err := write("/kustomization.yaml", data, err); err != nil {
		return nil, err
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, "/")
	if err != nil {
		return nil, errors.New(quotation.ReplaceAllString(err.Error(), "…"))
	}
	for _, resource := range built.Resources() {
		object := &manifest.Object{}
		if object.Object, err = throughJSON(resource); err != nil {
			return nil, err
		}
		annotations := object.GetAnnotations()
		i, err := strconv.Atoi(annotations[indexAnnotation])
		if delete(annotations, indexAnnotation); len(annotations) == 0 {
			annotations = nil
		}
		if object.SetAnnotations(annotations); err != nil || i < 0 || i >= len(objects) {
			amended = append(amended, object) //nolint:makezero // a patch has replaced its annotations, so it has no slot
			continue
		}
		object.Origin, object.Phase, amended[i] = objects[i].Origin, objects[i].Phase, object
	}
	return slices.DeleteFunc(amended, func(object *manifest.Object) bool { return object == nil }), nil
}
