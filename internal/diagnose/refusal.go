package diagnose

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

var (
	// preamble is what a controller puts before the API server's words. It has the random name of a pod.
	preamble       = regexp.MustCompile(`^(?:Error creating(?: job)?: |(?i:create) \w+ \S+ (?:for Pod \S+ )?in StatefulSet \S+ failed error: |Failed to create new replica set "[^"]*": )?(?:[\w.]+ "[^"]*" is forbidden: )?`)
	invalidName    = regexp.MustCompile(`^Pod "[^"]*" is invalid: `)
	missingAccount = regexp.MustCompile(`serviceaccount "([^"]+)" not found`)
	missingClass   = regexp.MustCompile(`no (PriorityClass) with name (\S+) was found|(RuntimeClass) "([^"]+)" not found`)
	exceededQuota  = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (\S+), used: (\S+), limited: (\S+)`)
	failedQuota    = regexp.MustCompile(`failed quota: ([^:]+): (.*)`)
)

// admissionFaults have the rules that can explain a refusal. Where none does, the first takes the server's words.
var admissionFaults = []struct {
	sign  *regexp.Regexp
	fix   string
	rules []*finding.Rule
}{
	{regexp.MustCompile(`violates PodSecurity`), "change the securityContext as the message asks, or lower the level in the namespace's labels", []*finding.Rule{simulate.PodSecurity}},
	{regexp.MustCompile(`ValidatingAdmissionPolicy`), "change the pod template as the message asks", []*finding.Rule{simulate.PolicyDenies}},
	{regexp.MustCompile(`admission webhook "`), "change the pod template as the message asks", []*finding.Rule{simulate.WebhookDenies}},
	{regexp.MustCompile(`usage per \w+ is|limit to request ratio`), "bring the resources within the namespace's LimitRange", []*finding.Rule{simulate.OutsideLimitRange}},
	{regexp.MustCompile(`" is invalid: `), "correct that in the pod template; if it is right there, a mutating webhook has changed the pod", []*finding.Rule{simulate.InvalidPod, simulate.OutsideLimitRange, simulate.WebhookDropsField}},
	{regexp.MustCompile(`quota`), "ask for less, or raise the quota", []*finding.Rule{simulate.QuotaExceeded}},
}

// refusal explains why the API server turns away what a controller makes. Without evidence it asks the server, and may stay silent.
func (q inquiry) refusal(controller *manifest.Object, seen evidence) verdict {
	workload := q.workloadOf(controller)
	if seen.Text == "" {
		refusal := q.admit(workload, sighting{}).refusal
		if refusal == nil {
			return verdict{}
		}
		seen.Source, seen.Text = finding.FromAPIServer, q.mask(workload.GetNamespace(), refusal.Message)
	}
	return q.explainRefusal(workload, preamble.ReplaceAllString(seen.Text, "")).seenIn(seen)
}

