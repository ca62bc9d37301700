//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

var imageName = regexp.MustCompile(`IMAGE\((\w+)\)`)

// withImages puts the image of a program in place of each IMAGE(program).
func withImages(t *testing.T, text string) string {
	t.Helper()
	return imageName.ReplaceAllStringFunc(text, func(word string) string {
		variable := "E2E_" + strings.ToUpper(imageName.FindStringSubmatch(word)[1]) + "_IMAGE"
		if os.Getenv(variable) == "" {
			t.Skip(variable + " is not set")
		}
		return os.Getenv(variable)
	})
}

// A scenario is an install of testdata/why that runs in a namespace of its own.
type scenario struct {
	rule.Example
	*cluster
	namespace string
}

func (c *cluster) start(t *testing.T, name string, isBroken bool) scenario {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "why", name+".txtar"))
	must(t, err)
	s := scenario{rule.Example{Archive: archive}, c, c.newNamespace(t)}
	c.install(t, parse(t, withImages(t, strings.ReplaceAll(string(s.Twin(isBroken)[0].Data), "NAMESPACE", s.namespace)))...)
	return s
}

func (s scenario) args(command string, more ...string) []string {
	return slices.Concat([]string{command, s.Settings("subject")[0], "-n", s.namespace, "--kubeconfig", s.kubeconfig}, more)
}

// awaitCause returns the report once it has the scenario's cause, and nothing else.
func (s scenario) awaitCause(t *testing.T, more ...string) (last report) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log(last.text)
		}
	}()
	slowly(t, "the cause", func() bool {
		last = run(t, s.args("why", more...)...)
		faults := slices.DeleteFunc(slices.Clone(last.Findings), func(f finding.Finding) bool { return f.Severity == finding.Note })
		return len(faults) == 1 && faults[0].Rule == s.Settings("want")[0] && faults[0].Severity == finding.Error
	})
	return last
}

func TestWhy(t *testing.T) {
	c := connect(t)
	paths, err := filepath.Glob("testdata/why/*.txtar")
	must(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.start(t, name, true)
			found := s.awaitCause(t).Findings[0]
			lines := []string{found.Message, found.Fix}
			for _, link := range found.Chain {
				lines = append(lines, link.Object.String()+" "+link.Message)
			}
			text := strings.Join(lines, "\n")
			for _, words := range s.Settings("hides") {
				if shown := execute(t, s.args("why")...); strings.Contains(shown, words) || strings.Contains(shown, "\x1b") {
					t.Errorf("the report shows %q, or a control character:\n%s", words, shown)
				}
			}
			for _, words := range s.Settings("says") {
				says(t, text, strings.ReplaceAll(words, "NAMESPACE", s.namespace))
			}
		})
		t.Run(name+" fixed", func(t *testing.T) {
			t.Parallel()
			s := c.start(t, name, false)
			slowly(t, "health", func() bool {
				seen := run(t, s.args("why")...)
				if slices.ContainsFunc(seen.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
					t.Fatalf("an error on the way up:\n%s", seen.text)
				}
				return seen.Subjects[0].State == finding.Healthy
			})
		})
	}
}

func TestWhyMakesOneFindingOfOneCause(t *testing.T) {
	t.Parallel()
	s := connect(t).start(t, "chain", true)
	s.awaitCause(t)
	slowly(t, "one finding for all", func() bool {
		findings := berth(t, "why", "-n", s.namespace, "--kubeconfig", s.kubeconfig)
		return len(findings) == 1 && len(findings[0].Affects) == 5 && len(findings[0].Chain) >= 8
	})

	t.Run("with the view role", func(t *testing.T) {
		s.grantView(t, s.namespace)
		findings := s.awaitCause(t, "--as", s.namespace).Findings
		says(t, findings[0].Message, "db-login")
		says(t, findings[len(findings)-1].Message, "does not let this user", "read secrets")
	})
}

func TestASnapshotGivesTheSameFindingsAndNoSecret(t *testing.T) {
	t.Parallel()
	c := connect(t)
	for _, name := range []string{"secret-in-log", "chain", "coredns-rights"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.start(t, name, true)
			c.install(t, parse(t, strings.ReplaceAll(plantedSecret, "NAMESPACE", s.namespace))...)
			s.awaitCause(t)
			file := filepath.Join(t.TempDir(), "snapshot.json")
			// A crash loop goes on between two looks, and changes the words of a chain.
			var diff string
			defer func() {
				if diff != "" {
					t.Log(diff)
				}
			}()
			slowly(t, "the same findings", func() bool {
				says(t, execute(t, s.args("snapshot", "--file", file)...), "holds", "none of their values")
				live, saved := run(t, s.args("why")...), run(t, "why", "--from", file)
				diff = cmp.Diff(live.Findings, saved.Findings)
				return diff == "" && len(saved.Findings) > 0
			})
			data, err := os.ReadFile(file)
			must(t, err)
			says(t, string(data), `"planted"`, `"passphrase"`)
			for _, value := range []string{"plum-orbit-7741", "cGx1bS1vcmJpdC03NzQx"} {
				if strings.Contains(string(data), value) {
					t.Errorf("the snapshot holds %s", value)
				}
			}
			uses := write(t, filepath.Join(t.TempDir(), "pod.yaml"), []byte(
				`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: planted, key: pasphrase}}}]}]}}`))
			only(t, berth(t, "check", uses, "-n", s.namespace, "--against", file), "missing-key")
		})
	}
}

// plantedSecret has its value in every place that tools copy one to.
const plantedSecret = `
apiVersion: v1
kind: Secret
metadata:
  name: planted
  namespace: NAMESPACE
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"passphrase":"plum-orbit-7741"}}'
    example.com/copy: cGx1bS1vcmJpdC03NzQx
stringData: {passphrase: plum-orbit-7741}
---
apiVersion: v1
kind: Secret
type: helm.sh/release.v1
metadata: {name: sh.helm.release.v1.planted.v1, namespace: NAMESPACE}
stringData: {release: plum-orbit-7741}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: planted, namespace: NAMESPACE}
data: {settings: "open with plum-orbit-7741"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: planted, namespace: NAMESPACE}
spec:
  replicas: 0
  selector: {matchLabels: {app: planted}}
  template:
    metadata: {labels: {app: planted}}
    spec: {containers: [{name: a, image: a, args: [--open=plum-orbit-7741], env: [{name: WORDS, value: plum-orbit-7741}]}]}
`

// A report is what a command prints with -o json.
type report struct {
	Findings           []finding.Finding
	Subjects           []finding.Subject
	Revision, Restored revision
	Revisions          []revision
	text               string
}

type revision struct {
	Number int
	Status string
}

func run(t testing.TB, args ...string) report {
	t.Helper()
	r := report{text: execute(t, append(args, "-o", "json")...)}
	if err := json.NewDecoder(strings.NewReader(r.text)).Decode(&r); err != nil {
		t.Fatalf("berth %v: %v\n%s", args, err, r.text)
	}
	return r
}
