// Package checks finds the faults between objects: references, wiring, RBAC and order.
//
// A rule reads a simulated cluster, and does not care whether its objects came from files or from a cluster.
package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A check is a rule and the function that finds its faults.
type check struct {
	*finding.Rule
	run func(*pass)
}

// checks run in this order, in which each comes after those that mask it.
var checks = []check{
	{rule.MissingServiceAccount, checkServiceAccounts},
	{rule.MissingRole, checkRoleReferences},
	{rule.BindingMissesAccount, checkSubjects},
	{rule.RuleGrantsNothing, checkRuleResources},

	{rule.MissingClass, checkClasses},
	{rule.MissingPodSource, checkPodSources},
	{rule.MissingKey, checkKeys},
	{rule.HookOutOfOrder, checkHookOrder},
	{rule.WaveOutOfOrder, checkWaves},
	{rule.InvalidImage, checkImages},
	{rule.RootUnderNonRoot, checkRootUser},
	{rule.MountHidesCommand, checkMountedCommands},
	{rule.ScriptLacksInterpreter, checkScripts},
	{rule.UnreadableFileMode, checkFileModes},
	{rule.ServiceLinkOverrides, checkServiceLinks},
	{rule.UndefinedVariable, checkVariables},
	{rule.PortUsedTwice, checkPortClashes},
	{rule.WaitsForNothing, checkWaits},

	{rule.SettingNamesMissingObject, checkNamedObjects},
	{rule.SettingNamesForbiddenObject, checkNamedAccess},
	{rule.OperatorCannotWatch, checkOperatorAccess},
	{rule.CannotTakeLease, checkLeaseAccess},

	{rule.MisprintedValue, checkMisprints},
	{rule.QuotedArgument, checkArgumentQuotes},
	{rule.InvalidConfigFile, checkConfigFiles},
	{rule.InvalidPromQL, checkRuleExpressions},

	{rule.PortSettingDisagrees, checkPortSettings},
	{rule.ListensOnLoopback, checkLoopback},
	{rule.ProbeMissesPort, checkProbePorts},
	{rule.ServiceSelectsNothing, checkServiceSelectors},
	{rule.ServiceMissesPort, checkTargetPorts},
	{rule.MissingBackend, checkBackends},
	{rule.MissingTLSSecret, checkTLSSecrets},
	{rule.RouteNotAttached, checkRouteParents},
	{rule.DuplicateRoute, checkDuplicateRoutes},
	{rule.MissingTarget, checkTargets},
	{rule.SelectorMisses, checkSelections},
	{rule.MissingReference, checkCustomReferences},
	{rule.WebhookBlocksOwnPods, checkWebhookDeadlocks},
	{rule.WrongCABundle, checkCABundles},

	{rule.ExpectedOnCluster, listExpectations},
}

// Run applies every check to the install of a simulated cluster.
func Run(simulated *simulate.Cluster) []finding.Finding {
	return newPass(simulated).run(func(*finding.Rule) bool { return true })
}

// RunWhere applies the checks of some rules, which spares a cluster the look-ups of the others.
// It is for an install that is known to fail, so it also reports suspicions.
func RunWhere(simulated *simulate.Cluster, isWanted func(*finding.Rule) bool) []finding.Finding {
	p := newPass(simulated)
	p.hasSymptom = true
	return p.run(isWanted)
}

func newPass(simulated *simulate.Cluster) *pass {
	return &pass{Cluster: simulated, workloads: simulated.Workloads(), absent: map[manifest.Key]int{}, concerned: map[*finding.Rule]keySet{}}
}

// run also runs the rules that mask a wanted one, so that it gives the same answer as among all.
func (p *pass) run(isWanted func(*finding.Rule) bool) []finding.Finding {
	needed := map[*finding.Rule]bool{}
	for _, c := range slices.Backward(checks) {
		if needed[c.Rule] = needed[c.Rule] || isWanted(c.Rule); needed[c.Rule] {
			for _, mask := range c.MaskedBy {
				needed[mask] = true
			}
		}
	}
	for _, c := range checks {
		if needed[c.Rule] {
			p.rule = c.Rule
			c.run(p)
		}
	}
	return slices.DeleteFunc(p.findings, func(found finding.Finding) bool { return !isWanted(rule.Of(found)) })
}

// A pass is one run of the rules.
type pass struct {
	*simulate.Cluster
	workloads []*simulate.Workload
	index
	findings []finding.Finding
	// hasSymptom lets a check report a suspicion: what is often sound, and yet the likely cause of a failure that was seen.
	hasSymptom bool
	// expected are the references that lead to something unknown.
	expected []kube.Reference
	// absent has the finding of each object that is missing, by its index.
	absent map[manifest.Key]int

	// rule is that of the check that is running.
	rule *finding.Rule
	// concerned has the accounts and the workloads that the findings of each rule concern.
	concerned map[*finding.Rule]keySet
}

type keySet = map[manifest.Key]bool

// concerns notes that a finding of the running check explains what others would see of an account or a workload.
func (p *pass) concerns(key manifest.Key) {
	if p.concerned[p.rule] == nil {
		p.concerned[p.rule] = keySet{}
	}
	p.concerned[p.rule][key] = true
}

// isMasked reports whether the running check, or one that masks it, has a finding that concerns an object.
func (p *pass) isMasked(key manifest.Key) bool {
	return p.concerned[p.rule][key] || slices.ContainsFunc(p.rule.MaskedBy, func(mask *finding.Rule) bool { return p.concerned[mask][key] })
}

func (p *pass) report(found finding.Finding) { p.findings = append(p.findings, found) }

// valid yields the workloads that inferences can be drawn from.
func (p *pass) valid() []*simulate.Workload {
	return slices.DeleteFunc(slices.Clone(p.workloads), func(w *simulate.Workload) bool { return !w.IsValid })
}

// own returns the objects of the install that are of some kinds, and that the API server accepts.
func (p *pass) own(kinds ...schema.GroupKind) []*manifest.Object {
	return slices.DeleteFunc(p.OfKinds(kinds...), func(object *manifest.Object) bool {
		return p.IsRefused(object) || object.Phase == manifest.PhaseOnDemand
	})
}
