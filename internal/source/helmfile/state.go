package helmfile

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A state is one helmfile with its bases, in one environment.
type state struct {
	*reader
	inheritance
	path string
	// folder is where paths start, also those that a base has.
	folder string

	spec stateSpec
	env  environment
	// doubt is set if the spec may be other than it seems.
	doubt  doubt
	faults []fault
	// declared are the environments that it names, as far as it could be read.
	declared map[string]environmentSpec
}

// report adds a fault, unless what Berth does not know may be its cause.
func (s *state) report(f fault, d doubt) {
	if d.add(s.doubt); !d.shapes {
		s.faults = append(s.faults, f)
	}
}

// fail reports a fault that leaves something out, so that nothing else is blamed for what follows from it.
func (s *state) fail(f fault, d *doubt) {
	s.report(f, *d)
	d.add(s.doubt)
	d.add(onFault)
}

// command returns what shows the objects of an environment.
func (r *reader) command(environment string) string {
	words := "helmfile -f " + plain.ShellWord(r.top)
	if environment != defaultEnvironment {
		words += " -e " + plain.ShellWord(environment)
	}
	return words + " template | berth check -"
}

func (s *state) notChecked(at manifest.Location, part string, d doubt) finding.Finding {
	return notChecked(at, part, d, s.command(s.environment))
}

func notChecked(at manifest.Location, part string, d doubt, command string) finding.Finding {
	return rule.NotChecked.New("%s was not checked in full: it rests on %s", part, d.on).
		InFile(at).WithFix("run: %s", command).Within(rule.NotRendered, part)
}

// visit reads a helmfile and those that it nests.
func (r *reader) visit(path string, inherited inheritance) outcome {
	s := &state{reader: r, inheritance: inherited, path: path, folder: filepath.Dir(path), declared: map[string]environmentSpec{}}
	s.doubt, s.env = inherited.parentDoubt, inherited.parentEnv
	s.env.name = s.environment
	var isRead bool
	s.spec, s.env, isRead = s.load(path, s.env, 0)
	for name := range s.declared {
		r.environments[name] = true
	}
	if !s.hasEnvironment() {
		if len(s.declared) > 0 || !isRead {
			return outcome{}
		}
		return s.visitNested()
	}
	if !isRead {
		if !slices.ContainsFunc(s.faults, func(f fault) bool { return f.Severity != finding.Note }) {
			s.faults = append(s.faults, fault{Finding: s.notChecked(manifest.Location{File: path}, path, s.doubt)})
		}
		return outcome{faults: s.faults}
	}
	s.spec = s.inherit(s.spec)
	nested := s.visitNested()
	releases := s.releases()
	return outcome{releases: append(nested.releases, releases...), faults: append(nested.faults, s.faults...)}
}

// hasEnvironment reports whether the helmfile is meant for its environment. helmfile itself always takes "default",
// but beside other environments nobody deploys one that has no values.
func (s *state) hasEnvironment() bool {
	own, isDeclared := s.declared[s.environment]
	switch {
	case len(s.declared) == 0:
		return s.environment == defaultEnvironment || s.hasValues
	case s.environment != defaultEnvironment:
		return isDeclared
	}
	return isDeclared && (len(s.declared) == 1 || len(own.Values)+len(s.env.defaults) > 0)
}

// deepestBase ends a cycle of bases.
const deepestBase = 8

// load reads a file part by part. Each part is a template that sees the values of those before it.
func (s *state) load(path string, env environment, depth int) (spec stateSpec, _ environment, isRead bool) {
	file, err := s.open(path)
	if err != nil || depth > deepestBase {
		s.doubt.add(onFile)
		return spec, env, false
	}
	s.noteCharts(file)
	if path == s.top && mayBeOther(file) {
		defer s.doubtFaults()
	}
	isLegacy := !strings.HasSuffix(path, templateExtension) && s.isLegacyTemplate(file)
	for _, part := range partsOf(file) {
		env = env.with(nil, s.overrides)
		if isLegacy || strings.HasSuffix(path, templateExtension) {
			if part = s.renderPart(part, env, depth); part == nil {
				return spec, env, false
			}
		}
		own, isRead := s.loadPart(part, env, depth)
		if !isRead {
			return spec, env, false
		}
		spec, env = overlaid(spec, own, replaced), s.loadEnvironment(env, own)
	}
	return spec, env, true
}

func (s *state) doubtFaults() {
	for i, f := range s.faults {
		if f.Severity == finding.Error {
			s.faults[i].Finding = f.Doubted("this assumes that %s is a helmfile", s.top)
		}
	}
}

// partsOf splits a file as helmfile does. Each part keeps its place, behind empty lines.
func partsOf(file *manifest.File) []*manifest.File {
	var parts []*manifest.File
	lines := 0
	for text := range strings.SplitSeq(file.Text, "\n---\n") {
		parts = append(parts, &manifest.File{Name: file.Name, Text: strings.Repeat("\n", lines) + text + "\n"})
		lines += strings.Count(text, "\n") + 2
	}
	return parts
}

