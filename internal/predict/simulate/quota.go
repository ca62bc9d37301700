package simulate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var podEvaluator = evaluators.NewPodEvaluator(nil, clock.RealClock{})

// A budget is a quota, and what is charged to it so far.
type budget struct {
	object *manifest.Object
	quota  *corev1.ResourceQuota
	used   corev1.ResourceList
}

func (s *Cluster) quotaFindings(pendingPods []*pendingPod) []finding.Finding {
	var findings []finding.Finding
	byNamespace := map[string][]*pendingPod{}
	for _, a := range pendingPods {
		byNamespace[a.GetNamespace()] = append(byNamespace[a.GetNamespace()], a)
	}
	for _, members := range groupBy(s.Objects, (*manifest.Object).GetNamespace) {
		quotas, _ := s.List(kube.ResourceQuota, members[0].GetNamespace())
		for _, object := range quotas {
			if b := s.newBudget(object); b != nil {
				findings = append(findings, s.charge(b, members, byNamespace[object.GetNamespace()])...)
			}
		}
	}
	return findings
}

func (s *Cluster) newBudget(object *manifest.Object) *budget {
	stored := Stored[*corev1.ResourceQuota](s, object)
	if stored == nil {
		return nil
	}
	b := &budget{object: object, quota: stored.DeepCopy()}
	b.quota.Status.Hard = b.quota.Spec.Hard // upstream reads the status, which a controller copies
	before, _ := s.Before.Get(object.Key())
	if previous := Stored[*corev1.ResourceQuota](s, before); previous != nil {
		b.used = previous.Status.Used
	}
	return b
}

func (s *Cluster) charge(b *budget, members []*manifest.Object, pendingPods []*pendingPod) []finding.Finding {
	var findings []finding.Finding
	pendingPods = slices.DeleteFunc(slices.Clone(pendingPods), func(a *pendingPod) bool {
		isCounted, err := podEvaluator.Matches(b.quota, a.admitted)
		return !s.meets(a.Object, b.object) || !isCounted || err != nil
	})
	for _, a := range pendingPods {
		if previous := s.Previous(a.Workload); previous != nil {
			b.used = quota.SubtractWithNonNegativeResult(b.used, times(podUsage(s.withRangeDefaults(previous)), previous.Replicas))
		}
	}
	for _, object := range members {
		if _, presence := s.Before.Get(object.Key()); presence != cluster.Present && s.meets(object, b.object) && len(b.quota.Spec.Scopes) == 0 && b.quota.Spec.ScopeSelector == nil {
			if excess := b.spend(s.objectUsage(object)); len(excess) > 0 {
				findings = append(findings, b.exceeded(refusalOf(object, nameField), excess))
			}
		}
	}
	for _, a := range pendingPods {
		if found, isRefused := b.chargePods(a); isRefused {
			findings = append(findings, a.Weigh(a.doubt(found)))
		}
	}
	for _, a := range pendingPods {
		if excess := b.excess(podUsage(a.admitted)); len(findings) == 0 && len(excess) > 0 && s.mustSurge(a.Workload) {
			surge := rule.Request{Site: a.Site(manifest.Field("spec", "strategy")), Outcome: "cannot roll out, since it adds a pod before it removes one (maxSurge)"}
			findings = append(findings, b.exceeded(surge, excess).
				WithFix("set maxUnavailable: 1 in its strategy, or raise the quota"))
		}
	}
	return findings
}

// meets reports whether an object of the install is surely on one cluster with another object.
func (s *Cluster) meets(object, other *manifest.Object) bool {
	return s.Own(other.Key()) == nil || s.Together(object, other)
}

func (s *Cluster) withRangeDefaults(w *Workload) *corev1.Pod {
	a := &pendingPod{Workload: w, admitted: w.Pod.DeepCopy()}
	s.limitRangeFindings(a)
	return a.admitted
}

