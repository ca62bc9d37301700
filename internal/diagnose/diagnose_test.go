package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

func refusedBy(address string) string {
	return fmt.Sprintf(`level=error msg="dial tcp %s: connect: connection refused"`, address)
}

// summarize returns each finding as "severity rule at object, for subjects".
func summarize(result finding.Result) []string {
	var lines []string
	for _, found := range result.Findings {
		var affected []string
		for _, ref := range found.Affects {
			affected = append(affected, ref.Name)
		}
		lines = append(lines, fmt.Sprintf("%s %s at %s, for %s", found.Severity, found.Rule, found.Object.Name, strings.Join(affected, " ")))
	}
	return lines
}

func TestCausesAcrossObjects(t *testing.T) {
	const (
		timedOut   = `level=fatal msg="dial tcp 10.7.0.4:5432: i/o timeout"`
		readOnly   = `level=fatal msg="open /var/run/app.pid: read-only file system"`
		unresolved = `level=error msg="dial tcp: lookup stocks on 10.96.0.10:53: no such host"`
	)
	readOnlyRoot := withMain(func(c *corev1.Container) {
		c.SecurityContext = &corev1.SecurityContext{ReadOnlyRootFilesystem: new(true)}
	})

	for name, test := range map[string]struct {
		apps  []*app
		nodes []*manifest.Object
		want  []string
	}{
		"an earlier line that the cluster bears out wins": {
			apps: []*app{newApp("web", crashing(refusedBy("db:80"), refusedBy("10.9.9.9:4318"))), newApp("db", outOfMemory)},
			want: []string{"error out-of-memory at db, for web db"},
		},
		"the last line wins where nothing is borne out": {
			apps: []*app{newApp("web", crashing(refusedBy("10.8.8.8:80"), `level=fatal msg="flag provided but not defined: -port"`))},
			want: []string{"error bad-argument at web, for web"},
		},
		"a row of callers has one cause": {
			apps: []*app{newApp("a", crashing(refusedBy("b:80"))), newApp("b", crashing(refusedBy("c:80"))), newApp("c", outOfMemory)},
			want: []string{"error out-of-memory at c, for a b c"},
		},
		"the cause of more failures comes before that of a longer chain": {
			apps: []*app{
				newApp("a", crashing(refusedBy("b:80"))), newApp("b", outOfMemory),
				newApp("x", crashing(timedOut)), newApp("y", crashing(timedOut)), newApp("z", crashing(timedOut)),
			},
			want: []string{"error cannot-connect at x, for x y z", "error out-of-memory at b, for a b"},
		},
		"evictions lead to the pressure on their node": {
			apps:  []*app{newApp("a", evicted), newApp("b", evicted)},
			nodes: []*manifest.Object{readyNode(corev1.NodeDiskPressure)},
			want:  []string{"error node-not-ready at n1, for a b"},
		},
		"evictions from a node that has recovered are one finding": {
			apps:  []*app{newApp("a", evicted), newApp("b", evicted), newApp("c", evicted, onNode("n2"))},
			nodes: []*manifest.Object{readyNode()},
			want:  []string{"error node-rejects-pod at a, for a b", "error node-rejects-pod at c, for c"},
		},
		"a read-only disk is the node's, unless the container asks for it": {
			apps:  []*app{newApp("a", crashing(readOnly)), newApp("b", crashing(readOnly)), newApp("c", crashing(readOnly), readOnlyRoot)},
			nodes: []*manifest.Object{readyNode(readOnlyFilesystem)},
			want:  []string{"error node-not-ready at n1, for a b", "error read-only-path at c, for c"},
		},
		"pressure on a node explains no other crash": {
			apps:  []*app{newApp("a", crashing("panic: no plan"))},
			nodes: []*manifest.Object{readyNode(corev1.NodeDiskPressure)},
			want:  []string{"error container-crashes at a, for a"},
		},
		"two that wait for each other are a cycle": {
			apps: []*app{newApp("a", awaiting("b", time.Hour)), newApp("b", awaiting("a", time.Hour))},
			want: []string{"error dependency-cycle at a, for a b"},
		},
		"two that have only begun to wait are starting": {
			apps: []*app{newApp("a", awaiting("b", 20*time.Second)), newApp("b", awaiting("a", 20*time.Second))},
		},
		"two that cannot reach each other fail for a third": {
			apps: []*app{
				newApp("a", crashing(refusedBy("db:80"), refusedBy("b:80"))), newApp("b", crashing(refusedBy("a:80"))), newApp("db", outOfMemory),
			},
			want: []string{"error out-of-memory at db, for a b db"},
		},
		"a ready pod that keeps missing a Service": {
			apps: []*app{newApp("web", logging(unresolved, unresolved, unresolved)), newApp("stock")},
			want: []string{"warning setting-names-missing-object at web, for web"},
		},
		"a ready pod that has missed it once": {
			apps: []*app{newApp("web", logging(unresolved, "level=info msg=serving"))},
		},
		"a ready pod whose errors the cluster does not bear out": {
			apps: []*app{newApp("web", logging(refusedBy("10.9.9.9:4318"), refusedBy("10.9.9.9:4318")))},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, summarize(newFakeCluster(test.apps, test.nodes...).diagnose(t))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestOnlyARequestToTheAPIMakesAnAddressTheAPIServers(t *testing.T) {
	for text, want := range map[string]bool{
		`Get "https://172.20.0.1:443/api/v1/pods": dial tcp 172.20.0.1:443: i/o timeout`:  true,
		`dial tcp 10.96.0.1:443: i/o timeout`:                                             true,
		`Get "https://172.20.0.1:443/login": dial tcp 172.20.0.1:443: i/o timeout`:        false,
		`Get "https://172.20.0.7:443/api/v1/users": dial tcp 172.20.0.7:443: i/o timeout`: false,
	} {
		if got := callsAPIServer(message.Parse(text)); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestWhatCheckFindsIsARemarkOnAnUnexplainedCrash(t *testing.T) {
	undefined := withMain(func(c *corev1.Container) { c.Args = []string{"--zone=$(ZONE_NAME)"} })
	findings := newFakeCluster([]*app{newApp("web", crashing("panic: no plan"), undefined)}).diagnose(t).Findings
	if len(findings) != 1 || !slices.ContainsFunc(findings[0].Related, func(r manifest.Related) bool { return strings.Contains(r.Message, "ZONE_NAME") }) {
		t.Errorf("got %+v", findings)
	}
}

// BenchmarkCluster reports how much longer 5,000 apps take than 500. That is 10 if time grows linearly.
func BenchmarkCluster(b *testing.B) {
	for name, appAt := range map[string]func(i int) *app{
		"all ready": func(i int) *app { return newApp(fmt.Sprint("app", i)) },
		"all call one": func(i int) *app {
			return newApp(fmt.Sprint("app", i), crashing(refusedBy("app0:80")))
		},
		"cycles of 500": func(i int) *app {
			return newApp(fmt.Sprint("app", i), awaiting(fmt.Sprint("app", i/500*500+(i+1)%500), time.Hour))
		},
	} {
		b.Run(name, func(b *testing.B) {
			took := map[int]time.Duration{}
			for b.Loop() {
				for _, size := range []int{500, 5000} {
					apps := make([]*app, size)
					for i := range apps {
						apps[i] = appAt(i)
					}
					c, start := newFakeCluster(apps), time.Now()
					c.diagnose(b)
					took[size] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[5000])/float64(took[500]), "5000/500")
		})
	}
}
