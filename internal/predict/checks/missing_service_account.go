package checks

import (
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func accountOf(w *simulate.Workload) kube.Reference {
	field := w.Spec("serviceAccountName")
	if w.Text(field) == "" {
		field = w.Spec("serviceAccount")
	}
	return referenceAt(w.Object, field, w.Account())
}

func checkServiceAccounts(p *pass) {
	for _, w := range p.workloads {
		if _, missing := p.resolve(accountOf(w)); missing != nil {
			// With a lookalike, the rights are probably there under its name.
			if missing.lookalike != nil {
				p.concerns(w.Account())
			}
			p.reportAbsence(missing, w.Weigh(p.finding(missing, rule.RefusalOf(w.Object))))
		}
	}
}