func (q inquiry) explainRefusal(workload *manifest.Object, message string) verdict {
	spec := podSpecIn(workload)
	if match := missingAccount.FindStringSubmatch(message); match != nil {
		return q.absent(need{checks.MissingServiceAccount, workload, spec.Child("serviceAccountName"), kube.Key(kube.ServiceAccount, workload.GetNamespace(), match[1]), "gets no pods"})
	}
	if match := missingClass.FindStringSubmatch(message); match != nil && match[1] != "" {
		return q.absent(need{checks.MissingClass, workload, spec.Child("priorityClassName"), kube.Key(kube.PriorityClass, "", match[2]), "gets no pods"})
	} else if match != nil {
		return q.absent(need{checks.MissingClass, workload, spec.Child("runtimeClassName"), kube.Key(kube.RuntimeClass, "", match[4]), "gets no pods"})
	}
	if clue := logs.Read(message); clue.Fault == logs.WebhookFails {
		return q.webhookDown(workload, clue.Name, message)
	}
	for _, fault := range admissionFaults {
		if !fault.sign.MatchString(message) {
			continue
		}
		tried := q.admit(workload, seenRefusal(message))
		v := defaultLimit(workload, message, tried.findings).or(func() verdict { return confirmed(tried.findings, isOf(fault.rules...)) }).or(func() verdict {
			return quotaVerdict(workload, message).and(changedOnItsWay(workload, message))
		}).or(func() verdict {
			return because(fault.rules[0].At(workload, nil, "%s gets no pods: %s", workload, finding.Brief(invalidName.ReplaceAllString(message, "they are invalid: "))).WithFix("%s", fault.fix))
		})
		// The controller is another user, whom a policy may treat differently.
		if tried.passes {
			return v.doubted("a dry run of such a pod passes now, so this may be over; its controller tries again within 17 minutes")
		}
		return v
	}
	fix := "change what the message names, in the pod template or on the cluster"
	if strings.Contains(message, "unable to validate against any") {
		fix = "let its ServiceAccount use a security context constraint or a policy that allows the pod, or drop what the message names from its securityContext"
	}
	return because(simulate.RefusedByCluster.At(workload, nil, "%s gets no pods: %s", workload, finding.Brief(message)).During(finding.Admit).WithFix("%s", fix))
}

var aboveLimit = regexp.MustCompile(`Invalid value: "([^"]+)": must be less than or equal to (\S+) limit(?: of ([\w.]+))?`)

// defaultLimit is for a LimitRange that cannot be seen. A template with a request above its own limit would have been refused.
func defaultLimit(workload *manifest.Object, message string, predictions []finding.Finding) verdict {
	match := aboveLimit.FindStringSubmatch(message)
	if match == nil || len(predictions) > 0 && predictions[0].Rule == simulate.OutsideLimitRange.Name {
		return verdict{}
	}
	return because(simulate.OutsideLimitRange.At(workload, podSpecIn(workload).Child("containers"), "%s gets no pods: a container requests %s of %s, and a LimitRange or a webhook gives it a lower limit%s",
		workload, match[1], match[2], strings.TrimSuffix(" of "+match[3], " of ")).
		WithFix("set a %s limit of at least %s on the container", match[2], match[1]))
}

// onlyInPods are the faults that pass in a template.
var onlyInPods = regexp.MustCompile(`whitespace|metadata\.|spec\.(?:hostname|subdomain|ephemeral|overhead|priority)|serviceAccount|\.image: `)

// changedOnItsWay reasons from a pod that is invalid though its template was accepted.
func changedOnItsWay(workload *manifest.Object, message string) verdict {
	match := firstInvalidField.FindStringSubmatch(message)
	if match == nil || onlyInPods.MatchString(message) || workload.GroupKind() == kube.Pod || workload.GroupKind() == kube.StatefulSet && strings.Contains(message, "volumeMounts") {
		return verdict{}
	}
	field, change := podSpecIn(workload).Parent().Join(manifest.ParsePath(match[1], nil)), "changes "+match[1]
	if kept := webhook.PartsAt(workload, field); len(kept) > 0 {
		change += ", which the template has with " + finding.List(kept)
	} else if strings.Contains(message, "must specify a handler type") {
		change += ", and drops a handler that it does not know, such as grpc"
	}
	return because(simulate.WebhookDropsField.AtKey(workload, field, "%s gets no pods: its template is valid and its pods are not, so a mutating webhook %s", workload, change).
		WithFix("upgrade that webhook, which is probably built on old Kubernetes types; `kubectl get mutatingwebhookconfigurations` lists the candidates, and `berth why` on the cluster names it"))
}

