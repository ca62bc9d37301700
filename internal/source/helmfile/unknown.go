package helmfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// standIn takes the place of a value that Berth does not read.
const standIn = "berthunknown"

func hasStandIn(text string) bool { return strings.Contains(text, standIn) }

// secretReference is a value that helmfile looks up with vals, such as ref+vault://shop/db#/password.
var secretReference = regexp.MustCompile(`(?:secret)?ref\+\w+://[^\s"'+,}\]]*\+?`)

func withoutReferences(text string) string { return secretReference.ReplaceAllString(text, standIn) }

// A doubt is something that Berth does not know, and that a file or a release rests on. The zero value is none.
type doubt struct {
	// on follows "it rests on".
	on string
	// shapes means that it may decide what is written at all, and not only fill in or add values.
	shapes bool
}

// The doubts that Berth has.
var (
	onValue   = doubt{on: "a secret, a program or an environment variable"}
	onBranch  = doubt{on: onValue.on, shapes: true}
	onFile    = doubt{on: "a file that is not at hand", shapes: true}
	onRewrite = doubt{on: "patches or a post-renderer", shapes: true}
	// onFault needs no note, since there is a finding.
	onFault     = doubt{on: "a part of the helmfile that is broken", shapes: true}
	onArguments = doubt{on: "the arguments of helmfile", shapes: true}
)

// add keeps the graver of two doubts.
func (d *doubt) add(other doubt) {
	if other.shapes && !d.shapes {
		*d = other
	}
	*d = cmp.Or(*d, other)
}

// A fault is a finding about a helmfile, in one environment.
type fault struct {
	finding.Finding
	// mayBeGiven marks a value that is not set, which the command line may give.
	mayBeGiven bool
}

// findingsOf returns each fault once, with the environments that have it.
func findingsOf(outcomes map[string]outcome) []finding.Finding {
	var faults []fault
	var environments [][]string
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		for _, next := range outcomes[name].faults {
			i := slices.IndexFunc(faults, func(f fault) bool { return f.Location == next.Location && f.Text() == next.Text() })
			if i < 0 {
				i, faults, environments = len(faults), append(faults, next), append(environments, nil)
			}
			if !slices.Contains(environments[i], name) {
				environments[i] = append(environments[i], name)
			}
		}
	}
	findings := make([]finding.Finding, len(faults))
	for i, f := range faults {
		findings[i] = inEnvironments(f.Finding, environments[i], len(outcomes))
		// What other environments have in their files, this one is meant to have there too.
		if f.mayBeGiven && f.Severity == finding.Error && len(environments[i]) == len(outcomes) {
			findings[i] = f.Doubted("that is sound if helmfile is run with --state-values-set or --state-values-file")
		}
	}
	return findings
}

// inEnvironments names those that have a finding, unless all do.
func inEnvironments(found finding.Finding, names []string, all int) finding.Finding {
	switch {
	case len(names) >= all:
		return found
	case len(names) == 1:
		return found.WithRemark("seen in the environment %s", names[0])
	}
	return found.WithRemark("seen in the environments %s", finding.List(names))
}

// Weigh returns a finding about a release as far as it holds whatever Berth does not know, and false if it does not.
func (r *Release) Weigh(found finding.Finding) (_ finding.Finding, isSure bool) {
	if r.skipsSchema && found.Is(rule.ValueBreaksSchema) {
		return found, false
	}
	if found.Is(rule.NotChecked, rule.SourceUnavailable) {
		return found, true
	}
	found = inEnvironments(found, r.Environments, r.allEnvironments)
	switch {
	case r.doubt == doubt{}, found.HoldsForAnyValues:
		return found, true
	case found.Quotes(hasStandIn) || found.Location == r.chart.at || !isAboutItsLine(found):
		return found, false
	case found.Severity == finding.Error && (r.doubt.shapes || r.isInChart(found.Location.File)):
		return found.Doubted("the release rests on %s, which may change this", r.doubt.on), true
	}
	return found, true
}

// isAboutItsLine reports whether a finding faults a key or a value that is written out, rather than what is computed or missing.
func isAboutItsLine(found finding.Finding) bool {
	line := strings.TrimSpace(found.Location.Text)
	switch {
	case found.Location.Line == 0, strings.Contains(line, "{{"), secretReference.MatchString(line):
		return false
	case found.Is(rule.UnknownField, rule.UnusedValue, rule.RemovedAPI, rule.UnknownAPI):
		return true
	}
	// A finding at the key of a map may be about what the map lacks.
	token := string([]rune(found.Location.Text)[min(max(found.Location.Column-1, 0), len([]rune(found.Location.Text))):])
	isAtKey := keyAtStart.MatchString(token)
	return !isAtKey && found.Is(rule.WrongType, rule.InvalidValue, rule.ValueBreaksSchema, rule.InvalidImage)
}

var keyAtStart = regexp.MustCompile(`^["']?[\w./-]+["']?:(?:\s|$)`)
