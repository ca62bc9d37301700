package dump

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// FormatVersion is that of the snapshots that this release writes. Every later release reads them.
const FormatVersion = 1

// A Snapshot is all that one diagnosis has seen of a cluster. Its JSON form is what users store.
// It answers the same questions again, as a cluster.Observed, a simulate.DryRunner and a webhook.Caller.
type Snapshot struct {
	// Format is the first field, by which a file is told from others.
	Format     int       `json:"berthSnapshot"`
	Taken      time.Time `json:"taken"`
	Kubernetes string    `json:"kubernetes"`
	Question   Question  `json:"question"`

	Objects []*unstructured.Unstructured `json:"objects"`
	// Kinds are the custom kinds that the cluster serves, each as a CRD without a schema.
	Kinds []*unstructured.Unstructured `json:"kinds,omitempty"`
	// Complete are the kinds of which all objects are here, in a namespace or in all, and Absent the objects that do not exist.
	Complete []manifest.Ref    `json:"complete,omitempty"`
	Absent   []manifest.Ref    `json:"absent,omitempty"`
	Logs     []Log             `json:"logs,omitempty"`
	DryRuns  []DryRun          `json:"dryRuns,omitempty"`
	Replays  []Replay          `json:"replays,omitempty"`
	Values   []*cluster.Values `json:"values,omitempty"`
	Gaps     cluster.Gaps      `json:"gaps,omitzero"`

	set, kinds       cluster.Set
	complete, absent map[manifest.Key]bool
}

// A Question is what was asked when the snapshot was taken.
type Question struct {
	Namespace string            `json:"namespace,omitempty"`
	Targets   []manifest.Ref    `json:"targets,omitempty"`
	Selector  string            `json:"selector,omitempty"`
	Release   string            `json:"release,omitempty"`
	Record    *cluster.Revision `json:"record,omitempty"`
	NoReplay  bool              `json:"noReplay,omitempty"`
}

// A Log is the end of that of one run.
type Log struct {
	Pod       manifest.Ref `json:"pod"`
	Container string       `json:"container"`
	Previous  bool         `json:"previous,omitempty"`
	Lines     []string     `json:"lines"`
}

// A DryRun is the API server's answer to a pod.
type DryRun struct {
	Sent     manifest.Ref               `json:"sent"`
	Returned *unstructured.Unstructured `json:"returned,omitempty"`
	Refusal  *metav1.Status             `json:"refusal,omitempty"`
}

// A Replay is a webhook's answer to a pod.
type Replay struct {
	Call  Call            `json:"call"`
	Patch json.RawMessage `json:"patch,omitempty"`
	Error string          `json:"error,omitempty"`
}

// A Call is which webhook was sent which pod.
type Call struct {
	Address string       `json:"address"`
	Sent    manifest.Ref `json:"sent"`
}

// NewCall reads the pod's name from an AdmissionReview.
func NewCall(namespace, service string, port int32, path string, review []byte) Call {
	var sent struct {
		Request struct {
			Object struct{ Metadata metav1.ObjectMeta }
		}
	}
	_ = json.Unmarshal(review, &sent) // Berth has written it
	pod := sent.Request.Object.Metadata
	return Call{fmt.Sprintf("%s.%s.svc:%d%s", service, namespace, port, path), manifest.Ref{Kind: kube.Pod.Kind, Namespace: pod.Namespace, Name: cmp.Or(pod.Name, pod.GenerateName)}}
}

// IsSnapshot reports whether a file is one, of whichever version.
func IsSnapshot(file *manifest.File) bool {
	head := strings.TrimSpace(file.Text[:min(len(file.Text), 100)])
	return strings.HasPrefix(head, "{") && strings.Contains(head, `"berthSnapshot"`)
}

