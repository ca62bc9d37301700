package apiserver

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// wordings put the common complaints in plain words. Each returns nil for a complaint that is not its own.
var wordings = []func(complaint) *Fault{
	droppedVersion, immutable, notSupported, selectorMismatch, aboveLimit, cronFields,
	exponent, tooLong, nodePortRange, untypedSchema, unknownVolume, byDetail,
}

func droppedVersion(c complaint) *Fault {
	if !strings.HasPrefix(c.Field, "status.storedVersions[") {
		return nil
	}
	return refusal(rule.StoredVersionDropped, nil, "it drops the version %s, in which objects are stored", show(c.BadValue)).
		withFix("keep that version with storage: false until its objects are migrated and it is out of status.storedVersions")
}

var saysImmutable = regexp.MustCompile(`(?i)immutable|cannot change|may not change|updates to .* are forbidden|may not be changed|cannot be changed`)

// ImmutableIn returns the fault that a real server's refusal names, if that is a change to a field that cannot be changed.
func ImmutableIn(status *metav1.Status, object *manifest.Object) *Fault {
	if status.Reason != metav1.StatusReasonInvalid || status.Details == nil {
		return nil
	}
	for _, cause := range status.Details.Causes {
		if cause.Type != metav1.CauseTypeFieldValueInvalid && cause.Type != metav1.CauseTypeForbidden {
			continue
		}
		// The value comes before the detail, and may be a whole pod template.
		said := withoutDiff(cause.Message)
		detail := said[strings.LastIndex(said, ": ")+1:]
		if fault := immutable(complaint{object: object, name: cause.Field, detail: strings.TrimSpace(detail)}); fault != nil {
			fault.Field = manifest.ParsePath(cause.Field, object.Object)
			return fault
		}
	}
	return nil
}

func immutable(c complaint) *Fault {
	if !saysImmutable.MatchString(c.detail) {
		return nil
	}
	fault := refusal(rule.ImmutableField, nil, "it exists already, and %s cannot be changed", c.name).
		withFix("keep the value that it has, or delete the %s and create it anew", c.object.GetKind())
	if detail := withoutDiff(c.detail); detail != "field is immutable" {
		fault.Problem += ": " + detail
	}
	return fault
}

var quotedWord = regexp.MustCompile(`"([^"]*)"`)

func notSupported(c complaint) *Fault {
	list, hasList := strings.CutPrefix(c.detail, "supported values: ")
	if c.Type != field.ErrorTypeNotSupported || !hasList {
		return nil
	}
	fault := refusal(rule.InvalidValue, nil, "%s cannot be %s", c.name, show(c.BadValue)).withFix("use one of %s", list)
	if show(c.BadValue) == "" {
		fault.Problem = c.name + " has a value that is not supported"
	}
	var supported []string
	for _, match := range quotedWord.FindAllStringSubmatch(list, -1) {
		supported = append(supported, match[1])
	}
	if text, isText := c.written.(string); isText {
		fault.suggesting(text, slices.Values(supported))
	}
	return fault
}

func selectorMismatch(c complaint) *Fault {
	if c.detail != "`selector` does not match template `labels`" {
		return nil
	}
	selector, _, _ := unstructured.NestedStringMap(c.object.Object, "spec", "selector", "matchLabels")
	labels, _ := c.written.(map[string]any)
	var lacking []string
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if labels[key] != selector[key] {
			lacking = append(lacking, key+"="+selector[key])
		}
	}
	fault := refusal(rule.InvalidValue, nil, "its selector does not match the labels of its own pods").
		withFix("give the pod template every label that spec.selector asks for")
	if len(lacking) > 0 {
		fault.Problem += ", which lack " + finding.List(lacking)
	}
	return fault
}

var limitExceeded = regexp.MustCompile(`^must be less than or equal to (\S+) limit of (\S+)`)

func aboveLimit(c complaint) *Fault {
	match := limitExceeded.FindStringSubmatch(c.detail)
	if match == nil {
		return nil
	}
	return refusal(rule.InvalidValue, nil, "the %s request %s is above the limit of %s", match[1], strings.Trim(show(c.BadValue), `"`), match[2]).
		withFix("lower the request, or raise the limit")
}

