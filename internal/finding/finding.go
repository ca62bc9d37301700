// Package finding defines what Berth reports: a finding, and the rule that it is an instance of.
package finding

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Finding is one fault. Message and Fix are enough to act on without the
// rest. Its JSON form is part of Berth's interface.
//
// The methods return a changed copy, so that they chain.
type Finding struct {
	Rule     string       `json:"rule" redact:"name"`
	Severity Severity     `json:"severity"`
	Stage    Stage        `json:"stage,omitempty"`
	Message  string       `json:"message"`
	Fix      string       `json:"fix,omitempty"`
	Object   manifest.Ref `json:"object,omitzero"`
	Field    string       `json:"field,omitempty"`
	// ValuesKey is the value of the chart that sets the field, where a diagnosis has found it.
	ValuesKey string             `json:"valuesKey,omitempty"`
	Location  manifest.Location  `json:"location,omitzero"`
	Related   []manifest.Related `json:"related,omitempty"`
	Evidence  []Evidence         `json:"evidence,omitempty"`
	// Chain leads from what the user asked about to the cause, and Affects lists all that fails for it.
	Chain   []Link         `json:"chain,omitempty"`
	Affects []manifest.Ref `json:"affects,omitempty"`
	// Clusters are those of a repository that have the fault, if it has several.
	Clusters []string `json:"clusters,omitempty" redact:"name"`
	// Release is the one on a cluster that has the fault, as NAMESPACE/NAME, where a report covers several.
	Release string `json:"release,omitempty" redact:"name"`

	// Values show a fault that --explore has found, as the text of a file of values.
	Values string `json:"values,omitempty"`

	// Edits make the fix, where it is certain and the files are the user's own.
	Edits Edits `json:"edits,omitempty"`
	// Caution says why a person should decide on the edits. "check --fix" then does not make them.
	Caution string `json:"caution,omitempty"`

	// The rest is for Berth's own use, so that no code needs to read a message.

	// Container is the one that the finding is about, if any.
	Container  string     `json:"-"`
	Target     Target     `json:"-"`
	Basis      Basis      `json:"-"`
	Confidence Confidence `json:"-"`
	// Since is when the failure was first seen. It is zero if that is not known.
	Since time.Time `json:"-"`
	// Corrections are what the Edits are made from.
	Corrections []Correction `json:"-"`
	// SpecFix is the fix for the operator's users, where Fix names a flag.
	SpecFix string `json:"-"`
	// LacksRights means that Berth's own user was refused, and Manifest may have the roles that would let it through.
	LacksRights bool   `json:"-"`
	Manifest    string `json:"-"`
	// MayHeal marks a cause that time alone may remove, where others of its rule need an edit.
	MayHeal bool `json:"-"`
	// AsksForValues marks a chart that refuses its values on purpose.
	AsksForValues bool `json:"-"`
	// HoldsForAnyValues marks a template that cannot be parsed.
	HoldsForAnyValues bool `json:"-"`
	// Repeats is how many more findings this one stands for.
	Repeats int `json:"-"`
	// IsList marks a finding whose remarks are a list, of which people are shown the first few.
	IsList bool `json:"-"`
	// IsLeftover marks what is only untidy, with no sign of a slip. Many of those are told as one.
	IsLeftover bool `json:"-"`
	// MissesTarget means that the fault is that the object of Target does not exist.
	MissesTarget bool `json:"-"`
	// Gap is why a note's Parts were not checked.
	Gap   Gap      `json:"-"`
	Parts []string `json:"-"`
}

// A Link is one symptom on the way to a cause. Its message follows the name of the object in a sentence.
type Link struct {
	Object  manifest.Ref `json:"object"`
	Message string       `json:"message"`
}

// Evidence is text that a finding rests on, in the words of its source.
type Evidence struct {
	Source Source `json:"source"`
	Text   string `json:"text"`
}

// A Source is who wrote a piece of evidence.
type Source string

// The sources of evidence.
const (
	FromAPIServer Source = "api-server"
	FromWebhook   Source = "webhook"
	FromHelm      Source = "helm"
	FromKustomize Source = "kustomize"
	FromParser    Source = "parser"
	FromRender    Source = "rendered"
	FromEvent     Source = "event"
	FromStatus    Source = "status"
	FromTool      Source = "tool"
	FromLog       Source = "log"
)

// About names the object and field at fault, without locating them.
func (f Finding) About(object *manifest.Object, field manifest.Path) Finding {
	f.Object, f.Field = object.Ref(), field.String()
	f.Container = containerAt(object, field)
	return f
}

// Is reports whether the finding is of one of some rules.
func (f Finding) Is(rules ...*Rule) bool {
	return slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.Name == f.Rule })
}

