package checks

import (
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkClasses(p *pass) {
	for _, w := range p.workloads {
		for _, r := range []kube.Reference{
			priorityClassOf(w),
			referenceAt(w.Object, w.Spec("runtimeClassName"), kube.Key(kube.RuntimeClass, "", ptr.Deref(w.Pod.Spec.RuntimeClassName, ""))),
		} {
			if _, missing := p.resolve(r); missing != nil {
				p.reportAbsence(missing, w.Weigh(p.finding(missing, rule.RefusalOf(w.Object))))
			}
		}
	}
}

func priorityClassOf(w *simulate.Workload) kube.Reference {
	return referenceAt(w.Object, w.Spec("priorityClassName"), kube.Key(kube.PriorityClass, "", w.Pod.Spec.PriorityClassName))
}
