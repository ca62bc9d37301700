package apiserver

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/manifest"
)

// storedIfSound is the short way for what most objects are: new, plainly written and valid.
// It returns nil for all others, whose faults are then looked for one by one.
func (b builtIn) storedIfSound(request Request, warnings *[]string) runtime.Object {
	object := request.Object
	if request.Existing != nil || object.GetName() == "" || hasLifeOnCluster(object) {
		return nil
	}
	versioned := b.direct(object.Object)
	if versioned == nil || request.Modes&ServerSide != 0 && len(duplicateItems(object.Object)) > 0 {
		return nil
	}
	return b.createTyped(versioned, warnings)
}

func hasLifeOnCluster(object *manifest.Object) bool {
	metadata := object.Block(metadataField)
	for _, key := range clusterMetadata {
		if metadata[key] != nil {
			return true
		}
	}
	return false
}

var metadataField = manifest.Field("metadata")

// createTyped changes its argument, and returns nil if that is refused.
func (b builtIn) createTyped(versioned runtime.Object, warnings *[]string) runtime.Object {
	a := attempt{endpoint: b, warnings: warnings}
	object, metadata, errs := a.prepare(b.internal(versioned))
	if errs == nil {
		object, errs = a.validateNew(object, metadata)
	}
	if len(errs) > 0 {
		return nil
	}
	stored, _ := b.encode(object) // without it, the long way has a word on that
	return stored
}

// Accepts reports whether a pod is valid, at less cost than Submit.
func (s *Server) Accepts(pod *corev1.Pod) bool {
	endpoint, _ := s.route(corev1.SchemeGroupVersion.WithKind("Pod"))
	pods, isBuiltIn := endpoint.(builtIn)
	return isBuiltIn && pods.createTyped(pod.DeepCopy(), nil) != nil
}
