package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

func withContainer(t *testing.T, container string) *manifest.Object {
	t.Helper()
	object := &manifest.Object{}
	if err := yaml.Unmarshal([]byte("spec: {template: {spec: {containers: [{name: web, "+container+"}]}}}"), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestTemplateChanges(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"an image": {`image: "web:1"`, `image: "web:2"`, []string{"web.image is web:2 in place of web:1"}},
		"a flag that is inserted moves no other": {
			`args: [--port=80]`, `args: [--keep=30d, --port=80]`, []string{"web.args --keep is new, as 30d"},
		},
		"nor does a variable": {
			`env: [{name: A, value: "1"}]`, `env: [{name: B, value: "2"}, {name: A, value: "1"}]`, []string{"web.env.B.value is new, as 2"},
		},
		"a text that may be a secret is not shown": {
			`env: [{name: LOGIN, value: ann-7f3a}]`, `env: [{name: LOGIN, value: ann-9c1d}]`, []string{"web.env.LOGIN.value differs"},
		},
		"nor one that starts with digits": {
			`env: [{name: LOGIN, value: 2023Summer}]`, `env: [{name: LOGIN, value: 2024Winter}]`, []string{"web.env.LOGIN.value differs"},
		},
		"nor one behind the letter of a flag": {`args: [-pFirst7f3a]`, `args: [-pSecond9c1d]`, []string{"web.args[0] differs"}},
		"nor is a number that is named as one": {
			`args: [--password=1234]`, `args: [--password=4321]`, []string{"web.args --password differs"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, change := range TemplateChanges(withContainer(t, test.before), withContainer(t, test.after)) {
				got = append(got, change.String())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
