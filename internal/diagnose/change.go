package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// freshChange is how long a change stays the first suspect of a failure, once its rollout has ended.
const freshChange = time.Hour

// A revision is a pod template that a workload has had.
type revision struct {
	number int
	// template is at spec.template of the object.
	template  *manifest.Object
	hasWorked bool
}

// earlierRevision returns the template before the one that fails, if the change may be why.
func (d *Diagnoser) earlierRevision(workload *manifest.Object) (revision, bool) {
	switch {
	case workload.IsPartial():
		return revision{}, false
	case workload.GroupKind() == kube.Deployment:
		return d.earlierReplicaSet(workload)
	case workload.GroupKind() == kube.StatefulSet, workload.GroupKind() == kube.DaemonSet:
		return d.earlierControllerRevision(workload)
	}
	return revision{}, false
}

func (d *Diagnoser) earlierReplicaSet(deployment *manifest.Object) (revision, bool) {
	all := slices.SortedFunc(slices.Values(d.owned(deployment, kube.ReplicaSet)), byRevision)
	if len(all) < 2 {
		return revision{}, false
	}
	current, old := all[len(all)-1], all[:len(all)-1]
	for _, set := range slices.Backward(old) {
		if _, ready := kube.Replicas(set); ready > 0 {
			return revision{revisionOf(set), set, true}, !set.IsPartial()
		}
	}
	last := old[len(old)-1]
	return revision{revisionOf(last), last, false}, !last.IsPartial() && d.isWithin(freshChange, created(current))
}

func (d *Diagnoser) earlierControllerRevision(workload *manifest.Object) (revision, bool) {
	if workload.GetGeneration() < 2 {
		return revision{}, false
	}
	all := slices.SortedFunc(slices.Values(d.owned(workload, kube.ControllerRevision)), func(a, b *manifest.Object) int {
		return cmp.Compare(a.Int("revision"), b.Int("revision"))
	})
	if len(all) < 2 {
		return revision{}, false
	}
	// A StatefulSet keeps its currentRevision until a rollout has ended.
	current, old := all[len(all)-1], all[:len(all)-1]
	i := slices.IndexFunc(old, func(stored *manifest.Object) bool {
		return stored.GetName() == workload.Text(manifest.Field("status", "currentRevision"))
	})
	earlier := old[len(old)-1]
	if i >= 0 {
		earlier = old[i]
	}
	template := &manifest.Object{}
	template.Object = earlier.Block(manifest.Field("data"))
	return revision{earlier.Int("revision"), template, false}, i >= 0 || d.isWithin(freshChange, created(current))
}

// isReconfigured reports whether a container has just been given other settings for the same image, so that it has nothing to migrate.
func (d *Diagnoser) isReconfigured(p program) bool {
	if p.workload == nil {
		return false
	}
	earlier, isSuspect := d.earlierRevision(p.workload)
	return isSuspect && slices.Contains(earlier.template.Texts("spec.template.spec.containers.*.image"), p.Image)
}

// hasStartedInTimeBefore reports whether an earlier revision works with the same image, probes and resources.
func (d *Diagnoser) hasStartedInTimeBefore(p program) bool {
	if !d.isReconfigured(p) {
		return false
	}
	earlier, _ := d.earlierRevision(p.workload)
	return earlier.hasWorked && !slices.ContainsFunc(kube.TemplateChanges(earlier.template, p.workload), func(change kube.Change) bool {
		return change.IsBelow("startupProbe", "livenessProbe", "resources")
	})
}

// withChange shows how the workload that fails differs from its earlier revision.
func (d *Diagnoser) withChange(found finding.Finding) finding.Finding {
	workload := d.get(found.Object.Key())
	if workload == nil || found.Basis != finding.Seen || !kube.IsWorkload(workload.GroupKind()) {
		return found
	}
	earlier, isSuspect := d.earlierRevision(workload)
	if !isSuspect {
		return found
	}
	changes := kube.TemplateChanges(earlier.template, workload)
	if len(changes) == 0 {
		return found
	}
	described := make([]string, len(changes))
	for i, change := range changes {
		described[i] = change.String()
	}
	since := fmt.Sprint("since revision ", earlier.number)
	if earlier.hasWorked {
		since += ", which works"
	}
	if found.Confidence > finding.SymptomOnly {
		return found.WithRemark("changed %s: %s", since, finding.List(described))
	}
	return found.WithOtherFix("the first suspect is what has changed %s: %s", since, finding.List(described))
}
