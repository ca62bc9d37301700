package toolerror

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/helm"
)

var (
	invalidObject = regexp.MustCompile(`([A-Z]\w+)(?:\.[a-z0-9.-]+)? "([^"]*)" is invalid:?`)
	fieldError    = regexp.MustCompile(`(?:^|[\s\[*])((?:[a-zA-Z<][\w>-]*)(?:\.[\w-]+|\[[^\]\s]*\])*): (Required value|Invalid value|Unsupported value|Forbidden|Too long|Too many|Duplicate value|Not found)`)
	// A value may be a Secret's, or a whole Go struct, so only a short one of another kind is repeated.
	shortValue = regexp.MustCompile(`^: ("[^"]{0,60}"|-?[\d.]+|null|true|false)(?::|,|\]|$)`)
	afterValue = regexp.MustCompile(`^: (?:"(?:[^"\\]|\\.)*"|.*[})\]]|[^\s:]+): `)
)

// A problem is what is wrong with some fields in the same way.
type problem struct {
	kind, detail string
	fields       []string
}

// invalidFields turns the API server's list of errors into one finding for each object.
func invalidFields(text string) []finding.Finding {
	var findings []finding.Finding
	objects := invalidObject.FindAllStringSubmatchIndex(text, -1)
	for i, at := range objects {
		end := len(text)
		if i+1 < len(objects) {
			end = objects[i+1][0]
		}
		object := manifest.Ref{Kind: text[at[2]:at[3]], Name: text[at[4]:at[5]]}
		if problems := problemsIn(text[at[1]:end], object.Kind != "Secret"); len(problems) > 0 {
			findings = append(findings, refusal(object, problems))
		}
	}
	return findings
}

func problemsIn(text string, showsValues bool) []problem {
	var problems []problem
	errors := fieldError.FindAllStringSubmatchIndex(text, -1)
	for i, at := range errors {
		field, kind, rest := text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:]
		if i+1 < len(errors) {
			rest = text[at[1]:errors[i+1][0]]
		}
		rest, _, _ = strings.Cut(strings.TrimSpace(rest), "\n")
		rest, _, _ = strings.Cut(rest, " && cannot patch")
		if strings.HasSuffix(kind, " value") && kind != "Required value" {
			if value := shortValue.FindStringSubmatch(rest); value != nil && showsValues && !strings.Contains(rest, "immutable") {
				field += " (" + value[1] + ")"
			}
			if value := afterValue.FindString(rest); value != "" {
				rest = rest[len(value):]
			} else {
				rest = ""
			}
		}
		detail, _, _ := strings.Cut(strings.TrimLeft(rest, ": "), " (e.g. ")
		detail = cmp.Or(strings.TrimRight(detail, `,]*" `), strings.ToLower(kind))
		if same := slices.IndexFunc(problems, func(p problem) bool { return p.detail == detail }); same >= 0 {
			problems[same].fields = append(problems[same].fields, field)
		} else {
			problems = append(problems, problem{kind, detail, []string{field}})
		}
	}
	return problems
}

const mostProblems = 3

func refusal(object manifest.Ref, problems []problem) finding.Finding {
	var parts []string
	for _, p := range problems[:min(len(problems), mostProblems)] {
		var fields []string
		for _, field := range p.fields {
			fields = append(fields, shortField(field))
		}
		parts = append(parts, fmt.Sprintf("%s: %s", finding.List(slices.Compact(fields)), finding.Brief(p.detail)))
	}
	if rest := len(problems) - len(parts); rest > 0 {
		parts = append(parts, "and "+finding.Plural(rest, "more kind")+" of error")
	}
	rule, fix := remedy(object, problems[0])
	found := rule.New("%s is refused: %s", object, strings.Join(parts, "; ")).WithFix("%s", fix)
	found.Object = object
	found.Field, _, _ = strings.Cut(problems[0].fields[0], " (")
	return found
}

var (
	schemaPrefix = regexp.MustCompile(`^.*openAPIV3Schema\.?`)
	property     = regexp.MustCompile(`properties\[([^\]]*)\]`)
)

// shortField writes a place in a CRD's schema as the field that it describes.
func shortField(field string) string {
	if !schemaPrefix.MatchString(field) {
		return field
	}
	return cmp.Or(property.ReplaceAllString(schemaPrefix.ReplaceAllString(field, ""), "$1"), "the schema")
}

