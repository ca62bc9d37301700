package toolerror

import (
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// A knownFault is one of which the kind of a message says all.
type knownFault struct {
	rule         *finding.Rule
	problem, fix string
}

const tillerFix = "bind a ServiceAccount to a role with those rights and run helm init --upgrade --service-account with it, " +
	"or use Helm 3 or later"

var knownFaults = map[message.Kind]knownFault{
	message.ReleasePending: {
		rule.InstallerFails,
		"the release is still marked as pending: another Helm is at work on it, or one was interrupted",
		"if none is at work, roll it back; uninstall it if that is its first revision",
	},
	message.ReleaseNameInUse: {
		rule.InstallerFails,
		"a release of that name exists already, perhaps a failed one",
		"use helm upgrade --install, or uninstall it; helm list --all shows it",
	},
	message.ChartReferenceInvalid: {
		rule.InstallerFails,
		"Helm cannot tell where the chart is from",
		"name it as REPOSITORY/CHART, as oci://… or by a path that starts with ./, after the name of the release",
	},
	message.OtherHelmSyntax: {
		rule.InstallerFails,
		"the command or the Helm is that of Helm 2, and the other is newer",
		"use Helm 3 or later, with the release's name before the chart: helm install NAME CHART",
	},
	message.NotAChart: {
		rule.InstallerFails,
		"what Helm has fetched is no chart: it may be a container image, or a page of a repository that has moved",
		"use the address of the chart itself",
	},
	message.ReleaseNameInvalid: {
		rule.InstallerFails,
		"the name of the release is not valid",
		"use at most 53 lower-case letters, digits and hyphens",
	},
	message.InvalidBase64: {
		rule.InvalidValue,
		"a value that must be base64 is not",
		"encode it, or put a Secret's plain text under stringData",
	},
	message.RequestTooLarge: {
		rule.InstallerFails,
		"an object is larger than the API server takes; under Helm, that is most often the record of the release",
		"keep large files out of the chart with .helmignore, or install its CRDs apart",
	},
	message.ClientTooOld: {
		rule.InstallerFails,
		"kubectl cannot read the cluster's schema, since it is much older than the cluster",
		"use a kubectl that is within one minor release of the cluster",
	},
	message.NoServerSideApply: {
		rule.InstallerFails,
		"the cluster has no server-side apply: it is older than 1.16, or has that turned off",
		"upgrade Kubernetes, or apply without --server-side",
	},
	message.NoKubeconfig: {
		rule.InstallerFails,
		"the tool has no kubeconfig, and falls back on localhost:8080",
		"set KUBECONFIG; under sudo, it is another user's",
	},
	message.Unauthenticated: {
		rule.InstallerFails,
		"the API server does not accept the credentials: they have expired, or are of another cluster",
		"log in again, or get a new kubeconfig",
	},
	message.KustomizeTooOld: {
		rule.InvalidKustomization,
		"this kustomize is older than the kustomization, and cannot load its resources or bases",
		"use a newer kustomize: the one in kubectl lags behind",
	},
	message.HelmNotEnabled: {
		rule.InvalidKustomization,
		"the kustomization has helmCharts, which are off by default",
		"build it with --enable-helm; in Argo CD that goes into kustomize.buildOptions",
	},
	message.HelmArgumentsMiscounted: {
		rule.InstallerFails,
		"Helm is not given just the name of a release and a chart",
		"look for a space in a --set or a path, a flag without its value, an empty variable, or a broken line continuation",
	},
	message.TillerMissing: {
		rule.InstallerFails,
		"this is Helm 2, and its Tiller is not installed or not ready",
		"use Helm 3 or later, which has no Tiller; or run helm init, and see why the pod tiller-deploy is not ready",
	},
	message.TillerLacksRights: {
		rule.InstallerFails,
		"Helm 2's Tiller cannot list its releases, most often because its ServiceAccount has no RBAC rights",
		tillerFix,
	},
	message.ObjectUnnamed: {
		rule.MissingField,
		"the chart renders an object with an empty name or namespace",
		"set the value which that comes from; `helm template` shows which object that is",
	},
	message.ChartFileMissing: {
		rule.InvalidChart,
		"what Helm is given as the chart has no Chart.yaml",
		"name the chart's own folder or archive; a local folder of the chart's name is taken before a repository",
	},
	message.ChartLockStale: {
		rule.InvalidChart,
		"the chart's lock file does not match the dependencies that it declares",
		"run helm dependency update, and commit the lock file",
	},
	message.LibraryChart: {
		rule.InvalidChart,
		"the chart is a library, which only lends templates to other charts",
		"install a chart that depends on it",
	},
	message.ChartTooLarge: {
		rule.InvalidChart,
		"the chart is larger than Helm takes: its folder probably holds files that are no part of it",
		"keep those out with .helmignore",
	},
	message.OCIUnsupported: {
		rule.InstallerFails,
		"this Helm is older than 3.8, and does not read charts from OCI registries",
		"upgrade Helm",
	},
	message.RemoteBaseNotFetched: {
		rule.InvalidKustomization,
		"kustomize cannot fetch a remote base with git",
		"install git, and check the ref and the access to that host; for a large repository, add ?timeout=120 to the URL",
	},
	message.GeneratedNameApplied: {
		rule.InstallerFails,
		"an object has generateName and no name, which apply cannot track",
		"use kubectl create, or give it a name",
	},
	message.QuantityInvalid: {
		rule.InvalidValue,
		"a request, a limit or a size is not a valid quantity",
		"write it like 500m, 512Mi or 10Gi, without a B or a space; in a chart, a value may be empty",
	},
	message.DefinitionTerminating: {
		rule.InstallerFails,
		"a CRD is still being deleted from an earlier uninstall, and takes no new objects",
		"delete its remaining objects, or their finalizers if their operator is gone; then install again",
	},
	message.StatefulSetImmutable: {
		rule.ImmutableField,
		"the upgrade changes a field of a StatefulSet that is immutable, such as its selector or its volumeClaimTemplates",
		"keep the value that the cluster has, or delete the StatefulSet with --cascade=orphan and upgrade again",
	},
	message.NamespaceManaged: {
		rule.RefusedByCluster,
		"the install writes to a namespace that the cluster's provider manages",
		"install it in another one; a chart may have a separate value for the namespace of its leader election",
	},
	message.ObjectNotOwned: {
		rule.NotOwnedByRelease,
		"an object of the chart exists already, and belongs to another release or to none",
		"turn it off in the chart's values, delete it, or adopt it with --take-ownership",
	},
}
