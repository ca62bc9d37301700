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

func wrongType(m message.Message) finding.Finding {
	if message.Says(m.Text, message.FieldOfKustomization) {
		return rule.InvalidKustomization.New("this kustomize takes the field %s in another form than the kustomization has", m.Field).
			WithFix("use the kustomize that it was written for, or update it with `kustomize edit fix`")
	}
	return rule.WrongType.New("%s is given as %s, and must be of the type %s", m.Field, described(m.Value), m.Detail).
		WithFix("correct its type or its indentation; a number or true needs quotes to be a string, as with the quote function of a chart")
}

// described puts an article before the name of a type, which may be empty.
func described(typeName string) string {
	switch {
	case typeName == "":
		return "something else"
	case strings.ContainsAny(typeName[:1], "aeiou"):
		return "an " + typeName
	}
	return "a " + typeName
}

func valueUnquoted(m message.Message) finding.Finding {
	found := rule.WrongType.New("%s is given as a bare number or boolean, and must be a string", cmp.Or(m.Field, "a field"))
	if m.Name != "" {
		found = rule.WrongType.New("%s is given as the bare value %s, and %s must be a string", m.Name, m.Value, m.Field)
	}
	return found.WithFix("put it in quotes, as with the quote function of a chart or with --set-string")
}

func nullInMap(m message.Message) finding.Finding {
	var fields []string
	for _, null := range message.FindAll(m.Text, message.NullInMap) {
		if !slices.Contains(fields, null.Field) {
			fields = append(fields, null.Field)
		}
	}
	return rule.MissingField.New("the manifest has null for %s, which validation refuses", finding.List(fields)).
		WithFix("the chart renders an empty value there: set it, or have the template quote it or leave it out")
}

func fieldRequired(m message.Message) finding.Finding {
	found := rule.MissingField.New("%s lacks the required field %s", m.Path, m.Field)
	if strings.HasSuffix(m.Path, ".status") {
		return found.WithFix("take the status out of the manifest: a generator has left it there with nulls")
	}
	return found.WithFix("set it; in a chart, a value is probably empty")
}

func kindNotInScheme(m message.Message) finding.Finding {
	gvk := schema.FromAPIVersionAndKind(m.Version, m.ObjectKind)
	_, isBuiltIn := lifetime.Lookup(gvk)
	switch {
	case !isBuiltIn && message.Says(m.Text, message.HookUndecodable):
		return rule.InstallerFails.New("the tool cannot decode the kind %s of %s: Helm 2 is too old for it, or its CRD comes too late",
			m.ObjectKind, m.Version).
			WithFix("upgrade Helm, install the CRD first, and delete what the failed attempt has left")
	case strings.Contains(gvk.Group, ".") && !strings.HasSuffix(gvk.Group, ".k8s.io"):
		return rule.KindMissing(finding.Site{}, "an object cannot be read", m.ObjectKind, m.Version).
			WithFix("install the CRD, and an operator of a release that knows that version, before the object")
	}
	return rule.InstallerFails.New("the tool does not know %s of %s: it is older than the manifest, or that kind is not in its scheme",
		m.ObjectKind, m.Version).
		WithFix("use a kubectl or an operator that is within one minor release of the cluster")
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
	case gvk.Group == "kustomize.config.k8s.io":
		found = rule.NotAManifest.New("a kustomization is applied as if it were a manifest").
			WithFix("apply its folder with -k in place of -f")
	case gvk.Group == "" && strings.Contains(gvk.Version, "."):
		found = rule.UnknownAPI.New("the apiVersion of a %s is only the group %s", gvk.Kind, gvk.Version).
			WithFix("add the version that `kubectl api-resources` shows, after a slash")
	case isReplaced || !strings.Contains(gvk.Group, "."):
		found = rule.UnknownAPI.New("no cluster has %s", name).WithFix("correct the apiVersion or the kind")
	default:
		return rule.KindMissing(finding.Site{}, "an object is refused", gvk.Kind, gvk.GroupVersion().String()).
			WithOtherFix("if the CRD is there, it no longer serves %s or does not yet: use the apiVersion that `kubectl api-resources` shows", gvk.Version)
	}
	return found.For(finding.Target{Name: name})
}

// versionNotServed takes the wordings of old tools, which lack the kind or the version.
func versionNotServed(m message.Message) finding.Finding {
	found := rule.UnknownAPI.New("the cluster does not serve the API %s, which %s needs", m.Version, cmp.Or(m.ObjectKind, m.Path))
	if group, _, _ := strings.Cut(m.Version, "/"); !strings.Contains(group, ".") {
		return found.WithFix("use a release of the add-on for this version of Kubernetes")
	}
	return found.WithFix("install its CRDs first, which Helm 3 does not do for a crd-install hook; " +
		"if the API is built in, use a release of the add-on for this version of Kubernetes")
}
