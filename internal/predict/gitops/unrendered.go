package gitops

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// commonWords say nothing of who makes an object.
var commonWords = []string{"app", "cluster", "default", "k8s", "kube", "main", "system", "the"}

// MayHide reports whether an object may come from a unit that could not be rendered in full.
// It goes by names: a chart names its objects after the release, after one of its parts, or as the values say.
func (c *Cluster) MayHide(key manifest.Key) bool {
	words := strings.FieldsFunc(strings.ToLower(key.Name), func(r rune) bool { return strings.ContainsRune("-.:_", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(commonWords, word) })
	return slices.ContainsFunc(c.Units, func(u *Unit) bool {
		if !u.Incomplete || key.Namespace != "" && u.Namespace != "" && key.Namespace != u.Namespace {
			return false
		}
		return len(words) == 0 || strings.Contains(key.Name, u.GitOpsObject.GetName()) ||
			strings.Contains(c.expansion.settingsOf(u), words[0])
	})
}

// settingsOf returns the name, the spec and the values of a unit as one text in lower case.
func (e *expansion) settingsOf(u *Unit) string {
	settings := []any{u.GitOpsObject.GetName(), u.GitOpsObject.Object["spec"]}
	for item := range u.GitOpsObject.Items(spec("valuesFrom")) {
		if values := e.lookUp(address{u.home, referent(u.GitOpsObject, item, kube.ConfigMap)}); values != nil {
			settings = append(settings, values.Object["data"])
		}
	}
	text, _ := json.Marshal(settings) // it was decoded from JSON
	return strings.ToLower(string(text))
}

// Reads reports whether a file is read for one of the clusters.
func (p *Plan) Reads(file string) bool { return p.read[disk.Identity(file)] }
