package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// An event has its message as the text of its quote.
type event struct {
	quote
	reason string
	// container is empty for an event about the whole object.
	container string
	// time is when it last happened.
	time      time.Time
	isWarning bool
}

// events are in the order in which they last happened.
type events []event

var byInvolvedObject = index{"involved object", func(_ *Diagnoser, event *manifest.Object) []string {
	involved := manifest.Field("involvedObject")
	return []string{event.Text(involved.Child("kind")) + "/" + event.Text(involved.Child("name"))}
}}

// events returns those of an object, and not those of an earlier one of its name.
func (e examiner) events(object *manifest.Object) events {
	// The kubelet gives a node's name for its UID.
	if object.GroupKind() == kube.Node {
		return e.eventsAbout(object.Key(), "")
	}
	return e.eventsAbout(object.Key(), object.GetUID())
}

// eventsAbout also finds the events of an object that is gone. Any UID matches one that is empty.
func (e examiner) eventsAbout(key manifest.Key, uid types.UID) events {
	namespace := cmp.Or(key.Namespace, metav1.NamespaceDefault)
	var found events
	for _, object := range e.find(byInvolvedObject, kube.Event, namespace, key.Kind+"/"+key.Name) {
		if about := typed[corev1.Event](e.Diagnoser, object).InvolvedObject.UID; uid == "" || about == "" || about == uid {
			found = append(found, e.readEvent(object))
		}
	}
	slices.SortStableFunc(found, func(a, b event) int { return a.time.Compare(b.time) })
	return found
}

// secretFreeReasons are those of events that quote no program, so reading them needs no look at the Secrets.
var secretFreeReasons = []string{
	"Scheduled", "FailedScheduling", "SuccessfulCreate", "SuccessfulDelete", "ScalingReplicaSet",
	"Pulling", "Pulled", "Created", "Started", "Killing", "BackOff",
}

func (e examiner) readEvent(object *manifest.Object) event {
	stored := typed[corev1.Event](e.Diagnoser, object)
	text := message.Unwrap(stored.Message, message.CombinedEvents)
	if !slices.Contains(secretFreeReasons, stored.Reason) {
		text = e.mask(cmp.Or(stored.Namespace, metav1.NamespaceDefault), text)
	}
	read := event{quote: newQuote(finding.FromEvent, text), reason: stored.Reason, isWarning: stored.Type == corev1.EventTypeWarning}
	read.at = object.Locate(manifest.Field("message"), manifest.AtValue).Location
	read.time = cmp.Or(stored.LastTimestamp.Time, stored.EventTime.Time)
	read.since = cmp.Or(stored.FirstTimestamp.Time, read.time)
	if stored.Series != nil {
		read.time = stored.Series.LastObservedTime.Time
	}
	// The path of a container is as in spec.containers{web}.
	_, read.container, _ = strings.Cut(strings.TrimSuffix(stored.InvolvedObject.FieldPath, "}"), "{")
	return read
}

// eventsOf returns the events of a pod that are about a container, or may be.
func (e examiner) eventsOf(c container) events {
	return where(e.events(c.source), func(ev event) bool { return ev.container == "" || c.Name == "" || ev.container == c.Name })
}

func (all events) withReason(reasons ...string) events {
	return where(all, func(ev event) bool { return slices.Contains(reasons, ev.reason) })
}

func (all events) warnings() events { return where(all, func(ev event) bool { return ev.isWarning }) }

func (all events) saying(kind message.Kind) events {
	return where(all, func(ev event) bool { return message.Says(ev.Text, kind) })
}

func (all events) last() (event, bool) {
	if len(all) == 0 {
		return event{}, false
	}
	return all[len(all)-1], true
}
