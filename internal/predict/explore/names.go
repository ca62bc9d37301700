package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// perRelease are the cluster-wide kinds of which each release can have its own, since nothing else knows their names.
var perRelease = []string{"ClusterRole", "ClusterRoleBinding"}

// findFixedNames finds the objects that keep a second release out of a chart that is written for several.
func (e *errand) findFixedNames() {
	var all *discovery
	for _, object := range e.fixedNames() {
		file := e.chart.Template(object.Locate(nil, manifest.AtKey).Location.File)
		if file == nil { // it is that of a subchart under an alias
			continue
		}
		// A name that a value makes is the user's to change.
		written := regexp.MustCompile(`(?m)^  name: *["']?(` + regexp.QuoteMeta(object.GetName()) + `)["']? *(?:#.*)?$`).FindStringSubmatchIndex(file.Text)
		if written == nil {
			continue
		}
		at := file.AtOffset(written[2], len(object.GetName()))
		if all != nil {
			all.Finding = all.WithRelated(at, "also %s", object).WithRepeats(1, "")
			continue
		}
		found := rule.FixedName.New("%s has the same name in every release, so Helm refuses a second release on the cluster", object).
			About(object, nil).
			For(finding.Target{Object: object.Key()}).
			InFile(at).
			WithFix("put the name and the namespace of the release into the name")
		all = &discovery{found, func(other *search) bool {
			return slices.ContainsFunc(other.fixedNames(), func(old *manifest.Object) bool { return old.Key() == object.Key() })
		}}
	}
	if all != nil {
		e.observations = append(e.observations, *all)
	}
}

func (s *search) fixedNames() []*manifest.Object {
	if s.groundSketch == nil || s.groundSketch.HasCRDs {
		return nil
	}
	second := s.sketch(s.ground.with(setting{origin: releaseName, value: otherRelease}, setting{origin: namespace, value: otherNamespace}))
	var fixed []*manifest.Object
	hasRenamed := false
	for _, object := range s.groundSketch.Objects {
		isSame := func(other *manifest.Object) bool { return other.Key() == object.Key() }
		switch {
		case object.Phase != manifest.PhaseMain:
		case !slices.ContainsFunc(second.Objects, func(other *manifest.Object) bool { return other.GetName() == object.GetName() }):
			hasRenamed = true
		case !slices.ContainsFunc(second.Objects, isSame):
		case slices.Contains(perRelease, object.GetKind()):
			fixed = append(fixed, object)
		case object.GetKind() == "APIService" || object.GetKind() == "CSIDriver" || strings.HasSuffix(object.GetKind(), "WebhookConfiguration"):
			return nil // the chart is meant to be installed once
		}
	}
	if !hasRenamed || second.Failure != nil {
		return nil
	}
	return fixed
}
