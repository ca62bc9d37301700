package cluster

import (
	"time"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Revision is what Helm or Berth has recorded of the last revision of a release, without its values and manifests.
type Revision struct {
	IsBerth     bool      `json:"berth,omitempty"`
	Revision    int       `json:"revision"`
	Status      string    `json:"status"`
	Description string    `json:"description,omitempty"`
	Deployed    time.Time `json:"deployed"`
	// Objects should exist. Hooks may, and leave out the tests.
	Objects []manifest.Ref `json:"objects,omitempty"`
	Hooks   []manifest.Ref `json:"hooks,omitempty"`
}
