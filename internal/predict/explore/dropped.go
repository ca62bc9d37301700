package explore

import (
	"slices"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// A tellingField is one for which 0 or false means something else than leaving it out.
type tellingField struct {
	// usual is a value that a template has no reason to drop, and edges are those that it must carry too.
	usual any
	edges []any
	// alternative is a field that can stand in its place, so that 0 may be meant to choose that.
	alternative string
}

var (
	count       = tellingField{usual: 7.0, edges: []any{0.0}}
	onByDefault = tellingField{usual: true, edges: []any{false}}
)

var tellingFields = map[string]tellingField{
	"replicas": count, "revisionHistoryLimit": count, "backoffLimit": count, "ttlSecondsAfterFinished": count,
	"successfulJobsHistoryLimit": count, "failedJobsHistoryLimit": count,

	"maxSurge":       {usual: 7.0, edges: []any{0.0, "25%"}},
	"maxUnavailable": {usual: 7.0, edges: []any{0.0, "25%"}, alternative: "minAvailable"},
	"minAvailable":   {usual: 7.0, edges: []any{0.0, "25%"}, alternative: "maxUnavailable"},

	"automountServiceAccountToken": onByDefault, "enableServiceLinks": onByDefault, "hostUsers": onByDefault,
	"allowPrivilegeEscalation": onByDefault, "allocateLoadBalancerNodePorts": onByDefault,
	"enableHttp2": onByDefault, "followRedirects": onByDefault, "honorTimestamps": onByDefault,
}

// findDroppedValues gives such a field its edges, and looks whether they arrive.
func (e *errand) findDroppedValues(k *key) {
	isSeen := map[outline.Site]bool{}
	for _, use := range k.outputs() {
		field, isTelling := tellingFields[use.Landing.Field]
		if !isTelling || use.Landing.IsInText || isSeen[use.Site] {
			continue
		}
		isSeen[use.Site] = true
		around, isReached := e.reach(k, use)
		if !isReached {
			continue
		}
		usual, _ := e.settle(e.place(k, use, around, setting{origin: typed, value: field.usual}))
		path, _, _ := usual.resolve(k.path)
		around = e.without(usual, func(next setting) bool { return slices.Equal(next.key, path) })
		for _, value := range field.edges {
			edge := setting{origin: percentage, key: path, value: value}
			_, isPercentage := value.(string)
			if isPercentage {
				e.believe(around.with(edge))
			}
			drops := func(s *search) bool { return s.drops(s.merged(s.ground, []trial{around}), edge, use.Landing.Field) }
			if path == nil || !isPercentage && e.isWritten(field.alternative, use.Template) || !drops(e.search) {
				continue
			}
			found := rule.DroppedValue.New("the value %s cannot be %v: the template takes that for not set, so %s does not get it", k.path, value, use.Landing.Field).
				WithFix(`test it with hasKey or kindIs "invalid", and not with if, with or default`)
			if isPercentage {
				found = rule.DroppedValue.New("the value %s cannot be a percentage: the template makes a number of it", k.path).WithFix("print it as it is")
			}
			found = found.For(helm.ValueTarget(k.path)).InFile(e.locate(use.Site))
			e.observations = append(e.observations, discovery{showing(found, around.with(edge)), drops})
		}
	}
}

// isWritten reports whether a template puts any value into a field.
func (s *search) isWritten(field, template string) bool {
	return field != "" && slices.ContainsFunc(s.chart.Outline.Uses, func(use outline.Use) bool {
		return use.Template == template && use.Landing.Field == field
	})
}

// drops reports whether a field that carries the usual value of a key does not carry an edge, though its object is still there.
func (s *search) drops(around trial, edge setting, field string) bool {
	usual := edge
	usual.value = tellingFields[field].usual
	before, after := s.sketch(around.with(usual)), s.sketch(around.with(edge))
	for _, object := range before.Objects {
		i := slices.IndexFunc(after.Objects, func(other *manifest.Object) bool { return other.Key() == object.Key() })
		// A custom kind may have other rules for a number of the same name.
		_, isBuiltIn := lifetime.Of(object.GroupKind())
		if i < 0 || after.Objects[i] == object || !isBuiltIn && edge.value == 0.0 {
			continue
		}
		for path, value := range object.Leaves(nil) {
			if path.LastKey() != field || textOf(value) != textOf(usual.value) {
				continue
			}
			// A field that stays as it is has another source.
			if now, _ := path.In(after.Objects[i].Object); textOf(now) != textOf(edge.value) && now != value {
				return true
			}
		}
	}
	return false
}
