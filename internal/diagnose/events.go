package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// An event has its message as the text of its evidence.
type event struct {
	evidence
	reason string
	// container is empty for an event about the whole object.
	container string
	time      time.Time
	isWarning bool
}

// events are in the order in which they last happened.
type events []event

// events returns those of an object, and not those of an earlier one of its name.
func (q inquiry) events(object *manifest.Object) events {
	namespace := cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	index := q.happenings.Get(namespace, func() map[ownerName][]*manifest.Object {
		index := map[ownerName][]*manifest.Object{}
		for _, e := range q.list(kube.Event, namespace) {
			name := ownerName{e.Text(manifest.Field("involvedObject", "kind")), e.Text(manifest.Field("involvedObject", "name"))}
			index[name] = append(index[name], e)
		}
		return index
	})
	var found events
	for _, source := range index[ownerName{object.GetKind(), object.GetName()}] {
		e := typed[corev1.Event](q.Doctor, source)
		if !isSame(string(e.InvolvedObject.UID), object) && object.GroupKind() != kube.Node { // the kubelet gives a node's name for its UID
			continue
		}
		next := event{reason: e.Reason, time: cmp.Or(e.LastTimestamp.Time, e.EventTime.Time), isWarning: e.Type == corev1.EventTypeWarning}
		if e.Series != nil {
			next.time = e.Series.LastObservedTime.Time
		}
		_, next.container, _ = strings.Cut(strings.TrimSuffix(e.InvolvedObject.FieldPath, "}"), "{")
		next.Source, next.Text = finding.FromEvent, strings.TrimPrefix(e.Message, "(combined from similar events): ")
		if !slices.Contains(ownWords, e.Reason) {
			next.Text = q.mask(namespace, next.Text)
		}
		next.at = source.Locate(manifest.Field("message"), manifest.AtValue).Location
		found = append(found, next)
	}
	slices.SortStableFunc(found, func(a, b event) int { return a.time.Compare(b.time) })
	return found
}

// ownWords are the reasons of events in which Kubernetes quotes no program, so that they need no look at the Secrets.
var ownWords = []string{"Scheduled", "FailedScheduling", "SuccessfulCreate", "SuccessfulDelete", "ScalingReplicaSet", "Pulling", "Pulled", "Created", "Started", "Killing", "BackOff"}

func (all events) where(holds func(event) bool) events {
	return slices.DeleteFunc(slices.Clone(all), func(e event) bool { return !holds(e) })
}

func (all events) because(reasons ...string) events {
	return all.where(func(e event) bool { return slices.Contains(reasons, e.reason) })
}

func (all events) warnings() events { return all.where(func(e event) bool { return e.isWarning }) }

func (all events) saying(text string) events {
	return all.where(func(e event) bool { return strings.Contains(strings.ToLower(e.Text), strings.ToLower(text)) })
}

func (all events) last() (event, bool) {
	if len(all) == 0 {
		return event{}, false
	}
	return all[len(all)-1], true
}