// For sets what is at fault.
func (f Finding) For(target Target) Finding {
	f.Target = target
	return f
}

// Confirmed makes it an error that was seen, and that the cluster bears out.
func (f Finding) Confirmed() Finding {
	f.Basis, f.Confidence = Seen, Confirmed
	return f.As(Error)
}

// Transient marks a cause that time alone may remove.
func (f Finding) Transient() Finding {
	f.MayHeal = true
	return f
}

// In sets where the user should look.
func (f Finding) In(place manifest.Place) Finding {
	f.Location = place.Location
	f.Related = slices.Concat(f.Related, place.Related)
	return f.WithEvidence(FromRender, place.Rendered)
}

// InFile sets where the user should look to a location that needs no tracing.
func (f Finding) InFile(at manifest.Location) Finding {
	return f.In(manifest.Place{Location: at})
}

// As sets the severity.
func (f Finding) As(severity Severity) Finding {
	f.Severity = severity
	return f
}

// During sets the stage.
func (f Finding) During(stage Stage) Finding {
	f.Stage = stage
	return f
}

// WithFix says what to do, starting with a verb in lower case.
func (f Finding) WithFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// WithOtherFix adds a second way out, or a second step.
func (f Finding) WithOtherFix(format string, args ...any) Finding {
	f.Fix += "; " + fmt.Sprintf(format, args...)
	return f
}

// WithSpecFix says what to do in the spec of an Addon.
func (f Finding) WithSpecFix(format string, args ...any) Finding {
	f.SpecFix = fmt.Sprintf(format, args...)
	return f
}

// WithRepeats says how many more findings one stands for. The noun is what those are about, or empty.
func (f Finding) WithRepeats(n int, noun string) Finding {
	switch {
	case n > 0 && noun == "":
		f.Message = strings.TrimSuffix(f.Message, repeatsClause(f.Repeats)) + repeatsClause(f.Repeats+n)
		f.Repeats += n
	case n > 0:
		f.Message += fmt.Sprintf(" (and %s like it)", Plural(n, "more "+noun))
	}
	return f
}

func repeatsClause(n int) string { return fmt.Sprintf(" (and %d more like it)", n) }

// WithConsequence ends the message with what follows from the fault. The clause brings its own punctuation.
func (f Finding) WithConsequence(clause string) Finding {
	f.Message += clause
	return f
}

// Introduced starts the message with where the fault is. The clause brings its own punctuation.
func (f Finding) Introduced(clause string) Finding {
	f.Message = clause + f.Message
	return f
}

// Text returns the message, for a report that quotes the finding.
func (f Finding) Text() string { return f.Message }

// Advice returns the fix, for a report that quotes the finding.
func (f Finding) Advice() string { return f.Fix }

// WithRelated adds a remark about another location, which may be empty.
func (f Finding) WithRelated(at manifest.Location, format string, args ...any) Finding {
	f.Related = append(slices.Clip(f.Related), manifest.Related{Message: fmt.Sprintf(format, args...), Location: at})
	return f
}

// WithRemark adds a remark that is about no location.
func (f Finding) WithRemark(format string, args ...any) Finding {
	return f.WithRelated(manifest.Location{}, format, args...)
}

// Doubted makes it a warning, and says why it may not hold.
func (f Finding) Doubted(format string, args ...any) Finding {
	return f.As(Warning).WithRemark(format, args...)
}

// WithEvidence adds the text of a source, unless it is empty.
func (f Finding) WithEvidence(source Source, text string) Finding {
	if text != "" {
		f.Evidence = append(slices.Clip(f.Evidence), Evidence{Source: source, Text: text})
	}
	return f
}

// Quotes reports whether any text of the finding has some value of the input in it.
func (f Finding) Quotes(hasValue func(text string) bool) bool {
	quotes := false
	f.Reworded(func(text string) string {
		quotes = quotes || hasValue(text)
		return text
	})
	return quotes
}

// Reworded passes each text through a function that replaces names in it, such as those of temporary files.
func (f Finding) Reworded(change func(string) string) Finding {
	f.Message, f.Fix, f.Field, f.Object.Name = change(f.Message), change(f.Fix), change(f.Field), change(f.Object.Name)
	f.SpecFix, f.Parts = change(f.SpecFix), slices.Clone(f.Parts)
	for i, part := range f.Parts {
		f.Parts[i] = change(part)
	}
	f.Evidence, f.Related = slices.Clone(f.Evidence), slices.Clone(f.Related)
	for i, evidence := range f.Evidence {
		f.Evidence[i].Text = change(evidence.Text)
	}
	for i, related := range f.Related {
		f.Related[i].Message = change(related.Message)
	}
	return f
}
