package toolerror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// notAManifest takes a message of the kind NotAnObject, and says what kind of file the decoder was given.
// It goes by the name or the content that the error quotes, or by the document if the program has logged that.
func notAManifest(said message.Message, document string) finding.Finding {
	named, _ := message.Find(said.Text, message.NamedFile)
	quoted, _ := message.Find(said.Text, message.QuotedContent)
	file := &manifest.File{Name: named.Path, Text: strings.ReplaceAll(cmp.Or(document, quoted.Detail), `\n`, "\n")}

	what, isOther := plain.Describe(file)
	fix := "keep that file out of what is applied; if it is a template, a stray line or a missing --- may have come before its apiVersion"
	switch {
	case isOther && what != plain.Untyped:
		what = "seems to be " + what
		fix = "keep that file out of what is applied; a program's own configuration goes into a ConfigMap"
	case said.Value == "string", said.Value == "!!str":
		what = "is plain text, such as a program's own configuration"
	default:
		what = "is not one: it has no apiVersion and kind"
	}
	return rule.NotAManifest.New("%s is read as a Kubernetes manifest, and %s", cmp.Or(file.Name, "a file"), what).
		WithFix("%s", fix).
		For(finding.Target{Name: file.Name + " " + what})
}

func unknownFields(said message.Message) finding.Finding {
	var fields []string
	for _, unknown := range message.FindAll(said.Text, message.UnknownField) {
		if field := strings.TrimPrefix(unknown.Path+"."+unknown.Field, "."); !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	found := rule.UnknownField.New("the cluster does not know the field %s", finding.List(fields)).
		WithFix("correct its spelling and its indentation; if both are right, the cluster or its CRD is older than the manifest, " +
			"and Helm does not upgrade a chart's crds/")
	found.Field = fields[0]
	return found
}

// unservedKinds passes over the wordings that do not name a version, which are those of a program's client.
func unservedKinds(said message.Message) []finding.Finding {
	var findings []finding.Finding
	for _, missed := range message.FindAll(said.Text, message.KindNotServed) {
		if missed.Version == "" || missed.ObjectKind == "" || missed.Group == "" && message.Says(said.Text, message.ResourceNotServed) {
			continue
		}
		found := unservedKind(schema.GroupVersionKind{Group: missed.Group, Version: missed.Version, Kind: missed.ObjectKind})
		if found.Is(rule.RemovedAPI) && message.Says(said.Text, message.ReleaseUnreadable) {
			found = found.WithFix("the record of the installed release has that version: rewrite it with the plugin helm-mapkubeapis, and upgrade again")
		}
		if !slices.ContainsFunc(findings, func(other finding.Finding) bool { return other.Cause() == found.Cause() }) {
			findings = append(findings, found)
		}
	}
	return findings
}

func unservedKind(gvk schema.GroupVersionKind) finding.Finding {
	api, isBuiltIn := lifetime.Lookup(gvk)
	replacement, isReplaced := lifetime.Replacement(gvk, lifetime.Newest)
	name := fmt.Sprintf("%s of %s", gvk.Kind, gvk.GroupVersion())
	var found finding.Finding
	switch isRemoved := isBuiltIn && !api.Has(lifetime.Newest); {
	case isRemoved && isReplaced:
		found = rule.RemovedAPI.New("Kubernetes has removed %s", name).
			WithFix("use %s, or a newer release of the add-on", replacement.GroupVersion())
	case isRemoved:
		found = rule.RemovedAPI.New("Kubernetes has removed %s, and nothing replaces it", name).
			WithFix("turn it off in the chart's values, or use a newer release of the add-on")
	case isBuiltIn:
		found = rule.UnavailableAPI.New("the cluster is too old for %s", name).
			WithFix("upgrade Kubernetes, or use a release of the add-on that supports this one")
	case isReplaced || !strings.Contains(gvk.Group, "."):
		found = rule.UnknownAPI.New("no cluster has %s", name).WithFix("correct the apiVersion or the kind")
	default:
		return rule.KindMissing(finding.Site{}, "an object is refused", gvk.Kind, gvk.GroupVersion().String()).
			WithOtherFix("if the CRD is there, it no longer serves %s or does not yet: use the apiVersion that `kubectl api-resources` shows", gvk.Version)
	}
	return found.For(finding.Target{Name: name})
}
