package cluster

import (
	"time"

	"github.com/berth-dev/berth/internal/manifest"
)

// Releases knows the values that releases of charts were given. It is safe for concurrent use.
type Releases interface {
	// ValuesOf returns nil for a release whose record cannot be read.
	ValuesOf(release Release) *Values
}

// A Release is one of Helm or of Berth.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	IsHelm    bool   `json:"helm,omitempty"`
}

// Values are those of the last revision of a release. A snapshot stores their JSON form.
type Values struct {
	Release  Release   `json:"release"`
	Revision int       `json:"revision"`
	Deployed time.Time `json:"deployed"`
	// Chart is the version of the chart. EarlierChart is that of the revision before, if there is one.
	Chart        string  `json:"chart,omitempty"`
	EarlierChart string  `json:"earlierChart,omitempty"`
	Items        []Value `json:"items,omitempty"`
}

// A Value is a scalar among the values of a release, or one that the last revision has removed.
type Value struct {
	Key string `json:"key"`
	// Text is empty unless objects other than Secrets show all of its words.
	Text string `json:"text,omitempty"`
	// Earlier is the text in the revision before, if that is a plain value. Added are the words of Text that it did not have.
	Earlier string   `json:"earlier,omitempty"`
	Added   []string `json:"added,omitempty"`
	// IsDefault means that the chart sets it, and not the user. IsChanged compares it with the revision before.
	IsDefault bool `json:"default,omitempty"`
	IsChanged bool `json:"changed,omitempty"`
	// IsOff means that the user gives it as false, null or an empty text.
	IsOff bool `json:"off,omitempty"`
}

// Path returns the steps of the key.
func (v Value) Path() manifest.Path { return manifest.ParsePath(v.Key, nil) }