// ReadSnapshot decodes one.
func ReadSnapshot(file *manifest.File) (*Snapshot, error) {
	var version struct {
		Format int `json:"berthSnapshot"`
	}
	s := &Snapshot{}
	if err := json.Unmarshal([]byte(file.Text), &version); err == nil && version.Format > FormatVersion {
		return nil, fmt.Errorf("%s is a snapshot of the format %d, and this Berth reads up to %d: upgrade it", file.Name, version.Format, FormatVersion)
	}
	if err := json.Unmarshal([]byte(file.Text), s); err != nil {
		return nil, fmt.Errorf("%s is a snapshot that is cut short or damaged: %w", file.Name, err)
	}
	s.set, s.kinds = cluster.NewSet(wrap(s.Objects)), cluster.NewSet(wrap(s.Kinds))
	s.complete, s.absent = keysOf(s.Complete), keysOf(s.Absent)
	return s, nil
}

func wrap(contents []*unstructured.Unstructured) []*manifest.Object {
	var objects []*manifest.Object
	for _, content := range contents {
		if content != nil {
			objects = append(objects, manifest.FromCluster(content))
		}
	}
	return objects
}

func keysOf(references []manifest.Ref) map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, reference := range references {
		keys[reference.Key()] = true
	}
	return keys
}

// Existing returns the objects that an install may meet.
func (s *Snapshot) Existing() []*manifest.Object { return wrap(s.Objects) }

// Get implements cluster.View.
func (s *Snapshot) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	if object := cmp.Or(s.set.Get(key), s.kinds.Get(key)); object != nil {
		return object, cluster.Present
	}
	if s.absent[key] || s.isComplete(key.GroupKind, key.Namespace) && !strings.HasPrefix(key.Name, "sh.helm.release.") {
		return nil, cluster.Absent
	}
	return cluster.Any().Get(key)
}

// List implements cluster.View.
func (s *Snapshot) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	if kind == kube.CRD {
		return s.kinds.List(kind, ""), s.isComplete(kind, "")
	}
	return s.set.List(kind, namespace), s.isComplete(kind, namespace)
}

func (s *Snapshot) isComplete(kind schema.GroupKind, namespace string) bool {
	return s.complete[kube.Key(kind, namespace, "")] || s.complete[kube.Key(kind, "", "")]
}

// Log implements cluster.Observed.
func (s *Snapshot) Log(run cluster.Run) (cluster.Log, bool) {
	for _, log := range s.Logs {
		if run == (cluster.Run{Source: log.Pod.Key(), Container: log.Container, IsPrevious: log.Previous}) {
			return cluster.Log{Text: strings.Join(log.Lines, "\n")}, true
		}
	}
	return cluster.Log{}, false
}

// ValuesOf implements cluster.Releases.
func (s *Snapshot) ValuesOf(release cluster.Release) *cluster.Values {
	if i := slices.IndexFunc(s.Values, func(values *cluster.Values) bool { return values != nil && values.Release == release }); i >= 0 {
		return s.Values[i]
	}
	return nil
}

// Now implements cluster.Observed.
func (s *Snapshot) Now() time.Time { return s.Taken }

// DryRun implements simulate.DryRunner.
func (s *Snapshot) DryRun(_ context.Context, object *manifest.Object, _ bool) (*manifest.Object, *metav1.Status) {
	i := slices.IndexFunc(s.DryRuns, func(run DryRun) bool { return run.Sent == object.Ref() })
	if i < 0 {
		return nil, nil
	}
	return s.DryRuns[i].Answer()
}

// Answer returns what the server has said.
func (r DryRun) Answer() (*manifest.Object, *metav1.Status) {
	if r.Returned == nil {
		return nil, r.Refusal
	}
	return manifest.FromCluster(r.Returned), nil
}

// Call implements webhook.Caller.
func (s *Snapshot) Call(_ context.Context, namespace, service string, port int32, path string, body []byte) ([]byte, error) {
	call := NewCall(namespace, service, port, path, body)
	if i := slices.IndexFunc(s.Replays, func(replay Replay) bool { return replay.Call == call }); i >= 0 {
		return s.Replays[i].Answer()
	}
	return nil, errors.New("the snapshot does not hold its answer")
}

// Answer returns an AdmissionReview with the patch.
func (r Replay) Answer() ([]byte, error) {
	if r.Error != "" {
		return nil, errors.New(r.Error)
	}
	return json.Marshal(admissionv1.AdmissionReview{Response: &admissionv1.AdmissionResponse{Allowed: true, Patch: bytes.Clone(r.Patch)}})
}
