package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
)

func objectOf(t testing.TB, text string) *manifest.Object {
	t.Helper()
	object := &manifest.Object{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestObjectsLoseTheirSecretsAndKeepTheirNames(t *testing.T) {
	secret := objectOf(t, `
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop, annotations: {backup: "user=admin"}}
data: {user: YWRtaW4=, phrase: YW1iZXItZmFsY29u}`)
	pod := objectOf(t, `
apiVersion: v1
kind: Pod
metadata:
  name: admin
  namespace: shop
  labels: {app: admin, copy: amber-falcon}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "old-value-1"}
spec:
  containers:
  - args: [--tls-secret=shop/certificate, --password, typed-in-2, --open=amber-falcon]
    env: [{name: API_TOKEN, value: typed-in-3}, {name: MODE, value: fast}]
status:
  containerStatuses: [{state: {terminated: {reason: Error, message: no login with amber-falcon}}}]`)
	r := NewCluster(cluster.With(cluster.Fresh(), []*manifest.Object{secret}), "shop").In(t.Context(), "shop")
	data, err := json.Marshal([]map[string]any{r.Object(secret).Object, r.Object(pod).Object})
	if err != nil {
		t.Fatal(err)
	}
	for _, hidden := range []string{"YWRtaW4", "user=admin", "YW1iZXI", "amber-falcon", "old-value-1", "typed-in"} {
		if strings.Contains(string(data), hidden) {
			t.Errorf("%s is in %s", hidden, data)
		}
	}
	for _, kept := range []string{`"phrase"`, `"name":"admin"`, `{"app":"admin","copy":"hidden"}`, "--tls-secret=shop/certificate", `"fast"`} {
		if !strings.Contains(string(data), kept) {
			t.Errorf("%s is not in %s", kept, data)
		}
	}
}

func TestPasswordsOfClientsAreHiddenInLists(t *testing.T) {
	pod := objectOf(t, `
spec:
  containers:
  - command: [/usr/bin/mysqldump]
    args: [-ptyped-in-1, -P3306, shop]
    livenessProbe: {exec: {command: [redis-cli, -p, "6379", -a, typed in 2, ping]}}
    readinessProbe: {exec: {command: [mysqladmin, ping, "-p$(PASSWORD)"]}}
  - command: [find, /var/lib/mysql, -print]`)
	want := `{"spec":{"containers":[{"args":["(hidden)","-P3306","shop"],"command":["/usr/bin/mysqldump"],` +
		`"livenessProbe":{"exec":{"command":["redis-cli","-p","6379","-a","(hidden)","ping"]}},` +
		`"readinessProbe":{"exec":{"command":["mysqladmin","ping","-p$(PASSWORD)"]}}},{"command":["find","/var/lib/mysql","-print"]}]}}`
	r := &Redactor{}
	if got, err := json.Marshal(r.Object(pod).Object); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	// An excerpt shows one item, without its program.
	r.AddObjects(pod)
	expectText(t, r, "- «-ptyped-in-1»", "- «typed in 2»")
}

func TestAChangedSecretIsStillADifference(t *testing.T) {
	side := func(value string) string {
		text, _ := (&Redactor{}).Comparable("password=" + value).(string)
		return text
	}
	before, same, after := side("first"), side("first"), side("second")
	if before != same || before == after {
		t.Errorf("equal values give %q and %q, and another %q", before, same, after)
	}
	if got := WithoutTags(before + " " + after); got != "password=(hidden) password=(hidden)" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkObject(b *testing.B) {
	r := knowing(map[string]string{"a": "amber-falcon", "b": "it's a secret"})
	pod := objectOf(b, `
metadata: {name: web-5d8f7-x2x9q, namespace: shop, labels: {app.kubernetes.io/name: web, pod-template-hash: 5d8f7}}
spec:
  containers:
  - {name: web, image: "registry.test/web:1.2", imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log}
  tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}]
status:
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-02T03:04:05Z"}]`)
	for b.Loop() {
		r.Object(pod)
	}
}
