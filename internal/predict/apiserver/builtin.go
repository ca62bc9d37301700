package apiserver

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/rule"
)

// A builtIn is the endpoint of a kind that Kubernetes itself defines.
type builtIn struct {
	api     lifetime.API
	version Version
	goType  reflect.Type
}

// newBuiltIn returns nil for an API that is not stored, or that is gone from the linked code.
func newBuiltIn(api lifetime.API, version Version) endpoint {
	goType, isLinked := scheme().AllKnownTypes()[api.GroupVersionKind]
	// The types of a removed API linger upstream, but their validation is that of its successor.
	isRemoved := api.Until != 0 && api.Until <= OldestExact.minor
	if !isLinked || isRemoved || strategies()[api.Group][api.Kind] == nil {
		return nil
	}
	return builtIn{api: api, version: version, goType: goType}
}

func (b builtIn) resource() schema.GroupVersionResource {
	return b.api.GroupVersion().WithResource(b.api.Resource)
}

func (b builtIn) strategy() strategy { return strategies()[b.api.Group][b.api.Kind] }

func (b builtIn) screen(sent content, modes Modes) []Fault {
	faults := screenTyped(sent, nil, b.goType, b.version)
	if modes&ServerSide != 0 && !slices.ContainsFunc(faults, func(fault Fault) bool { return fault.Rule == rule.WrongType }) {
		faults = append(faults, duplicateItems(sent)...)
	}
	return faults
}

func (b builtIn) decode(sent content, _ bool) (runtime.Object, error) {
	versioned, err := b.typed(sent)
	if err != nil {
		return nil, err
	}
	return b.internal(versioned)
}

func (builtIn) internal(versioned runtime.Object) (runtime.Object, error) {
	scheme().Default(versioned)
	return scheme().UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

func (b builtIn) typed(sent content) (runtime.Object, error) {
	data, err := json.Marshal(sent)
	if err != nil {
		return nil, err
	}
	versioned, err := scheme().New(b.api.GroupVersionKind)
	if err != nil {
		return nil, err
	}
	return versioned, json.Unmarshal(data, versioned)
}

func (b builtIn) encode(object runtime.Object) (runtime.Object, error) {
	return scheme().UnsafeConvertToVersion(object, b.api.GroupVersion())
}
