package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// A pendingPod is a pod on its way through admission.
type pendingPod struct {
	*Workload
	// admitted is the pod as changed so far. Whoever changes it makes a copy.
	admitted *corev1.Pod
	// mayChange means that a webhook or policy changes it in a way that is not known.
	mayChange bool
	// hasFailed means that such a pod was seen to fail, so that no webhook has fixed it.
	hasFailed bool
	// hasUnknownClass means that it names a RuntimeClass whose content is not known.
	hasUnknownClass bool
}

// RunPods puts the pod of each workload through admission and scheduling. Call it after Apply.
func (s *Cluster) RunPods(ctx context.Context) []finding.Finding {
	var findings []finding.Finding
	var pendingPods []*pendingPod
	valid := slices.DeleteFunc(s.Workloads(), func(w *Workload) bool { return !w.IsValid })
	for i, found := range parallel.Map(valid, s.invalidPod) {
		w := valid[i]
		a := &pendingPod{Workload: w, admitted: w.Pod}
		if w.IsValid = len(found) == 0; w.IsValid {
			found = s.admit(ctx, a, s.dryRun(ctx, w))
			pendingPods = append(pendingPods, a)
		}
		for _, f := range found {
			findings = append(findings, w.Weigh(f))
		}
	}
	return slices.Concat(findings, s.quotaFindings(pendingPods), s.schedule(pendingPods))
}

// Readmit explains what has become of the pod of a workload on the cluster, but for its quota. It sends a dry run where it may,
// and returns the answer too. A refusal of that counts for more than one that was seen, which may be old.
func (s *Cluster) Readmit(ctx context.Context, w *Workload, seen Admission) (findings []finding.Finding, now Admission) {
	if found := s.invalidPod(w); len(found) > 0 {
		return found, Admission{}
	}
	// A pod that exists shows what was done to it, also by a webhook that has changed since.
	if seen.Pod == nil {
		now = s.dryRun(ctx, w)
	}
	if now.Refusal != nil {
		seen = now
	}
	return s.admit(ctx, &pendingPod{Workload: w, admitted: w.Pod, hasFailed: true}, seen), now
}

func (s *Cluster) admit(ctx context.Context, a *pendingPod, admission Admission) []finding.Finding {
	policies, _ := s.List(kube.MutatingPolicy, "")
	hasMutators := slices.ContainsFunc(webhook.All(s), webhook.Hook.IsMutating) // the request takes long to make
	a.mayChange = len(policies) > 0 || hasMutators && len(webhook.Mutators(s, s.podRequest(a.admitted))) > 0
	probed, refusal := s.explainAdmission(ctx, a, admission)
	s.applyRuntimeClass(a)

	var findings []finding.Finding
	for _, found := range slices.Concat(s.limitRangeFindings(a), s.podSecurityFindings(a), s.podPolicyFindings(ctx, a)) {
		findings = append(findings, a.doubt(found))
	}
	if len(findings) == 0 {
		findings = refusal // or else it is the same fault, in the server's words
	}
	return append(findings, probed...)
}

func (a *pendingPod) doubt(found finding.Finding) finding.Finding {
	if a.mayChange && !a.hasFailed && found.Severity == finding.Error {
		return found.Doubted("a mutating webhook or policy may change the pod first")
	}
	return found
}

func (s *Cluster) podRequest(pod *corev1.Pod) webhook.Request {
	return webhook.NewRequest(s, cluster.NewObject(kube.Pod, pod), "pods")
}

func (s *Cluster) invalidPod(w *Workload) []finding.Finding {
	if w.GroupKind() == kube.Pod || s.Server.Accepts(w.Pod) {
		return nil
	}
	var findings []finding.Finding
	isNameReported := false
	for _, fault := range s.Server.Submit(apiserver.Request{Object: cluster.NewObject(kube.Pod, w.Pod), Modes: apiserver.Lenient}).Faults {
		switch {
		case w.GroupKind() == kube.StatefulSet && comesFromName(fault.Field):
			if !isNameReported {
				findings, isNameReported = append(findings, badStatefulSetName(w, fault)), true
			}
			continue
		case fault.Field.LastKey() == "subdomain" && w.GroupKind() == kube.StatefulSet:
			fault.Field = manifest.Field("spec", "serviceName")
		default:
			fault.Field = w.Template().Join(fault.Field)
		}
		if strings.Contains(fault.Upstream, "whitespace") {
			fault.Fix = `remove the white space; in a chart, trim the helper with "-}}" or pipe it through trim`
		}
		fault.Rule = rule.InvalidPod
		findings = append(findings, fault.Finding(w.Object, string(rule.RefusalOf(w.Object))))
	}
	return findings
}

func comesFromName(field manifest.Path) bool {
	return slices.Contains([]string{appsv1.StatefulSetRevisionLabel, appsv1.StatefulSetPodNameLabel, "hostname"}, field.LastKey())
}

func badStatefulSetName(w *Workload, fault apiserver.Fault) finding.Finding {
	longest := validation.LabelValueMaxLength - len("-"+revisionHash)
	problem, severity := "its name becomes a host name, which may not have a dot", finding.Error
	if length := len(w.GetName()); length > longest {
		problem = fmt.Sprintf("its name has %d characters, and with a hash it becomes a label of its pods, which may have %d", length, validation.LabelValueMaxLength)
		if length <= longest+2 {
			severity = finding.Warning // some hashes are that much shorter
		}
	}
	return rule.InvalidPod.At(w.Object, nameField, "%s %s: %s", w, rule.CannotCreatePods, problem).
		As(severity).
		WithFix("give it a name of up to %d characters, without dots", longest).
		WithEvidence(finding.FromAPIServer, fault.Upstream)
}
