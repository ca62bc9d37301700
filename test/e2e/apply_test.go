//go:build e2e

package e2e

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-dev/berth/internal/rule"
)

func TestApply(t *testing.T) { runScripts(t, "apply") }

// A shop is a release of testdata/shop in a namespace of its own.
type shop struct {
	*cluster
	namespace string
}

func (c *cluster) newShop(t *testing.T) shop {
	t.Helper()
	return shop{c, c.newNamespace(t)}
}

func (s shop) args(t *testing.T, kubeconfig string, values ...string) []string {
	t.Helper()
	args := []string{"apply", "shop", "testdata/shop", "-n", s.namespace, "--kubeconfig", kubeconfig, "--set", withImages(t, "image=IMAGE(actor)")}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	return args
}

func (s shop) deploy(t *testing.T, values ...string) {
	t.Helper()
	r := run(t, s.args(t, s.kubeconfig, values...)...)
	if r.Revision.Status != "deployed" || len(r.Findings) > 0 {
		t.Fatal(r.text)
	}
}

// wantExactly fails unless the namespace has the objects of one edition of the shop, and no others.
func (s shop) wantExactly(t *testing.T, edition string) {
	t.Helper()
	var got []string
	for _, kind := range []string{"v1, kind: ConfigMap", "v1, kind: Secret", "v1, kind: Service", "v1, kind: ServiceAccount", "apps/v1, kind: Deployment"} {
		sample := parse(t, "{apiVersion: "+kind+", metadata: {name: a, namespace: "+s.namespace+"}}")[0]
		list, err := s.resource(t, sample).List(t.Context(), metav1.ListOptions{LabelSelector: "!berth.dev/release"})
		must(t, err)
		for _, object := range list.Items {
			if object.GetName() != "default" && object.GetName() != "kube-root-ca.crt" {
				got = append(got, fmt.Sprintf("%s %s %s", object.GetKind(), object.GetName(), object.GetLabels()["edition"]))
			}
		}
	}
	var want []string
	for _, line := range []string{"ConfigMap page-E-0 E", "ConfigMap page-E-1 E", "ConfigMap settings E", "Secret key-E E", "Service shop E", "ServiceAccount shop-E E", "Deployment shop E"} {
		want = append(want, strings.ReplaceAll(line, "E", edition))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// isChange leaves out the lease, whose renewals come at no fixed place among the requests.
func isChange(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.Contains(r.URL.Path, "/leases")
}

func TestTheExampleOfSuspectInput(t *testing.T) {
	t.Parallel()
	c := connect(t)
	example, _ := rule.ExampleOf(rule.SuspectInput)
	for _, isBroken := range []bool{true, false} {
		folder := t.TempDir()
		for _, file := range example.Twin(isBroken) {
			write(t, filepath.Join(folder, file.Name), file.Data)
		}
		r := run(t, "apply", "shop", filepath.Join(folder, "deploy"), "-n", c.newNamespace(t), "--kubeconfig", c.kubeconfig)
		if isBroken {
			only(t, r.Findings, rule.SuspectInput.Name)
		} else if r.Revision.Status != "deployed" {
			t.Error(r.text)
		}
	}
}

func TestTheNextApplyCarriesOnAfterAKill(t *testing.T) {
	c := connect(t)
	var requests atomic.Int64
	reference := c.newShop(t)
	reference.deploy(t, "edition=a")
	counted := run(t, reference.args(t, c.through(t, func(r *http.Request) bool {
		if isChange(r) {
			requests.Add(1)
		}
		return true
	}), "edition=b")...)
	if counted.Revision.Number != 2 {
		t.Fatal(counted.text)
	}
	// A moment is before or after one of the changes. The seed picks 20 of them.
	moments := rand.New(rand.NewPCG(6, 20)).Perm(2 * int(requests.Load()))[:20]
	for i, moment := range moments {
		t.Run(fmt.Sprint("moment ", moment), func(t *testing.T) {
			t.Parallel()
			s := c.newShop(t)
			s.deploy(t, "edition=a")
			s.killAt(t, moment)
			// The next run goes on, goes back, or goes elsewhere.
			next := []string{"b", "a", "c"}[i%3]
			s.deploy(t, "edition="+next)
			s.wantExactly(t, next)
		})
	}
}

func (s shop) killAt(t *testing.T, moment int) {
	t.Helper()
	var seen atomic.Int64
	due := make(chan struct{})
	kubeconfig := s.through(t, func(r *http.Request) bool {
		if !isChange(r) {
			return true
		}
		n := int(seen.Add(1)) - 1
		if n == moment/2 {
			time.AfterFunc(time.Duration(moment%2)*100*time.Millisecond, func() { close(due) })
		}
		return 2*n < moment
	})
	command := exec.CommandContext(t.Context(), os.Getenv("E2E_BERTH"), s.args(t, kubeconfig, "edition=b")...)
	must(t, command.Start())
	select {
	case <-due:
	case <-time.After(3 * time.Minute):
		t.Error("the moment has not come")
	}
	_ = command.Process.Kill() // it may have ended after its last change
	_ = command.Wait()
}

func TestTwoAppliesAtOnceTakeTurns(t *testing.T) {
	t.Parallel()
	s := connect(t).newShop(t)
	s.deploy(t, "edition=a")
	editions, reports := []string{"b", "c"}, make([]string, 2)
	var group sync.WaitGroup
	for i, edition := range editions {
		args := s.args(t, s.kubeconfig, "edition="+edition, "warmUp=4s")
		group.Go(func() { reports[i] = execute(t, args...) })
	}
	group.Wait()
	last := slices.IndexFunc(reports, func(text string) bool {
		return strings.Contains(text, "Revision 3 of "+s.namespace+"/shop is deployed.")
	})
	if last < 0 || !strings.Contains(reports[1-last], "Revision 2 of "+s.namespace+"/shop is deployed.") || !strings.Contains(reports[last], "Waiting for") {
		t.Fatal(reports)
	}
	s.wantExactly(t, editions[last])
}

func TestABadUpgradeIsRolledBackWhileTheOldPodsServe(t *testing.T) {
	t.Parallel()
	s := connect(t).newShop(t)
	s.deploy(t, "edition=a")
	ask := func() error {
		return s.CoreV1().RESTClient().Get().Namespace(s.namespace).Resource("services").Name("shop:80").SubResource("proxy").Do(t.Context()).Error()
	}
	eventually(t, "the Service", func() bool { return ask() == nil })
	asking, stop := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() {
		wait.UntilWithContext(asking, func(context.Context) {
			if err := ask(); err != nil {
				t.Errorf("the shop does not answer: %v", err)
			}
		}, 200*time.Millisecond)
	})
	r := run(t, s.args(t, s.kubeconfig, "edition=b", "dataDir=/data")...)
	stop()
	group.Wait()
	if r.Revision.Status != "failed" || r.Restored.Status != "deployed" || r.Findings[0].Rule != "read-only-path" || r.Findings[0].Location.Line == 0 {
		t.Error(r.text)
	}
	// A rollback keeps a generated Secret for the next try.
	must(t, s.CoreV1().Secrets(s.namespace).Delete(t.Context(), "key-b", metav1.DeleteOptions{}))
	s.wantExactly(t, "a")
}

func TestApplyOutlastsErrorsOfTheServer(t *testing.T) {
	t.Parallel()
	s := connect(t).newShop(t)
	var requests atomic.Int64
	flaky := s.through(t, func(r *http.Request) bool {
		if r.Method == http.MethodPatch && requests.Add(1)%4 == 0 {
			panic(http.ErrAbortHandler)
		}
		return true
	})
	if r := run(t, s.args(t, flaky, "edition=a")...); r.Revision.Status != "deployed" {
		t.Error(r.text)
	}
	s.wantExactly(t, "a")
}

func TestALargeRecordIsSplitAndComesBackWhole(t *testing.T) {
	t.Parallel()
	c := connect(t)
	namespace, folder := c.newNamespace(t), t.TempDir()
	noise := make([]byte, 600<<10)
	for i := range 3 {
		_, _ = cryptorand.Read(noise) // it cannot fail
		write(t, filepath.Join(folder, "large", fmt.Sprint(i, ".yaml")),
			fmt.Appendf(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: noise-%d}, binaryData: {noise: %s}}", i, base64.StdEncoding.EncodeToString(noise)))
	}
	small := write(t, filepath.Join(folder, "small.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: small}}"))
	for _, args := range [][]string{{"apply", "noise", filepath.Join(folder, "large")}, {"apply", "noise", small, "--allow-suspect-input"}, {"rollback", "noise"}} {
		if r := run(t, append(args, "-n", namespace, "--kubeconfig", c.kubeconfig)...); r.Revision.Status != "deployed" {
			t.Fatal(r.text)
		}
	}
	restored, err := c.CoreV1().ConfigMaps(namespace).Get(t.Context(), "noise-2", metav1.GetOptions{})
	must(t, err)
	if _, err := c.CoreV1().Secrets(namespace).Get(t.Context(), "berth.noise.v1.2", metav1.GetOptions{}); err != nil || !bytes.Equal(restored.BinaryData["noise"], noise) {
		t.Errorf("the third part: %v; or the content differs", err)
	}
}

func BenchmarkApply(b *testing.B) {
	c := connect(b)
	var times [2]time.Duration
	for b.Loop() {
		for i, words := range [][]string{{os.Getenv("E2E_BERTH"), "apply"}, {"helm", "install", "--wait"}} {
			args := slices.Concat(words[1:], []string{"shop", "testdata/shop", "-n", c.newNamespace(b), "--set", "edition=a,image=" + os.Getenv("E2E_ACTOR_IMAGE")})
			start := time.Now()
			if output, err := exec.CommandContext(b.Context(), words[0], args...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, output)
			}
			times[i] += time.Since(start)
		}
	}
	b.ReportMetric(times[0].Seconds()/float64(b.N), "berth-s")
	b.ReportMetric(times[0].Seconds()/times[1].Seconds(), "berth/helm")
}
