package checks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/content"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// mostMisprints bounds how many in one text are traced to their source, which may cost renders.
const mostMisprints = 5

// A misprint is one in a string of an object.
type misprint struct {
	content.Misprint
	in embedded
}

var misprintWords = map[content.Kind]struct{ what, fix string }{
	content.Exponent: {"a large number in exponent form", "pass it through int64 in the template, or put it in quotes in the values"},
	content.List:     {"a list in Go's own format", "print the list with toJson, or join its items"},
	content.Map:      {"a map in Go's own format", "print the map with toJson or toYaml, or print one of its keys"},
	content.Missing:  {"Go's mark for a value that is not set", `set the value, or guard it with "default" or "with"`},
	content.BadVerb:  {"an error of printf", "give printf one argument that is set for each verb, and use %v for one that may not be text"},
}

func checkMisprints(p *pass) {
	objects := slices.DeleteFunc(slices.Clone(p.Objects), func(object *manifest.Object) bool {
		return p.IsRefused(object) || object.Phase == manifest.PhaseOnDemand || object.GroupKind() == kube.CRD
	})
	isChart := p.Kind == source.Chart
	for _, m := range slices.Concat(parallel.Map(objects, func(object *manifest.Object) []misprint { return misprintsOf(object, isChart) })...) {
		place := m.in.locate(m.Span)
		isWritten := place.Making == manifest.Verbatim || isChart && place.Making != manifest.Printed && strings.Contains(place.Location.Text, m.Text)
		if isWritten || m.needsProof() && place.Making != manifest.Printed {
			continue
		}
		p.report(m.finding(place))
		if content.ParseFile(m.in.key, m.in.Text) != nil {
			p.concerns(m.in.fileKey())
		}
	}
}

func misprintsOf(object *manifest.Object, isChart bool) []misprint {
	var texts []embedded
	var found []misprint
	if kind := object.GroupKind(); kind == kube.ConfigMap || kind == kube.Secret {
		texts = entriesOf(object)
	}
	eachSuspectText(object.Object, make(manifest.Path, 0, 16), func(field manifest.Path, text string, isOnlyItem bool) {
		in := embedded{object: object, Entry: manifest.Entry{Field: slices.Clone(field), Text: text}}
		if !isOnlyItem {
			texts = append(texts, in)
		} else if isChart {
			found = append(found, misprint{content.Misprint{Kind: content.List, Text: "[" + text + "]"}, in})
		}
	})
	for _, text := range texts {
		inText := 0
		for one := range content.Misprints(text.Text) {
			if m := (misprint{one, text}); !m.isTaken() && (isChart || !m.needsProof()) && inText < mostMisprints {
				found, inText = append(found, m), inText+1
			}
		}
	}
	slices.SortStableFunc(found, func(a, b misprint) int { return strings.Compare(a.in.Field.String(), b.in.Field.String()) })
	return found
}

var (
	// otherTexts are the top fields that are read as entries, or that no one has written.
	otherTexts = []string{"data", "binaryData", "stringData", "status", "sops"}
	// judgedElsewhere are the keys whose text another rule reads, that are a copy, or that hold quantities, which may have exponents.
	judgedElsewhere = []string{"image", "expr", "resources", "hard", "sizeLimit", "kubectl.kubernetes.io/last-applied-configuration"}
	plainWords      = regexp.MustCompile(`^[\w./:@*=+-]+(?: [\w./:@*=+-]+)+$`)
)

// eachSuspectText visits, in no order, the strings that may have a misprint, and the lists whose only item is several words:
// that is how YAML reads [a b]. It reuses the path.
func eachSuspectText(value any, at manifest.Path, visit func(field manifest.Path, text string, isOnlyItem bool)) {
	switch value := value.(type) {
	case string:
		if content.MayHaveMisprint(value) {
			visit(at, value, false)
		}
	case map[string]any:
		for key, child := range value {
			if !slices.Contains(judgedElsewhere, key) && (len(at) > 0 || !slices.Contains(otherTexts, key)) {
				eachSuspectText(child, append(at, manifest.Step{Key: key}), visit)
			}
		}
	case []any:
		for i, item := range value {
			field := append(at, manifest.Step{Index: i, IsIndex: true}) //nolint:gocritic // the path is reused
			if text, _ := item.(string); len(value) == 1 && strings.Contains(text, " ") && plainWords.MatchString(text) {
				visit(field, text, true)
			}
			eachSuspectText(item, field, visit)
		}
	}
}

// needsProof is true of what people write too, such as the [section] of an ini file. It counts only if a list of the values prints so.
func (m misprint) needsProof() bool {
	return m.Kind == content.List && (m.Span.Line == 0 || !strings.Contains(m.Text, " "))
}

func (m misprint) isInFile() bool { return strings.Contains(strings.TrimSpace(m.in.Text), "\n") }

// isTaken reports whether the text means to its reader what its author meant.
func (m misprint) isTaken() bool {
	format := content.FormatOf(m.in.key)
	switch {
	case m.in.key != "" && content.IsExample(m.in.key):
		return true
	case m.Kind == content.List:
		isHeading := strings.TrimSpace(m.Before) == "" && m.isInFile()
		return isHeading || m.needsProof() && m.IsBare && format != ""
	case m.Kind == content.Exponent:
		// Most readers of YAML take a whole number in any form for an integer, and Grafana has no integers.
		return format == content.YAML && m.IsBare || format == content.JSON && strings.Contains(m.in.Text, `"panels"`)
	}
	return false
}

func (m misprint) finding(place manifest.Place) finding.Finding {
	words := misprintWords[m.Kind]
	subject, target := m.in.String(), cmp.Or(m.in.key, m.in.Field.String())
	if name := m.in.object.Text(m.in.Field.Parent().Child("name")); m.in.key == "" && m.in.Field.LastKey() == "value" && name != "" {
		subject = fmt.Sprintf("%s of %s", name, m.in.object)
	}
	if m.isInFile() {
		subject, target = fmt.Sprintf("line %d of %s", m.Span.Line, subject), fmt.Sprintf("%s:%d", target, m.Span.Line)
	}
	found := rule.MisprintedValue.New("%s has %s, which is %s", subject, finding.Brief(m.Text), words.what)
	if place.Location.Sensitive || m.in.isSecret() || manifest.SpeaksOfSecret(m.in.key+" "+m.Before) {
		found, place = rule.MisprintedValue.New("%s has %s", subject, words.what), place.Concealed()
	}
	if place.Making == manifest.Printed || place.ValuesKey != "" && m.Kind == content.Exponent {
		found = found.WithConsequence("; it is the value " + place.ValuesKey)
	}
	return found.About(m.in.object, m.in.Field).In(place).For(finding.Target{Object: m.in.object.Key(), Name: target}).WithFix("%s", words.fix)
}
