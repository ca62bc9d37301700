package apiserver

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/manifest"
)

// A CRD takes as long to judge as hundreds of other objects, and the clusters of a repository, like the variants of a chart, share theirs.

// A crdKey tells a CRD by the address of its content, which no one changes.
type crdKey struct {
	content unsafe.Pointer
	version Version
	modes   Modes
}

func keyOf(crd *manifest.Object, version Version, modes Modes) crdKey {
	return crdKey{reflect.ValueOf(crd.Object).UnsafePointer(), version, modes}
}

var (
	crdVerdicts = memo.Recent[crdKey, Verdict]{Capacity: mostKept}
	crdVersions = memo.Recent[crdKey, *Definition]{Capacity: mostKept}
)

const mostKept = 200

func (s *Server) submitCRD(request Request) Verdict {
	verdict := crdVerdicts.Get(keyOf(request.Object, s.version, request.Modes), 1, func() Verdict { return s.submit(request) })
	verdict.Faults, verdict.Warnings = slices.Clone(verdict.Faults), slices.Clone(verdict.Warnings)
	return verdict
}

func definitionOf(crd *manifest.Object, version Version) *Definition {
	definition := *crdVersions.Get(keyOf(crd, version, 0), 1, func() *Definition { return newDefinition(crd, version) })
	definition.Object = crd // for its lines
	return &definition
}