func quotaVerdict(workload *manifest.Object, message string) verdict {
	containers := podSpecIn(workload).Child("containers")
	if match := failedQuota.FindStringSubmatch(message); match != nil {
		return because(simulate.QuotaExceeded.At(workload, containers, "%s gets no pods: under the quota %s, each container %s", workload, match[1], finding.Brief(match[2])).
			WithFix("set those on each container that is named, or give the namespace a LimitRange with defaults"))
	}
	match := exceededQuota.FindStringSubmatch(message)
	if match == nil {
		return verdict{}
	}
	var parts []string
	used, limits := strings.Split(match[3], ","), strings.Split(match[4], ",")
	for i, request := range strings.Split(match[2], ",") {
		if resource, amount, _ := strings.Cut(request, "="); i < len(used) && i < len(limits) {
			parts = append(parts, fmt.Sprintf("it needs %s of %s, and %s of %s are used", amount, resource, strings.TrimPrefix(used[i], resource+"="), strings.TrimPrefix(limits[i], resource+"=")))
		}
	}
	fix := "ask for less, or raise the quota"
	if count(workload, "status", "replicas") > count(workload, "status", "updatedReplicas") && workload.GroupKind() == kube.Deployment {
		fix += "; with maxSurge: 0 and maxUnavailable: 1, a rollout needs no room for an extra pod"
	}
	return becauseOf(kube.Key(kube.ResourceQuota, workload.GetNamespace(), match[1]).String(),
		simulate.QuotaExceeded.At(workload, containers, "%s gets no further pod: the quota %s is exceeded: %s", workload, match[1], strings.Join(parts, "; ")).WithFix("%s", fix))
}

// An admission is what comes of sending the pod of a workload once more.
type admission struct {
	findings []finding.Finding
	// passes and refusal are the answer of a real dry run.
	passes  bool
	refusal *metav1.Status
}

// admit rehearses the admission of a workload's pod, with a dry run and a replay of the webhooks where those are allowed.
func (q inquiry) admit(workload *manifest.Object, seen sighting) admission {
	return q.admissions.Get(admissionQuery{workload.Key(), seen.pod != nil, seen.refusal != nil}, func() admission {
		runner := &rerun{real: q.DryRunner, seen: seen}
		env := q.environment()
		env.DryRunner = runner
		simulated := simulate.Observe(nil, env)
		if w := simulated.WorkloadOf(workload); w != nil && !workload.IsPartial() && (seen.pod == nil || !seen.pod.IsPartial()) {
			runner.findings = simulated.Admit(q.ctx, w)
		}
		for i, found := range runner.findings {
			runner.findings[i].Related = slices.DeleteFunc(slices.Clone(found.Related), func(r manifest.Related) bool { return r.Message == simulate.MayChange })
		}
		return runner.admission
	})
}

type admissionQuery struct {
	workload           manifest.Key
	hasPod, hasRefusal bool
}

// A sighting is what the API server has made of a pod when its controller sent it.
type sighting struct {
	pod     *manifest.Object
	refusal *metav1.Status
}

func seenPod(p pod) sighting { return sighting{pod: p.object} }

var firstInvalidField = regexp.MustCompile(`is invalid: \[?([^\s:]+):`)

func seenRefusal(message string) sighting {
	status := &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: message}
	if match := firstInvalidField.FindStringSubmatch(message); match != nil {
		status.Code, status.Reason = http.StatusUnprocessableEntity, metav1.StatusReasonInvalid
		status.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Field: match[1]}}}
	}
	return sighting{refusal: status}
}

// A rerun answers a dry run from a sighting where the cluster does not, so that the same rules explain both.
type rerun struct {
	real simulate.DryRunner
	seen sighting
	admission
}

func (r *rerun) DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status) {
	// A pod that exists shows what was done to it, also by a webhook that has changed since.
	if r.real != nil && r.seen.pod == nil {
		returned, refusal := r.real.DryRun(ctx, object, isUpdate)
		if r.passes, r.refusal = returned != nil, refusal; refusal != nil {
			return nil, refusal
		}
	}
	return r.seen.pod, r.seen.refusal
}
