package release

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// A stage is some objects that can be applied side by side, once those of the stages before are there.
type stage int

const (
	definitions stage = iota
	// prerequisites are what pods need.
	prerequisites
	// attachments refer to a prerequisite, which admission may ask for.
	attachments
	workloads
	// registrations send requests to the workloads.
	registrations
	// operands are custom resources that the install itself serves.
	operands
	stageCount
)

var attachedKinds = []schema.GroupKind{kube.RoleBinding, kube.ClusterRoleBinding, kube.AdmissionPolicyBinding, kube.PersistentVolumeClaim}

var workloadKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.ReplicaSet, kube.ReplicationController, kube.Job, kube.CronJob, kube.Pod}

func stagesOf(objects []*manifest.Object) (stages [stageCount][]*manifest.Object) {
	served := map[string]bool{}
	for _, object := range objects {
		if kind := object.GroupKind(); kind == kube.CRD || kind == kube.APIService {
			served[object.Text(manifest.Field("spec", "group"))] = true
		}
	}
	for _, object := range objects {
		s := prerequisites
		switch kind := object.GroupKind(); {
		case kind == kube.CRD, kind == kube.Namespace:
			s = definitions
		case slices.Contains(attachedKinds, kind), kind == kube.Secret && object.GetAnnotations()[corev1.ServiceAccountNameKey] != "":
			s = attachments
		case slices.Contains(workloadKinds, kind):
			s = workloads
		case kind == kube.MutatingWebhooks, kind == kube.ValidatingWebhooks, kind == kube.APIService:
			s = registrations
		case served[kind.Group]:
			s = operands
		}
		stages[s] = append(stages[s], object)
	}
	return stages
}

// headStart is how long the pods of a webhook get before it is registered. Many are ready only once it is.
const headStart = 5 * time.Second

// rollOut applies the target in stages, with the hooks of an operation, and waits for it.
// As with Helm, the time that the hooks take does not count against the rest.
func (r *run) rollOut(ctx context.Context, revision *record.Revision, o operation) error {
	clear(r.ended) // a rollback has the same Jobs
	content, kept := r.applicable(revision)
	for _, change := range kept {
		r.note(change)
	}
	stages := stagesOf(content.Objects)
	if err := r.define(ctx, stages[definitions]); err != nil {
		return err
	}
	if err := r.runHooks(ctx, revision, content.Hooks, o.before); err != nil {
		return err
	}
	written := time.Now()
	if err := r.applyStages(ctx, content.Objects, stages); err != nil {
		return err
	}
	if r.Wait && o == upgrade {
		reloading, cancel := context.WithTimeout(ctx, r.Timeout)
		defer cancel()
		if err := r.awaitReloads(reloading, content.Objects, written); err != nil {
			return err
		}
	}
	return r.runHooks(ctx, revision, content.Hooks, o.after)
}

// define applies CRDs and namespaces, and waits until they can be used.
func (r *run) define(ctx context.Context, objects []*manifest.Object) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	if err := r.applyAll(ctx, objects, persistence); err != nil {
		return err
	}
	return r.await(ctx, objects)
}

func (r *run) applyStages(ctx context.Context, all []*manifest.Object, stages [stageCount][]*manifest.Object) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	for _, s := range []stage{prerequisites, attachments, workloads} {
		if err := r.applyAll(ctx, stages[s], persistence); err != nil {
			return err
		}
	}
	if r.Wait {
		return r.finish(ctx, all, stages)
	}
	if err := r.applyAll(ctx, stages[registrations], persistence); err != nil {
		return err
	}
	return r.applyAll(ctx, stages[operands], persistence)
}

// finish applies what depends on the workloads, and watches all along for a cause that keeps those from ever answering.
func (r *run) finish(ctx context.Context, all []*manifest.Object, stages [stageCount][]*manifest.Object) error {
	if len(stages[registrations])+len(stages[operands]) == 0 {
		return r.await(ctx, all)
	}
	watched, stop := context.WithCancel(ctx)
	defer stop()
	isUp, verdict := make(chan struct{}), make(chan error, 1)
	go func() {
		err := r.await(watched, stages[workloads])
		if verdict <- err; err != nil {
			stop()
		}
		close(isUp)
	}()
	if len(stages[registrations]) > 0 {
		select {
		case <-isUp:
		case <-time.After(headStart):
		}
	}
	err := r.applyAll(watched, stages[registrations], persistence)
	if err == nil {
		err = r.applyAll(watched, stages[operands], r.Timeout)
	}
	if watched.Err() != nil && ctx.Err() == nil {
		return <-verdict
	}
	stop()
	if unready := <-verdict; err != nil && ctx.Err() != nil {
		return cmp.Or(unready, err)
	} else if err != nil {
		return err
	}
	return r.await(ctx, slices.DeleteFunc(slices.Clone(all), r.hasCompleted))
}
