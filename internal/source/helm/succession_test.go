package helm_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfChild()
	os.Exit(m.Run())
}

// Helm's record of a release lacks the library chart that the templates call.
func TestAStoredChartShowsAMovedValue(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ include \"lib.name\" . }}}\ndata:\n"
	folder := filepath.Join(t.TempDir(), "shop")
	if err := os.CopyFS(folder, fstest.MapFS{
		"Chart.yaml":                     {Data: []byte("{apiVersion: v2, name: shop, version: 2.0.0, dependencies: [{name: lib, version: 2.0.0}]}")},
		"values.yaml":                    {Data: []byte("log: {level: info}")},
		"templates/all.yaml":             {Data: []byte(head + "  level: {{ .Values.log.level }}")},
		"charts/lib/Chart.yaml":          {Data: []byte("{apiVersion: v2, name: lib, version: 2.0.0, type: library}")},
		"charts/lib/templates/_name.tpl": {Data: []byte(`{{ define "lib.name" }}shop{{ end }}`)},
	}); err != nil {
		t.Fatal(err)
	}
	stored := &chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "shop", Version: "1.0.0", Dependencies: []*chart.Dependency{{Name: "lib", Version: "1.0.0"}}},
		Values:    map[string]any{"level": "info"},
		Templates: []*common.File{{Name: "templates/all.yaml", Data: []byte(head + "  level: {{ .Values.level }}")}},
	}
	values := map[string]any{"level": "debug"}
	old, err := helm.StoredInputs(stored, values, "shop", "shop")
	if err != nil {
		t.Fatal(err)
	}
	upgrade, err := helm.NewUpgrade(&helmrelease.Release{Chart: stored, Config: values}, 2, helm.ResetThenReuseValues)
	if err != nil {
		t.Fatal(err)
	}
	next, err := helm.Render(t.Context(), folder, helm.Options{Release: "shop", Bounds: bounds.Source(folder), Live: &helm.Live{Upgrade: upgrade}})
	if err != nil {
		t.Fatal(err)
	}
	found, err := helm.Succession{Old: old, Next: next.Inputs}.MovedValues(t.Context())
	if err != nil || len(found.Values) != 1 || found.Values[0].Key.String() != "level" || found.Values[0].Successor.String() != "log.level" {
		t.Errorf("want level to move to log.level, got %+v, %v", found.Values, err)
	}
}
