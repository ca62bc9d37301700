//go:build e2e

package e2e

import (
	"flag"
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

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var enduranceSteps = flag.Int("steps", 100, "how many steps the endurance test plays")

// A store is a release of testdata/store, and what must be true of it after every step.
type store struct {
	*cluster
	t         *testing.T
	random    *rand.Rand
	namespace string
	// chart is a copy, which steps may damage.
	chart string
	helm  string
	// values are those of the last upgrade that was meant to work.
	values  []string
	edition int

	claim types.UID
	// passwords has the password of each Secret.
	passwords map[string]string
	replicas  int32
}

func TestNothingIsLostWhateverHappensToARelease(t *testing.T) {
	t.Parallel()
	c := connect(t)
	s := &store{cluster: c, t: t, random: rand.New(rand.NewPCG(*seed, 13)), namespace: c.newNamespace(t)}
	s.chart, s.helm = filepath.Join(t.TempDir(), "store"), helmProgram(t, "E2E_HELM4")
	must(t, os.CopyFS(s.chart, os.DirFS("testdata/store")))
	s.install()

	steps := []struct {
		name   string
		weight int
		play   func()
	}{
		{"upgrade", 4, s.upgrade}, {"failed upgrade", 3, s.failUpgrade}, {"kill", 4, s.kill}, {"rollback", 3, s.rollBack},
		{"rotation", 3, s.rotate}, {"autoscaling", 1, s.scale}, {"same inputs", 2, s.repeat}, {"damaged input", 2, s.damageInput},
		{"takeover", 1, s.takeOverAgain},
	}
	// Each round has every step as often as it weighs, so that a short run too has them all.
	var round []int
	played := map[string]int{}
	for n := range *enduranceSteps {
		if len(round) == 0 {
			for i, step := range steps {
				round = append(round, slices.Repeat([]int{i}, step.weight)...)
			}
			s.random.Shuffle(len(round), func(a, b int) { round[a], round[b] = round[b], round[a] })
		}
		step := steps[round[0]]
		round = round[1:]
		t.Logf("step %d: %s", n+1, step.name)
		step.play()
		s.verify()
		played[step.name]++
	}
	t.Log(played)
	s.wantStatus(0, s.berth("delete", "store"))
	s.verifyData()
}

// install has Helm install the store, and Berth take it over.
func (s *store) install() {
	s.values = s.nextValues()
	s.runHelm(slices.Concat([]string{"install", "store", s.chart}, s.values)...)
	claim, err := s.CoreV1().PersistentVolumeClaims(s.namespace).Get(s.t.Context(), "data", metav1.GetOptions{})
	must(s.t, err)
	s.claim, s.passwords = claim.UID, map[string]string{}
	for _, name := range []string{"looked-up", "unguarded", "first-only"} {
		s.passwords[name] = s.password(name)
	}
	s.scale()
	s.wantStatus(0, s.berth(s.applying(s.values, "--take-ownership")...))
	s.verify()
}

func (s *store) nextValues(more ...string) []string {
	s.edition++
	values := append([]string{withImages(s.t, "image=IMAGE(busybox)"), fmt.Sprint("edition=", s.edition)}, more...)
	// A migration takes a pod's time to start, so not every upgrade has one.
	values = append(values, fmt.Sprint("migrates=", s.random.IntN(3) == 0), fmt.Sprint("extra=", s.random.IntN(2) == 0))
	return []string{"--set", strings.Join(values, ",")}
}

func (s *store) applying(values []string, flags ...string) []string {
	return slices.Concat([]string{"apply", "store", s.chart}, values, flags)
}

func (s *store) command(program, kubeconfig string, args ...string) *exec.Cmd {
	return exec.CommandContext(s.t.Context(), program, append(args, "-n", s.namespace, "--kubeconfig", kubeconfig)...)
}

// A result is how a command has ended.
type result struct {
	status int
	output string
}

func (s *store) berth(args ...string) result {
	command := s.command(os.Getenv("E2E_BERTH"), s.kubeconfig, args...)
	output, _ := command.CombinedOutput() // the status says it
	return result{command.ProcessState.ExitCode(), fmt.Sprintf("%v\n%s", args, output)}
}

func (s *store) wantStatus(status int, got result) {
	s.t.Helper()
	if got.status != status {
		s.t.Fatalf("exit status %d, want %d: %s", got.status, status, got.output)
	}
}

func (s *store) runHelm(args ...string) {
	s.t.Helper()
	if output, err := s.command(s.helm, s.kubeconfig, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("helm %v: %v\n%s", args, err, output)
	}
}

func (s *store) upgrade() {
	s.values = s.nextValues()
	s.wantStatus(0, s.berth(s.applying(s.values)...))
}

func (s *store) repeat() { s.wantStatus(0, s.berth(s.applying(s.values)...)) }

func (s *store) failUpgrade() {
	flags := []string{"--skip-check"}
	if s.random.IntN(2) == 0 {
		flags = append(flags, fmt.Sprint("--rollback-on-failure=", s.random.IntN(2) == 0))
	}
	fault := []string{"fault=object", "fault=pod", "fault=hook"}[s.random.IntN(3)]
	s.wantStatus(1, s.berth(s.applying(s.nextValues(fault), flags...)...))
}

// kill ends an upgrade or a rollback at one of its changes, which the API server gets or does not.
func (s *store) kill() {
	args := []string{"rollback", "store"}
	if s.random.IntN(4) > 0 {
		s.values = s.nextValues()
		args = s.applying(s.values, "--skip-check")
	}
	moment, arrives := int64(1+s.random.IntN(8)), s.random.IntN(2) == 0
	var changes atomic.Int64
	var command *exec.Cmd
	var started sync.WaitGroup
	started.Add(1)
	kubeconfig := s.through(s.t, func(r *http.Request) bool {
		if !isChange(r) {
			return true
		}
		n := changes.Add(1)
		if n == moment && !arrives || n > moment {
			started.Wait()
			_ = command.Process.Kill() // it may be dead already
			return false
		}
		return true
	})
	command = s.command(os.Getenv("E2E_BERTH"), kubeconfig, args...)
	must(s.t, command.Start())
	started.Done()
	_ = command.Wait() // it may have ended before that change
	// Without its lease, the next step need not wait until that has run out.
	_ = s.CoordinationV1().Leases(s.namespace).Delete(s.t.Context(), "berth.store", metav1.DeleteOptions{})
}

// rollBack goes to the last good revision or, now and then, to any that was deployed.
func (s *store) rollBack() {
	args := []string{"rollback", "store"}
	var deployed []string
	for _, revision := range run(s.t, "history", "store", "-n", s.namespace, "--kubeconfig", s.kubeconfig).Revisions {
		if revision.Status == "deployed" {
			deployed = append(deployed, fmt.Sprint(revision.Number))
		}
	}
	if s.random.IntN(2) == 0 {
		args = append(args, deployed[s.random.IntN(len(deployed))])
	}
	if got := s.berth(args...); !strings.Contains(got.output, "no earlier revision that was deployed") {
		s.wantStatus(0, got)
	}
}

func (s *store) rotate() {
	name := []string{"looked-up", "unguarded", "first-only"}[s.random.IntN(3)]
	s.passwords[name] = fmt.Sprintf([]string{"rotated-%x", "it's: #%x", "пароль %x"}[s.random.IntN(3)], s.random.Uint64())
	patch := fmt.Appendf(nil, `{"stringData": {"password": %q}}`, s.passwords[name])
	_, err := s.CoreV1().Secrets(s.namespace).Patch(s.t.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "rotator"})
	must(s.t, err)
}

