package toolerror

import (
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
)

// InstallerFails reports a fault in the state or the settings of the tool that installs.
var InstallerFails = &finding.Rule{
	Name:     "installer-fails",
	Severity: finding.Error,
	Stage:    finding.Apply,
	Summary:  "The installer, such as Helm, Flux or kubectl, stops for a reason of its own",
	Doc:      `Its own records, its source or its permissions are in the way, and no object of the install is at fault. Berth reads this from the tool's error.`,
}

// complaints are tried in order, so the cause comes before what wraps it.
var complaints = slices.Concat(serverComplaints, helmComplaints, kustomizeComplaints, gitOpsComplaints, parserComplaints)

var serverComplaints = []complaint{
	{simulate.WebhookDenies, "denied the request", `(?s)admission webhook "([^"]+)" denied the request:?\s*(.*)`,
		"the webhook ${1} denies the object: ${2}", "change the object as the message asks",
		`Error from server (BadRequest): error when creating "ingress.yaml": admission webhook "validate.nginx.ingress.kubernetes.io" denied the request: host "a.example" and path "/" is already defined in ingress web/a`},
	{simulate.PolicyDenies, "ValidatingAdmissionPolicy", `ValidatingAdmissionPolicy '([^']+)' with binding '[^']+' denied request: (.*)`,
		"ValidatingAdmissionPolicy ${1} denies the object: ${2}", "change the object as the message asks",
		`deployments.apps "web" is forbidden: ValidatingAdmissionPolicy 'replicas' with binding 'replicas' denied request: at most 5 replicas`},
	{simulate.PodSecurity, "violates PodSecurity", `violates PodSecurity "([^"]+)": (.*)`,
		"the namespace enforces the level ${1}, which the pod does not meet: ${2}", "change the securityContext as the message asks, or lower the level in the namespace's labels",
		`pods "agent" is forbidden: violates PodSecurity "baseline:latest": host namespaces (hostPID=true)`},
	{simulate.QuotaExceeded, "exceeded quota", `exceeded quota: ([^,]+), (requested: \S+ used: \S+ limited: \S+)`,
		"the quota ${1} is exceeded: ${2}", "ask for less, or raise the quota",
		`services "web" is forbidden: exceeded quota: team, requested: services=1, used: services=5, limited: services=5`},
	{simulate.MissingNamespace, `namespaces "`, `namespaces "([^"]+)" not found`,
		"the namespace ${1} does not exist", "create it first; Helm does that with --create-namespace, and Argo CD with CreateNamespace=true",
		`Error from server (NotFound): error when creating "app.yaml": namespaces "shop" not found`},
	{simulate.RefusedByCluster, "being terminated", `in namespace (\S+) because it is being terminated`,
		"the namespace ${1} is being deleted, and takes no new objects", "wait until it is gone; `berth why namespace/${1}` tells what keeps it",
		`secrets "a" is forbidden: unable to create new content in namespace shop because it is being terminated`},
	{apiserver.WrongType, "into Go struct field", `cannot unmarshal (\w+)[^"]* into Go struct field \w*\.(\S+) of type (\S+)`,
		"${2} is given as a ${1}, and must be of the type ${3}", "correct its type; a number or true needs quotes to be a string, as with the quote function of a chart",
		`Deployment in version "v1" cannot be handled as a Deployment: json: cannot unmarshal number into Go struct field EnvVar.spec.template.spec.containers.env.value of type string`},
	{apiserver.WrongType, "invalid type for", `ValidationError\((\S+)\): invalid type for \S+ got "(\w+)", expected "(\w+)"`,
		"${1} is given as a ${2}, and must be a ${3}", "correct its type or its indentation",
		`error validating data: ValidationError(Deployment.spec.template.spec.containers): invalid type for io.k8s.api.core.v1.PodSpec.containers: got "map", expected "array"`},
	{apiserver.MissingField, "missing required field", `ValidationError\((\S+)\): missing required field "(\w+)"`,
		"${1} lacks the required field ${2}", "set it; in a chart, a value is probably empty",
		`error validating data: ValidationError(Deployment.spec): missing required field "selector" in io.k8s.api.apps.v1.DeploymentSpec`},
	{apiserver.InvalidValue, "illegal base64", `illegal base64 data at input byte`,
		"a value that must be base64 is not", "encode it, or put a Secret's plain text under stringData",
		`Secret in version "v1" cannot be handled as a Secret: illegal base64 data at input byte 4`},
	{InstallerFails, "Apply failed with", `Apply failed with \d+ conflicts?: conflicts? with "([^"]+)"[^:]*:\s*-?\s*(\S+)`,
		"the field ${2} is managed by ${1}, and server-side apply does not overwrite it", "leave it out of the manifest, or take it over with --force-conflicts",
		`error: Apply failed with 1 conflict: conflict with "helm" using apps/v1: .spec.replicas`},
	{InstallerFails, "complete list of server APIs", `unable to retrieve the complete list of server APIs: ([\w.-]+)/(v\w+)`,
		"the API ${1}/${2} is registered and does not answer, so the tool cannot list the cluster's APIs", "repair its server, or delete its APIService if that was removed: `berth why apiservice/${2}.${1}`",
		`Error: could not get apiVersions from Kubernetes: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request`},
	{InstallerFails, "is registered for version", `no kind "(\w+)" is registered for version "([^"]+)"`,
		"the tool does not know ${1} of ${2}: it is older than the manifest, or that kind is not in its scheme", "use a kubectl or an operator that is within one minor release of the cluster",
		`error: unable to decode "app.yaml": no kind "Deployment" is registered for version "apps/v1"`},
	{InstallerFails, "SchemaError(", `SchemaError\(\S+\): invalid object doesn't have additional properties`,
		"kubectl cannot read the cluster's schema, since it is much older than the cluster", "use a kubectl that is within one minor release of the cluster",
		`error: SchemaError(io.k8s.api.apps.v1.Deployment): invalid object doesn't have additional properties`},
	{InstallerFails, "Server-side apply not available", `Server-side apply not available on the server`,
		"the cluster has no server-side apply: it is older than 1.16, or has that turned off", "upgrade Kubernetes, or apply without --server-side",
		`Server-side apply not available on the server: (415: Unsupported Media Type)`},
	{InstallerFails, "connection to the server", `connection to the server (localhost:8080) was refused`,
		"the tool has no kubeconfig, and falls back on ${1}", "set KUBECONFIG; under sudo, it is another user's",
		`The connection to the server localhost:8080 was refused - did you specify the right host or port?`},
	{InstallerFails, "cluster unreachable", `(?i)Kubernetes cluster unreachable: (.*)`,
		"the tool cannot reach the cluster: ${1}", "check KUBECONFIG and the context",
		`Error: INSTALLATION FAILED: Kubernetes cluster unreachable: Get "http://localhost:8080/version": dial tcp 127.0.0.1:8080: connect: connection refused`},
}