func remedy(object manifest.Ref, p problem) (*finding.Rule, string) {
	has := func(text string) bool { return strings.Contains(p.detail, text) }
	switch field := p.fields[0]; {
	case has("immutable"), has("updates to statefulset spec"), has("may not change"), has("cannot change roleRef"):
		return apiserver.ImmutableField, "keep the value that the cluster has, or delete the object and create it anew"
	case field == "metadata.annotations" && p.kind == "Too long":
		return simulate.TooLargeForApply, "apply it with --server-side, or in Argo CD with ServerSideApply=true: client-side apply keeps a copy in an annotation"
	case strings.HasPrefix(object.Name, "sh.helm.release.") && p.kind == "Too long":
		return helm.ReleaseTooLarge, "keep large files out of the chart with .helmignore, or install its CRDs apart"
	case has("already allocated"):
		return simulate.NodePortTaken, "choose another one, or leave it out so that the cluster picks one"
	case strings.HasPrefix(field, "status.storedVersions"):
		return apiserver.StoredVersionDropped, "keep that version in the CRD until its objects are migrated and it is gone from status.storedVersions"
	case object.Kind == "CustomResourceDefinition" && has("must not be empty") && strings.HasSuffix(field, "type"):
		return apiserver.InvalidCRD, "give each of those a type, or x-kubernetes-preserve-unknown-fields: true: the schema must be structural"
	case object.Kind == "CustomResourceDefinition" && has("api-approved"):
		return apiserver.InvalidCRD, "use a group of your own: those under k8s.io and kubernetes.io are protected"
	case object.Kind == "CustomResourceDefinition":
		return apiserver.InvalidCRD, "correct the schema, or generate it with a newer controller-gen; `berth check` on the CRD points at each line"
	case p.kind == "Required value":
		return apiserver.MissingField, "set it; in a chart, a value is probably empty"
	}
	return apiserver.InvalidValue, "correct that; `berth check` on the install points at the line"
}

var unknownField = regexp.MustCompile(`(?:ValidationError\(([\w.\[\]]+)\): |decoding error: |, )unknown field "([^"]+)"|(\.[\w.\[\]="/-]+): field not declared in schema`)

func unknownFields(text string) []finding.Finding {
	var fields []string
	for _, match := range unknownField.FindAllStringSubmatch(text, -1) {
		if field := strings.TrimPrefix(match[1]+"."+match[2], ".") + strings.TrimPrefix(match[3], "."); !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	found := apiserver.UnknownField.New("the cluster does not know the field %s", finding.List(fields)).
		WithFix("correct its spelling and its indentation; if both are right, the cluster or its CRD is older than the manifest, and Helm does not upgrade a chart's crds/")
	found.Field = fields[0]
	return []finding.Finding{found}
}

var unservedKind = regexp.MustCompile(`no matches for kind "(\w+)" in version "([^"]+)"`)

func unservedKinds(text string) []finding.Finding {
	var findings []finding.Finding
	for _, match := range unservedKind.FindAllStringSubmatch(text, -1) {
		gvk := schema.FromAPIVersionAndKind(match[2], match[1])
		found := simulate.MissingCRD.New("the cluster has no CRD that serves %s", gvk.GroupVersion()).
			WithFix("install the CRDs of %s first, in a version that has %s, and wait until they are established; or turn off what needs them", gvk.Group, gvk.Version)
		api, isBuiltIn := lifetime.Lookup(gvk)
		replacement, isReplaced := lifetime.Replacement(gvk, lifetime.Newest)
		switch {
		case isBuiltIn && !api.Has(lifetime.Newest) && isReplaced:
			found = apiserver.RemovedAPI.New("Kubernetes has removed %s of %s", gvk.Kind, match[2]).WithFix("use %s, or a newer release of the add-on", replacement.GroupVersion())
		case isBuiltIn && !api.Has(lifetime.Newest):
			found = apiserver.RemovedAPI.New("Kubernetes has removed %s of %s, and nothing replaces it", gvk.Kind, match[2]).WithFix("turn it off in the chart's values, or use a newer release of the add-on")
		case isBuiltIn:
			found = apiserver.UnavailableAPI.New("the cluster is too old for %s of %s", gvk.Kind, match[2]).WithFix("upgrade Kubernetes, or use a release of the add-on that supports this one")
		case isReplaced || !strings.Contains(gvk.Group, "."):
			found = apiserver.UnknownAPI.New("no cluster has %s in %s", gvk.Kind, match[2]).WithFix("correct the apiVersion or the kind")
		}
		if !slices.ContainsFunc(findings, func(other finding.Finding) bool { return other.Message == found.Message }) {
			findings = append(findings, found.WithRemark("the tool misses the kind %s", gvk.Kind))
		}
	}
	return findings
}
