package simulate

import (
	"cmp"
	"maps"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source"
)

// An Install is a set of objects, and the way in which it is applied.
type Install struct {
	*source.Install
	// Objects have their namespaces filled in.
	Objects []*manifest.Object
	InstallerOptions
	// Upgrade is set if Helm has a release of it on the running cluster.
	Upgrade *HelmUpgrade

	installerIsAssumed bool
	// assumedNamespace are the objects whose namespace is a guess: neither they nor the user name one.
	assumedNamespace map[manifest.Key]bool
}

// NewInstall places what was read in its namespace. Without an installer, it assumes the usual one.
func NewInstall(read *source.Install, installer Installer, server *apiserver.Server) *Install {
	install := &Install{installerIsAssumed: installer == ""}
	if read.Kind == source.Chart {
		installer = cmp.Or(installer, Helm)
	}
	install.InstallerOptions = installer.options(read.Kind == source.Chart)
	return install.With(read, server)
}

// With returns an install of other objects, which is applied in the same way.
func (i *Install) With(read *source.Install, server *apiserver.Server) *Install {
	install := &Install{
		Install: read, InstallerOptions: i.InstallerOptions, Upgrade: i.Upgrade,
		installerIsAssumed: i.installerIsAssumed, assumedNamespace: map[manifest.Key]bool{},
	}
	for _, object := range read.Objects {
		placed := object
		switch isNamespaced, isKnown := server.Scope(object.GroupKind()); {
		case isKnown && isNamespaced && object.GetNamespace() == "":
			placed = withMetadata(object, "namespace", install.TargetNamespace())
			install.assumedNamespace[placed.Key()] = read.Namespace == ""
		case isKnown && !isNamespaced && object.GetNamespace() != "":
			placed = withMetadata(object, "namespace", "")
		}
		install.Objects = append(install.Objects, placed)
	}
	return install
}

// withMetadata returns a shallow copy with one field of its metadata set, unless that would hide a wrong type.
func withMetadata(object *manifest.Object, key string, value any) *manifest.Object {
	metadata, isMap := object.Object["metadata"].(map[string]any)
	if _, isText := metadata["namespace"].(string); !isMap && object.Object["metadata"] != nil || !isText && metadata["namespace"] != nil {
		return object
	}
	changed := map[string]any{}
	maps.Copy(changed, metadata)
	changed[key] = value
	copied := *object
	copied.Object = maps.Clone(object.Object)
	copied.Object["metadata"] = changed
	copied.Freeze()
	return &copied
}

// TargetNamespace is where the objects go that name no namespace.
func (i *Install) TargetNamespace() string { return cmp.Or(i.Namespace, metav1.NamespaceDefault) }

// HasAssumedNamespace reports whether the namespace of an object is only a guess.
func (i *Install) HasAssumedNamespace(key manifest.Key) bool { return i.assumedNamespace[key] }

// Installed returns the objects that the install leaves on a cluster.
func (i *Install) Installed() []*manifest.Object {
	var objects []*manifest.Object
	for _, object := range i.Objects {
		switch {
		case object.Phase == manifest.PhaseOnDemand:
		case i.Kind == source.Chart && object.Phase == manifest.PhaseMain:
			annotations := map[string]any{record.HelmNameAnnotation: i.Release, record.HelmNamespaceAnnotation: i.TargetNamespace()}
			for key, value := range object.GetAnnotations() {
				annotations[key] = value
			}
			objects = append(objects, withMetadata(object, "annotations", annotations))
		default:
			objects = append(objects, object)
		}
	}
	return objects
}

// Owns reports whether an object on the cluster belongs to an earlier revision of this Helm release.
func (i *Install) Owns(existing *manifest.Object) bool {
	annotations := existing.GetAnnotations()
	return i.Kind == source.Chart && annotations[record.HelmNameAnnotation] == i.Release && annotations[record.HelmNamespaceAnnotation] == i.TargetNamespace()
}

// Together reports whether two objects are surely applied to one cluster.
// Loose manifests in different folders may be alternatives.
func (i *Install) Together(a, b *manifest.Object) bool {
	return i.Kind != source.Manifests || a.Origin == nil || b.Origin == nil || folderOf(a) == folderOf(b)
}

func folderOf(object *manifest.Object) string {
	return filepath.Dir(object.Locate(nil, manifest.AtKey).Location.File)
}

// OfInstaller marks a fault that another installer avoids: it is an error only if the user has named this one.
func (i *Install) OfInstaller(found finding.Finding) finding.Finding {
	if i.installerIsAssumed && found.Severity == finding.Error {
		return found.Doubted("this assumes %s; name the installer with --installer", i.Name)
	}
	return found
}