var helmComplaints = []complaint{
	{simulate.NotOwnedByRelease, "cannot be imported", `(\w+ "[^"]+") in namespace "[^"]*" exists and cannot be imported into the current release`,
		"${1} exists already, and belongs to another release or to none", "turn it off in the chart's values, delete it, or adopt it with --take-ownership",
		`Error: INSTALLATION FAILED: Unable to continue with install: ClusterRole "agent" in namespace "" exists and cannot be imported into the current release: invalid ownership metadata`},
	{helm.TemplateFails, "nil pointer evaluating", `(?s).*template: (\S+?:\d+)(?::\d+)?: executing "[^"]*" at <([^>]+)>: nil pointer evaluating`,
		"${1} reads ${2}, and the value above that is not set", "set that value; after helm upgrade --reuse-values, the new chart's defaults are missing, which --reset-then-reuse-values avoids",
		`Error: template: web/templates/ingress.yaml:1:14: executing "web/templates/ingress.yaml" at <.Values.ingress.enabled>: nil pointer evaluating interface {}.enabled`},
	{helm.TemplateFails, "execution error at", `(?s)execution error at \(([^)]+)\): (.*)`,
		"the chart refuses its values at ${1}: ${2}", "change the values as the message asks",
		`Error: execution error at (web/templates/secret.yaml:8:14): a password is required`},
	{helm.TemplateFails, "parse error at", `parse error at \(([^)]+)\): (.*)`,
		"the template ${1} cannot be read: ${2}", "correct it; a function that is not defined may need a newer Helm",
		`Error: parse error at (web/templates/_helpers.tpl:12): function "dig" not defined`},
	{helm.TemplateFails, "executing ", `(?s).*template: (\S+?:\d+)(?::\d+)?: executing "[^"]*" at <([^>]+)>: ([^\n]*)`,
		"${1} fails at ${2}: ${3}", "give that value the type that the chart's values.yaml has for it",
		`Error: template: web/templates/pod.yaml:20:18: executing "web/templates/pod.yaml" at <.name>: can't evaluate field name in type interface {}`},
	{plain.InvalidYAML, "YAML parse error on", `YAML parse error on (\S+): (?:error converting YAML to JSON: )?(?:yaml: )?(.*)`,
		"${1} renders broken YAML: ${2}", "that line is one of the rendered text: `berth check` on the chart, with the same values, points at the template's",
		`Error: YAML parse error on web/templates/deployment.yaml: error converting YAML to JSON: yaml: line 31: did not find expected key`},
	{helm.ValueBreaksSchema, "specifications of the schema", `(?s)specifications of the schema\(s\) in the following chart\(s\):\s*(.*)`,
		"the values do not fit the chart's schema: ${1}", "correct those values",
		"Error: values don't meet the specifications of the schema(s) in the following chart(s):\nweb:\n- replicas: Invalid type. Expected: integer, given: string"},
	{helm.InvalidChart, "requires kubeVersion", `requires kubeVersion: (.*) which is incompatible with Kubernetes (\S+)`,
		"the chart needs Kubernetes ${1}, and is given ${2}", "use a chart for that version; a constraint needs -0 at its end to admit a version with a suffix, and helm template needs --kube-version",
		`Error: chart requires kubeVersion: >=1.25.0 which is incompatible with Kubernetes v1.27.3-eks-a5565ad`},
	{helm.InvalidChart, "missing in charts/", `missing in charts/ directory: (.*)`,
		"the chart's dependencies are not downloaded: ${1}", "run helm dependency build",
		`Error: found in Chart.yaml, but missing in charts/ directory: postgresql`},
	{InstallerFails, "another operation", `another operation \(install/upgrade/rollback\) is in progress`,
		"the release is still marked as pending: another Helm is at work on it, or one was interrupted", "if none is at work, roll it back; uninstall it if that is its first revision",
		`Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress`},
	{InstallerFails, "a name that is still in use", `cannot re-?use a name that is still in use`,
		"a release of that name exists already, perhaps a failed one", "use helm upgrade --install, or uninstall it; helm list --all shows it",
		`Error: INSTALLATION FAILED: cannot re-use a name that is still in use`},
	{InstallerFails, "has no deployed releases", `"([^"]+)" has no deployed releases`,
		"the release ${1} has never been installed successfully, so there is nothing to upgrade", "uninstall it, and install it again",
		`Error: UPGRADE FAILED: "web" has no deployed releases`},
}

