package checks

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// MissingServiceAccount reports pods whose account does not exist.
var MissingServiceAccount = newRule("missing-service-account", finding.Error, finding.Admit,
	"A pod names a ServiceAccount that does not exist",
	`The workload is accepted, and its controller is then refused each pod, so there is no pod to describe.`)

func accountOf(w *simulate.Workload) reference {
	field := w.Spec("serviceAccountName")
	if w.Text(field) == "" {
		field = w.Spec("serviceAccount")
	}
	return reference{w.Object, field, w.Account()}
}

func checkServiceAccounts(p *pass) {
	for _, w := range p.workloads {
		if _, missing := p.resolve(accountOf(w)); missing != nil {
			// With a lookalike, the rights are probably there under its name.
			p.misbound[w.Account()] = missing.lookalike != nil
			p.reportAbsence(missing, w.Weigh(p.finding(MissingServiceAccount, missing, w.RefusalOutcome())))
		}
	}
}
