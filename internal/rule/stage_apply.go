package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show when an object is sent to the API server.
var (
	CRDNameTaken = declare(finding.Rule{
		Name:     "crd-name-taken",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "Two CRDs of one group share a kind or a name",
		Doc: `The API server stores the second CRD, and a controller then refuses its names. It never becomes established, so
its kind is not served.`,
	})

	CRDNotUpgraded = declare(finding.Rule{
		Name:     "crd-not-upgraded",
		Severity: finding.Warning,
		Stage:    finding.Apply,
		Summary:  "A new version of a chart changes or adds a CRD in crds/, which an upgrade does not apply",
		Doc: `Helm installs crds/ once, and so does Flux unless spec.upgrade.crds says otherwise. The new controller then runs
with the old schemas. The rule is silent if only descriptions differ, and if another install or the cluster has the
new CRD.`,
	})

	CRDTooLate = declare(finding.Rule{
		Name:     "crd-too-late",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "A custom resource is applied in the same run as its CRD",
		Doc: `kubectl and Helm look up every kind before they create anything, so the order of the files does not help.
kubectl works on a second run. Helm never does, unless the CRD is in crds/ or the resource is a post-install
hook.`,
	})

	DependencyCycle = declare(finding.Rule{
		Name:     "dependency-cycle",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "Kustomizations, HelmReleases or workloads wait for each other",
		Doc: `None of them is ever applied. A cycle may also lead through a Kustomization with "wait: true", which waits for
the objects that it holds. On a cluster, "berth why" also finds workloads that wait for each other through their
Services.`,
	})

	DuplicateListItem = declare(finding.Rule{
		Name:     "duplicate-list-item",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "Two items of a list have the same key",
		Doc: `Server-side apply merges lists such as env and ports by key, and refuses a list that has a key twice. Other
installers let it pass, and one of the two items wins.`,
	})

	DuplicateObject = declare(finding.Rule{
		Name:     "duplicate-object",
		Severity: finding.Warning,
		Stage:    finding.Apply,
		Summary:  "An install holds the same object twice",
		Doc: `kubectl and Helm 4 apply both, so the later one replaces the earlier. Helm 3 stops at the second. Flux refuses
the install, which is an error. Loose manifests in different folders are taken for alternatives, and equal
copies do kubectl no harm.`,
		NeedsWholeInstall: true,
	})

	ImmutableField = declare(finding.Rule{
		Name:     "immutable-field",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "An update changes a field that cannot be changed",
		Doc: `The object exists already, and the API server refuses the change. Berth knows what exists from --cluster,
--against or --base. It is a warning for a Job that its ttlSecondsAfterFinished may have deleted.`,
	})

	InstallerFails = declare(finding.Rule{
		Name:     "installer-fails",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "The installer, such as Helm, Flux or kubectl, stops for a reason of its own",
		Doc: `Its own records, its source or its permissions are in the way, and no object of the install is at fault. Berth
reads this from the tool's error. For a Helm release on a cluster, check foresees a pending revision, a hook that an
earlier run has left, and a field that another manager has set.`,
	})

	InvalidCRD = declare(finding.Rule{
		Name:     "invalid-crd",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "The API server refuses a CustomResourceDefinition",
		Doc: `Its schema is not structural, or its names, versions, defaults or CEL rules are not valid. Faults of one kind in
one CRD make one finding that lists their lines. Custom resources of a schema that is not structural go
unchecked.`,
	})

	InvalidValue = declare(finding.Rule{
		Name:     "invalid-value",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "The API server refuses a value",
		Doc: `The value breaks one of the API server's own rules, or the schema or a CEL rule of the CRD. The server's text is
kept as evidence. Where the answer depends on the server's flags, as for the range of node ports, it is a
warning.`,
	})

	MissingCRD = declare(finding.Rule{
		Name:     "missing-crd",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "No CRD defines the kind of an object",
		Doc: `Neither the install nor the cluster has the CRD. Berth knows that the cluster lacks it only with --fresh or
--cluster; otherwise it counts the object as unchecked.`,
	})

	MissingDependency = declare(finding.Rule{
		Name:     "missing-dependency",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "A Kustomization or a HelmRelease depends on one that does not exist",
		Doc: `Flux waits for it without end. It is an error where Berth has rendered all of a bootstrapped cluster, or finds a
near name in it, or reads the cluster. It is a warning where a part could not be rendered, and otherwise a note.`,
	})

	MissingField = declare(finding.Rule{
		Name:              "missing-field",
		Severity:          finding.Error,
		Stage:             finding.Apply,
		Grace:             untilNewInput,
		Summary:           "A required field is not set",
		Doc:               `The API server's validation, or the schema of a CRD, needs this field, and no default fills it in.`,
		NeedsWholeInstall: true,
	})

	MissingNamespace = declare(finding.Rule{
		Name:     "missing-namespace",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An object goes into a namespace that does not exist",
		Doc: `Neither the install nor --create-namespace creates the namespace. Berth knows that the cluster lacks it only
with --fresh or --cluster.`,
	})

	NamespaceTooLate = declare(finding.Rule{
		Name:     "namespace-too-late",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An object is applied before the namespace that holds it",
		Doc: `kubectl applies files in the order of their names, and documents as they come, so the first run fails and a
second one works. Helm sorts namespaces first, but runs pre-install hooks and stores its release before that.
Where the namespace may exist already, this is a warning.`,
	})

	NodePortTaken = declare(finding.Rule{
		Name:     "node-port-taken",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "A Service asks for a node port that another one has",
		Doc:      `A node port belongs to one Service in the whole cluster. A server-side dry run does not notice.`,
	})

	NotOwnedByRelease = declare(finding.Rule{
		Name:     "not-owned-by-release",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "An object of the install exists, and does not belong to this release",
		Doc: `Helm refuses to touch an object whose meta.helm.sh annotations name another release, or none. Manifests from
--against that have no such annotations may be the output of helm template, so they count only if they were read
from a cluster. Every namespace has the ServiceAccount default and the ConfigMap kube-root-ca.crt, so a chart cannot
create those. "berth apply" refuses in the same way what its release has not created.`,
	})

	ObjectTooLarge = declare(finding.Rule{
		Name:     "object-too-large",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An object is too large to send or to store",
		Doc: `The API server takes requests of up to 3 MiB. etcd stores up to 1.5 MiB unless it is configured otherwise, so a
size between the two is a warning.`,
	})

	RefusedByCluster = declare(finding.Rule{
		Name:     "refused-by-cluster",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "The cluster refuses a dry run for a reason of its own",
		Doc: `The reason lies in the cluster's flags or state: an address outside its ranges, a namespace that is being
deleted, a role that grants more than the user has. It needs --cluster.`,
		CuredBy: rbac,
	})

	ReleaseFailed = declare(finding.Rule{
		Name:      "release-failed",
		Severity:  finding.Error,
		Stage:     finding.Apply,
		Summary:   "Helm has failed, or was interrupted, and no object shows why",
		Doc:       `Berth quotes the record of the release. One that stays pending for 20 minutes blocks every upgrade.`,
		IsSymptom: true,
	})

	ReleaseTooLarge = declare(finding.Rule{
		Name:     "release-too-large",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "Helm's record of the release does not fit in a Secret",
		Doc: `Helm and Flux store every file of the chart, the values and the rendered manifests in one Secret, compressed. A
Secret holds 1 MiB. Installers that only render the chart have no such limit.`,
	})

	RemovedAPI = declare(finding.Rule{
		Name:     "removed-api",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "The API was removed from Kubernetes",
		Doc: `The release given with --kubernetes-version no longer serves this API. The fix names the API that took its
place.`,
		NeedsWholeInstall: true,
	})

	ServerWarning = declare(finding.Rule{
		Name:     "server-warning",
		Severity: finding.Warning,
		Stage:    finding.Apply,
		Summary:  "The API server accepts an object, and warns of it",
		Doc: `These are the warnings that kubectl prints, and that Flux and Argo CD leave in a log: a fraction of a byte, a
field that does nothing any more, a selector that matches no pod. With --cluster they include those of webhooks and
policies. What is only deprecated or needless, and works as it is written, is a note.`,
	})

	StoredVersionDropped = declare(finding.Rule{
		Name:     "stored-version-dropped",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An update removes a version from a CRD that objects are stored in",
		Doc: `The API server keeps every version that was ever the storage version in status.storedVersions, and refuses a CRD
that lacks one of them. Berth knows the earlier CRD from --cluster, --against or --base.`,
	})

	TooLargeForApply = declare(finding.Rule{
		Name:     "too-large-for-client-side-apply",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An object does not fit in the annotation that kubectl apply keeps",
		Doc: `Client-side apply stores a copy of each object in its last-applied-configuration annotation, and all annotations
together may have 256 KiB. Large CRDs and dashboards go past that. Server-side apply and Helm keep no such copy.`,
	})

	TwoOwners = declare(finding.Rule{
		Name:     "two-owners",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "Two installs of one cluster hold the same object",
		Doc: `Each undoes the other's changes, and one that drops the object deletes it for both. That is a warning, since both
go on. It is an error where both refuse to share: ApplicationSets, and installs with FailOnSharedResource or
disableTakeOwnership. Equal namespaces and CRDs pass, and so does an object that Flux is told to merge or leave alone.`,
	})

	UnavailableAPI = declare(finding.Rule{
		Name:     "unavailable-api",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "The API is not yet in this Kubernetes, or is off by default",
		Doc: `The API came with a later release than the one given with --kubernetes-version. An alpha or beta API that is off
by default is a warning, since the cluster may have it turned on.`,
		NeedsWholeInstall: true,
	})

	UnavailableField = declare(finding.Rule{
		Name:              "unavailable-field",
		Severity:          finding.Error,
		Stage:             finding.Apply,
		Summary:           "A field is not yet, or no longer, in this Kubernetes",
		Doc:               `To the release given with --kubernetes-version this field is unknown, with the same effect as a misspelt one.`,
		NeedsWholeInstall: true,
	})

	UnknownAPI = declare(finding.Rule{
		Name:     "unknown-api",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "The apiVersion or kind names nothing that a cluster serves",
		Doc: `No release of Kubernetes has had this kind in this group and version, or its CRD does not serve the version. A
kind in a group that a CRD could define is no fault: it is counted as unchecked, unless it is one slip away from
a known kind, which is a warning.`,
	})

	UnknownField = declare(finding.Rule{
		Name:     "unknown-field",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "A field is misspelt or at the wrong depth",
		Doc: `kubectl and server-side apply refuse the object. Helm 3 and Argo CD drop the field and go on, so the setting has
no effect, which is a warning. The sops block of an encrypted file is not a field.`,
	})

	WaveOutOfOrder = declare(finding.Rule{
		Name:     "wave-out-of-order",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Summary:  "An object needs one that Argo CD syncs in a later wave or phase",
		Doc: `Argo CD starts a wave only once the one before it is healthy, and runs PreSync hooks before all else. A pod that
waits for its ServiceAccount, ConfigMap or Secret so holds the sync up for good. A Namespace or a CRD is never
late, since Argo CD moves it up. Where the cluster may have the object already, this is a warning.`,
	})

	WrongType = declare(finding.Rule{
		Name:     "wrong-type",
		Severity: finding.Error,
		Stage:    finding.Apply,
		Grace:    untilNewInput,
		Summary:  "A value has the wrong type",
		Doc: `The API server cannot decode the object. Most often YAML has read an unquoted true, no or 8080 as a boolean or a
number where text is needed, or the data of a Secret is not base64.`,
	})
)
