// Package addon turns the custom resources of Berth's operator into installs. The operator and "berth check" share it.
package addon

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
)

// The kinds of api/v1alpha1.
var (
	OfAddon     = v1alpha1.GroupVersion.WithKind("Addon")
	OfAddonKind = v1alpha1.GroupVersion.WithKind("AddonKind")
)

// A Request is what an Addon, or an object of an AddonKind, asks for.
type Request struct {
	*manifest.Object
	Release record.Release
	Spec    v1alpha1.AddonSpec
	// Downloaded, if set, is where a cache has the Remote. Nothing is then fetched.
	Downloaded string

	// holder is the object in which Spec is written, at the field specField.
	holder          *manifest.Object
	specField       manifest.Path
	sourceNamespace string
	// ownValues are the spec of an object of an AddonKind.
	ownValues []helm.Inline
}

// RequestOf reads an object that has its namespace and its defaults. The kind is nil for an Addon.
func RequestOf(object *manifest.Object, kind *Kind) (Request, error) {
	r := Request{
		Object: object, Release: record.Release{Namespace: object.GetNamespace(), Name: ReleaseName(object.GetKind(), object.GetName())},
		holder: object, specField: manifest.Field("spec"), sourceNamespace: object.GetNamespace(),
	}
	spec := object.Block(manifest.Field("spec"))
	if kind == nil {
		return r, runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &r.Spec)
	}
	r.Spec, r.holder, r.specField = kind.Spec.Addon, kind.Object, manifest.Field("spec", "addon")
	r.sourceNamespace = cmp.Or(kind.Spec.SourceNamespace, r.sourceNamespace)
	if channel, version := object.Text(manifest.Field("spec", "channel")), object.Text(manifest.Field("spec", "version")); channel+version != "" {
		r.Spec.Channel, r.Spec.Version = channel, version
	}
	r.Spec.Suspend = r.Spec.Suspend || spec["suspend"] == true

	var err error
	r.ownValues, err = kind.valuesOf(object)
	return r, err
}

// Reads returns the ConfigMaps and Secrets that the source and the values are in.
func (r Request) Reads() (keys []manifest.Key) {
	switch source := r.Spec.Source; {
	case source.ConfigMap != nil:
		keys = append(keys, kube.Key(kube.ConfigMap, r.sourceNamespace, source.ConfigMap.Name))
	case source.OCI != nil && source.OCI.SecretRef != nil:
		keys = append(keys, kube.Key(kube.Secret, r.sourceNamespace, source.OCI.SecretRef.Name))
	case source.Chart != nil && source.Chart.SecretRef != nil:
		keys = append(keys, kube.Key(kube.Secret, r.sourceNamespace, source.Chart.SecretRef.Name))
	}
	for _, reference := range r.Spec.ValuesFrom {
		keys = append(keys, r.keyOf(reference))
	}
	return keys
}

func (r Request) keyOf(reference v1alpha1.ValuesReference) manifest.Key {
	if reference.Kind == kube.Secret.Kind {
		return kube.Key(kube.Secret, r.GetNamespace(), reference.Name)
	}
	return kube.Key(kube.ConfigMap, r.GetNamespace(), reference.Name)
}

// Owner names the resource in the records of its release.
func (r Request) Owner() string { return r.GetKind() + "/" + r.GetName() }

// Label names the source in the history.
func (r Request) Label(version string) string {
	switch source := r.Spec.Source; {
	case source.Package != "":
		return source.Package + "-" + version
	case source.Chart != nil:
		return source.Chart.Name + "-" + version
	case source.OCI != nil:
		return strings.TrimSuffix(strings.TrimSuffix(source.OCI.URL, "@"+version), ":"+version) + " " + version
	default:
		return "ConfigMap " + source.ConfigMap.Name
	}
}

// ReleaseName is that of an Addon. For another kind it starts with that, since each may have an object "default".
func ReleaseName(kind, name string) string {
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	if kind == "addon" || kind == "addons" {
		return name
	}
	if name = kind + "-" + name; record.IsName(name) {
		return name
	}
	suffix := fmt.Sprintf("-%.4x", sha256.Sum256([]byte(name)))
	return strings.ReplaceAll(name[:min(len(name), record.LongestName-len(suffix))], ".", "-") + suffix
}
