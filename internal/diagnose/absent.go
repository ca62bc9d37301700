package diagnose

import (
	"regexp"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A need is an object that something was seen to miss.
type need struct {
	rule *finding.Rule
	// at names it. Without a field, that is looked for.
	at      finding.Site
	outcome rule.Outcome
	missed  manifest.Key
}

// absent follows a need to what should have met it. Where the object is unknown, what was seen counts.
func (e examiner) absent(n need) graph.Result {
	existing, presence := e.Observed.Get(n.missed)
	user := n.at.Object
	isAboutToCome := user != nil && n.missed.GroupKind == kube.ServiceAccount && cluster.InEveryNamespace(n.missed) &&
		!e.isOver(settleTime, created(user))
	switch {
	case existing != nil && !e.isWithin(progressDeadline, created(existing)):
		return graph.Result{} // it was there at the last try, so the message is about another of that name
	case presence == cluster.Present, isAboutToCome:
		return awaitsRetry("%s exists now", n.missed)
	}
	found := e.missing(n)
	if presence == cluster.Absent {
		found = found.Confirmed()
	}
	if quota, isFull := e.fullQuota(n.missed); isFull && presence == cluster.Absent && e.lookalike(n.missed) == "" {
		return blame(quota.Confirmed())
	}
	for _, maker := range e.makersOf(n.missed, user) {
		switch result := e.visit.Follow(graph.Dependency{Node: maker.node, Relation: graph.MayNeed}); {
		case result.IsFailing():
			missed := manifest.Ref{Kind: n.missed.Kind, Namespace: n.missed.Namespace, Name: n.missed.Name}
			return result.Via(missed, "does not exist, and is to come from "+maker.String())
		case result.State == finding.Starting, !e.isOver(settleTime, created(maker.Object)):
			return graph.Starting("%s is to create %s", maker, n.missed)
		case result.IsFine():
			found = found.WithRelated(simulate.Where(maker.Object), "%s may be meant to create it, and shows no fault", maker)
		}
	}
	return blame(found)
}

func (e examiner) missing(n need) finding.Finding {
	user := n.at.Object
	if user != nil && n.at.Field == nil {
		n.at.Field = user.Find(manifest.Field("spec"), func(text string) bool { return text == n.missed.Name })
	}
	lookalike := e.lookalike(n.missed)
	if user != nil && helm.RunsAt(user, releasev1.HookPreInstall) && n.missed.Namespace != "" && lookalike == "" {
		return rule.HookTooEarly(n.at, n.missed).As(finding.Error).For(finding.Target{Object: n.missed}).
			WithOtherFix("if the chart does not have it at all, create it before the install")
	}
	found := rule.Missing(n.rule, n.at, n.outcome, rule.Absence{Key: n.missed, Lookalike: lookalike}).As(finding.Error)
	for _, kind := range kube.MixedUpWith(n.missed.GroupKind) {
		twin := kube.Key(kind, "", n.missed.Name)
		if served, _ := e.Server.Resource(kind); served.Namespaced {
			twin.Namespace = n.missed.Namespace
			if twin.Namespace == "" && user != nil {
				twin.Namespace = user.GetNamespace()
			}
		}
		if e.get(twin) != nil {
			return found.WithOtherFix("or refer to the %s of that name, which exists", kind.Kind)
		}
	}
	return found
}

// A maker is an object that may create another, and the node that tells why it has not.
type maker struct {
	*manifest.Object
	node graph.Node
}

// makersOf returns what shows signs of creating a Secret or a ConfigMap, the surest first. The user of that may be nil.
func (e examiner) makersOf(missed manifest.Key, user *manifest.Object) []maker {
	if missed.GroupKind != kube.Secret && missed.GroupKind != kube.ConfigMap {
		return nil
	}
	if provider := simulate.ProviderOn(e.Observed, missed); provider != nil {
		return []maker{{provider, e.nodeOf(provider)}}
	}
	var makers []maker
	for _, workload := range e.workloadsThatMayCreate(missed) {
		if user == nil || workload.Key() != user.Key() && kube.SourceField(workload, missed) == nil {
			makers = append(makers, maker{workload, e.nodeOf(workload)})
		}
	}
	for _, pod := range e.podsNamedAfter(missed) {
		makers = append(makers, maker{pod, e.nodeOf(pod)})
	}
	if user == nil {
		return makers
	}
	if key, isOwned := e.ownerOf(user); isOwned && isCustom(key.GroupKind) {
		if owner := e.get(key); owner != nil {
			makers = append(makers, maker{owner, e.operatorAspect(owner)})
		}
	}
	return makers
}

var makerSuffix = regexp.MustCompile(`^-(?:[a-z]+-)?(?:init|create|gen|generate|setup)\b`)

var byMadeName = index{"made name", func(_ *Diagnoser, pod *manifest.Object) []string {
	var names []string
	for i, r := range pod.GetName() {
		if r == '-' && makerSuffix.MatchString(pod.GetName()[i:]) {
			names = append(names, pod.GetName()[:i])
		}
	}
	return names
}}

// podsNamedAfter is for an excerpt, which seldom shows more of a hook than its log: "db-secret-init-x7k2p" makes "db".
func (e examiner) podsNamedAfter(missed manifest.Key) []*manifest.Object {
	if !e.IsExcerpt {
		return nil
	}
	return e.find(byMadeName, kube.Pod, missed.Namespace, missed.Name)
}

// maxMakers bounds the workloads that are asked about one object.
const maxMakers = 8

var byCreatedResource = index{"created resource", func(d *Diagnoser, workload *manifest.Object) []string {
	return where([]string{"secrets", "configmaps"}, func(resource string) bool { return d.mayCreate(workload, resource) })
}}

// workloadsThatMayCreate goes by names and rights. A Job may lack the very right that it needs, or name what it makes only in its code.
func (e examiner) workloadsThatMayCreate(missed manifest.Key) []*manifest.Object {
	served, _ := e.Server.Resource(missed.GroupKind)
	workloads := e.mentioning(kube.Job, missed)
	for _, server := range slices.Concat(e.mentioning(kube.Deployment, missed), e.mentioning(kube.StatefulSet, missed)) {
		if len(workloads) < maxMakers && e.mayCreate(server, served.Resource) {
			workloads = append(workloads, server)
		}
	}
	if missed.GroupKind == kube.Secret {
		for _, job := range e.find(byCreatedResource, kube.Job, missed.Namespace, served.Resource) {
			if len(workloads) < maxMakers && !slices.Contains(workloads, job) {
				workloads = append(workloads, job)
			}
		}
	}
	return workloads[:min(len(workloads), maxMakers)]
}

// mayCreate takes a resource of the core group.
func (d *Diagnoser) mayCreate(workload *manifest.Object, resource string) bool {
	w := d.simulated().WorkloadOf(workload)
	return w != nil && d.accessOf(w.Account()).Allows("create", schema.GroupResource{Resource: resource}, workload.GetNamespace(), "")
}
