package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// Schemas has the JSON Schemas of custom kinds. Each method returns nil for a kind that it has none of.
type Schemas interface {
	// Named returns one that the user has chosen, which counts for more than a Go type.
	Named(schema.GroupVersionKind) *jsonschema.Schema
	// Public returns one of a catalog, which counts for less.
	Public(schema.GroupVersionKind) *jsonschema.Schema
}

// A jsonSchema was made from the CRD of one release of a project. The cluster may have another.
type jsonSchema struct {
	*jsonschema.Schema
	isNamed bool
}

const otherRelease = "its CRD is not at hand, and may be of a release that allows this"

// commonFields are judged alike for all kinds, whatever a schema says of them.
var commonFields = []string{"apiVersion", "kind", "metadata", "status"}

func (s jsonSchema) faults(object *manifest.Object, sent content) []Fault {
	dropNulls(sent)
	violation, isViolated := errors.AsType[*jsonschema.ValidationError](s.Validate(sent))
	if !isViolated {
		return nil
	}
	faults := slices.DeleteFunc(s.explain(object, violation), func(fault Fault) bool {
		return len(fault.Field) > 0 && slices.Contains(commonFields, fault.Field[0].Key)
	})
	// The library ranges over maps.
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(strings.Compare(a.Field.String(), b.Field.String()), strings.Compare(a.Problem, b.Problem))
	})
	return faults
}

// dropNulls does as the API server does, unless a field is nullable, and then null is valid too.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, child any) bool { return child == nil })
		for _, child := range value {
			dropNulls(child)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

func (s jsonSchema) explain(object *manifest.Object, violation *jsonschema.ValidationError) (faults []Fault) {
	at := pathTo(violation.InstanceLocation, object.Object)
	written, _ := at.In(object.Object)
	if written == nil {
		return nil // an item of a list, which may be nullable
	}
	if wanted := wantedType(violation); wanted != "" {
		return []Fault{wrongType(at, written, wanted, false)}
	}
	switch problem := violation.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range violation.Causes {
			faults = append(faults, s.explain(object, cause)...)
		}
	case *kind.AdditionalProperties:
		for _, key := range problem.Properties {
			fault := unknownField(jsonShapeOf(s.Schema), object.Object, at.Child(key))
			fault.Doubt = doubtUnlessSlip(object, fault)
			faults = append(faults, fault)
		}
	case *kind.Required:
		for _, key := range problem.Missing {
			if _, isNull := at.Child(key).In(object.Object); !isNull {
				field := at.Child(key)
				faults = append(faults, s.weigh(refusal(rule.MissingField, field, "%s is required", field).withFix("set %s", field)))
			}
		}
	case *kind.Enum:
		faults = []Fault{notAllowed(at, written, problem.Want)}
	case *kind.AnyOf, *kind.OneOf, *kind.Not:
		// Which form fits may depend on a default.
		fault := refusal(rule.InvalidValue, at, "%s does not have exactly one of the forms that its schema allows", nameOf(at))
		fault.Fix, fault.Doubt = "look for a field that is missing, and for two that exclude each other", otherRelease
		faults = []Fault{*fault}
	default:
		subject := strings.TrimSpace(nameOf(at) + " " + show(written))
		fault := refusal(rule.InvalidValue, at, "%s is not valid: %s", subject, requirement(problem)).withFix("change %s", nameOf(at))
		faults = []Fault{s.weigh(fault)}
	}
	return faults
}

// weigh doubts a constraint of a schema that the user has not chosen, since later releases often loosen them.
func (s jsonSchema) weigh(fault *Fault) Fault {
	if !s.isNamed {
		fault.Doubt = otherRelease
	}
	return *fault
}

var english = message.NewPrinter(language.English)

func requirement(problem jsonschema.ErrorKind) string {
	if pattern, isPattern := problem.(*kind.Pattern); isPattern {
		return fmt.Sprintf("should match '%s'", pattern.Want) // the library's text has the whole value
	}
	return problem.LocalizedString(english)
}

// notAllowed is in doubt unless the value looks like a slip, since later releases add to those that are allowed.
func notAllowed(field manifest.Path, written any, allowed []any) Fault {
	var names, shown []string
	for _, value := range allowed {
		if name, isText := value.(string); isText {
			names = append(names, name)
		}
		shown = append(shown, cmp.Or(show(value), "null"))
	}
	fault := refusal(rule.InvalidValue, field, "%s cannot be %s", field, cmp.Or(show(written), describe(written, false))).
		withFix("use one of %s", finding.List(shown))
	fault.Doubt = otherRelease
	text, _ := written.(string)
	if likely, isNear := fault.suggesting(text, slices.Values(names)); isNear {
		// One letter also tells HTTP from HTTPS, and GCP from GCS.
		if strings.EqualFold(text, likely) || len(likely) >= shortestSlip && suggest.IsSlip(text, likely) && !strings.EqualFold(text, likely+"s") {
			fault.Doubt = ""
		}
	}
	return *fault
}

// shortestSlip is the length from which a value that is one keystroke from an allowed one is no word of its own.
const shortestSlip = 6

// wantedType is empty unless a violation is one of the type alone.
func wantedType(violation *jsonschema.ValidationError) valueType {
	choices := []*jsonschema.ValidationError{violation}
	switch violation.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		choices = violation.Causes
	}
	var names []string
	for _, choice := range choices {
		mismatch, isMismatch := choice.ErrorKind.(*kind.Type)
		if !isMismatch || len(choice.InstanceLocation) != len(violation.InstanceLocation) {
			return ""
		}
		for _, name := range mismatch.Want {
			if name != "null" {
				names = append(names, string(schemaTypes[name]))
			}
		}
	}
	slices.Sort(names)
	slices.Reverse(names)
	return valueType(strings.Join(slices.Compact(names), " or "))
}

// pathTo turns the tokens of a JSON pointer into a path.
func pathTo(tokens []string, written content) (path manifest.Path) {
	for _, token := range tokens {
		parent, _ := path.In(written)
		index, err := strconv.Atoi(token)
		if _, isList := parent.([]any); isList && err == nil {
			path = path.Index(index)
		} else {
			path = path.Child(token)
		}
	}
	return path
}
