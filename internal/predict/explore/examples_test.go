package explore

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

func TestExamplesInComments(t *testing.T) {
	for name, test := range map[string]struct{ values, key, want string }{
		"below its key":        {"web:\n  hosts: []\n  # - a.example\n", "web.hosts", `[["a.example"]]`},
		"indented, with prose": {"limits: {}\n  # Set these as you like.\n  # cpu: 1\n", "limits", `[{"cpu":1}]`},
		"above, with its key":  {"## e.g:\n## env:\n##   - name: A\n##\nenv: []\n", "env", `[[{"name":"A"}]]`},
		"a key that is absent": {"web:\n  port: 80\n  # hosts: [a]\nother: 1\n", "web.hosts", `[["a"]]`},
		"a link is none":       {"# ref: https://example.com/limits\nlimits: {}\n", "limits", `null`},
		"nor is a placeholder": {"env: []\n# - name: <your name>\n", "env", `null`},
		"nor another shape":    {"env: []\n# Default: none\n# other: x\n", "env", `null`},
	} {
		var defaults table
		if err := yaml.Unmarshal([]byte(test.values), &defaults); err != nil {
			t.Fatal(err)
		}
		keys, found := &key{}, examples{}
		keys.add(manifest.ParsePath(test.key, nil))
		found.addComments(manifest.NewFile("values.yaml", []byte(test.values)), defaults, keys)
		if got, _ := json.Marshal(found[test.key]); string(got) != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
