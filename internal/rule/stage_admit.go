package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show when a controller creates a pod.
var (
	HookOutOfOrder = declare(finding.Rule{
		Name:     "hook-out-of-order",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A pod needs an object that Helm creates after it, or has deleted by then",
		Doc: `Helm waits for a pre-install Job before it creates anything that is no hook, and runs hooks by weight and then
by name. It deletes a hook with the policy hook-succeeded before the rest of the chart is applied. What exists
from an earlier release is in time.`,
		Grace: shortGrace,
	})

	InvalidPod = declare(finding.Rule{
		Name:     "invalid-pod",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A workload is accepted, and the pods that it makes are not",
		Doc: `A pod is validated more strictly than its template, and with what its controller adds. An image with white space
around it passes in a Deployment. The name of a StatefulSet goes into a label and a host name, so it may have 52
characters and no dot.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       noGrace,
	})

	MissingClass = declare(finding.Rule{
		Name:        "missing-class",
		Severity:    finding.Error,
		Stage:       finding.Admit,
		Summary:     "A pod names a PriorityClass or RuntimeClass that does not exist",
		Doc:         `Admission refuses each pod. Every cluster has system-cluster-critical and system-node-critical.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       shortGrace,
	})

	MissingServiceAccount = declare(finding.Rule{
		Name:        "missing-service-account",
		Severity:    finding.Error,
		Stage:       finding.Admit,
		Summary:     "A pod names a ServiceAccount that does not exist",
		Doc:         `The workload is accepted, and its controller is then refused each pod, so there is no pod to describe.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       shortGrace,
	})

	OutsideLimitRange = declare(finding.Rule{
		Name:     "outside-limit-range",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A LimitRange refuses a pod or a claim",
		Doc: `The request or limit is outside the bounds of a LimitRange in the namespace. Or the container sets only a
request, and the default limit that the LimitRange fills in is below it.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       noGrace,
		CuredBy:     quotas,
	})

	PodSecurity = declare(finding.Rule{
		Name:     "pod-security",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "The Pod Security level of the namespace forbids a pod",
		Doc: `The namespace has the label pod-security.kubernetes.io/enforce. The workload is accepted with a warning, and its
pods are refused. A default level in the API server's own configuration shows only with --cluster.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       noGrace,
	})

	PolicyDenies = declare(finding.Rule{
		Name:     "policy-denies",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A ValidatingAdmissionPolicy denies an object or its pods",
		Doc: `Berth evaluates the policies of the cluster on new objects, and those of the install too on pods. It passes over
a policy that asks who sends the request, or whose parameters are not known.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       shortGrace,
		CuredBy:     admission,
	})

	QuotaExceeded = declare(finding.Rule{
		Name:     "quota-exceeded",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A ResourceQuota has no room for a pod or an object",
		Doc: `Berth adds what the install needs to what the quota has used, less what the install replaces. A rollout that may
take no pod down needs room for one more. A quota on CPU or memory also refuses any container, init containers
too, that does not state it.`,
		Grace:       longGrace,
		CuredBy:     quotas,
		ValueTopics: []string{"resources"},
	})

	WebhookBlocksOwnPods = declare(finding.Rule{
		Name:     "webhook-blocks-own-pods",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A webhook that fails closed matches its own pods",
		Doc: `While none of its pods runs, none can be created. The first install is a race at best, and any later outage
lasts. Berth is silent if the webhook has matchConditions, and warns if the labels of the namespace are not
known, or if another installer than Berth creates the workload first.`,
		Grace: noGrace,
	})

	WebhookDenies = declare(finding.Rule{
		Name:     "webhook-denies",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "An admission webhook denies an object or its pods",
		Doc: `With --cluster, each object and a pod of each workload get a server-side dry run, if their namespace exists. A
denial that only says that another object of the install is not there yet is passed over.`,
		ConfirmedBy: symptoms{finding.PodsRefused},
		Grace:       shortGrace,
		CuredBy:     admission,
	})

	WebhookDropsField = declare(finding.Rule{
		Name:     "webhook-drops-field",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A mutating webhook removes a field from a pod, or makes the pod invalid",
		Doc: `A webhook that is built on old API types drops the fields that it does not know, such as a grpc probe or the
restartPolicy of a sidecar. With --cluster, Berth compares a dry run with what it sent, and replays the matching
webhooks one by one to name the culprit. It is a warning where the pod still runs.`,
		ConfirmedBy: symptoms{finding.PodsRefused, finding.SidecarWaits},
		Grace:       noGrace,
		CuredBy:     admission,
	})

	WebhookUnreachable = declare(finding.Rule{
		Name:     "webhook-unreachable",
		Severity: finding.Error,
		Stage:    finding.Admit,
		Summary:  "A webhook that must approve an object does not answer",
		Doc: `The API server cannot call a webhook with failurePolicy: Fail, often one that an uninstall has left behind. It
needs --cluster, and is passed over if the install brings that webhook or its Service.`,
	})

	WrongCABundle = declare(finding.Rule{
		Name:     "wrong-ca-bundle",
		Severity: finding.Warning,
		Stage:    finding.Admit,
		Summary:  "The caBundle of a webhook does not fit the certificate that it serves",
		Doc: `The bundle in the install does not verify the certificate that the webhook's pods mount, or it overwrites
another one that is on the cluster while the certificate stays. A webhook without a bundle is sound: most get it
at run time.`,
	})
)
