package checks

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkSubjects(p *pass) {
	for _, object := range p.own(kube.RoleBinding, kube.ClusterRoleBinding) {
		binding, _ := p.BindingOf(object)
		for i, subject := range binding.Subjects {
			if subject.Kind != rbacv1.ServiceAccountKind {
				continue
			}
			named := binding.Account(subject)
			meant, isSlip := p.meantAccount(binding, named)
			if !isSlip {
				continue
			}
			field, fix := manifest.Field("subjects").Index(i).Child("name"), fmt.Sprintf("did you mean %s?", meant.Name)
			if meant.Name == named.Name {
				field, fix = field.Parent().Child("namespace"), fmt.Sprintf("set the subject's namespace to %s; in a chart, to {{ .Release.Namespace }}", meant.Namespace)
			}
			p.concerns(meant)
			p.report(rule.BindingMissesAccount.At(object, field, "%s grants its role to %s, and the pods run as %s", object, named, meant).WithFix("%s", fix).
				ReplacingIf(suggest.IsTypo(named.Name, meant.Name), named.Name, meant.Name))
		}
	}
}

func (p *pass) meantAccount(binding simulate.Binding, named manifest.Key) (manifest.Key, bool) {
	if _, presence := p.Get(named); presence == cluster.Present || slices.ContainsFunc(p.runningAs(named.Name), func(w *simulate.Workload) bool { return w.Account() == named }) {
		return manifest.Key{}, false
	}
	for _, w := range slices.Concat(p.runningAs(named.Name), p.labelled(named.Namespace, nil)) {
		account := w.Account()
		if p.Own(account) == nil || p.HasAssumedNamespace(account) || binding.Binds(account) || p.isMasked(account) && account.Name != named.Name {
			continue
		}
		isNear := suggest.IsNear(named.Name, account.Name)
		if account.Name == named.Name || isNear && account.Namespace == named.Namespace {
			return account, true
		}
	}
	return manifest.Key{}, false
}
