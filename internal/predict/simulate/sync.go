package simulate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

const syncHookAnnotation = "argocd.argoproj.io/hook"

func annotationOf(object *manifest.Object, key string) string {
	return object.Text(manifest.Field("metadata", "annotations", key))
}

func listsAny(list string, words ...string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return slices.Contains(words, strings.TrimSpace(item)) })
}

// HasSyncOption reports whether an object gives Argo CD an option of its own.
func HasSyncOption(object *manifest.Object, option string) bool {
	return listsAny(annotationOf(object, "argocd.argoproj.io/sync-options"), option)
}

// SyncPhaseOf returns when Argo CD first applies an object. It takes Helm's hooks for its own.
func SyncPhaseOf(object *manifest.Object) manifest.Phase {
	switch hooks := cmp.Or(annotationOf(object, syncHookAnnotation), annotationOf(object, "helm.sh/hook")); {
	case listsAny(hooks, "PreSync", "pre-install", "pre-upgrade"):
		return manifest.PhasePreHook
	case listsAny(hooks, "", "Sync", "crd-install"):
		return manifest.PhaseMain
	case listsAny(hooks, "PostSync", "post-install", "post-upgrade"):
		return manifest.PhasePostHook
	}
	return manifest.PhaseOnDemand
}

// WaveOf returns the sync wave of an object within its phase.
func WaveOf(object *manifest.Object) int {
	wave, _ := strconv.Atoi(cmp.Or(annotationOf(object, "argocd.argoproj.io/sync-wave"), annotationOf(object, "helm.sh/hook-weight"))) // Argo CD too takes a bad one for 0
	return wave
}

// mayHaveExpired reports whether the earlier version of a Job is known only from files, and deletes itself once it has run.
func (s *Cluster) mayHaveExpired(object *manifest.Object) bool {
	existing, _ := s.Before.Get(object.Key())
	return s.env.DryRunner == nil && existing != nil && existing.Has(manifest.Field("spec", "ttlSecondsAfterFinished"))
}

// isUpdated is false for an object that the installer leaves alone, or may delete and create again.
func (s *Cluster) isUpdated(object *manifest.Object) bool {
	switch {
	case s.Recreates, s.RunsKustomize && strings.EqualFold(annotationOf(object, "kustomize.toolkit.fluxcd.io/force"), "enabled"):
		return false
	case s.RunsKustomize && slices.Contains([]string{"ifnotpresent", "ignore"}, strings.ToLower(annotationOf(object, "kustomize.toolkit.fluxcd.io/ssa"))):
		return false
	case s.RunsWaves && (annotationOf(object, syncHookAnnotation) != "" || HasSyncOption(object, "Force=true")):
		return false
	}
	return object.Phase == manifest.PhaseMain || !s.RunsHelm && object.Phase == manifest.PhaseCRDs
}
