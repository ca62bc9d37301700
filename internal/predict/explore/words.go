package explore

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm/outline"
	"github.com/berth-dev/berth/internal/source/plain"
)

// withValues has a finding say which settings show it.
func (s *search) withValues(found finding.Finding, t trial) finding.Finding {
	var clauses []string
	for _, next := range t.own() {
		isPart := func(other setting) bool {
			return len(other.key) < len(next.key) && other.key != nil && next.key.HasPrefix(other.key)
		}
		if clause := next.String(); !slices.ContainsFunc(t.settings, isPart) && !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	if len(clauses) == 0 {
		return showing(found, t)
	}
	return showing(found.Introduced("with "+finding.List(clauses)+", "), t)
}

// showing adds the settings to a finding, as flags and as a file of values.
func showing(found finding.Finding, t trial) finding.Finding {
	if values := t.overrides(); len(values) > 0 {
		text, _ := yaml.Marshal(values) // they come from YAML
		found.Values = string(text)
	}
	if flags := flagsOf(t); len(flags) > 0 {
		return found.WithRemark("to see it, add: %s", strings.Join(flags, " "))
	}
	return found
}

// String names a setting in a sentence. It shows no value that is made up.
func (s setting) String() string {
	switch s.origin {
	case servedAPI:
		return fmt.Sprint("the API ", s.value)
	case kubeMinor:
		return fmt.Sprint("Kubernetes 1.", s.value)
	case upgrade:
		return "an upgrade"
	case releaseName:
		return "another release name"
	case namespace:
		return "another namespace"
	case cleared:
		return fmt.Sprint(s.key, " empty")
	case digest:
		return fmt.Sprint("a digest in ", s.key)
	case secondItem:
		return fmt.Sprint("two items in ", s.key)
	case numericText:
		return fmt.Sprintf("%s=%q", s.key, s.value)
	default:
	}
	if s.isMadeUp() && s.value != true || kindOf(s.value) != scalar {
		return fmt.Sprint(s.key, " set")
	}
	return fmt.Sprintf("%s=%v", s.key, s.value)
}

// plainText is what --set takes for the same string.
var plainText = regexp.MustCompile(`^[A-Za-z/][\w./:@-]*$`)

// flagsOf returns those of "berth check" and "helm template" that make the settings.
func flagsOf(t trial) []string {
	var flags []string
	var add func(key string, value any)
	add = func(key string, value any) {
		entries, _ := value.(table)
		text, _ := value.(string)
		isPlain := plainText.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text))
		switch _, isSwitch := value.(bool); {
		case len(entries) > 0:
			for _, name := range sortedKeys(entries) {
				add(strings.TrimPrefix(key+"."+specialInKey.ReplaceAllString(name, `\$0`), "."), entries[name])
			}
		case key == "":
		case isSwitch, isPlain && !manifest.SpeaksOfSecret(key): // a report hides a password, which then needs quotes
			flags = append(flags, "--set", plain.ShellWord(fmt.Sprintf("%s=%v", key, value)))
		default:
			encoded, _ := json.Marshal(value) // it comes from YAML
			flags = append(flags, "--set-json", plain.ShellWord(key+"="+string(encoded)))
		}
	}
	add("", t.overrides())
	v := t.variation()
	for _, api := range v.APIVersions {
		flags = append(flags, "--api-versions", plain.ShellWord(api))
	}
	if v.KubeMinor != 0 {
		flags = append(flags, "--kubernetes-version", fmt.Sprint("1.", v.KubeMinor))
	}
	if v.Release != "" {
		flags = append(flags, "--release", plain.ShellWord(v.Release))
	}
	if v.Namespace != "" {
		flags = append(flags, "--namespace", v.Namespace)
	}
	return flags
}

var specialInKey = regexp.MustCompile(`[.,=\[\\]`)

// locate returns the line of a site, with its action marked.
func (s *search) locate(site outline.Site) manifest.Location {
	file := s.chart.Template(site.File)
	if file == nil { // it is in the text of a value
		return manifest.Location{File: s.chart.ValuesFile().Name}
	}
	start := max(0, strings.LastIndex(file.Text[:site.Offset], "{{"))
	action, _, _ := strings.Cut(file.Text[start:], "}}")
	return file.AtOffset(start, len([]rune(action))+len("}}"))
}

// coverageNotes say what the search has not rendered.
func (s *search) coverageNotes() []finding.Finding {
	chart := manifest.Location{File: s.chart.Path()}
	if s.groundSketch == nil {
		return []finding.Finding{rule.NotChecked.New("the chart was not explored, since it does not render").InFile(chart).
			WithFix("give it the values that it asks for, with -f or --set")}
	}
	all := s.exploration()
	if all.Reached == all.Branches && !s.isCutShort {
		return nil
	}
	note := rule.NotChecked.New("%d of the chart's %d branches were not reached", all.Branches-all.Reached, all.Branches).InFile(chart).
		WithFix("to explore them, give the values that they need with -f or --set")
	if s.isCutShort {
		note = note.WithConsequence(", and the budget is spent").WithFix("to go on, raise --budget")
	}
	for i, branch := range s.chart.Outline.Branches {
		if s.reached[i] {
			continue
		}
		at := s.locate(branch.Site)
		action := string([]rune(at.Text)[at.Column-1:][:min(at.Width, len([]rune(at.Text))-at.Column+1)])
		if branch.IsElse {
			action = "the else of " + action
		}
		note = note.WithRelated(at, "%s", action)
	}
	note.IsList = true
	return []finding.Finding{note}
}
