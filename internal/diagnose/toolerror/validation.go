package toolerror

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A problem is what is wrong with some fields in the same way.
type problem struct {
	// FieldError is that of the first of them.
	message.FieldError
	fields []string
}

// invalidObjects makes one finding for each object.
func invalidObjects(objects []message.InvalidObject) []finding.Finding {
	var findings []finding.Finding
	for _, object := range objects {
		findings = append(findings, invalidObject(object))
	}
	return findings
}

const maxProblems = 3

func invalidObject(object message.InvalidObject) finding.Finding {
	problems := problemsOf(object)
	var parts []string
	for _, p := range problems[:min(len(problems), maxProblems)] {
		parts = append(parts, fmt.Sprintf("%s: %s", finding.List(slices.Compact(p.fields)), finding.Brief(p.Detail)))
	}
	if rest := len(problems) - len(parts); rest > 0 {
		parts = append(parts, "and "+finding.Plural(rest, "more kind")+" of error")
	}
	name := manifest.Ref{Kind: object.Kind, Name: object.Name}
	broken, fix := remedy(name, problems[0].FieldError)
	found := broken.New("%s %s: %s", name, rule.IsRefused, strings.Join(parts, "; ")).WithFix("%s", fix)
	found.Object, found.Field = name, problems[0].Field
	return found
}

func problemsOf(object message.InvalidObject) []problem {
	var problems []problem
	for _, invalid := range object.Errors {
		if invalid.Detail == "" && object.Kind == kube.Job.Kind && invalid.Field == "spec.template" {
			invalid.Detail = "field is immutable" // that follows the whole template, which people cut short
		}
		invalid.Detail = cmp.Or(invalid.Detail, strings.ToLower(string(invalid.Type)))
		field := shortField(invalid.Field)
		if invalid.Value != "" && object.Kind != kube.Secret.Kind && !message.Says(invalid.Detail, message.FieldImmutable) {
			field += " (" + invalid.Value + ")"
		}
		if same := slices.IndexFunc(problems, func(p problem) bool { return p.Detail == invalid.Detail }); same >= 0 {
			problems[same].fields = append(problems[same].fields, field)
		} else {
			problems = append(problems, problem{invalid, []string{field}})
		}
	}
	return problems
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

func remedy(object manifest.Ref, invalid message.FieldError) (_ *finding.Rule, fix string) {
	detail, _ := message.Find(invalid.Detail, message.FieldImmutable, message.AlreadyAllocated, message.TypeMissingInSchema,
		message.GroupProtected, message.RuleFunctionUnknown)
	isCRD := object.Kind == kube.CRD.Kind
	switch {
	case detail.Is(message.FieldImmutable) && invalid.Field == "spec.clusterIP" && invalid.Value == `""`:
		return rule.ImmutableField, "leave the empty clusterIP out of the manifest, and upgrade without --force, which replaces the Service"
	case detail.Is(message.FieldImmutable):
		return rule.ImmutableField, "keep the value that the cluster has, or delete the object and create it anew"
	case invalid.Type == message.TooLong && invalid.Field == "metadata.annotations":
		return rule.TooLargeForApply, "apply it with --server-side, or in Argo CD with ServerSideApply=true: client-side apply keeps a copy in an annotation"
	case invalid.Type == message.TooLong && strings.HasPrefix(object.Name, "sh.helm.release."):
		return rule.ReleaseTooLarge, "keep large files out of the chart with .helmignore, or install its CRDs apart"
	case detail.Is(message.AlreadyAllocated):
		return rule.NodePortTaken, "choose another one, or leave it out so that the cluster picks one"
	case strings.HasPrefix(invalid.Field, "status.storedVersions"):
		return rule.StoredVersionDropped, "keep that version in the CRD until its objects are migrated and it is gone from status.storedVersions"
	case isCRD && detail.Is(message.TypeMissingInSchema) && strings.HasSuffix(invalid.Field, "type"):
		return rule.InvalidCRD, "give each of those a type, or x-kubernetes-preserve-unknown-fields: true: the schema must be structural"
	case isCRD && detail.Is(message.GroupProtected):
		return rule.InvalidCRD, "use a group of your own: those under k8s.io and kubernetes.io are protected"
	case isCRD && detail.Is(message.RuleFunctionUnknown):
		return rule.InvalidCRD, "the cluster is older than that CEL rule needs: upgrade Kubernetes, or use an older release of the add-on"
	case isCRD && invalid.Field == "spec.preserveUnknownFields":
		return rule.InvalidCRD, "set it to false, also on the live CRD, which keeps true from having been created as v1beta1"
	case isCRD:
		return rule.InvalidCRD, "correct the schema, or generate it with a newer controller-gen; `berth check` on the CRD points at each line"
	case invalid.Type == message.Required:
		return rule.MissingField, "set it; in a chart, a value is probably empty"
	}
	return rule.InvalidValue, valueFix(invalid)
}

func valueFix(invalid message.FieldError) string {
	detail, _ := message.Find(invalid.Detail,
		message.NameTooLong, message.FieldsExclusive, message.PrivilegedDisallowed, message.OutsideNodePortRange, message.ClaimShrinks)
	switch {
	case detail.Is(message.ClaimShrinks):
		return "a claim cannot shrink: ask for at least the size that it has"
	case detail.Is(message.NameTooLong):
		return "shorten it; in a chart, use a shorter release name or a fullnameOverride"
	case detail.Is(message.FieldsExclusive):
		return "give only one of the two; in an upgrade, the other may be left on the live object: set it to null, or replace the object"
	case detail.Is(message.PrivilegedDisallowed):
		return "start the API server with --allow-privileged=true, or do without privileged containers"
	case detail.Is(message.OutsideNodePortRange):
		return "choose one in that range, or leave it out so that the cluster picks one"
	case invalid.Field == "metadata.resourceVersion":
		return "take resourceVersion out of the annotation last-applied-configuration of the live object, or apply with --server-side"
	case invalid.Type == message.Unsupported:
		return "use one of those; if the value is right for a custom resource, its CRD is older than the manifest"
	case invalid.Type == message.NotFoundInObject && strings.Contains(invalid.Field, "volumeMounts"):
		return "the pod has no valid volume of that name: add it to volumes, or take away the mount"
	}
	return "correct that; `berth check` on the install points at the line"
}
