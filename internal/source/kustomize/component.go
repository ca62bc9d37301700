package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// isMislisted reports whether a Component is listed as a resource, or a Kustomization as a component.
func isMislisted(e entry, listed *layer) bool {
	isComponent := listed.Kind == types.ComponentKind
	return e.role == asResource && isComponent || e.role == asComponent && !isComponent && len(listed.written.Object) > 0
}

func mislisted(l *layer, e entry) finding.Finding {
	kind, place := types.ComponentKind, "components"
	if e.role == asComponent {
		kind, place = types.KustomizationKind, "resources"
	}
	return rule.InvalidKustomization.New("%s is listed under %s, and is a %s", e.path, e.field[0].Key, kind).
		In(l.locate(e.field, manifest.AtValue)).
		WithFix("list it under %s", place)
}
