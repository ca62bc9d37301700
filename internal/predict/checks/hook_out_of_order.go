package checks

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

func checkHookOrder(p *pass) {
	if !p.RunsHooks {
		return
	}
	for _, w := range p.workloads {
		needs := []kube.Reference{accountOf(w), priorityClassOf(w)}
		for _, source := range p.sourcesOf(w) {
			if !source.IsOptional && !slices.ContainsFunc(needs, func(r kube.Reference) bool { return r.To == source.To }) {
				needs = append(needs, source.Reference)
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

func checkTimeOf(p *pass, w *simulate.Workload, r kube.Reference) {
	needed := p.Own(r.To)
	switch {
	case needed == nil:
	case p.comesAfter(needed, w):
		p.report(p.OfInstaller(rule.HookTooEarly(w.Site(r.Field), r.To).WithRelated(simulate.Where(needed), "that comes later")))
	case w.Phase > needed.Phase && needed.Phase == manifest.PhasePreHook && helm.IsDeletedAt(needed, helmrelease.HookSucceeded) &&
		(w.Phase != manifest.PhasePostHook || !helm.RunsAt(needed, helmrelease.HookPostInstall) && !helm.RunsAt(needed, helmrelease.HookPostUpgrade)):
		p.report(p.OfInstaller(rule.HookOutOfOrder.At(w.Object, r.Field, "%s cannot start: its %s %q is a hook that Helm deletes once the hooks have succeeded", w, r.To.Kind, r.To.Name).
			WithRelated(simulate.Where(needed), "it has the delete policy hook-succeeded").
			WithFix("take hook-succeeded out of its helm.sh/hook-delete-policy")))
	case w.Phase == manifest.PhaseMain && !w.Completes() && needed.Phase == manifest.PhasePostHook:
		if _, presence := p.Before.Get(r.To); presence != cluster.Present {
			p.report(rule.HookOutOfOrder.At(w.Object, r.Field, "%s needs the %s %q, a post-install hook that helm --wait creates only once these pods are ready", w, r.To.Kind, r.To.Name).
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
		p.report(rule.HookOutOfOrder.At(w.Object, accountOf(w).Field, "the hook %s runs without its rights: Helm creates %s only after this hook has finished", w, late[0]).
			As(finding.Warning).
			WithRelated(simulate.Where(late[0]), "that comes later").
			WithFix("make the role and its binding hooks of the same event, with a lower helm.sh/hook-weight"))
	}
}
