package apiserver

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	basecompatibility "k8s.io/component-base/compatibility"

	"github.com/berth-dev/berth/internal/kube/lifetime"
)

// A Version is a release of Kubernetes 1. The zero value stands for Newest.
type Version struct{ minor int }

// The linked API server code can act as each release from OldestExact to Newest. Back to Oldest, only its APIs and fields are known.
var (
	Oldest      = Version{lifetime.Oldest}
	OldestExact = Version{lifetime.Newest - 3}
	Newest      = Version{lifetime.Newest}
)

// ParseVersion reads "1.34", and what a cluster calls itself, such as "v1.34.2-eks-3abbec1".
func ParseVersion(text string) (Version, error) {
	parsed, err := version.ParseGeneric(strings.TrimSpace(text))
	if err != nil || parsed.Major() != 1 {
		return Version{}, fmt.Errorf("%q is not a Kubernetes version such as %s", text, Newest)
	}
	if parsed.Minor() < lifetime.Oldest {
		return Version{}, fmt.Errorf("%q is older than %s, the oldest Kubernetes that Berth knows", text, Oldest)
	}
	return Version{int(parsed.Minor())}, nil
}

// Minor returns 34 for 1.34.
func (v Version) Minor() int { return cmp.Or(v.minor, lifetime.Newest) }

// String returns the version as "1.34".
func (v Version) String() string { return fmt.Sprintf("1.%d", v.Minor()) }

// isAhead reports whether the release may have APIs and fields that Berth does not know.
func (v Version) isAhead() bool { return v.Minor() > Newest.minor }

// emulate sets the feature gates and CEL libraries to those of the nearest exact release.
func (v Version) emulate() error {
	nearest := version.MajorMinor(1, uint(min(max(v.Minor(), OldestExact.minor), Newest.minor)))
	registry := compatibility.DefaultComponentGlobalsRegistry
	effective, _ := registry.ComponentGlobalsOrRegister(basecompatibility.DefaultKubeComponent, nil, nil)
	if effective.EmulationVersion().EqualTo(nearest) {
		return nil
	}
	effective.SetEmulationVersion(nearest)
	effective.SetMinCompatibilityVersion(nearest.SubtractMinor(1))
	if err := registry.Set(); err != nil {
		return fmt.Errorf("act as Kubernetes %s: %w", nearest, err)
	}
	return nil
}
