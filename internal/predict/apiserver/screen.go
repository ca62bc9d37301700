package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A screening walks content beside its Go type. The API server's decoder stops
// at the first wrong type and names no line; this finds every field that it would stumble on.
type screening struct {
	sent    content
	root    shape
	version Version
	// lax is set below a type that decodes itself, and so drops unknown fields in silence.
	lax bool
	// isCustom is set for a custom kind. What it embeds of Kubernetes, it has at every release.
	isCustom bool

	faults  []Fault
	unknown []manifest.Path
	// nulls are the faults of a custom kind's lists that are null, which count only where nothing drops them.
	nulls []Fault
}

// screenTyped removes from sent, at or below top, what does not decode into a Go type.
func screenTyped(sent content, top manifest.Path, goType reflect.Type, version Version) []Fault {
	s := &screening{sent: sent, root: shapeOf(goType), version: version}
	if top == nil {
		s.walk(sent, nil, goType)
	} else if key := top.LastKey(); !s.walk(sent[key], top, goType) {
		sent[key] = nil
	}
	for _, field := range s.unknown {
		s.faults = append(s.faults, s.explainUnknown(top, field))
	}
	for _, fault := range s.faults {
		if parent, _ := fault.Field.Parent().In(sent); fault.Rule != rule.WrongType {
			fields, _ := parent.(map[string]any)
			delete(fields, fault.Field.LastKey())
		}
	}
	return s.faults
}

func (s *screening) explainUnknown(top, field manifest.Path) Fault {
	root := s.root
	if top != nil {
		root = nestedShape{top.LastKey(), s.root}
	}
	fault := unknownField(root, s.sent, field)
	if s.version.isAhead() && fault.meant == nil {
		fault.Doubt = aheadDoubt(s.version)
	}
	return fault
}

var (
	unmarshaler = reflect.TypeFor[json.Unmarshaler]()
	schemaType  = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	// These hold a schema, and decode themselves.
	schemaUnions = []reflect.Type{
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool](),
	}
)

// walk reports whether a value has the right type.
func (s *screening) walk(value any, at manifest.Path, goType reflect.Type) bool {
	goType = shapeOf(goType).Type
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case value == nil && s.isCustom && goType.Kind() == reflect.Slice:
		s.nulls = append(s.nulls, wrongGoType(at, nil, goType, false))
	case value == nil:
	case isMap && slices.Contains(schemaUnions, goType):
		defer func(lax bool) { s.lax = lax }(s.lax)
		s.lax = true
		s.walkMap(fields, at, schemaType)
	case reflect.PointerTo(goType).Implements(unmarshaler):
		return s.decodes(value, at, goType)
	case isMap && (goType.Kind() == reflect.Struct || goType.Kind() == reflect.Map):
		s.walkMap(fields, at, goType)
	case isList && goType.Kind() == reflect.Slice:
		for i, item := range items {
			if !s.walk(item, at.Index(i), goType.Elem()) {
				items[i] = nil
			}
		}
	case reflect.TypeOf(value).Kind() == goType.Kind():
	default:
		return s.decodes(value, at, goType)
	}
	return true
}

func (s *screening) walkMap(fields map[string]any, at manifest.Path, goType reflect.Type) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field := at.Child(key)
		child, isKnown := goShape{goType}.field(key).(goShape)
		var span lifetime.Span
		if !s.isCustom {
			span = lifetime.Field(goType, key)
		}
		switch {
		case s.lax && !isKnown:
		case !span.Has(s.version.Minor()):
			s.faults = append(s.faults, unavailableField(field, span, s.version))
		case !isKnown && span.Until != 0:
			delete(fields, key) // sound in that release, and gone from the linked type
		case !isKnown:
			s.unknown = append(s.unknown, field)
		case !s.walk(fields[key], field, child.Type):
			fields[key] = nil
		}
	}
}

func (s *screening) decodes(value any, at manifest.Path, goType reflect.Type) bool {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, reflect.New(goType).Interface())
	}
	if err != nil {
		s.faults = append(s.faults, wrongGoType(at, value, goType, s.sent["kind"] == "Secret"))
	}
	return err == nil
}

func unavailableField(field manifest.Path, span lifetime.Span, version Version) Fault {
	fault := refusal(rule.UnavailableField, field, "%s is not in Kubernetes %s: it came with 1.%d", field, version, span.Since).
		withFix("remove the field, or upgrade the cluster")
	if version.Minor() >= span.Since {
		fault = refusal(rule.UnavailableField, field, "%s was removed in Kubernetes 1.%d", field, span.Until).withFix("remove the field")
	}
	fault.Part, fault.RefusedIn = manifest.AtKey, Strict|ServerSide
	fault.Upstream, fault.pattern = fmt.Sprintf("unknown field %q", field), "unavailable "+field.LastKey()
	return *fault
}

// A nestedShape is a struct with one field.
type nestedShape struct {
	key   string
	inner shape
}

func (s nestedShape) keys() []string { return []string{s.key} }

func (s nestedShape) field(string) shape { return s.inner }

func (nestedShape) item() shape { return nil }
