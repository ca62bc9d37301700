package paste

import (
	"strings"
	"testing"
)

func TestAMangledLineIsRestored(t *testing.T) {
	const clean = `F0101 10:00:01.000000 1 main.go:20] leases.coordination.k8s.io "lock" is forbidden: ` +
		`User "system:serviceaccount:shop:web" cannot get resource "leases" in API group "coordination.k8s.io" in the namespace "shop"`
	wrapped := strings.NewReplacer(` "lock"`, "\n\"lock\"", ` cannot get`, "\ncannot get", ` in the`, "\nin the")

	for name, text := range map[string]string{
		"smart quotes": strings.NewReplacer(` "`, " “", `"`, "”").Replace(clean),
		"entities":     strings.ReplaceAll(clean, `"`, "&quot;"),
		"a link":       strings.Replace(clean, `"coordination.k8s.io"`, `"<http://coordination.k8s.io|coordination.k8s.io>"`, 1),
		"a reply":      "> > " + clean,
		"a terminal":   "\x1b]0;shell\a\x1b[31m" + clean + "\x1b[0m\a\r",
		"a tracker":    "{code:java}" + clean + "{code}",
		"a frame":      "│ " + clean + "   │",
		"bold":         "**" + clean + "**",
		"backslashes":  strings.Replace(clean, " cannot get", " \\\n  cannot get", 1),
		"wrapped":      wrapped.Replace(clean),
	} {
		if got := strings.TrimSpace(strings.Join(tidied(text), "\n")); got != clean {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOnlyTheTimesOfACISystemAreDropped(t *testing.T) {
	const stamp = "2026-01-01T10:00:00.1234567Z "
	if got := tidied(stamp + "apiVersion: v1\n" + stamp + "  name: a"); got[0] != "apiVersion: v1" || got[1] != "  name: a" {
		t.Errorf("a manifest: got %q", got)
	}
	if got := tidied(stamp + "serving"); got[0] != stamp+"serving" {
		t.Errorf("a log: got %q", got)
	}
}
