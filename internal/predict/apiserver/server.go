// Package apiserver gives the API server's verdict on one object, at one
// Kubernetes version. It runs the server's own decoding, defaulting and
// validation, without storage and without admission.
package apiserver

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A Server judges objects. It is safe for concurrent use.
type Server struct {
	version     Version
	definitions map[schema.GroupKind]*Definition
	// schemas may be nil.
	schemas Schemas
}

// silenceUpstream drops what it logs for the operator of a real server.
var silenceUpstream = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// New returns a server that knows the built-in kinds.
//
// Upstream keeps its feature gates in globals, so a process has one version at
// a time: a call with another version ends the use of all earlier servers.
func New(version Version) (*Server, error) {
	silenceUpstream()
	// Every distribution starts its API server with --allow-privileged.
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	scheme() // registers types, which must not happen while others read them
	if err := version.emulate(); err != nil {
		return nil, err
	}
	return &Server{version: version, definitions: map[schema.GroupKind]*Definition{}}, nil
}

// Version returns the release that the server acts as.
func (s *Server) Version() Version { return s.version }

// With returns a server that also knows the kinds that any CRDs among the
// objects define. Of two definitions of one kind, the later counts.
func (s *Server) With(objects []*manifest.Object) *Server {
	definitions := maps.Clone(s.definitions)
	for _, object := range objects {
		if object.GroupKind() == CRDKind {
			definition := definitionOf(object, s.version)
			definitions[definition.Kind] = definition
		}
	}
	return &Server{version: s.version, definitions: definitions, schemas: s.schemas}
}

// WithSchemas returns a server that judges by a schema where it has no CRD.
func (s *Server) WithSchemas(schemas Schemas) *Server {
	return &Server{version: s.version, definitions: s.definitions, schemas: schemas}
}

// A Resource is how the API names and scopes a kind.
type Resource struct {
	schema.GroupResource
	Namespaced bool
	// Definition is nil for a built-in kind.
	Definition *Definition
}

// Resource looks up a kind that is built in, at any release, or whose CRD is known.
func (s *Server) Resource(kind schema.GroupKind) (Resource, bool) {
	if api, isBuiltIn := lifetime.Of(kind); isBuiltIn {
		return Resource{GroupResource: schema.GroupResource{Group: api.Group, Resource: api.Resource}, Namespaced: api.Namespaced}, true
	}
	if definition, found := s.definitions[kind]; found {
		return definition.resource(), true
	}
	return Resource{}, false
}

// Modes is a set of ways to send an object, which the API server treats differently.
type Modes uint8

// The ways to send an object.
const (
	// Strict creates or patches, and refuses unknown fields, as kubectl apply does.
	Strict Modes = 1 << iota
	// Lenient creates or patches, and drops unknown fields, as Helm 3 does.
	Lenient
	// ServerSide is server-side apply.
	ServerSide

	allModes = Strict | Lenient | ServerSide
)

// A Request is one object that an installer sends.
type Request struct {
	// Object has its namespace filled in, if its kind has one.
	Object *manifest.Object
	// Existing makes the request an update. It is either a dump from a cluster
	// or the manifest that was applied before.
	Existing *manifest.Object
	// Modes are all the ways in which the object may be sent.
	Modes Modes
}

// A Verdict is the answer to a request.
type Verdict struct {
	Faults []Fault
	// Warnings are upstream's texts, for ReadWarnings.
	Warnings []string
	// Unchecked means that there was nothing to judge the object by, such as its CRD.
	Unchecked bool
	// LacksSchema means that this is so for want of a CRD or a schema.
	LacksSchema bool
	// Stored is the object with its defaults, of the Go type of its API version or
	// unstructured. It leaves out the fields that could not be read, and is nil if there were too many or no CRD is at hand.
	Stored runtime.Object
}

// IsRefused reports whether some fault is beyond doubt.
func (v Verdict) IsRefused() bool {
	return slices.ContainsFunc(v.Faults, func(fault Fault) bool { return fault.Doubt == "" })
}

// Submit judges a request. It changes neither the server nor the objects.
func (s *Server) Submit(request Request) Verdict {
	// To apply a manifest again is refused exactly if it was the first time, which takes a third of the work to tell.
	old := request.Existing
	if old != nil && old.GetUID() == "" && old.GetResourceVersion() == "" && reflect.DeepEqual(old.Object, request.Object.Object) {
		request.Existing = nil
	}
	if request.Object.GroupKind() == CRDKind && request.Existing == nil {
		return s.submitCRD(request)
	}
	return s.submit(request)
}

func (s *Server) submit(request Request) Verdict {
	if described := s.describe(request.Object.GroupVersionKind()); described != nil {
		return s.submitUndefined(described, request)
	}
	endpoint, fault := s.route(request.Object.GroupVersionKind())
	if fault != nil {
		if fault.RefusedIn &= request.Modes; fault.Rule == rule.RemovedAPI {
			fault.Corrections = s.toSuccessor(request)
		}
		return Verdict{Faults: []Fault{*fault}}
	}
	if endpoint == nil {
		return Verdict{Unchecked: true, LacksSchema: s.lacksDefinition(request.Object.GroupVersionKind())}
	}
	verdict := submit(endpoint, request)
	verdict.Faults = s.version.weighCosts(request.Object, verdict.Faults)
	verdict.Warnings = append(verdict.Warnings, s.deprecationOf(request.Object)...)
	return verdict
}

// Read returns an object with its defaults, as Verdict.Stored has it, without judging it.
// It returns nil for an object that the server has no type or schema for.
func (s *Server) Read(object *manifest.Object) runtime.Object {
	endpoint, _ := s.route(object.GroupVersionKind())
	if endpoint == nil {
		return nil
	}
	written := runtime.DeepCopyJSON(object.Object)
	removeCiphertext(written)
	endpoint.screen(written, Lenient)
	decoded, err := endpoint.decode(written, false)
	if err != nil {
		return nil
	}
	stored, _ := endpoint.encode(decoded)
	return stored
}