var kustomizeComplaints = []complaint{
	{kustomize.PatchMatchesNothing, "for patch", `failed to find unique target for patch (\S+)`,
		"a patch is for ${1}, and the build has no such object", "give the patch the kind, name and namespace that the object has in its base",
		`Error: no matches for Id Deployment.v1.apps/web.[noNs]; failed to find unique target for patch Deployment.v1.apps/web.[noNs]`},
	{kustomize.PatchMatchesNothing, "strategic merge patch", `no resource matches strategic merge patch "([^"]+)"`,
		"a patch is for ${1}, and the build has no such object", "give the patch the kind, name and namespace that the object has in its base",
		`Error: no resource matches strategic merge patch "Deployment.v1.apps/web.[noNs]": no matches for Id Deployment.v1.apps/web.[noNs]`},
	{simulate.DuplicateObject, "already registered id", `already registered id: ([^\s']+)`,
		"the kustomization holds ${1} twice", "list it once, and change it with a patch",
		`Error: accumulating resources: may not add resource with an already registered id: Namespace.v1.[noGrp]/shop.[noNs]`},
	{kustomize.InvalidKustomization, "is not in or below", `security; file '([^']+)' is not in or below`,
		"the kustomization names the file ${1}, which lies outside of its folder", "put a kustomization beside that file, and name its folder",
		`Error: accumulating resources: security; file '/repo/common/ns.yaml' is not in or below '/repo/overlay'`},
	{kustomize.InvalidKustomization, "accumulating", `accumulating resources from '([^']+)': (?:evalsymlink failure|open )[^\n]*?no such file or directory`,
		"the kustomization names ${1}, which does not exist", "correct the path, and see that the file is committed",
		`Error: accumulating resources: accumulation err='accumulating resources from 'svc.yaml': evalsymlink failure on '/repo/svc.yaml' : lstat /repo/svc.yaml: no such file or directory'`},
	{kustomize.InvalidKustomization, "json: unknown field", `(?:accumulat|Kustomization).*json: unknown field "(\w+)"`,
		"kustomize does not know the field ${1} of a kustomization", "correct it; if it is right, use a newer kustomize: the one in kubectl lags behind",
		`error: accumulating components: couldn't make target for path '/repo/base': json: unknown field "replacements"`},
	{kustomize.InvalidKustomization, "--enable-helm", `must specify --enable-helm`,
		"the kustomization has helmCharts, which are off by default", "build it with --enable-helm; in Argo CD that goes into kustomize.buildOptions",
		`Error: trouble configuring builtin HelmChartInflationGenerator with config: must specify --enable-helm`},
}

