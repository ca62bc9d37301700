// Package checks finds the faults between objects: references, wiring, RBAC and order.
//
// A rule reads a simulated cluster, and does not care whether its objects came from files or from a cluster.
package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A check is a rule and the function that finds its faults.
type check struct {
	*finding.Rule
	run func(*pass)
}

// checks run in this order, so that a cause is known before what follows from it.
var checks = []check{
	{MissingServiceAccount, checkServiceAccounts},
	{MissingRole, checkRoleReferences},
	{BindingMissesAccount, checkSubjects},
	{RuleGrantsNothing, checkRuleResources},

	{MissingClass, checkClasses},
	{MissingPodSource, checkPodSources},
	{MissingKey, checkKeys},
	{HookOutOfOrder, checkHookOrder},
	{WaveOutOfOrder, checkWaves},
	{InvalidImage, checkImages},
	{RootUnderNonRoot, checkRootUser},
	{MountHidesCommand, checkMountedCommands},
	{UnreadableFileMode, checkFileModes},
	{ServiceLinkOverrides, checkServiceLinks},
	{UndefinedVariable, checkVariables},
	{PortUsedTwice, checkPortClashes},
	{WaitsForNothing, checkWaits},

	{SettingNamesMissingObject, checkNamedObjects},
	{SettingNamesForbiddenObject, checkNamedAccess},
	{OperatorCannotWatch, checkOperatorAccess},
	{CannotTakeLease, checkLeaseAccess},

	{PortSettingDisagrees, checkPortSettings},
	{ListensOnLoopback, checkLoopback},
	{ProbeMissesPort, checkProbePorts},
	{ServiceSelectsNothing, checkServiceSelectors},
	{ServiceMissesPort, checkTargetPorts},
	{MissingBackend, checkBackends},
	{MissingTLSSecret, checkTLSSecrets},
	{RouteNotAttached, checkRouteParents},
	{DuplicateRoute, checkDuplicateRoutes},
	{MissingTarget, checkTargets},
	{WebhookBlocksOwnPods, checkWebhookDeadlocks},
	{WrongCABundle, checkCABundles},

	{ExpectedOnCluster, listExpectations},
}

// All lists the rules of this package.
func All() []*finding.Rule {
	var all []*finding.Rule
	for _, c := range checks {
		all = append(all, c.Rule)
	}
	return all
}

// Run applies every rule to the install of a simulated cluster.
func Run(simulated *simulate.Cluster) []finding.Finding { return RunSome(simulated, All()...) }

// RunSome applies some of the rules, which spares a cluster the look-ups of the others.
func RunSome(simulated *simulate.Cluster, wanted ...*finding.Rule) []finding.Finding {
	p := &pass{Cluster: simulated, workloads: simulated.Workloads(), absent: map[manifest.Key]int{}, misbound: map[manifest.Key]bool{}, misported: map[*simulate.Workload]bool{}}
	for _, c := range checks {
		if slices.Contains(wanted, c.Rule) {
			c.run(p)
		}
	}
	return p.findings
}

// A pass is one run of the rules.
type pass struct {
	*simulate.Cluster
	workloads []*simulate.Workload
	index
	findings []finding.Finding
	// expected are the references that lead to something unknown.
	expected []reference
	// absent has the finding of each object that is missing, by its index.
	absent map[manifest.Key]int

	// misbound are the accounts, and misported the workloads, with a finding that explains what later rules would see.
	misbound  map[manifest.Key]bool
	misported map[*simulate.Workload]bool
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

func newRule(name string, severity finding.Severity, stage finding.Stage, summary, doc string) *finding.Rule {
	return &finding.Rule{Name: name, Severity: severity, Stage: stage, Summary: summary, Doc: doc}
}