func cronFields(c complaint) *Fault {
	schedule, _ := c.written.(string)
	if !strings.HasPrefix(c.detail, "expected exactly 5 fields") {
		return nil
	}
	return refusal(rule.InvalidValue, nil, "the schedule %q has %s, and needs 5", schedule, finding.Plural(len(strings.Fields(schedule)), "field")).
		withFix("write minute, hour, day of month, month and day of week; there is no field for seconds or years")
}

var scientific = regexp.MustCompile(`\d\.?\d*e\+\d\d`)

func exponent(c complaint) *Fault {
	if c.Type != field.ErrorTypeInvalid || !scientific.MatchString(show(c.BadValue)) {
		return nil
	}
	return refusal(rule.InvalidValue, nil, "%s is %s: a large number was written in scientific notation", c.name, show(c.BadValue)).
		withFix("quote the number where it is set, or pass it through int64 in the template")
}

var longerThan = regexp.MustCompile(`^(?:name part )?must be no more than (\d+) (?:characters|bytes)`)

func tooLong(c complaint) *Fault {
	match := longerThan.FindStringSubmatch(c.detail)
	text, isText := c.BadValue.(string)
	if match == nil || !isText {
		return nil
	}
	if strings.HasPrefix(c.detail, "name part") {
		text = text[strings.LastIndex(text, "/")+1:]
	}
	return refusal(rule.InvalidValue, nil, "%s %s has %d characters, and may have %s", c.name, show(text), len(text), match[1]).
		withFix("shorten it, or a prefix or release name that is part of it")
}

func nodePortRange(c complaint) *Fault {
	if c.Origin != originNodePortRange {
		return nil
	}
	fault := refusal(rule.InvalidValue, nil, "%s %s %s", c.name, show(c.BadValue), c.detail).withFix("choose a port in that range, or leave it out")
	fault.Doubt = "the API server's --service-node-port-range may allow it"
	return fault
}

func untypedSchema(c complaint) *Fault {
	if c.path.LastKey() != "type" || !strings.HasPrefix(c.detail, "must not be empty") {
		return nil
	}
	return refusal(rule.InvalidCRD, nil, "its schema is not structural: %s has no type", crdFieldName(c.path.Parent())).
		withFix("give it a type, or x-kubernetes-int-or-string: true, or x-kubernetes-preserve-unknown-fields: true")
}

func unknownVolume(c complaint) *Fault {
	if c.Type != field.ErrorTypeNotFound || c.path.Parent().LastKey() != "volumeMounts" {
		return nil
	}
	return refusal(rule.InvalidValue, nil, "%s mounts the volume %s, which the pod does not have", c.path.Parent(), show(c.BadValue)).
		withFix("add it to the pod's volumes, or correct the name")
}

// fixes are for the complaints whose own text is plain enough.
var fixes = []struct{ detail, fix string }{
	{"RFC 1123 subdomain", "use lower-case letters, digits, '-' and '.'"},
	{"RFC 1123 label", "use lower-case letters, digits and '-'"},
	{"DNS-1035 label", "use lower-case letters, digits and '-', and start with a letter"},
	{"a valid label must", "use letters, digits, '-', '_' and '.', or move the text to an annotation"},
	{"at least three segments", "use a name such as validate.example.com"},
	{"cannot be both set", "keep one of the two"},
	{"may not specify more than 1", "keep one of them"},
	{"must specify a handler type", "give it one of exec, httpGet, tcpSocket and grpc"},
	{"exceeds budget", "simplify the rule, or bound what it reads with maxItems, maxProperties and maxLength"},
	{"compilation failed", "correct the CEL expression"},
	{"must be spec.names.plural", "name the CRD PLURAL.GROUP"},
	{"marked as storage version", "set storage: true on exactly one version"},
	{"when strategy `type` is 'Recreate'", "remove rollingUpdate; on a Deployment that exists, patch it to null first"},
	{"to be structural", "remove it from inside allOf, anyOf, oneOf and not"},
}

func byDetail(c complaint) *Fault {
	for _, known := range fixes {
		if strings.Contains(c.detail, known.detail) {
			subject := c.name
			if c.Type == field.ErrorTypeInvalid {
				subject = strings.TrimSpace(c.name + " " + show(c.BadValue))
			}
			return refusal(rule.InvalidValue, nil, "%s is not valid: %s", subject, c.detail).withFix("%s", known.fix)
		}
	}
	return nil
}
