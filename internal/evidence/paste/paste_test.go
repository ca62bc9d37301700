package paste

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

type noDefaults struct{}

func (noDefaults) Read(*manifest.Object) runtime.Object { return nil }

// outlineOf returns a line for each thing that a capture shows, in the order of the alphabet.
func outlineOf(capture *Capture) []string {
	var lines []string
	for _, object := range capture.Objects {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(object.Key(), " ", kube.PhaseOf(object))))
	}
	events, _ := capture.List(kube.Event, "")
	for _, event := range events {
		about := manifest.Field("involvedObject")
		lines = append(lines, fmt.Sprintf("event of %s %s", event.Text(about.Child("kind")), event.Text(about.Child("name"))))
	}
	for run := range capture.logs {
		lines = append(lines, fmt.Sprintf("log of %s %q", run.Source, run.Container))
	}
	lines = append(lines, slices.Repeat([]string{"lone log"}, len(capture.LoneLogs))...)
	lines = append(lines, slices.Repeat([]string{"tool error"}, len(capture.ToolErrors))...)
	slices.Sort(lines)
	return lines
}

func TestWhatATextShows(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want [][]string
	}{
		"a row gives a pod its owners": {
			"$ kubectl get pods -n shop\nNAME   READY   STATUS   RESTARTS   AGE\nweb-77cdd678df-bm4z2   0/1   Pending   0   5m\n",
			[][]string{{"Deployment shop/web", "Pod shop/web-77cdd678df-bm4z2 Pending", "ReplicaSet shop/web-77cdd678df"}},
		},
		"the log of a workload makes up no pod": {
			"$ kubectl logs deploy/web -n shop\npanic: no plan\n",
			[][]string{{"Deployment shop/web", `log of Deployment shop/web ""`}},
		},
		"a log without a command is no one's": {
			"It ends like this:\n\n```\npanic: no plan\n```\n",
			[][]string{{"lone log"}},
		},
		"a log that is shown again is another attempt": {
			"$ kubectl logs web -c app -n shop\npanic: one\n$ kubectl logs web -c app -n shop\npanic: two\n",
			[][]string{{"Pod shop/web", `log of Pod shop/web "app"`}, {"Pod shop/web", `log of Pod shop/web "app"`}},
		},
		"the message of an event in a sentence": {
			`All I see is Error creating: pods "web-77cdd678df-" is forbidden: exceeded quota: q` + "\n",
			[][]string{{"Deployment web", "ReplicaSet web-77cdd678df", "event of ReplicaSet web-77cdd678df"}},
		},
		"an event whose reason has spaces": {
			"9s   Warning   listen tcp4 :31500: bind: address already in use   node/n1   cannot open it\n",
			[][]string{{"Node n1", "event of Node n1"}},
		},
		"an error with a list is one": {
			"The Service \"web\" is invalid:\n* spec.ports: Required value\n* spec.type: Unsupported value: \"x\"\n",
			[][]string{{"tool error"}},
		},
		"a heading is no error": {"$ kubectl apply -f a.yaml\n\n**Error:**\n\n### Error message\n", nil},
		"an error in quotes":    {`Then it says "Error: the plugin is only compatible with v2" and stops.` + "\n", [][]string{{"lone log"}}},
		"the help of a program": {"It prints this:\n\nUsage of /bin/web:\n  -port int\n", [][]string{{"lone log"}}},
		"events whose heading is cut out": {
			"Name: web-0\nNamespace: shop\nNode: <none>\n  Warning  FailedScheduling  68s  default-scheduler  0/5 nodes are available\n",
			[][]string{{"Pod shop/web-0 Pending", "event of Pod web-0"}},
		},
		"a name that was mistyped is no fault": {
			"$ kubectl get job migrate -n shop\nError from server (NotFound): jobs.batch \"migrate\" not found\n", nil,
		},
		"an item of a list that only speaks of one": {"b). The upgrade failed due to CRD not found. But it is there.\n", nil},
		"prose that only speaks of an error": {
			"I think that the connection is refused, or that it is forbidden.\n", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			captures, err := Read(t.Context(), []*manifest.File{manifest.NewFile("report", []byte(test.text))}, noDefaults{})
			if err != nil {
				t.Fatal(err)
			}
			var got [][]string
			for _, capture := range captures {
				got = append(got, outlineOf(capture))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestAFoldedMessageIsJoinedOnlyWithoutIndentation(t *testing.T) {
	flat := []string{"message: >-", "one", "two", "reason: Failed"}
	joinFolded(flat)
	indented := []string{"message: >-", "  one", "  two", "reason: Failed"}
	joinFolded(indented)
	if !slices.Equal(flat[1:3], []string{"one two", ""}) || !slices.Equal(indented[1:3], []string{"  one", "  two"}) {
		t.Errorf("got %q and %q", flat, indented)
	}
}

func TestAnErrorIsNotJoinedToTheEntryBeforeIt(t *testing.T) {
	for _, entry := range []string{
		`{"level":"warn","time":"2030-01-02T03:04:05Z","msg":"starting the manager"}`,
		"I0102 03:04:05.000000       1 main.go:12] starting the manager of the shop",
	} {
		lines := []string{entry, "unknown flag: --colour"}
		if joinWrapped(lines); lines[0] != entry {
			t.Errorf("got %q", lines)
		}
	}
}