var gitOpsComplaints = []complaint{
	{InstallerFails, "path not found", `kustomization path not found: stat (?:/tmp/[^/]+/)?(\S+):`,
		"the path ${1} is not in the source", "correct spec.path, and see that the branch has that folder and .sourceignore leaves it in",
		`kustomization path not found: stat /tmp/kustomization-2291/apps/prod: no such file or directory`},
	{InstallerFails, "app path does not exist", `([^\s:]+): app path does not exist`,
		"the path ${1} is not in the repository", "correct the source's path or its targetRevision",
		`ComparisonError: rpc error: code = Unknown desc = apps/prod: app path does not exist`},
	{InstallerFails, "permitted in project", `((?:resource|namespace|application repo) \S+) is not permitted in project '?([\w-]+)`,
		"the AppProject ${2} does not allow the ${1}", "allow it in that project's sourceRepos, destinations or resource lists",
		`one or more synchronization tasks are not valid: resource rbac.authorization.k8s.io:ClusterRole is not permitted in project team-a`},
	{InstallerFails, "chart with version", `no '([^']+)' chart with version matching '([^']+)' found`,
		"the repository has no chart ${1} of the version ${2}", "correct the chart's name or version",
		`invalid chart reference: failed to get chart version for remote reference: no 'podinfo' chart with version matching '9.x' found`},
	{InstallerFails, "failed to checkout", `failed to checkout and determine revision: (.*)`,
		"the source cannot be fetched: ${1}", "check its URL, its branch and the Secret with its credentials",
		`failed to checkout and determine revision: unable to clone 'https://git.example/apps': authentication required`},
}

var parserComplaints = []complaint{
	{plain.InvalidYAML, "error converting YAML", `(?:(?:error parsing|failed to parse) (\S+): )?error converting YAML to JSON: (?:yaml: )?(.*)`,
		"the file ${1} is no valid YAML: ${2}", "correct it; the line counts from the last ---, and `berth check` on the file points at it",
		`error: error parsing app.yaml: error converting YAML to JSON: yaml: line 12: mapping values are not allowed in this context`},
}
