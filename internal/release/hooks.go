package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A hookRun is the hooks of one event, for one revision.
type hookRun struct {
	*run
	revision *record.Revision
	event    helmrelease.HookEvent
}

// runHooks runs those of one event, one after the other, as Helm does. Each has the whole time-out.
func (r *run) runHooks(ctx context.Context, revision *record.Revision, hooks []*manifest.Object, event helmrelease.HookEvent) error {
	h := hookRun{r, revision, event}
	var done []*manifest.Object
	for _, hook := range hooksOf(namedFor(revision, hooks), event) {
		if err := h.runOnce(ctx, hook); err != nil {
			// Its cause has been read from its pods by now.
			return errors.Join(err, h.cleanUp(ctx, helmrelease.HookFailed, hook), h.cleanUp(ctx, helmrelease.HookSucceeded, done...))
		}
		done = append(done, hook)
	}
	slices.Reverse(done)
	return h.cleanUp(ctx, helmrelease.HookSucceeded, done...)
}

func hooksOf(hooks []*manifest.Object, event helmrelease.HookEvent) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook *manifest.Object) bool { return !helm.RunsAt(hook, event) })
}

// namedFor gives each hook that has only a generateName a name that follows from the revision, so that a later run finds it.
func namedFor(revision *record.Revision, hooks []*manifest.Object) []*manifest.Object {
	hooks = slices.Clone(hooks)
	for i, hook := range hooks {
		if prefix := hook.GetGenerateName(); hook.GetName() == "" && prefix != "" {
			suffix := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, revision.Release, revision.Number, revision.Started.Unix(), i)))
			hooks[i] = copyOf(hook)
			hooks[i].SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + suffix[:5])
		}
	}
	return hooks
}

func runsCode(hook *manifest.Object) bool {
	return hook.GroupKind() == kube.Job || hook.GroupKind() == kube.Pod
}

// isDelete is true of the events that may come any number of times for one revision.
func (h hookRun) isDelete() bool {
	return h.event == helmrelease.HookPreDelete || h.event == helmrelease.HookPostDelete
}

// runOnce keeps track in the revision of the hooks that run code, since those may be deleted as soon as they have finished.
func (h hookRun) runOnce(ctx context.Context, hook *manifest.Object) error {
	if !runsCode(hook) || h.isDelete() {
		return h.runHook(ctx, hook)
	}
	name := fmt.Sprint(h.event, " ", hook.Ref())
	if slices.Contains(h.revision.FinishedHooks, name) {
		return nil
	}
	if !h.revision.HookHasRun && (h.event == upgrade.before || h.event == upgrade.after) {
		h.revision.HookHasRun = true
		if err := h.save(ctx, h.revision); err != nil {
			return err
		}
	}
	if err := h.runHook(ctx, hook); err != nil {
		return err
	}
	h.revision.FinishedHooks = append(h.revision.FinishedHooks, name)
	return h.save(ctx, h.revision)
}

func (h hookRun) runHook(ctx context.Context, hook *manifest.Object) error {
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	existing, err := h.existing(ctx, hook.Ref())
	if err != nil {
		return err
	}
	isStarted := existing != nil && h.hasStarted(ctx, existing)
	if isStarted && runsCode(hook) {
		h.observer.Step(fmt.Sprintf("Waiting for the %s hook %s, which an earlier run has started", h.event, hook.Ref()))
		return h.await(ctx, []*manifest.Object{hook})
	}
	h.observer.Step(fmt.Sprintf("Running the %s hook %s", h.event, hook.Ref()))
	// A Job that has run for something else would pass for this one, whatever its policy.
	// An object with generated values is updated in place, so that there is no moment without them.
	isReplaced := helm.IsDeletedAt(hook, helmrelease.HookBeforeHookCreation) && !generatedIn(h.target.Content).AreIn(hook.Key())
	if existing != nil && !isStarted && (runsCode(hook) || isReplaced) {
		if err := h.awaitIdle(ctx, existing); err != nil {
			return err
		}
		if err := h.removeHook(ctx, hook); err != nil {
			return err
		}
	}
	marked := copyOf(hook)
	_ = unstructured.SetNestedField(marked.Object, h.mark(), "metadata", "annotations", record.HookRunAnnotation) // a hook has annotations
	if err := h.applyAll(ctx, []*manifest.Object{marked}, persistence); err != nil {
		return err
	}
	if runsCode(hook) || hook.GroupKind() == kube.CRD {
		return h.await(ctx, []*manifest.Object{hook})
	}
	return nil
}

// mark has the revision's start, since a number comes again once its record has been deleted.
func (h hookRun) mark() string {
	return fmt.Sprintf("%d/%s/%d", h.revision.Number, h.event, h.revision.Started.Unix())
}

// hasStarted reports whether a live hook is this very run of it: that of a run that was interrupted, or one
// that is still at work for an earlier try with the same inputs.
func (h hookRun) hasStarted(ctx context.Context, live *manifest.Object) bool {
	mark := live.GetAnnotations()[record.HookRunAnnotation]
	text, rest, _ := strings.Cut(mark, "/")
	event, _, _ := strings.Cut(rest, "/")
	number, err := strconv.Atoi(text)
	switch {
	case err != nil, event != h.event.String(), !h.release.Owns(live), live.GetDeletionTimestamp() != nil:
		return false
	case mark == h.mark() && !h.isDelete():
		return true
	}
	for _, revision := range h.history {
		isSameTry := revision == h.revision || revision.Digest == h.revision.Digest && revision.Status != record.Deployed
		if revision.Number >= number && !isSameTry {
			return false
		}
	}
	return !runsCode(live) || h.isRunning(ctx, live)
}

// cleanUp deletes the hooks that have a policy. One that has run out of time and is still at work stays.
func (h hookRun) cleanUp(ctx context.Context, policy helmrelease.HookDeletePolicy, hooks ...*manifest.Object) error {
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	for _, hook := range hooks {
		if ctx.Err() != nil || !helm.IsDeletedAt(hook, policy) {
			continue
		}
		if err := h.removeHook(ctx, hook); err != nil {
			return err
		}
	}
	return nil
}

// removeHook waits until the hook is gone. Like Helm it never deletes a CRD, and it keeps all else that holds data too.
func (r *run) removeHook(ctx context.Context, hook *manifest.Object) error {
	existing, err := r.existing(ctx, hook.Ref())
	if existing == nil || !r.release.Owns(existing) || len(record.ProtectionsOf(existing)) > 0 || r.isRunning(ctx, existing) {
		return err
	}
	if claims, _ := (&claimFinder{Manager: r.Manager}).goingWith(ctx, existing); len(claims) > 0 {
		return nil
	}
	// A pod that is about to start must be gone before the next one is made.
	propagation := metav1.DeletePropagationBackground
	if runsCode(existing) && !hasFinished(existing) {
		propagation = metav1.DeletePropagationForeground
	}
	if err := r.erase(ctx, existing, propagation); err != nil {
		return err
	}
	return r.awaitGone(ctx, []*manifest.Object{existing})
}
