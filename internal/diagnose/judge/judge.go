// Package judge tells from a series of diagnoses when waiting is of no more use.
package judge

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// The pauses between two diagnoses grow, since a wait that is long is for something slow.
const (
	shortestPause = time.Second
	longestPause  = 10 * time.Second
)

// Pause returns the time until the next diagnosis of a wait that has lasted so long.
func Pause(waited time.Duration) time.Duration {
	return min(max(shortestPause, waited/10), longestPause)
}

// A Judge remembers the causes of one wait.
type Judge struct {
	// SeesCrashes means that the last diagnosis has found a pod in a crash loop.
	SeesCrashes bool

	started time.Time
	causes  map[finding.Cause]*sighting
	// inherited has the crashes that pods had before the run, which may have removed their cause.
	inherited map[types.UID]int
}

// A sighting spans the diagnoses that had one cause.
type sighting struct{ first, last time.Time }

// lapse is how long a cause must be gone to count as new. A crash loop hides its cause now and then.
const lapse = 20 * time.Second

// New takes the time at which the change began. The earlier crashes of a pod do not count.
func New(started time.Time) *Judge {
	return &Judge{started: started, causes: map[finding.Cause]*sighting{}, inherited: map[types.UID]int{}}
}

// IsHopeless reports whether an error that holds up the wait has been seen twice, and has outlasted the grace period of its rule.
func (j *Judge) IsHopeless(seen finding.Result, observed cluster.Observed, pending map[manifest.Key]string, now time.Time) bool {
	isHopeless := false
	isStarting := slices.ContainsFunc(seen.Subjects, func(subject finding.Subject) bool { return subject.State == finding.Starting })
	j.SeesCrashes = false
	for _, found := range seen.Findings {
		if found.Severity != finding.Error {
			continue
		}
		tries := j.triesBehind(found, observed, now)
		j.SeesCrashes = j.SeesCrashes || tries.isLooping
		if !tries.isLooping && !slices.ContainsFunc(found.Affects, func(name manifest.Ref) bool { return pending[name.Key()] != "" }) {
			continue
		}
		grace, cause := ptr.Deref(rule.Of(found).Grace, finding.Grace{}), found.Cause()
		mayBeRemoved := grace.WhileOthersStart && isStarting && !tries.areOver
		if s := j.causes[cause]; s == nil || now.Sub(s.last) > lapse || mayBeRemoved {
			j.causes[cause] = &sighting{now, now}
			continue
		}
		j.causes[cause].last = now
		hasLasted := now.Sub(j.causes[cause].first) >= grace.Period && tries.crashes >= grace.Crashes && !tries.isStale
		isFinal := rule.Of(found).Grace != nil && !found.MayHeal
		isHopeless = isHopeless || tries.areOver || isFinal && hasLasted
	}
	return isHopeless
}

// tries are those of the last pod on the way to a cause.
type tries struct {
	// crashes counts those since the run began. Without any, those from before make the cause stale.
	crashes int
	isStale bool
	// isLooping means that the pod has just crashed, and areOver that its Job has given up.
	isLooping, areOver bool
}

func (j *Judge) triesBehind(found finding.Finding, observed cluster.Observed, now time.Time) tries {
	var t tries
	for i, link := range found.Chain {
		switch object, _ := observed.Get(link.Object.Key()); {
		case object == nil:
		case object.GroupKind() == kube.Job && kube.ConditionOf(object, batchv1.JobFailed).IsTrue(),
			i == 0 && kube.PhaseOf(object) == corev1.PodFailed:
			return tries{areOver: true}
		case object.GroupKind() == kube.Pod:
			all := crashesOf(object)
			// The two clocks may differ, and a time stamp has whole seconds.
			isOld := observed.Now().Sub(object.GetCreationTimestamp().Time) > now.Sub(j.started)+2*time.Second
			if _, isKnown := j.inherited[object.GetUID()]; isOld && !isKnown {
				j.inherited[object.GetUID()] = all
			}
			t.crashes = all - j.inherited[object.GetUID()]
			t.isStale, t.isLooping = all > 0 && t.crashes == 0, all > 0 && hasJustCrashed(object, observed.Now())
		}
	}
	return t
}

// crashesOf counts the runs that have ended, of the container with the most.
func crashesOf(pod *manifest.Object) int {
	var most int
	for _, status := range slices.Concat(pod.Expand("status.containerStatuses.*"), pod.Expand("status.initContainerStatuses.*")) {
		restarts, _ := status.Child("restartCount").In(pod.Object)
		number, _ := restarts.(int64)
		count := int(number)
		ended := pod.Text(status.Child("state", "terminated", "reason"))
		if ended != "" && ended != "Completed" || pod.Text(status.Child("state", "waiting", "reason")) == "CrashLoopBackOff" {
			count++
		}
		most = max(most, count)
	}
	return most
}

func hasJustCrashed(pod *manifest.Object, now time.Time) bool {
	return slices.ContainsFunc(pod.Expand("status.containerStatuses.*"), func(status manifest.Path) bool {
		started := pod.Time(status.Child("state", "running", "startedAt"))
		return started.IsZero() || now.Sub(started) < lapse
	})
}
