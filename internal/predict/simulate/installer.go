package simulate

import (
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/release/record"
)

// An Installer is the program that applies an install.
type Installer string

// The installers that Berth knows.
const (
	Kubectl    Installer = "kubectl"
	ServerSide Installer = "server-side"
	Helm       Installer = "helm"
	Flux       Installer = "flux"
	ArgoCD     Installer = "argocd"
	Berth      Installer = "berth"
)

// Installers lists the installers.
var Installers = []Installer{Kubectl, ServerSide, Helm, Flux, ArgoCD, Berth}

// InstallerOptions are the ways in which installers differ.
type InstallerOptions struct {
	// Name is the installer in a sentence.
	Name  string
	Modes apiserver.Modes
	// FieldManager is its name in managedFields.
	FieldManager string
	// KeepsOrder means that it applies objects as they come, and does not put namespaces first.
	KeepsOrder bool
	// WaitsForCRDs means that one run can hold a CRD and resources of its kind.
	WaitsForCRDs bool
	// KeepsCopy means that it stores each object again in an annotation.
	KeepsCopy bool
	// RunsHelm means that it records the release in one Secret, and leaves existing crds/ alone.
	RunsHelm bool
	// MayInstallOverCRDs means that a first install may update existing crds/, as that of Helm 4 does.
	MayInstallOverCRDs bool
	// RunsHooks means that it runs the hooks of a chart in Helm's order.
	RunsHooks bool
	// IsBerth means that it knows its objects by Berth's marks, and prunes them.
	IsBerth bool
	// RunsKustomize means that it refuses a duplicate key or object.
	RunsKustomize bool
	// RunsWaves means that it follows Argo CD's sync waves and hooks.
	RunsWaves bool
	// StoresElsewhere means that the release's Secret is not in the target namespace, or that this exists anyway.
	StoresElsewhere bool
	// Normalizes means that it passes built-in kinds through their Go types, which drops unknown fields.
	Normalizes bool
	// TakesOver, ReplacesCRDs and Recreates are options: for objects of others, for crds/, and for a change to an immutable field.
	TakesOver, ReplacesCRDs, Recreates bool
	// CreatesCRDs means that an upgrade adds what is new in crds/.
	CreatesCRDs bool
	// IgnoresSecrets means that it is told to overlook changes in the data of some Secrets.
	IgnoresSecrets bool
}

func (i Installer) options(isChart bool) InstallerOptions {
	switch i {
	case ServerSide:
		return InstallerOptions{
			Name: "kubectl apply --server-side", FieldManager: "kubectl", Modes: apiserver.ServerSide,
			KeepsOrder: true,
		}
	case Helm:
		return InstallerOptions{
			Name: "Helm", FieldManager: helmManager, Modes: apiserver.Lenient | apiserver.ServerSide,
			RunsHelm: true, MayInstallOverCRDs: true, RunsHooks: true,
		}
	case Flux:
		if isChart {
			return InstallerOptions{
				Name: "Flux", FieldManager: "helm-controller", Modes: apiserver.Lenient | apiserver.ServerSide,
				RunsHelm: true, RunsHooks: true,
			}
		}
		return InstallerOptions{
			Name: "Flux", FieldManager: "kustomize-controller", Modes: apiserver.ServerSide,
			WaitsForCRDs: true, RunsKustomize: true, Normalizes: true,
		}
	case ArgoCD:
		return InstallerOptions{
			Name: "Argo CD", FieldManager: "argocd-controller", Modes: apiserver.Lenient,
			WaitsForCRDs: true, KeepsCopy: true, RunsWaves: true,
		}
	case Berth:
		return InstallerOptions{
			Name: "Berth", FieldManager: record.FieldManager, Modes: apiserver.ServerSide,
			WaitsForCRDs: true, RunsHooks: isChart, IsBerth: true,
		}
	case Kubectl:
	}
	return InstallerOptions{
		Name: "kubectl apply", FieldManager: "kubectl-client-side-apply", Modes: apiserver.Strict,
		KeepsOrder: true, KeepsCopy: true,
	}
}

// dropsUnknownFields reports whether the API server never sees the unknown fields of an object. Flux sends a role as it is written.
func (o InstallerOptions) dropsUnknownFields(object *manifest.Object) bool {
	isRole := object.GroupKind() == kube.Role || object.GroupKind() == kube.ClusterRole
	return o.Normalizes && !isRole && scheme.Scheme.Recognizes(object.GroupVersionKind())
}
