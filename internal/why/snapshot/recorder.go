// Package snapshot collects what a diagnosis needs into one file, without the values of Secrets.
package snapshot

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// A Recorder stands between a diagnosis and a cluster. It hides secrets in each answer and keeps it,
// so the diagnosis goes the way that it will go on the snapshot.
type Recorder struct {
	source *live.Cluster
	// redactorIn returns the redactor, once it knows the Secrets of a namespace.
	redactorIn func(namespace string) *redact.Redactor
	taken      time.Time

	cleaned memo.Map[*manifest.Object, *manifest.Object]

	mutex            sync.Mutex
	objects          map[manifest.Key]*manifest.Object
	complete, absent map[manifest.Key]bool
	logs             map[cluster.Run]string
	dryRuns          map[manifest.Ref]dump.DryRun
	replays          map[dump.Call]dump.Replay
	values           map[cluster.Release]*cluster.Values
}

// NewRecorder hides the Secrets of one namespace, or of all, everywhere, beside those of the namespace that each thing is in.
func NewRecorder(ctx context.Context, source *live.Cluster, home string) *Recorder {
	secrets := redact.NewCluster(source, home)
	return &Recorder{
		source: source, taken: source.Now().UTC().Truncate(time.Second),
		redactorIn: func(namespace string) *redact.Redactor { return secrets.In(ctx, namespace) },
		objects:    map[manifest.Key]*manifest.Object{}, complete: map[manifest.Key]bool{}, absent: map[manifest.Key]bool{},
		logs: map[cluster.Run]string{}, dryRuns: map[manifest.Ref]dump.DryRun{}, replays: map[dump.Call]dump.Replay{},
		values: map[cluster.Release]*cluster.Values{},
	}
}

func (r *Recorder) note(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
}

func (r *Recorder) keep(object *manifest.Object) *manifest.Object {
	clean := r.cleaned.Get(object, func() *manifest.Object {
		redactor := r.redactorIn(object.GetNamespace())
		redactor.AddObjects(object)
		return redactor.Object(object)
	})
	r.note(func() { r.objects[object.Key()] = clean })
	return clean
}

// Get implements cluster.View.
func (r *Recorder) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	object, presence := r.source.Get(key)
	if object != nil {
		return r.keep(object), presence
	}
	if presence == cluster.Absent && key.Name != "" {
		r.note(func() { r.absent[key] = true })
	}
	return nil, presence
}

// List implements cluster.View.
func (r *Recorder) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	objects, isComplete := r.source.List(kind, namespace)
	if isComplete {
		r.note(func() { r.complete[kube.Key(kind, namespace, "")] = true })
	}
	if kind != kube.CRD {
		for i, object := range objects {
			objects[i] = r.keep(object)
		}
	}
	return objects, isComplete
}

// Log implements cluster.Observed.
func (r *Recorder) Log(run cluster.Run) (cluster.Log, bool) {
	log, isKnown := r.source.Log(run)
	if isKnown {
		log.Text = strings.ToValidUTF8(r.redactorIn(run.Source.Namespace).Text(log.Text), "\uFFFD")
		r.note(func() { r.logs[run] = log.Text })
	}
	return log, isKnown
}

// ValuesOf implements cluster.Releases.
func (r *Recorder) ValuesOf(release cluster.Release) *cluster.Values {
	read := r.source.ValuesOf(release)
	if read == nil {
		return nil
	}
	clean, redactor := *read, r.redactorIn(release.Namespace)
	clean.Items = slices.Clone(read.Items)
	for i, value := range clean.Items {
		item := &clean.Items[i]
		if item.Text = redactor.Text(value.Text); manifest.SpeaksOfSecret(value.Key) {
			item.Text, item.Earlier = "", ""
		}
		if item.Text != value.Text {
			item.Added = nil
		}
	}
	r.note(func() { r.values[release] = &clean })
	return &clean
}

// Now implements cluster.Observed.
func (r *Recorder) Now() time.Time { return r.taken }

// DryRun implements simulate.DryRunner.
func (r *Recorder) DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status) {
	returned, refusal := r.source.DryRun(ctx, object, isUpdate)
	run := dump.DryRun{Sent: object.Ref(), Refusal: refusal}
	if returned != nil {
		run.Returned = &r.redactorIn(object.GetNamespace()).Object(returned).Unstructured
	} else if refusal != nil {
		run.Refusal = redact.Value(r.redactorIn(object.GetNamespace()), refusal)
	}
	r.note(func() { r.dryRuns[run.Sent] = run })
	return run.Answer()
}

// Call implements webhook.Caller. Of the answer it keeps only the patch.
func (r *Recorder) Call(ctx context.Context, namespace, service string, port int32, path string, body []byte) ([]byte, error) {
	replay := dump.Replay{Call: dump.NewCall(namespace, service, port, path, body)}
	answer, err := r.source.Call(ctx, namespace, service, port, path, body)
	var review admissionv1.AdmissionReview
	var patch []any
	switch {
	case err != nil:
		replay.Error = r.redactorIn(namespace).Text(err.Error())
	case json.Unmarshal(answer, &review) != nil, review.Response == nil:
		replay.Error = "its answer is no AdmissionReview"
	case json.Unmarshal(review.Response.Patch, &patch) == nil:
		// A webhook may inject what it has from a Secret of its own.
		r.redactorIn(namespace)
		replay.Patch, _ = json.Marshal(r.redactorIn(replay.Call.Sent.Namespace).Content(patch)) // it was JSON
	}
	r.note(func() { r.replays[replay.Call] = replay })
	return replay.Answer()
}
