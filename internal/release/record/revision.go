// Package record keeps the revisions of a release in Secrets, and says which release owns an object.
package record

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/generated"
)

// FieldManager is Berth's name in all that it writes.
const FieldManager = "berth"

// LongestName is Helm's limit for the name of a release, which charts rely on.
const LongestName = 53

// IsName reports whether a text can name a release.
func IsName(text string) bool {
	return len(text) <= LongestName && len(validation.IsDNS1123Label(text)) == 0
}

// A Release is an install under a name.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Release) String() string { return r.Namespace + "/" + r.Name }

// A Status is how a revision has ended.
type Status string

// The statuses of a revision.
const (
	// Pending means that a run is at work on it, or was killed.
	Pending  Status = "pending"
	Deployed Status = "deployed"
	Failed   Status = "failed"
	// Unreadable is never stored. It is that of a revision whose record is damaged, or has a later format.
	Unreadable Status = "unreadable"
)

// A Revision is one attempt to bring a release to some objects. Its JSON form is what is stored.
type Revision struct {
	Format      int `json:"format"`
	Release     `json:"-"`
	Number      int       `json:"revision"`
	Status      Status    `json:"status"`
	Description string    `json:"description"`
	Source      string    `json:"source"`
	Started     time.Time `json:"started"`
	// Owner is the custom resource that keeps the release, as Kind/name, if there is one.
	Owner string `json:"owner,omitempty"`
	// IsAdopted means that the release was there before its owner, and so outlasts it.
	IsAdopted bool `json:"adopted,omitempty"`
	// Digest is equal for two revisions from the same inputs, whatever their templates have made at random.
	Digest string `json:"digest"`
	// HookHasRun means that data may have been migrated for it.
	HookHasRun bool `json:"hookHasRun,omitempty"`
	// Stale are the objects of earlier revisions that it does not hold, and that are kept or have yet to be pruned.
	Stale []manifest.Ref `json:"stale,omitempty"`
	// StaleSecrets are those of them that hold generated values.
	StaleSecrets []manifest.Ref `json:"staleSecrets,omitempty"`
	// FinishedHooks are those that have succeeded for it, each as "EVENT OBJECT". A resumed run does not start them again.
	FinishedHooks []string `json:"finishedHooks,omitempty"`
	// SkippedFiles names the files of its input that gave it nothing, each with the reason.
	SkippedFiles []string `json:"skippedFiles,omitempty"`
	// HelmRelease is the one that the release has taken over, if any.
	HelmRelease Release `json:"helmRelease,omitzero"`
	// Parts is the number of Secrets that its content takes.
	Parts int `json:"parts"`

	// IsHelm means that Helm has recorded it. Its status is then one of Helm's, such as pending-upgrade or superseded.
	IsHelm bool `json:"-"`
	// Err says why an Unreadable revision is so, and how to go on.
	Err error `json:"-"`
}

// Content is what a revision applies.
type Content struct {
	Objects []*manifest.Object `json:"objects"`
	// Hooks are in the order in which they run.
	Hooks []*manifest.Object `json:"hooks,omitempty"`
	// CRDs names the objects that come from a chart's crds/, which releases share.
	CRDs []manifest.Ref `json:"crds,omitempty"`
	// Generated are the values that no input holds. It is nil, and not empty, where they are not known:
	// in what Helm has rendered, and in a record without this field.
	Generated generated.Values `json:"generated,omitzero"`
	// Replaced are the keys whose generated values the revision overwrites, as they were on the cluster before it.
	Replaced generated.Values `json:"replaced,omitempty"`
	// Chart is the JSON of a Helm release with only the chart's metadata, its defaults and the user's values.
	Chart json.RawMessage `json:"chart,omitempty"`
}

// Digest is that of a revision whose objects follow from its files alone.
func (c Content) Digest() (string, error) {
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(Content{Objects: c.Objects, Hooks: c.Hooks})
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

// All returns the objects and the hooks that have a name.
func (c Content) All() []*manifest.Object {
	return slices.DeleteFunc(slices.Concat(c.Objects, c.Hooks), func(object *manifest.Object) bool { return object.GetName() == "" })
}

// A History is the revisions of one release, the oldest first.
type History []*Revision

// Last returns nil for a release that has none.
func (h History) Last() *Revision {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1]
}

// LastGood returns the last revision that was deployed, or nil.
func (h History) LastGood() *Revision {
	for _, revision := range slices.Backward(h) {
		if revision.Status == Deployed {
			return revision
		}
	}
	return nil
}

// Readable returns the revisions whose records can be used.
func (h History) Readable() History {
	return slices.DeleteFunc(slices.Clone(h), func(revision *Revision) bool { return revision.Status == Unreadable })
}

// NextNumber returns that of the revision to come.
func (h History) NextNumber() int {
	if last := h.Last(); last != nil {
		return last.Number + 1
	}
	return 1
}
