package apiserver

import (
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// How far from where a field was written its right place is looked for.
const levelsUp, levelsDown = 3, 3

// unknownField explains a key that the shape of an object does not have.
func unknownField(root shape, written content, field manifest.Path) Fault {
	key := field.LastKey()
	fault := refusal(rule.UnknownField, field, "%s has no field %q", nameOf(field.Parent()), key).withFix("remove it")
	fault.Part, fault.RefusedIn = manifest.AtKey, Strict|ServerSide
	fault.Upstream, fault.pattern = fmt.Sprintf("unknown field %q", field), "unknown "+key

	parent := shapeAt(root, field.Parent())
	if parent == nil {
		return *fault
	}
	isWritten := func(field manifest.Path) bool { _, found := field.In(written); return found }
	likely, isMisspelt := suggest.Closest(key, slices.Values(parent.keys()))
	elsewhere := placeOf(root, field, isWritten)
	switch {
	case isMisspelt && (elsewhere == nil || !isWritten(field.Parent().Child(likely))):
		fault.meant, fault.Fix = field.Parent().Child(likely), fmt.Sprintf("did you mean %s?", likely)
	case elsewhere != nil:
		fault.meant, fault.Fix = elsewhere, fmt.Sprintf("move it to %s", elsewhere)
	case len(parent.keys()) > 0:
		fault.Fix = "remove it; the fields here are " + finding.List(parent.keys())
	}
	// A key that is near a field here, and is itself a field elsewhere, may stand for either.
	isMisplaced := fault.meant.LastKey() == key && !hasCousin(root, field, fault.meant)
	isSlip := elsewhere == nil && suggest.IsCertain(key, likely, slices.Values(parent.keys()))
	if fault.meant != nil && (isMisplaced || isSlip) && !isWritten(fault.meant) {
		fault.Corrections = []finding.Correction{finding.MoveKey(field, fault.meant)}
	}
	return *fault
}

// hasCousin reports whether a key that is to move down also fits beside its parent, as annotations under a workload's spec do.
func hasCousin(root shape, field, meant manifest.Path) bool {
	above := field.Parent().Parent()
	return len(meant) > len(field) && len(field) > 1 && slices.ContainsFunc(shapeAt(root, above).keys(), func(name string) bool {
		cousin := shapeAt(root, above.Child(name))
		return name != "status" && cousin != nil && slices.Contains(cousin.keys(), field.LastKey())
	})
}

func nameOf(field manifest.Path) string {
	if len(field) == 0 {
		return "its top level"
	}
	return field.String()
}

func shapeAt(root shape, field manifest.Path) shape {
	for _, step := range field {
		switch {
		case root == nil:
			return nil
		case step.IsIndex:
			root = root.item()
		default:
			root = root.field(step.Key)
		}
	}
	return root
}

// placeOf finds the nearest place where a field's key is known, as for one that
// is indented too little or too much. Ways through written fields come first.
func placeOf(root shape, field manifest.Path, isWritten func(manifest.Path) bool) manifest.Path {
	key, parent := field.LastKey(), field.Parent()
	if found := placeBelow(root, parent, key, 1, isWritten); found != nil {
		return found
	}
	above := parent
	for range levelsUp {
		if len(above) == 0 {
			break
		}
		if above = above.Parent(); len(above) > 0 && shapeAt(root, above).item() != nil {
			above = above.Parent()
		}
		if slices.Contains(shapeAt(root, above).keys(), key) && !isWritten(above.Child(key)) {
			return above.Child(key)
		}
	}
	if found := placeBelow(root, parent, key, levelsDown, isWritten); found != nil {
		return found
	}
	return placeBelow(root, parent, key, 1, func(manifest.Path) bool { return true })
}

func placeBelow(root shape, top manifest.Path, key string, levels int, mayEnter func(manifest.Path) bool) manifest.Path {
	level := []manifest.Path{top}
	for range levels {
		var next, found []manifest.Path
		for _, at := range level {
			for _, name := range shapeAt(root, at).keys() {
				child := at.Child(name)
				if shapeAt(root, child).item() != nil {
					child = child.Index(0)
				}
				if name == "status" || !mayEnter(child) {
					continue
				}
				next = append(next, child)
				if slices.Contains(shapeAt(root, child).keys(), key) {
					found = append(found, child.Child(key))
				}
			}
		}
		if len(found) == 1 {
			return found[0]
		}
		if len(found) > 1 {
			return nil // a guess would mislead
		}
		level = next
	}
	return nil
}
