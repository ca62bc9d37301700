package judge

import (
	"math/bits"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// oneMoment is a cluster with one pod.
type oneMoment struct {
	cluster.Observed
	pod *manifest.Object
	now time.Time
}

func (m oneMoment) Get(manifest.Key) (*manifest.Object, cluster.Presence) {
	return m.pod, cluster.Present
}
func (m oneMoment) Now() time.Time { return m.now }

func TestWhenACauseEndsTheWait(t *testing.T) {
	const never = -1
	started := time.Date(2026, time.March, 4, 0, 0, 0, 0, time.UTC)
	// The kubelet's back-off doubles.
	looping := func(second int) int32 { return int32(bits.Len(uint(second/10 + 1))) }
	for name, test := range map[string]struct {
		rule              *finding.Rule
		mayHeal, isOldPod bool
		restarts          func(second int) int32
		// otherStartsUntil is when another workload of the release is ready.
		otherStartsUntil, want int
	}{
		"an invalid pod, when it is seen again": {rule: rule.InvalidPod, want: 1},
		"a missing Secret":                      {rule: rule.MissingPodSource, want: 15},
		"a Secret that an operator may make":    {rule: rule.MissingPodSource, otherStartsUntil: 100, want: 114},
		"an image that is not there":            {rule: rule.ImageNotPulled, want: 8},
		"a registry that is slow":               {rule: rule.ImageNotPulled, mayHeal: true, want: never},
		"a build that Flux reports":             {rule: rule.InvalidKustomization, want: 15},
		"a server elsewhere":                    {rule: rule.CannotConnect, restarts: looping, want: never},
		"a crash loop":                          {rule: rule.ContainerCrashes, restarts: looping, want: 70},
		"two crashes":                           {rule: rule.ContainerCrashes, restarts: func(int) int32 { return 1 }, want: never},
		"crashes from before the run":           {rule: rule.BadArgument, isOldPod: true, restarts: func(int) int32 { return 9 }, want: never},
	} {
		t.Run(name, func(t *testing.T) {
			j, got := New(started), never
			for second := 0; second < 300 && got == never; second++ {
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a", CreationTimestamp: metav1.NewTime(started)}}
				if test.isOldPod {
					pod.CreationTimestamp.Time = started.Add(-time.Hour)
				}
				if test.restarts != nil {
					waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
					pod.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: test.restarts(second), State: waiting}}
				}
				moment := oneMoment{pod: cluster.NewObject(kube.Pod, pod), now: started.Add(time.Duration(second) * time.Second)}
				found := test.rule.New("a cause").As(finding.Error)
				found.Chain, found.Affects, found.MayHeal = []finding.Link{{Object: moment.pod.Ref()}}, []manifest.Ref{moment.pod.Ref()}, test.mayHeal
				seen := finding.Result{Findings: []finding.Finding{found}}
				if second < test.otherStartsUntil {
					seen.Subjects = []finding.Subject{{State: finding.Starting}}
				}
				if j.IsHopeless(seen, moment, map[manifest.Key]string{moment.pod.Key(): "is not ready"}, moment.now) {
					got = second
				}
			}
			if got != test.want {
				t.Errorf("the wait ends at second %d, want %d", got, test.want)
			}
		})
	}
}
