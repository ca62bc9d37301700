package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// mostTrials bounds the renders that one finding may cost.
const mostTrials = 4

// A suspect is a key or value that may have made a piece of output.
type suspect struct {
	path  manifest.Path
	part  manifest.Part
	layer layer
	score int
	// making is how the output follows from the value, if the two are equal.
	making manifest.Making
}

// throughValue adds the value that made the output at a location. A likeness
// only makes a suspect: it counts if changing it changes that very spot.
func (t *tracer) throughValue(place manifest.Place, at manifest.Location, field manifest.Path, action string) manifest.Place {
	before, token := splitAt(at)
	_, end := t.span(at)
	if strings.HasSuffix(before, "[") && strings.HasPrefix(t.text[end:], "]") {
		// YAML reads a list in Go's format as a list of one item.
		before, token = strings.TrimSuffix(before, "["), "["+token+"]"
	}
	suspects := t.suspects(strings.Trim(token, `"'`), t.text[:end], field, action)
	for _, suspect := range suspects[:min(len(suspects), mostTrials)] {
		lines, changed := t.baseline(), t.renderAlone(nil, suspect.change)
		if lines == nil || changed == nil || changed[at.Line-1] == lines[at.Line-1] || !strings.HasPrefix(changed[at.Line-1], before) {
			continue
		}
		return suspect.blame(place)
	}
	return place
}

func (s suspect) blame(place manifest.Place) manifest.Place {
	at := s.layer.locate(s.path, s.part)
	place.ValuesKey, place.Making = s.path.String(), cmp.Or(place.Making, s.making)
	if at.Sensitive {
		place.Rendered = ""
	}
	switch {
	case s.layer.flag != "":
		place.Related = slices.Insert(place.Related, 0, manifest.Related{Message: fmt.Sprintf("it comes from %s %s", s.layer.flag, s.path)})
	case s.layer.stored != "":
		remark := fmt.Sprintf("it comes from %s, among %s", s.path, s.layer.stored)
		place.Related = slices.Insert(place.Related, 0, manifest.Related{Message: remark})
	case at.File == "":
	case s.layer.isSupplied:
		rendered := manifest.Related{Message: fmt.Sprintf("the value %s is rendered here", s.path), Location: place.Location}
		place.Location, place.Related = at, slices.Insert(place.Related, 0, rendered)
	default:
		place.Related = slices.Insert(place.Related, 0, manifest.Related{Message: fmt.Sprintf("it comes from the value %s", s.path), Location: at})
	}
	return place
}

// suspects returns the likeliest first. The output is that up to the end of the token.
func (t *tracer) suspects(token, output string, field manifest.Path, action string) []suspect {
	values, err := t.values()
	if err != nil || token == "" {
		return nil
	}
	var suspects []suspect
	eachValue(values, nil, func(path manifest.Path, value any) {
		next := suspect{path: path, score: sharedEnding(path, field)}
		text, isNamed := scalarText(value), strings.Contains(action, "."+path.LastKey())
		switch last := path[len(path)-1]; {
		case last.Key == token:
			next.part = manifest.AtKey
		case isPrintedAs(value, token):
			next.score, next.making = next.score+4, manifest.Printed
		case text == token:
			next.score, next.making = next.score+2, manifest.Verbatim
		case strings.Contains(text, "\n") && strings.Contains(text, token):
			next.part, next.making = manifest.In(likeliestSpan(text, token, output)), manifest.Verbatim
		case len(token) > 2 && strings.Contains(text, token):
			next.making = manifest.Verbatim
		case text != "" && (isNamed || len(text) > 2 && (strings.Contains(token, text) || strings.Contains(text, token))):
		default:
			return
		}
		var isSet bool
		if next.layer, isSet = t.layerOf(path); !isSet {
			return
		}
		if next.layer.isSupplied {
			next.score += 10
		}
		if isNamed || strings.Contains(action, "."+path.Parent().LastKey()) {
			next.score += 3
		}
		suspects = append(suspects, next)
	})
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(b.score, a.score) })
	return suspects
}

// isPrintedAs reports whether a token is a value in Go's default format, where that differs from YAML's.
func isPrintedAs(value any, token string) bool {
	switch value.(type) {
	case float64:
		return strings.Contains(token, "e+") && fmt.Sprint(value) == token
	case []any:
		return strings.HasPrefix(token, "[") && fmt.Sprint(value) == token
	case table:
		return strings.HasPrefix(token, "map[") && fmt.Sprint(value) == token
	}
	return false
}

// likeliestSpan returns the occurrence of a token in a text that has the most words before it in common with the output.
func likeliestSpan(text, token, output string) manifest.Span {
	const compared = 200 // bytes
	lastWords := func(text string) []string { return strings.Fields(text[max(0, len(text)-compared):]) }
	rendered, best, mostShared := lastWords(output), 0, -1
	for end := 0; strings.Contains(text[end:], token); {
		end += strings.Index(text[end:], token) + len(token)
		if shared := sharedEnding(lastWords(text[:end]), rendered); shared > mostShared {
			best, mostShared = end, shared
		}
	}
	return manifest.SpanOf(text, best-len(token), best)
}

func eachValue(value any, at manifest.Path, visit func(manifest.Path, any)) {
	if len(at) > 0 {
		visit(at, value)
	}
	switch value := value.(type) {
	case table:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachValue(value[key], at.Child(key), visit)
		}
	case []any:
		for i, item := range value {
			eachValue(item, at.Index(i), visit)
		}
	}
}

func scalarText(value any) string {
	switch value.(type) {
	case nil, table, []any:
		return ""
	}
	return fmt.Sprint(value)
}

func sharedEnding[Item comparable](a, b []Item) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// change alters the suspect as little as it can, so that the output keeps its shape.
func (s suspect) change(values table) {
	parent, _ := s.path.Parent().In(values)
	last := s.path[len(s.path)-1]
	switch parent := parent.(type) {
	case table:
		if s.part == manifest.AtKey {
			parent[last.Key+"0"] = parent[last.Key]
			delete(parent, last.Key)
		} else {
			parent[last.Key] = nudged(parent[last.Key], s.part.Span)
		}
	case []any:
		parent[last.Index] = nudged(parent[last.Index], s.part.Span)
	}
}

func nudged(value any, span manifest.Span) any {
	switch value := value.(type) {
	case string:
		start, _ := span.Bounds(value)
		return value[:start] + "q" + value[start:]
	case []any:
		return append(slices.Clip(value), "q")
	case table:
		changed := table{"q": "q"}
		maps.Copy(changed, value)
		return changed
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	}
	return value
}