// only returns a part with the blocks of some top-level keys, and empty lines for the others.
func only(part *manifest.File, isKept func(key string) bool) *manifest.File {
	var text strings.Builder
	keeps := isKept("")
	for line := range strings.Lines(part.Text) {
		if match := topKey.FindStringSubmatch(line); match != nil {
			keeps = isKept(match[1])
		}
		if !keeps {
			line = "\n"
		}
		text.WriteString(line)
	}
	return &manifest.File{Name: part.Name, Text: text.String()}
}

var (
	comment = regexp.MustCompile(`(?m)^\s*#.*$`)
	// escapedAction and olderAction make sense only where the whole file is a template.
	escapedAction = regexp.MustCompile("\\{\\{-? *`")
	olderAction   = regexp.MustCompile(`\{\{[^}]*\b(?:requiredEnv|env|exec|readFile) "`)
)

// isLegacyTemplate reports whether a file without .gotmpl is written for helmfile before version 1, which rendered every file.
func (s *state) isLegacyTemplate(file *manifest.File) bool {
	if !strings.Contains(comment.ReplaceAllString(file.Text, ""), "{{") {
		return false
	}
	_, broken := s.parse(file)
	rest := only(file, func(key string) bool {
		return !slices.Contains([]string{"releases", "templates", "hooks", "values", "environments"}, key)
	})
	// The templates of releases may call the same functions in any version.
	direct := only(file, func(key string) bool { return key != "templates" })
	return broken != nil || escapedAction.MatchString(file.Text) || olderAction.MatchString(direct.Text) ||
		strings.Contains(comment.ReplaceAllString(rest.Text, ""), "{{")
}

var (
	setsValues = func(key string) bool { return key == "environments" || key == "bases" || key == "values" }
	// anyEnvironment is a key of environments that takes whichever name helmfile is given.
	anyEnvironment = regexp.MustCompile(`(?m)^ +["']?\{\{[^}]*\.Environment\.Name[^}]*\}\}["']?:`)
)

func (s *state) renderPart(part *manifest.File, env environment, depth int) *manifest.File {
	if anyEnvironment.MatchString(only(part, func(key string) bool { return key == "environments" }).Text) {
		s.doubt.add(onArguments)
	}
	// Before version 1, a part also saw the values that it sets itself.
	if keys := keysIn(part.Text); slices.ContainsFunc(keys, setsValues) && (slices.Contains(keys, "releases") || slices.Contains(keys, "helmfiles")) {
		env = s.preview(only(part, setsValues), env, depth)
	}
	rendered, own, failure := s.render(part, scope{folder: s.folder, env: env})
	if s.doubt.add(own); failure != nil {
		s.fail(*failure, &s.doubt)
	}
	return rendered
}

// preview returns the environment that a part makes, and leaves its faults to the real reading.
func (s *state) preview(part *manifest.File, env environment, depth int) environment {
	trial := *s
	trial.faults = nil
	if part, _, _ = s.render(part, scope{folder: s.folder, env: env}); part != nil {
		if spec, isRead := trial.loadPart(part, env, depth); isRead {
			return trial.loadEnvironment(env, spec).with(nil, s.overrides)
		}
	}
	return env
}

// loadPart parses a part that is rendered, and puts it on top of its bases.
func (s *state) loadPart(part *manifest.File, env environment, depth int) (spec stateSpec, isRead bool) {
	tops, broken := s.parse(part)
	for _, top := range tops {
		var next stateSpec
		if broken = s.decode(top, &next); broken != nil {
			break
		}
		for _, found := range s.misspelt(top) {
			s.fail(fault{Finding: found}, &s.doubt)
		}
		spec = overlaid(spec, next, appended)
	}
	if broken != nil {
		if hasStandIn(part.Text) {
			s.doubt.add(onBranch)
		}
		s.fail(fault{Finding: *broken}, &s.doubt)
		return spec, false
	}
	maps.Copy(s.declared, spec.Environments)
	var bases stateSpec
	for _, entry := range spec.Bases {
		paths := s.find(wanted{what: "base", pattern: entry.text(), at: entry}, &s.doubt)
		if len(paths) == 0 {
			return spec, false
		}
		base, _, isRead := s.load(paths[0], env, depth+1)
		if bases = bases.extended(base); !isRead {
			return spec, false
		}
	}
	spec = bases.extended(spec)
	maps.Copy(s.declared, spec.Environments)
	return spec, true
}

var writtenChart = regexp.MustCompile(`\bchart: +["']?([\w./-]+)`)

// noteCharts counts a chart as used even where its release is switched off or cannot be read, since nobody installs it bare.
func (s *state) noteCharts(file *manifest.File) {
	for _, match := range writtenChart.FindAllStringSubmatch(file.Text, -1) {
		if path := pathIn(s.folder, match[1]); disk.Exists(filepath.Join(path, "Chart.yaml")) {
			s.uses[path] = true
		}
	}
}

// scopeOf returns what the templates of a release see.
func (s *state) scopeOf(release *releaseData) scope {
	return scope{folder: s.folder, env: s.env, state: s.spec, release: release}
}

func (s *state) kubeContextOf(spec releaseSpec) string {
	return cmp.Or(s.spec.KubeContext, spec.KubeContext, s.spec.HelmDefaults.KubeContext).text()
}
