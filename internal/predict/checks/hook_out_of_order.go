package checks

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/helm"
)

// HookOutOfOrder reports what a Helm hook needs too early, or gives too briefly.
var HookOutOfOrder = newRule("hook-out-of-order", finding.Error, finding.Admit,
	"A pod needs an object that Helm creates after it, or has deleted by then",
	`Helm waits for a pre-install Job before it creates anything that is no hook, and runs hooks by weight and then by name. It
deletes a hook with the policy hook-succeeded before the rest of the chart is applied. What exists from an earlier release is in time.`)

func checkHookOrder(p *pass) {
	if !p.RunsHooks {
		return
	}
	for _, w := range p.workloads {
		needs := []reference{accountOf(w), {w.Object, w.Spec("priorityClassName"), kube.Key(kube.PriorityClass, "", w.Pod.Spec.PriorityClassName)}}
		for _, source := range p.sourcesOf(w) {
			if !source.isOptional && !slices.ContainsFunc(needs, func(r reference) bool { return r.to == source.to }) {
				needs = append(needs, source.reference)
			}
		}
		before := len(p.findings)
		for _, r := range needs {
			checkTimeOf(p, w, r)
		}
		if len(p.findings) == before {
			checkHookRights(p, w)
		}
	}
}

// comesAfter reports whether Helm waits for a hook before it creates an object.
func (p *pass) comesAfter(object *manifest.Object, hook *simulate.Workload) bool {
	if object == nil || hook.Phase == manifest.PhaseMain || hook.GroupKind() != kube.Job && hook.GroupKind() != kube.Pod {
		return false
	}
	_, presence := p.Before.Get(object.Key())
	return presence != cluster.Present && p.FirstPosition(object.Key()) > p.Position(hook.Object)
}

func checkTimeOf(p *pass, w *simulate.Workload, r reference) {
	needed := p.Own(r.to)
	switch {
	case needed == nil:
	case p.comesAfter(needed, w):
		p.report(p.OfInstaller(HookOutOfOrder.At(w.Object, r.field, "the hook %s will never run: Helm creates its %s %q only after this hook has finished", w, r.to.Kind, r.to.Name).
			WithRelated(simulate.Where(needed), "that comes later").
			WithFix("make the %s a hook of the same event, with a lower helm.sh/hook-weight", r.to.Kind)))
	case w.Phase > needed.Phase && needed.Phase == manifest.PhasePreHook && helm.IsDeletedAt(needed, helmrelease.HookSucceeded) &&
		(w.Phase != manifest.PhasePostHook || !helm.RunsAt(needed, helmrelease.HookPostInstall) && !helm.RunsAt(needed, helmrelease.HookPostUpgrade)):
		p.report(p.OfInstaller(HookOutOfOrder.At(w.Object, r.field, "%s will not start: its %s %q is a hook that Helm deletes once the hooks have succeeded", w, r.to.Kind, r.to.Name).
			WithRelated(simulate.Where(needed), "it has the delete policy hook-succeeded").
			WithFix("take hook-succeeded out of its helm.sh/hook-delete-policy")))
	case w.Phase == manifest.PhaseMain && !w.Completes() && needed.Phase == manifest.PhasePostHook:
		if _, presence := p.Before.Get(r.to); presence != cluster.Present {
			p.report(HookOutOfOrder.At(w.Object, r.field, "%s needs the %s %q, a post-install hook that helm --wait creates only once these pods are ready", w, r.to.Kind, r.to.Name).
				As(finding.Warning).
				WithRelated(simulate.Where(needed), "the hook is here").
				WithFix("make it an ordinary object of the chart"))
		}
	}
}

// checkHookRights finds a hook whose account is in time, and all of whose rights are not.
func checkHookRights(p *pass, w *simulate.Workload) {
	if w.Phase == manifest.PhaseMain {
		return
	}
	var late []*manifest.Object
	for _, object := range p.own(kube.RoleBinding, kube.ClusterRoleBinding) {
		if binding, _ := p.BindingOf(object); !binding.Binds(w.Account()) {
			continue
		} else if role := p.Own(binding.Role); p.comesAfter(role, w) {
			late = append(late, role)
		} else if p.comesAfter(object, w) {
			late = append(late, object)
		} else {
			return
		}
	}
	if len(late) > 0 && p.Own(w.Account()) != nil {
		p.report(HookOutOfOrder.At(w.Object, accountOf(w).field, "the hook %s runs without its rights: Helm creates %s only after this hook has finished", w, late[0]).
			As(finding.Warning).
			WithRelated(simulate.Where(late[0]), "that comes later").
			WithFix("make the role and its binding hooks of the same event, with a lower helm.sh/hook-weight"))
	}
}
