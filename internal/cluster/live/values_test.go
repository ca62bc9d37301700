package live

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/cluster"
)

func revisionWith(t *testing.T, values, objects string) *chartRevision {
	t.Helper()
	stored := &releasev1.Release{Chart: &chart.Chart{Values: map[string]any{"port": 80, "unused": "spare"}}}
	if err := yaml.Unmarshal([]byte(values), &stored.Config); err != nil {
		t.Fatal(err)
	}
	return &chartRevision{stored, objectsIn(objects)}
}

func TestValuesHaveOnlyTheTextsThatObjectsShow(t *testing.T) {
	const (
		settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {port: '80', flags: "
		secret   = "}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData: {login: "
	)
	earlier := revisionWith(t, `{keep: 30d, login: first-7f3a, flags: [quiet], zone: north}`, settings+"30d quiet north"+secret+"first-7f3a}")
	last := revisionWith(t, `{keep: 30days, login: second-9c1d, flags: [fast, quiet], rbac: false}`, settings+"30days fast quiet"+secret+"second-9c1d}")
	want := []cluster.Value{
		{Key: "flags[0]", Text: "fast", Added: []string{"fast"}, IsChanged: true},
		{Key: "flags[1]", Text: "quiet"},
		{Key: "keep", Text: "30days", Earlier: "30d", Added: []string{"30days"}, IsChanged: true},
		{Key: "login", IsChanged: true},
		{Key: "rbac", Text: "false", Added: []string{"false"}, IsChanged: true, IsOff: true},
		{Key: "zone", IsChanged: true},
		{Key: "port", Text: "80", IsDefault: true},
	}
	if diff := cmp.Diff(want, compareValues(last, earlier), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
