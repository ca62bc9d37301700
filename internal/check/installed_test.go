package check

import (
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/plain"
)

func TestJudgesHoldingsByTheNextKubernetes(t *testing.T) {
	const budget = `{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web, namespace: shop}, spec: {minAvailable: 1}}`
	const untidy = `{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}, extra: true}`
	ofHelm := func(text, kubeVersion string) holding {
		return holding{
			name: "the Helm release shop/web", release: record.Release{Namespace: "shop", Name: "web"}, installer: simulate.Helm,
			objects: plain.ReadFile(manifest.NewFile("", []byte(text))).Objects, chart: "web-1.0.0", kubeVersion: kubeVersion,
		}
	}
	written := holding{name: "no release", installer: simulate.Kubectl, writes: []write{
		{manifest.Ref{APIVersion: "batch/v1beta1", Kind: "CronJob", Namespace: "shop", Name: "backup"}, "terraform"},
	}}
	for name, test := range map[string]struct {
		held          holding
		running, next string
		severity      finding.Severity
		says          string
	}{
		"an API that goes":        {ofHelm(budget, ""), "1.24", "1.25", finding.Error, "before the cluster, upgrade the release from web-1.0.0"},
		"an API that is gone":     {ofHelm(budget, ""), "1.25", "1.26", finding.Error, "helm-mapkubeapis"},
		"an API that stays":       {ofHelm(budget, ""), "1.23", "1.24", "", ""},
		"a fault of any version":  {ofHelm(untidy, ""), "1.24", "1.25", "", ""},
		"a chart with a ceiling":  {ofHelm(untidy, "<1.25.0-0"), "1.24", "1.25", finding.Error, "needs Kubernetes <1.25.0-0"},
		"a chart with a floor":    {ofHelm(untidy, ">=1.24.3"), "1.24", "1.25", "", ""},
		"a write with an old API": {written, "1.24", "1.25", finding.Warning, "so that it uses batch/v1"},
		"a write of long ago":     {written, "1.25", "1.26", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			running, _ := apiserver.ParseVersion(test.running)
			next, _ := apiserver.ParseVersion(test.next)
			result, err := judgeHoldings(t.Context(), []holding{test.held}, running, next)
			if err != nil || len(result.Findings) != min(len(test.says), 1) {
				t.Fatalf("got %+v, %v", result.Findings, err)
			}
			for _, found := range result.Findings {
				text := found.Text() + " " + found.Advice()
				if found.Severity != test.severity || !strings.Contains(text, test.says) || !strings.HasPrefix(text, "in "+test.held.name) {
					t.Errorf("got the %s %q, want a %s that says %q", found.Severity, text, test.severity, test.says)
				}
			}
		})
	}
}
