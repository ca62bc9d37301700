package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// explain turns validation errors into faults, in a fixed order.
func explain(object *manifest.Object, errs field.ErrorList) []Fault {
	errs = slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return isEcho(err, errs) })
	// Upstream ranges over maps.
	slices.SortStableFunc(errs, func(a, b *field.Error) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(a.Detail, b.Detail), strings.Compare(show(a.BadValue), show(b.BadValue)))
	})
	var faults []Fault
	for _, err := range errs {
		fault := explainOne(object, err)
		// An empty field also fails the rules for its form.
		if !slices.ContainsFunc(errs, func(other *field.Error) bool { return other.Field == err.Field && outranks(other, err) }) {
			faults = append(faults, fault)
		}
	}
	return faults
}

func outranks(a, b *field.Error) bool {
	return a.Type != b.Type && (a.Type == field.ErrorTypeRequired || a.Type == field.ErrorTypeTypeInvalid && b.Type != field.ErrorTypeRequired)
}

// isEcho reports whether an error only repeats another.
func isEcho(err *field.Error, all field.ErrorList) bool {
	hasOther := func(prefix string) bool {
		return slices.ContainsFunc(all, func(other *field.Error) bool { return other != err && strings.HasPrefix(other.Field, prefix) })
	}
	switch {
	case strings.HasPrefix(err.Detail, "some validation rules were not checked"):
		return true
	case err.Field == "spec.version", strings.HasPrefix(err.Field, "status.storedVersions"):
		return hasOther("spec.versions") && !strings.Contains(err.Detail, "spec.versions") || err.Field == "spec.version" && hasOther("spec.versions")
	case err.Detail == "invalid label selector":
		return hasOther(err.Field + ".")
	}
	return false
}

var (
	wrongSchemaType = regexp.MustCompile(`must be of type ([a-z,]+): "(?:string|integer|number|boolean|array|object|null)"`)
	inBody          = regexp.MustCompile(`^\S* ?in body `)
	// What upstream appends to an explanation of a name's form.
	regexRemark = regexp.MustCompile(` \(e\.g\. .*regex used for validation is .*\)$`)
)

func explainOne(object *manifest.Object, err *field.Error) Fault {
	path, part := locate(object, err)
	written, _ := path.In(object.Object)
	isSecret := object.GetKind() == "Secret" && part == manifest.AtValue && !path.HasPrefix(manifest.Field("metadata"))
	if match := wrongSchemaType.FindStringSubmatch(err.Detail); match != nil && schemaTypes[match[1]] != "" {
		fault := wrongType(path, written, schemaTypes[match[1]], isSecret)
		fault.Upstream = err.Error()
		return fault
	}

	c := complaint{
		Error:   err,
		object:  object,
		path:    path,
		name:    nameOf(path),
		written: written,
		detail:  regexRemark.ReplaceAllString(inBody.ReplaceAllString(err.Detail, ""), ""),
	}
	if isSecret {
		c.Error = &field.Error{Type: err.Type, Field: err.Field, BadValue: field.OmitValueType{}}
		c.written = nil
		if err.Type == field.ErrorTypeInvalid && len(path) > 1 {
			c.detail = "it is not what a Secret of this type must hold" // the parser's text would quote the value
		}
		c.Detail = c.detail
	}
	if object.GroupKind() == CRDKind {
		c.name = crdFieldName(path)
	}
	fault := c.inPlainWords()
	fault.Field, fault.Part, fault.Upstream = path, part, c.upstream()
	fault.pattern = string(err.Type) + path.LastKey() + err.Detail
	if object.GroupKind() == CRDKind && (fault.Rule == rule.InvalidValue || fault.Rule == rule.MissingField) {
		fault.Rule = rule.InvalidCRD
	}
	return fault
}

// A complaint is a validation error, and what it is about.
type complaint struct {
	*field.Error
	object *manifest.Object
	path   manifest.Path
	// name is the field in a sentence.
	name    string
	written any
	// detail is Detail without noise.
	detail string
}

func (c complaint) inPlainWords() Fault {
	for _, wording := range wordings {
		if fault := wording(c); fault != nil {
			return *fault
		}
	}
	subject := strings.TrimSpace(c.name + " " + show(c.BadValue))
	switch c.Type {
	case field.ErrorTypeRequired:
		return *refusal(rule.MissingField, nil, "%s is required%s", c.name, c.reason()).withFix("set %s", c.name)
	case field.ErrorTypeForbidden:
		return *refusal(rule.InvalidValue, nil, "%s is not allowed here%s", c.name, c.reason()).withFix("remove it, or change what rules it out")
	case field.ErrorTypeDuplicate:
		return *refusal(rule.InvalidValue, nil, "%s is there twice%s", subject, c.reason()).withFix("remove one of the two, or make them differ")
	case field.ErrorTypeNotFound:
		return *refusal(rule.InvalidValue, nil, "%s names nothing in this object%s", subject, c.reason()).withFix("correct the name, or add what it refers to")
	case field.ErrorTypeTooLong, field.ErrorTypeTooMany:
		return *refusal(rule.InvalidValue, nil, "%s is too long%s", c.name, c.reason()).withFix("shorten it")
	case field.ErrorTypeInternal:
		return *refusal(rule.InvalidValue, nil, "it cannot be decoded%s", c.reason()).withFix("correct what the message names")
	default:
		return *refusal(rule.InvalidValue, nil, "%s is not valid%s", subject, c.reason()).withFix("change %s", c.name)
	}
}

func (c complaint) reason() string {
	if c.detail == "" {
		return ""
	}
	return ": " + c.detail
}

// upstream leaves out a bad value that is a whole struct, which can be pages long.
func (c complaint) upstream() string {
	brief := *c.Error
	if text := show(c.BadValue); text == "" || strings.HasSuffix(text, `…"`) {
		brief.BadValue = field.OmitValueType{}
	}
	return strings.TrimPrefix(brief.Error(), "<nil>: ")
}

const longestShown = 100

// show writes a scalar as a message quotes it, and anything else as nothing.
func show(value any) string {
	switch scalar := reflect.Indirect(reflect.ValueOf(value)); {
	case scalar.Kind() == reflect.String:
		text := []rune(scalar.String())
		if len(text) > longestShown {
			text = append(text[:longestShown], '…')
		}
		return strconv.Quote(string(text))
	case scalar.Kind() == reflect.Bool, scalar.CanInt(), scalar.CanFloat():
		return fmt.Sprint(scalar)
	}
	return ""
}

// crdFieldName names a place in a CRD's schema by the field of the resource that it describes.
func crdFieldName(path manifest.Path) string {
	top := slices.Index(path, manifest.Step{Key: "openAPIV3Schema"})
	if top < 0 {
		return nameOf(path)
	}
	var described string
	rest := path[top+1:]
	for {
		switch {
		case len(rest) > 1 && rest[0].Key == "properties":
			described, rest = described+"."+rest[1].Key, rest[2:]
		case len(rest) > 1 && rest[0].Key == "items":
			described, rest = described+"[]", rest[1:]
		case len(rest) == 0:
			return "the schema of " + cmp.Or(strings.TrimPrefix(described, "."), "the resource")
		default:
			return rest.String() + " in the schema of " + cmp.Or(strings.TrimPrefix(described, "."), "the resource")
		}
	}
}
