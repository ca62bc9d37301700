package rendered

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// A Diff is what a change does to the rendered objects. It holds no secret.
type Diff struct {
	// Changes are in the order of their places.
	Changes []Change
	// Clusters is how many the two revisions have.
	Clusters int
	// Findings say what could not be compared, and HasFailed that the change breaks a render.
	Findings  []finding.Finding
	HasFailed bool
}

// A Change is what happens to one object, alike in all its places. Its JSON form is part of Berth's interface.
type Change struct {
	Object manifest.Ref `json:"object"`
	Action Action       `json:"action"`
	Places []Place      `json:"places"`
	// Fields has the whole object, with an empty path, if that is added and is no CRD.
	Fields []Field       `json:"fields,omitempty"`
	Images []ImageChange `json:"images,omitempty"`
	// Restarts names the changes for which a workload replaces its pods.
	Restarts []string `json:"restarts,omitempty"`
	// Omitted are the sorts of changed fields that are left out.
	Omitted []Noise `json:"omitted,omitempty"`
}

// An Action is what happens to an object.
type Action string

// The actions.
const (
	Added   Action = "added"
	Changed Action = "changed"
	// Pruned means that the installer deletes it, and Removed that it is no longer applied and may stay on the cluster.
	Pruned  Action = "pruned"
	Removed Action = "removed"
)

// Actions lists the actions.
var Actions = []Action{Added, Changed, Pruned, Removed}

// IsNoise reports whether only fields change that are left out.
func (c Change) IsNoise() bool { return c.Action == Changed && len(c.Fields) == 0 }

// Compare returns what has changed from the base to the head, within a selection.
func Compare(redactor *redact.Redactor, base, head []*Install, selection Selection) (Diff, error) {
	takes, err := selection.places(slices.Concat(head, base))
	if err != nil {
		return Diff{}, err
	}
	// A misspelt name must not read as "no object changes".
	if _, err := selection.Narrow(slices.Concat(head, base)); err != nil {
		return Diff{}, err
	}
	before, after, isObject := sideOf(base), sideOf(head), selection.objects()
	pairs := slices.DeleteFunc(pairsOf(before, after), func(p pair) bool {
		return !takes(p.install) || !isObject.takesObject(cmp.Or(p.after, p.before))
	})
	diff := Diff{Changes: joinPlaces(parallel.Map(pairs, func(p pair) Change { return p.change(redactor) }))}
	clusters := map[string]bool{}
	for _, install := range slices.Concat(head, base) {
		clusters[install.Cluster] = true
	}
	delete(clusters, "")
	diff.Clusters = len(clusters)
	for _, install := range head {
		if takes(install) {
			diff.noteGaps(before.counterpart(install), install)
		}
	}
	return diff, nil
}

func (p pair) change(redactor *redact.Redactor) Change {
	object := cmp.Or(p.after, p.before)
	change := Change{Object: redact.Value(redactor, object.Ref()), Places: []Place{p.install.Place}}
	if p.after == nil {
		if change.Action = Removed; p.install.Pruned[object.Key()] {
			change.Action = Pruned
		}
		return change
	}
	after := redactor.ComparableManifest(p.after)
	if p.before == nil {
		change.Action, change.Images = Added, imageChanges(nil, after)
		if withoutChecksums(after, redact.Mask); object.GroupKind() != kube.CRD {
			change.Fields = []Field{difference{after: after}.field()}
		}
		return change
	}
	before := redactor.ComparableManifest(p.before)
	differences := difference{before: before, after: after}.split()
	if len(differences) == 0 {
		return Change{}
	}
	noiseOf := noiseIn(object, differences)
	change.Action, change.Images = Changed, imageChanges(before, after)
	change.Restarts = restartCauses(object, differences, noiseOf)
	for _, d := range differences {
		if noise := noiseOf(d); noise != "" {
			change.Omitted = append(change.Omitted, noise)
			continue
		}
		withoutChecksums([]any{d.before, d.after}, redact.Mask)
		change.Fields = append(change.Fields, d.field())
	}
	change.Omitted = slices.Compact(slices.Sorted(slices.Values(change.Omitted)))
	return change
}

// joinPlaces makes one change of those that read the same, and brings the changes with the same places together.
func joinPlaces(changes []Change) []Change {
	var joined []Change
	indexes := map[string]int{}
	for _, change := range changes {
		if change.Action == "" {
			continue
		}
		place, shown := change.Places[0], change
		shown.Places, shown.Fields = nil, nil
		text, _ := json.Marshal(shown) // it has only strings
		for _, field := range change.Fields {
			lines, _ := json.Marshal(append([]string{field.Path}, field.Lines...))
			text = append(text, lines...)
		}
		i, isKnown := indexes[string(text)]
		if !isKnown {
			indexes[string(text)], joined = len(joined), append(joined, change)
		} else if !slices.Contains(joined[i].Places, place) {
			joined[i].Places = append(joined[i].Places, place)
		}
	}
	byInstall := func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Install, b.Install), cmp.Compare(a.Cluster, b.Cluster))
	}
	for _, change := range joined {
		slices.SortFunc(change.Places, byInstall)
	}
	slices.SortStableFunc(joined, func(a, b Change) int { return slices.CompareFunc(a.Places, b.Places, byInstall) })
	return joined
}
