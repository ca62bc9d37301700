package checks

import (
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
)

// MissingClass reports pods whose PriorityClass or RuntimeClass does not exist.
var MissingClass = newRule("missing-class", finding.Error, finding.Admit,
	"A pod names a PriorityClass or RuntimeClass that does not exist",
	`Admission refuses each pod. Every cluster has system-cluster-critical and system-node-critical.`)

func checkClasses(p *pass) {
	for _, w := range p.workloads {
		for _, r := range []reference{
			{w.Object, w.Spec("priorityClassName"), kube.Key(kube.PriorityClass, "", w.Pod.Spec.PriorityClassName)},
			{w.Object, w.Spec("runtimeClassName"), kube.Key(kube.RuntimeClass, "", ptr.Deref(w.Pod.Spec.RuntimeClassName, ""))},
		} {
			if _, missing := p.resolve(r); missing != nil {
				p.reportAbsence(missing, w.Weigh(p.finding(MissingClass, missing, w.RefusalOutcome())))
			}
		}
	}
}
