package check

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A scope tells what is deployed from what only lies below the paths that the user has named.
type scope struct {
	named []string
	// isConfigured has the identities of the installs of the configuration.
	isConfigured map[string]bool
}

func scopeOf(options Options) scope {
	s := scope{isConfigured: map[string]bool{}}
	for _, path := range options.Paths {
		s.named = append(s.named, source.Named(path))
	}
	for _, path := range options.Configured {
		s.isConfigured[disk.Identity(path)] = path != ""
	}
	return s
}

// around returns the innermost of the named paths that holds a path, and the way down from there.
// What none holds, such as standard input, counts as named.
func (s scope) around(path string) (named, below string) {
	named, below = path, "."
	isFound := false
	for _, candidate := range s.named {
		relative, err := filepath.Rel(candidate, path)
		if err == nil && filepath.IsLocal(relative) && (!isFound || relative == "." || below != "." && len(relative) < len(below)) {
			named, below, isFound = candidate, relative, true
		}
	}
	return named, filepath.ToSlash(below)
}

func (s scope) below(path string) string {
	_, below := s.around(path)
	return below
}

func (s scope) isNamed(path string) bool { return s.below(path) == "." }

var (
	// asideFolder matches the folders of test data, of scaffolds, and of what has been retired.
	asideFolder = regexp.MustCompile(`(?i)(?:^|/)(?:[._]?(?:tests|test[-_]?data|fixtures?|archived?|attic|deprecated|disabled|retired|unused|node_modules)|__\w+__|[^/]*\{\{[^/]*)(?:/|$)`)
	// testFolder is also a common name for an environment, which then has others beside it.
	testFolder      = regexp.MustCompile(`^(?:.*/)?test(?:/|$)`)
	environmentName = regexp.MustCompile(`(?i)^(?:base|dev|development|prod|production|prd|stage|staging|stg|qa|uat|acc|acceptance|live|demo)(?:$|[-_.\d])`)
	environmentsDir = regexp.MustCompile(`(?i)^(?:overlays?|clusters?|envs?|environments?|stages?|namespaces)$`)
	// starterName is what "helm create --starter" replaces.
	starterName = regexp.MustCompile(`(?m)^name:.*<CHARTNAME>`)
)

// isAside reports whether the place of a path shows that nobody installs it.
func (s scope) isAside(path string) bool {
	named, below := s.around(path)
	if below == "." || s.isConfigured[disk.Identity(path)] {
		return false
	}
	if match := testFolder.FindString(below); match != "" && !isEnvironment(filepath.Join(named, match)) {
		return true
	}
	return asideFolder.MatchString(below) || isStarter(path)
}

func isEnvironment(folder string) bool {
	parent := filepath.Dir(disk.Identity(folder))
	siblings, _ := os.ReadDir(parent) // the walk has read it
	return environmentsDir.MatchString(filepath.Base(parent)) ||
		slices.ContainsFunc(siblings, func(sibling os.DirEntry) bool { return environmentName.MatchString(sibling.Name()) })
}

func isStarter(path string) bool {
	if !helm.IsChart(path) {
		return false
	}
	data, _ := disk.Read(filepath.Join(path, "Chart.yaml")) // the render reports what cannot be read
	return starterName.Match(data)
}

// deployed divides what no cluster reaches into what is still to be checked, and what is not in use.
func (s scope) deployed(plan *gitops.Plan) (kept, spare []*source.Install) {
	isDecided := map[string]bool{}
	for _, named := range s.named {
		isDecided[named] = plan.Deploys && plan.Uses(named) || isOverlay(named)
	}
	for _, install := range plan.Rest {
		unused, used := source.Split([]*source.Install{install}, func(path string) bool {
			named, below := s.around(path)
			isRoot := install.IsOfHelmfile || s.isConfigured[disk.Identity(path)] || plan.Starts(install, path)
			return isDecided[named] && below != "." && !isRoot
		})
		plugged, unused := source.Split(unused, plan.IsForPlugin)
		// Nobody installs such a chart with its defaults.
		generated, unused := source.Split(unused, func(path string) bool { return install.Kind != source.Chart && plan.MayBeGenerated(path) })
		kept, spare = slices.Concat(kept, used, throughPlugin(plugged), throughGenerator(generated)), append(spare, unused...)
	}
	return kept, spare
}

// throughPlugin returns the installs that can be judged without their plugin. That may fill in any value, so only the form counts.
func throughPlugin(installs []*source.Install) []*source.Install {
	installs = slices.DeleteFunc(installs, func(install *source.Install) bool { return install.Kind == source.Chart })
	for _, install := range installs {
		install.Relocate = func(found finding.Finding) (finding.Finding, bool) {
			if found.Is(rule.InvalidYAML, rule.InvalidKustomization, rule.MissingType, rule.UnknownField, rule.DuplicateField) {
				return found.Doubted("a plugin of Argo CD reads it first"), true
			}
			return found, false
		}
	}
	return installs
}

// throughGenerator lowers the errors of the installs that an ApplicationSet may deploy, with parameters that Berth does not know.
func throughGenerator(installs []*source.Install) []*source.Install {
	for _, install := range installs {
		install.Relocate = func(found finding.Finding) (finding.Finding, bool) {
			if found.Severity == finding.Error {
				return found.Doubted("an ApplicationSet that Berth cannot run may deploy it, with patches of its own"), true
			}
			return found, true
		}
	}
	return installs
}

// isOverlay is true of a kustomization, which says itself what of its folder is in use. The top of a repository holds more.
func isOverlay(folder string) bool {
	return kustomize.IsFolder(folder) && !disk.Exists(filepath.Join(folder, ".git"))
}

// undeployedNotes leaves out the charts that are checked with other values.
func (s scope) undeployedNotes(spare, kept []*source.Install) []finding.Finding {
	var notes []finding.Finding
	for _, install := range spare {
		if !install.IsLoose() && slices.ContainsFunc(kept, func(other *source.Install) bool { return other.Path == install.Path }) {
			continue
		}
		for _, path := range install.Paths() {
			notes = append(notes, rule.NotChecked.New("%s was not checked: nothing in the repository deploys it", path).
				InFile(manifest.Location{File: path}).
				For(finding.Target{Name: s.below(path)}).
				WithFix("to check it, name it on the command line").
				Within(rule.NotDeployed, path))
		}
	}
	return notes
}

// weighHelmfile lowers a fault of a helmfile that lies beside a root. It may only have bootstrapped the cluster, long ago.
func (s scope) weighHelmfile(install *source.Install, found finding.Finding) finding.Finding {
	if found.Is(rule.InvalidHelmfile) && found.Severity == finding.Error && !s.isNamed(install.Path) {
		found = found.Doubted("this matters only if the helmfile is still run")
		found.IsLeftover = true
	}
	return found
}

// weighTemplate makes a note of a template that only lies somewhere below the named paths: some tool fills it in.
func (s scope) weighTemplate(found finding.Finding) finding.Finding {
	if found.Is(rule.UnfilledTemplate) && !s.isNamed(found.Location.File) && !s.isNamed(filepath.Dir(found.Location.File)) {
		return found.As(finding.Note)
	}
	return found
}
