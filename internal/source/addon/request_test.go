package addon

import (
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/release/record"
)

func TestEachObjectHasAReleaseOfItsOwn(t *testing.T) {
	long := strings.Repeat("a", 60)
	isTaken := map[string]bool{}
	for _, name := range []string{"a.b", "a-b", long + "1", long + "2"} {
		release := ReleaseName("CoreDNS", name)
		if !record.IsName(release) || isTaken[release] {
			t.Errorf("%s has the release %s", name, release)
		}
		isTaken[release] = true
	}
	// Stored releases are found by these.
	for kind, want := range map[string]string{"Addon": "default", "addons.berth.dev": "default", "CoreDNS": "coredns-default"} {
		if got := ReleaseName(kind, "default"); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