func (b *budget) chargePods(a *pendingPod) (finding.Finding, bool) {
	if err := podEvaluator.Constraints(podEvaluator.MatchingResources(quota.ResourceNames(b.quota.Spec.Hard)), a.admitted); err != nil {
		field := a.Spec("containers")
		for _, container := range slices.Backward(slices.Collect(a.Containers())) {
			if slices.Contains(strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" ,;", r) }), container.Name) {
				field = container.Field.Child("resources")
			}
		}
		return a.request(field).LacksResourcesForQuota(b.object.GetName(), err.Error()).WithRelated(Where(b.object), "the ResourceQuota is here"), true
	}
	if excess := b.excess(podUsage(a.admitted)); len(excess) > 0 && a.Replicas > 0 {
		return b.exceeded(a.request(a.Spec("containers").Index(0).Child("resources")), excess), true
	}
	if a.Completes() {
		return finding.Finding{}, false // its pods can take turns, and give their share back
	}
	if excess := b.spend(times(podUsage(a.admitted), a.Replicas)); len(excess) > 0 {
		outcome := rule.Outcome(fmt.Sprintf("cannot get all of its %d pods", a.Replicas))
		return b.exceeded(rule.Request{Site: a.Site(manifest.Field("spec", "replicas")), Outcome: outcome}, excess), true
	}
	return finding.Finding{}, false
}

func (b *budget) exceeded(refused rule.Request, excess []message.Excess) finding.Finding {
	return refused.ExceedsQuota(b.object.GetName(), excess).WithRelated(Where(b.object), "the ResourceQuota is here")
}

// spend charges a usage, unless it does not fit.
func (b *budget) spend(usage corev1.ResourceList) []message.Excess {
	excess := b.excess(usage)
	if len(excess) == 0 {
		b.used = quota.Add(b.used, usage)
	}
	return excess
}

func (b *budget) excess(usage corev1.ResourceList) []message.Excess {
	var excess []message.Excess
	total := quota.Add(b.used, usage)
	for _, name := range slices.Sorted(maps.Keys(usage)) {
		wanted, used := usage[name], b.used[name]
		if hard, isLimited := b.quota.Spec.Hard[name]; isLimited && !wanted.IsZero() && hard.Cmp(total[name]) < 0 {
			excess = append(excess, message.Excess{Resource: string(name), Requested: wanted.String(), Used: used.String(), Hard: hard.String()})
		}
	}
	return excess
}

func podUsage(pod *corev1.Pod) corev1.ResourceList {
	usage, _ := podEvaluator.Usage(pod) // it fails only for another type
	return usage
}

func times(usage corev1.ResourceList, count int32) corev1.ResourceList {
	product := usage.DeepCopy()
	for name, quantity := range product {
		quantity.Mul(int64(count))
		product[name] = quantity
	}
	return product
}

var claimEvaluator = evaluators.NewPersistentVolumeClaimEvaluator(nil)

// objectUsage is what an object takes by being there, with the claims that it makes and without its pods.
func (s *Cluster) objectUsage(object *manifest.Object) corev1.ResourceList {
	var usage corev1.ResourceList
	switch stored := Stored[runtime.Object](s, object).(type) {
	case *corev1.Pod, nil:
	case *corev1.Service:
		usage, _ = evaluators.NewServiceEvaluator(nil).Usage(stored)
	case *corev1.PersistentVolumeClaim:
		usage, _ = claimEvaluator.Usage(stored)
	default:
		served, _ := s.Server.Resource(object.GroupKind())
		one := *resource.NewQuantity(1, resource.DecimalSI)
		usage = corev1.ResourceList{generic.ObjectCountQuotaResourceNameFor(served.GroupResource): one}
		if served.Group == "" {
			usage[corev1.ResourceName(served.Resource)] = one
		}
	}
	if w := s.WorkloadOf(object); w != nil {
		for _, claim := range w.Claims {
			each, _ := claimEvaluator.Usage(&corev1.PersistentVolumeClaim{Spec: claim.Spec})
			usage = quota.Add(usage, times(each, w.Replicas))
		}
	}
	return usage
}
