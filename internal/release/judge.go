package release

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A reprieve is how long a cause must last, and how often its container must have crashed, before it ends a wait.
type reprieve struct {
	time    time.Duration
	crashes int64
	// isPatient means that it also lasts while another part of the release is starting, which may remove the cause.
	isPatient bool
	rules     []*finding.Rule
}

// reprieves are longer the more ways there are for a cause to heal. To end a sound install early is the worst that can happen here,
// so the cause of any other rule, such as a server elsewhere that does not answer, gets all of the time-out.
var reprieves = []reprieve{
	// Nothing but an edit changes these.
	{rules: []*finding.Rule{
		simulate.InvalidPod, simulate.OutsideLimitRange, simulate.PodSecurity, simulate.WebhookDropsField, simulate.SidecarBlocksJob,
		checks.WebhookBlocksOwnPods, checks.InvalidImage, checks.RootUnderNonRoot, checks.MountHidesCommand, diagnose.JobFailed,
	}},
	{crashes: 2, rules: []*finding.Rule{
		diagnose.CommandNotRunnable, diagnose.BadArgument, diagnose.ReadOnlyPath, checks.UnreadableFileMode, checks.ServiceLinkOverrides, checks.UndefinedVariable,
	}},
	// A controller may still be on its way to make what is missing.
	{time: 8 * time.Second, isPatient: true, rules: []*finding.Rule{
		checks.MissingServiceAccount, checks.MissingClass, checks.MissingKey, checks.MissingRole, checks.BindingMissesAccount, checks.RuleGrantsNothing, checks.MissingBackend,
		checks.ServiceMissesPort, checks.HookOutOfOrder, checks.PortSettingDisagrees, simulate.PolicyDenies, simulate.WebhookDenies, diagnose.ImageNotPulled,
	}},
	{time: 15 * time.Second, isPatient: true, rules: []*finding.Rule{
		checks.MissingPodSource, checks.ServiceSelectsNothing, checks.WaitsForNothing, checks.SettingNamesMissingObject, simulate.ClaimNeverBinds, diagnose.RequestForbidden,
	}},
	// An old pod has 30 seconds to give back its share, and a program may open its last port late.
	{time: 45 * time.Second, isPatient: true, rules: []*finding.Rule{
		simulate.NoNodeFits, simulate.QuotaExceeded, simulate.RolloutStuck, diagnose.VolumeNotMounted, checks.ListensOnLoopback, checks.ProbeMissesPort, diagnose.ProbeFails,
	}},
	// A program may need a few tries. The third ends after about 10 seconds, the fourth after 30, and the fifth after 70.
	{crashes: 3, rules: []*finding.Rule{diagnose.OutOfMemory, diagnose.BadConfiguration}},
	{crashes: 4, isPatient: true, rules: []*finding.Rule{diagnose.OneShotRestarts, diagnose.CannotBindPort, diagnose.FileNotAccessible, diagnose.ProbeKillsSlowStart}},
	{crashes: 5, isPatient: true, rules: []*finding.Rule{diagnose.ContainerCrashes}},
}

func reprieveFor(found finding.Finding) (r reprieve, ends bool) {
	i := slices.IndexFunc(reprieves, func(r reprieve) bool { return isOf(found, r.rules) })
	if i < 0 || found.MayHeal {
		return reprieve{}, false
	}
	return reprieves[i], true
}

// A judge remembers the causes of one wait.
type judge struct {
	// seesCrashes means that the last diagnosis has found a pod in a crash loop.
	seesCrashes bool

	started time.Time
	causes  map[string]*sighting
	// inherited has the crashes that pods had before the run, which may have removed their cause.
	inherited map[types.UID]int64
}

// A sighting spans the diagnoses that had one cause.
type sighting struct{ first, last time.Time }

// lapse is how long a cause must be gone to count as new. A crash loop hides its cause now and then.
const lapse = 20 * time.Second

func newJudge(started time.Time) *judge {
	return &judge{started: started, causes: map[string]*sighting{}, inherited: map[types.UID]int64{}}
}

// isHopeless reports whether an error that holds up the wait has been seen twice, and has outlasted its reprieve.
func (j *judge) isHopeless(seen diagnosis, pending map[manifest.Key]string, now time.Time) bool {
	isHopeless := false
	isStarting := slices.ContainsFunc(seen.Subjects, func(subject finding.Subject) bool { return subject.State == finding.Starting })
	j.seesCrashes = false
	for _, found := range seen.Findings {
		if found.Severity != finding.Error {
			continue
		}
		tries := j.triesBehind(found, seen.observed, now)
		j.seesCrashes = j.seesCrashes || tries.isLooping
		if !tries.isLooping && !slices.ContainsFunc(found.Affects, func(name manifest.Ref) bool { return pending[name.Key()] != "" }) {
			continue
		}
		r, ends := reprieveFor(found)
		cause := fmt.Sprint(found.Rule, found.Object, found.Field)
		if s := j.causes[cause]; s == nil || now.Sub(s.last) > lapse || r.isPatient && isStarting && !tries.areOver {
			j.causes[cause] = &sighting{now, now}
			continue
		}
		j.causes[cause].last = now
		hasLasted := now.Sub(j.causes[cause].first) >= r.time && tries.crashes >= r.crashes && !tries.isStale
		isHopeless = isHopeless || tries.areOver || ends && hasLasted
	}
	return isHopeless
}

// tries are those of the last pod on the way to a cause.
type tries struct {
	// crashes counts those since the run began. Without any, those from before make the cause stale.
	crashes int64
	isStale bool
	// isLooping means that the pod has just crashed, and areOver that its Job has given up.
	isLooping, areOver bool
}

func (j *judge) triesBehind(found finding.Finding, observed cluster.Observed, now time.Time) tries {
	var t tries
	for i, link := range found.Chain {
		switch object, _ := observed.Get(link.Object.Key()); {
		case object == nil:
		case object.GroupKind() == kube.Job && hasCondition(object, string(batchv1.JobFailed)),
			i == 0 && object.Text(manifest.Field("status", "phase")) == string(corev1.PodFailed):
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
func crashesOf(pod *manifest.Object) int64 {
	var most int64
	for _, status := range slices.Concat(pod.Expand("status.containerStatuses.*"), pod.Expand("status.initContainerStatuses.*")) {
		restarts, _ := status.Child("restartCount").In(pod.Object)
		count, _ := restarts.(int64)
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
		started, err := time.Parse(time.RFC3339, pod.Text(status.Child("state", "running", "startedAt")))
		return err != nil || now.Sub(started) < lapse
	})
}
