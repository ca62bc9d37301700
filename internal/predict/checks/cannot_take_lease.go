package checks

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/predict/simulate"
)

var (
	leases     = schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}
	leaseVerbs = []string{"get", "create", "update"}
)

func checkLeaseAccess(p *pass) {
	for _, w := range p.valid() {
		flag, elects := p.election(w)
		if flag.name == "" {
			continue
		}
		access, isJudgeable := p.judgeable(w)
		// A flag that only tunes the election leaves open whether it is on, unless some rights were meant for it.
		if !elects && !access.Allows("get", leases, simulate.Anywhere, simulate.AnyName) {
			continue
		}
		lacking := slices.DeleteFunc(slices.Clone(leaseVerbs), func(verb string) bool {
			// The install may bring the Lease.
			return access.Allows(verb, leases, simulate.Anywhere, simulate.AnyName) || verb == "create" && len(p.own(schema.GroupKind{Group: leases.Group, Kind: "Lease"})) > 0
		})
		if isJudgeable && len(lacking) > 0 {
			p.report(p.atRole(w, leases, leaseVerbs, "%s will never become leader: it has %s, and no Role lets its ServiceAccount %q %s leases",
				w, flag.name, w.Account().Name, strings.Join(lacking, " or ")))
		}
	}
}

// election returns the setting that turns leader election on, or else one that tunes it.
func (p *pass) election(w *simulate.Workload) (flag setting, elects bool) {
	for container := range w.Containers() {
		for _, s := range p.settingsOf(w, container) {
			switch isOn := s.value == "" || strings.EqualFold(s.value, "true"); {
			case !s.has("leader", "election"):
			case s.has("lock") && !strings.Contains(s.value, "leases") && s.has("resource", "type"), s.has("disable", "no"), s.endsWith("elect", "election", "enabled") && !isOn:
				return setting{}, false
			case s.endsWith("elect", "election", "enabled"):
				flag, elects = s, true
			case !elects:
				flag = s
			}
		}
	}
	return flag, elects
}