// scale does what the autoscaler would, which has no metrics here.
func (s *store) scale() {
	s.replicas = 2 + (s.replicas+1)%2
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: "store", Namespace: s.namespace}, Spec: autoscalingv1.ScaleSpec{Replicas: s.replicas}}
	_, err := s.AppsV1().Deployments(s.namespace).UpdateScale(s.t.Context(), "store", scale, metav1.UpdateOptions{FieldManager: "autoscaler"})
	must(s.t, err)
}

func (s *store) damageInput() {
	path := filepath.Join(s.chart, "templates", []string{"secrets.yaml", "claim.yaml"}[s.random.IntN(2)])
	sound, err := os.ReadFile(path)
	must(s.t, err)
	damage := []string{"", "\x00GITCRYPT\x00\x12\x34", "Error: failed to decrypt\n", "version https://git-lfs.github.com/spec/v1\n"}
	write(s.t, path, []byte(damage[s.random.IntN(len(damage))]))
	s.wantStatus(1, s.berth(s.applying(s.nextValues())...))
	write(s.t, path, sound)
}

// takeOverAgain hands the release back to Helm, and takes it over once more.
func (s *store) takeOverAgain() {
	s.repeat()
	s.wantStatus(0, s.berth("hand-back", "store"))
	s.verify()
	// The ConfigMap may have been kept, and be in no manifest of Helm. Only an input that has it takes it over.
	s.values = append(s.nextValues(), "--set", "extra=true")
	s.wantStatus(0, s.berth(s.applying(s.values, "--take-ownership")...))
	if s.random.IntN(2) == 0 {
		s.runHelm("uninstall", "store")
	}
}

func (s *store) password(name string) string {
	s.t.Helper()
	secret, err := s.CoreV1().Secrets(s.namespace).Get(s.t.Context(), name, metav1.GetOptions{})
	must(s.t, err)
	return string(secret.Data["password"])
}

func (s *store) verify() {
	s.t.Helper()
	s.verifyData()
	deployment, err := s.AppsV1().Deployments(s.namespace).Get(s.t.Context(), "store", metav1.GetOptions{})
	must(s.t, err)
	if *deployment.Spec.Replicas != s.replicas {
		s.t.Fatalf("there are %d replicas, and the autoscaler has set %d", *deployment.Spec.Replicas, s.replicas)
	}
}

func (s *store) verifyData() {
	s.t.Helper()
	claim, err := s.CoreV1().PersistentVolumeClaims(s.namespace).Get(s.t.Context(), "data", metav1.GetOptions{})
	if err != nil || claim.UID != s.claim || claim.DeletionTimestamp != nil {
		s.t.Fatalf("the claim is lost: %v", err)
	}
	for name, want := range s.passwords {
		if got := s.password(name); got != want {
			s.t.Fatalf("the Secret %s has the password %q, want %q", name, got, want)
		}
	}
}
