package apiserver

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A valueType is what a field takes, as a sentence names it.
type valueType string

const (
	aString     valueType = "a string"
	anInteger   valueType = "an integer"
	aNumber     valueType = "a number"
	aBoolean    valueType = "a boolean"
	aList       valueType = "a list"
	aMap        valueType = "a map"
	base64Text  valueType = "base64"
	aQuantity   valueType = "a quantity such as 250m, 2 or 512Mi"
	intOrString valueType = "an integer or a string"
	aTime       valueType = "a time such as 2006-01-02T15:04:05Z"
)

var namedTypes = map[reflect.Type]valueType{
	reflect.TypeFor[[]byte]():             base64Text,
	reflect.TypeFor[resource.Quantity]():  aQuantity,
	reflect.TypeFor[intstr.IntOrString](): intOrString,
	reflect.TypeFor[metav1.Time]():        aTime,
	reflect.TypeFor[metav1.MicroTime]():   "a time such as 2006-01-02T15:04:05.000000Z",
	reflect.TypeFor[metav1.Duration]():    "a duration such as 90s",
}

var kindTypes = map[reflect.Kind]valueType{
	reflect.String: aString, reflect.Bool: aBoolean, reflect.Float64: aNumber,
	reflect.Slice: aList, reflect.Map: aMap, reflect.Struct: aMap,
}

var schemaTypes = map[string]valueType{
	"string": aString, "integer": anInteger, "number": aNumber, "boolean": aBoolean,
	"array": aList, "object": aMap, "integer,string": intOrString,
}

func wrongGoType(field manifest.Path, value any, goType reflect.Type, isSecret bool) Fault {
	wanted, isNamed := namedTypes[goType]
	if !isNamed {
		if wanted, isNamed = kindTypes[goType.Kind()]; !isNamed {
			wanted = anInteger
		}
	}
	return wrongType(field, value, wanted, isSecret)
}

func wrongType(field manifest.Path, value any, wanted valueType, isSecret bool) Fault {
	isSecret = isSecret && !field.HasPrefix(manifest.Field("metadata"))
	fault := refusal(rule.WrongType, field, "%s must be %s, and is %s", field, wanted, describe(value, isSecret))
	fault.Fix, fault.pattern = typeFix(value, wanted), "type "+field.LastKey()+string(wanted)
	fault.Corrections = retyping(value, wanted)
	switch _, isText := value.(string); {
	case wanted == base64Text && isText:
		fault.Problem = fmt.Sprintf("%s is not valid base64", field)
		fallthrough
	case wanted == base64Text:
		fault.Fix = "encode the value as base64 (b64enc in a chart)"
		if isSecret {
			fault.Fix += ", or move it to stringData"
		}
	case wanted == anInteger && reflect.TypeOf(value) == reflect.TypeFor[int64]():
		fault.Problem, fault.Fix = fmt.Sprintf("%s is %d, which is too large for it", field, value), "use a smaller number"
	}
	return *fault
}

func describe(value any, isSecret bool) string {
	var kind string
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return string(aMap)
	case []any:
		return string(aList)
	case string:
		kind = "string"
	case bool:
		kind = "boolean"
	default:
		kind = "number"
	}
	if isSecret {
		return "a " + kind
	}
	return "the " + kind + " " + show(value)
}

// isOnlyQuoted reports whether a string would have the right type without its quotes.
func isOnlyQuoted(text string, wanted valueType) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && (wanted == anInteger || wanted == aNumber) || wanted == aBoolean && (text == "true" || text == "false")
}

func retyping(value any, wanted valueType) []finding.Correction {
	switch value := value.(type) {
	case bool, int64, float64:
		if wanted == aString {
			return []finding.Correction{{Kind: finding.Quote}}
		}
	case string:
		if isOnlyQuoted(value, wanted) {
			return []finding.Correction{{Kind: finding.Unquote}}
		}
	}
	return nil
}

func typeFix(value any, wanted valueType) string {
	text, _ := value.(string)
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	switch {
	case value == nil:
		return "give it a value, or leave the key out"
	case wanted == aString && isMap:
		return `quote the value if it holds ": " or braces, or start it with | if it is a block of text`
	case wanted == aString && !isList:
		return "quote the value, so that YAML reads it as a string"
	case wanted == aList:
		return `start each item with "- "`
	case wanted == aMap && isList:
		return `write "key: value" lines, without "- "`
	case isOnlyQuoted(text, wanted):
		return "remove the quotes"
	case wanted == aQuantity && strings.HasSuffix(strings.ToLower(text), "b"):
		return "write the unit without a B: Ki, Mi, Gi, or k, M, G"
	}
	return "write " + string(wanted)
}
