// Package finding defines what Berth reports: a finding, and the rule that it is an instance of.
package finding

import (
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Finding is one fault. Message and Fix are enough to act on without the
// rest. Its JSON form is part of Berth's interface.
//
// The methods return a changed copy, so that they chain.
type Finding struct {
	Rule     string             `json:"rule" redact:"name"`
	Severity Severity           `json:"severity"`
	Stage    Stage              `json:"stage,omitempty"`
	Message  string             `json:"message"`
	Fix      string             `json:"fix,omitempty"`
	Object   manifest.Ref       `json:"object,omitzero"`
	Field    string             `json:"field,omitempty"`
	Location manifest.Location  `json:"location,omitzero"`
	Related  []manifest.Related `json:"related,omitempty"`
	Evidence []Evidence         `json:"evidence,omitempty"`
	// Chain leads from what the user asked about to the cause, and Affects lists all that fails for it.
	Chain   []Link         `json:"chain,omitempty"`
	Affects []manifest.Ref `json:"affects,omitempty"`
	// Clusters are those of a repository that have the fault, if it has several.
	Clusters []string `json:"clusters,omitempty" redact:"name"`
	// MayHeal marks a cause that time alone may remove, where others of its rule need an edit.
	MayHeal bool `json:"-"`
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

// Reworded passes each text that may quote something through a function.
func (f Finding) Reworded(change func(string) string) Finding {
	f.Message, f.Fix, f.Field, f.Object.Name = change(f.Message), change(f.Fix), change(f.Field), change(f.Object.Name)
	f.Evidence, f.Related = slices.Clone(f.Evidence), slices.Clone(f.Related)
	for i, evidence := range f.Evidence {
		f.Evidence[i].Text = change(evidence.Text)
	}
	for i, related := range f.Related {
		f.Related[i].Message = change(related.Message)
	}
	return f
}
