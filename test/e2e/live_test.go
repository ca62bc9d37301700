//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// actorImage returns the image of the program that plays add-ons.
func actorImage(t *testing.T) string {
	t.Helper()
	image := os.Getenv("E2E_ACTOR_IMAGE")
	if image == "" {
		t.Skip("E2E_ACTOR_IMAGE is not set")
	}
	return image
}

// addWebhooks runs mutating webhooks for the pods of a namespace. Each is a name and the flag that says what it does.
func (c *cluster) addWebhooks(t *testing.T, namespace string, hooks ...[2]string) {
	t.Helper()
	for _, hook := range hooks {
		c.install(t, parse(t, strings.NewReplacer("HOOK", hook[0], "FLAG", hook[1], "IMAGE", actorImage(t)).Replace(fixture(t, "webhook.yaml", namespace)))...)
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "trial", Labels: map[string]string{"team": "any"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "trial", Image: "trial"}}},
	}
	eventually(t, "the webhooks", func() bool {
		running, err := c.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
		if err == nil {
			_, err = c.CoreV1().Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		}
		return err == nil && len(running.Items) == len(hooks)
	})
}

// checkExample runs one twin of a rule's example against the cluster.
func (c *cluster) checkExample(t *testing.T, name string, isBroken bool, args ...string) []finding.Finding {
	t.Helper()
	known, err := rule.Lookup(name)
	must(t, err)
	example, _ := rule.ExampleOf(known)
	folder := t.TempDir()
	for _, file := range example.Twin(isBroken) {
		write(t, filepath.Join(folder, file.Name), file.Data)
	}
	return berth(t, append([]string{"check", folder, "--cluster", "--kubeconfig", c.kubeconfig}, args...)...)
}

func only(t *testing.T, findings []finding.Finding, name string) finding.Finding {
	t.Helper()
	faults := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity == finding.Note })
	if len(faults) != 1 || faults[0].Rule != name {
		t.Fatalf("want one finding of %s, got %+v", name, findings)
	}
	return faults[0]
}

func says(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not say %q", text, word)
		}
	}
}

const goneWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAMESPACE}
webhooks:
- name: audit.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: gone, namespace: NAMESPACE}}
  objectSelector: {matchLabels: {audited: "true"}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
`

func TestExamplesThatNeedACluster(t *testing.T) {
	c := connect(t)
	flags := map[string]string{"webhook-denies": "--require-label=team", "webhook-drops-field": "--api-level=22", "sidecar-blocks-job": "--sidecar=proxy"}
	for _, r := range rule.All() {
		if example, _ := rule.ExampleOf(r); len(example.Settings("needs")) == 0 || !slices.Contains(example.Settings("args"), "--cluster") {
			continue
		}
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			namespace := c.newNamespace(t)
			c.install(t, parse(t, strings.ReplaceAll(goneWebhook, "NAMESPACE", namespace))...)
			if flag, needsWebhook := flags[r.Name]; needsWebhook {
				c.addWebhooks(t, namespace, [2]string{"guard", flag})
			}
			var findings []finding.Finding
			eventually(t, "the fault", func() bool { findings = c.checkExample(t, r.Name, true, "-n", namespace); return len(findings) > 0 })
			only(t, findings, r.Name)
			if twin := c.checkExample(t, r.Name, false, "-n", namespace); len(twin) > 0 {
				t.Errorf("the sound twin has findings: %+v", twin)
			}
		})
	}
}

func TestNamesTheWebhookAmongThreeAndWritesNothing(t *testing.T) {
	const name = "webhook-drops-field"
	c := connect(t)
	namespace := c.newNamespace(t)
	c.addWebhooks(t, namespace, [2]string{"billing", "--label=billing=shared"}, [2]string{"keyring", "--api-level=22"}, [2]string{"tracing", "--label=trace=on"})

	named := only(t, c.checkExample(t, name, true, "-n", namespace), name)
	says(t, named.Message, "keyring.example.com", "livenessProbe.grpc")
	says(t, named.Fix, "mesh=off")
	says(t, named.Evidence[len(named.Evidence)-1].Text, "its patch: ")
	if strings.Contains(named.Message, "billing") || strings.Contains(named.Message, "tracing") {
		t.Errorf("it blames a sound webhook: %s", named.Message)
	}

	listed := only(t, c.checkExample(t, name, true, "-n", namespace, "--no-replay"), name)
	says(t, listed.Message, "one of the mutating webhooks", "billing", "keyring", "tracing")

	// Every kind of object, both as a new one and as an update.
	namespace = c.newNamespace(t)
	objects := fixture(t, "definition.yaml", namespace) + "---\n" + fixture(t, "sound.yaml", namespace)
	path := write(t, filepath.Join(t.TempDir(), "all.yaml"), []byte(objects))
	berth(t, "check", path, "--cluster", "--kubeconfig", c.kubeconfig)
	c.install(t, parse(t, objects)...)
	berth(t, "check", path, "--cluster", "--kubeconfig", c.kubeconfig)

	t.Run("audit log", requireNoWrites)
}

func requireNoWrites(t *testing.T) {
	if os.Getenv("E2E_AUDIT_LOG") == "" {
		t.Skip("E2E_AUDIT_LOG is not set")
	}
	log, err := os.ReadFile(os.Getenv("E2E_AUDIT_LOG"))
	must(t, err)
	counts := map[string]int{}
	for line := range strings.Lines(string(log)) {
		var event auditv1.Event
		if json.Unmarshal([]byte(line), &event) != nil || event.UserAgent != "berth" {
			continue
		}
		switch {
		case event.Verb == "get" || event.Verb == "list":
			counts["reads"]++
		case strings.Contains(event.RequestURI, "dryRun=All"):
			counts["dry runs"]++
		case event.ObjectRef != nil && event.ObjectRef.Resource == "services" && event.ObjectRef.Subresource == "proxy":
			counts["replays"]++
		default:
			t.Errorf("Berth has sent %s %s", event.Verb, event.RequestURI)
		}
	}
	if t.Log(counts); len(counts) != 3 {
		t.Error("the log lacks some of Berth's requests")
	}
}

func TestWorksWithOnlyTheViewRole(t *testing.T) {
	c := connect(t)
	namespace := c.newNamespace(t)
	c.grantView(t, namespace)
	path := write(t, filepath.Join(t.TempDir(), "app.yaml"), []byte(`
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  serviceAccountName: absent
  containers: [{name: web, image: web, envFrom: [{secretRef: {name: unseen}}]}]
`))
	findings := berth(t, "check", path, "-n", namespace, "--cluster", "--kubeconfig", c.kubeconfig, "--as", namespace)
	only(t, findings, "missing-service-account")
	unseen := slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule != rule.NotChecked.Name })
	if len(unseen) != 1 {
		t.Fatalf("want one note on what was not seen, got %+v", unseen)
	}
	says(t, unseen[0].Message, "read secrets", "read nodes", "dry-run")
}
