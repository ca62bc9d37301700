package helmfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/rule"
)

// An inheritance is what a helmfile gets from the command line, or from the one that nests it.
type inheritance struct {
	environment string
	// overrides are the values of its entry in helmfiles. hasValues is true even if they are not at hand.
	overrides []layer
	hasValues bool
	selectors []string

	// parent has the parent's repositories, which Helm knows by then, and what the entry asks to inherit.
	parent      stateSpec
	parentEnv   environment
	parentDoubt doubt
	// ancestors are the identities of the helmfiles that lead to it.
	ancestors []string
}

func (s *state) inherit(own stateSpec) stateSpec { return overlaid(s.parent, own, appended) }

// visitNested reads the helmfiles that this one lists.
func (s *state) visitNested() outcome {
	var all outcome
	for _, entry := range s.spec.Helmfiles {
		s.nests = true
		var own doubt
		paths := s.find(wanted{what: "helmfile", pattern: entry.Path.text(), at: entry.Path, isOptional: isLenient(s.spec.MissingFileHandler)}, &own)
		isReported := slices.ContainsFunc(s.faults, func(f fault) bool { return f.Location == s.at(entry.Path) })
		if own.shapes && !isReported {
			s.faults = append(s.faults, fault{Finding: s.notChecked(s.at(entry.Path), "a nested helmfile", own)})
		}
		inherited := s.bequeath(entry)
		for _, path := range stateFilesAt(paths) {
			if s.uses[path] = true; slices.Contains(inherited.ancestors, disk.Identity(path)) {
				found := rule.InvalidHelmfile.New("%s nests itself", path).InFile(s.at(entry.Path)).WithFix("take it out of helmfiles")
				s.report(fault{Finding: found}, own)
				continue
			}
			next := s.visit(path, inherited)
			all.releases, all.faults = append(all.releases, next.releases...), append(all.faults, next.faults...)
		}
	}
	return all
}

// stateFilesAt takes a folder for the YAML files in it.
func stateFilesAt(paths []string) []string {
	var files []string
	for _, path := range paths {
		if children := glob(filepath.Join(path, "*")); len(children) > 0 {
			files = append(files, slices.DeleteFunc(children, func(child string) bool { return !isYAML(child) })...)
		} else {
			files = append(files, path)
		}
	}
	return files
}

func (s *state) bequeath(entry nestedSpec) inheritance {
	next := inheritance{
		environment: s.environment, selectors: entry.Selectors, hasValues: len(entry.Values)+len(entry.Inherits) > 0,
		parent: stateSpec{Repositories: s.spec.Repositories}, parentDoubt: s.doubt,
		ancestors: append(slices.Clip(s.ancestors), disk.Identity(s.path)),
	}
	if entry.Selectors == nil || entry.SelectorsInherited.isTrue() {
		next.selectors = s.selectors
	}
	for _, key := range entry.Inherits {
		switch key {
		case "environments":
			next.parentEnv = s.env
		case "templates":
			next.parent.Templates = s.spec.Templates
		case "helmDefaults":
			next.parent.HelmDefaults = s.spec.HelmDefaults
		case "commonLabels":
			next.parent.CommonLabels = s.spec.CommonLabels
		case "apiVersions":
			next.parent.APIVersions = s.spec.APIVersions
		}
	}
	// The files of an entry see none of the parent's values.
	bare := environment{name: s.environment}
	next.overrides = s.loadLayers(entry.Values, &bare, false)
	next.parentEnv.doubt.add(bare.doubt)
	return next
}

// selects reports whether a release has all the labels of one of the selectors, such as "tier=web,name!=old".
func (i inheritance) selects(release *releaseData) bool {
	label := func(key string) string {
		own := map[string]string{"name": release.Name, "namespace": release.Namespace, "chart": filepath.Base(release.Chart)}
		if value, isOwn := own[key]; isOwn {
			return value
		}
		return release.Labels[key]
	}
	fails := func(term string) bool {
		key, value, _ := strings.Cut(term, "=")
		key, isNegated := strings.CutSuffix(key, "!")
		return (label(key) == value) == isNegated
	}
	return len(i.selectors) == 0 || slices.ContainsFunc(i.selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), fails)
	})
}
