package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// Installed judges what is on a cluster by another Kubernetes, release by release. The empty namespace stands for all.
// The zero version is the one after the cluster's.
func Installed(ctx context.Context, connected *live.Cluster, namespace string, next apiserver.Version) (finding.Result, error) {
	running, err := apiserver.ParseVersion(connected.Version)
	if err == nil && next == (apiserver.Version{}) {
		next, err = apiserver.ParseVersion(fmt.Sprintf("1.%d", running.Minor()+1))
	}
	if err != nil {
		return finding.Result{}, err
	}
	if next.Minor() < running.Minor() {
		return finding.Result{}, fmt.Errorf("--kubernetes-version %s is older than the cluster, which runs %s", next, running)
	}
	if _, presence := connected.Get(kube.Key(kube.Namespace, "", namespace)); namespace != "" && presence == cluster.Absent {
		return finding.Result{}, fmt.Errorf("there is no namespace %s", namespace)
	}
	holdings, notes, err := holdingsOn(ctx, connected, namespace, next)
	if err != nil {
		return finding.Result{}, err
	}
	result, err := judgeHoldings(ctx, holdings, running, next)
	if next.Minor() > apiserver.Newest.Minor() {
		notes = append(notes, rule.NotChecked.New("what changes after Kubernetes %s was not checked: Berth knows no later one", apiserver.Newest).
			WithFix("upgrade Berth"))
	}
	gaps := connected.Gaps()
	result.Findings = slices.Concat(result.Findings, notes, gaps.Notes())
	return result, cmp.Or(err, gaps.Err, ctx.Err())
}

// holdingsOn fails without the records of releases, since a clean report would then mislead.
func holdingsOn(ctx context.Context, connected *live.Cluster, namespace string, next apiserver.Version) ([]holding, []finding.Finding, error) {
	ofHelm, err := helmHoldings(ctx, connected, namespace)
	if err != nil {
		return nil, nil, err
	}
	ofBerth, notes, err := berthHoldings(ctx, connected, namespace)
	if err != nil {
		return nil, nil, err
	}
	holdings := slices.Concat(ofHelm, ofBerth)
	var objects []*manifest.Object
	for _, held := range holdings {
		objects = append(objects, held.objects...)
	}
	redact.From(ctx).AddObjects(objects...)
	released := cluster.NewSet(objects)
	isReleased := func(key manifest.Key) bool { return released.Get(key) != nil }
	return append(holdings, looseHoldings(connected, namespace, next.Minor(), isReleased)...), notes, nil
}

// judgeHoldings reports what the next Kubernetes finds and the running one does not, and each API that is gone already.
func judgeHoldings(ctx context.Context, holdings []holding, running, next apiserver.Version) (result finding.Result, err error) {
	// A process acts as one Kubernetes at a time.
	server, err := apiserver.New(running)
	if err != nil {
		return result, err
	}
	before := make([][]finding.Finding, len(holdings))
	for i, held := range holdings {
		before[i] = held.submit(ctx, server)
	}
	if server, err = apiserver.New(next); err != nil {
		return result, err
	}
	for i, held := range holdings {
		var findings []finding.Finding
		for _, found := range held.submit(ctx, server) {
			isOld := slices.ContainsFunc(before[i], func(old finding.Finding) bool { return old.Cause() == found.Cause() })
			if !isOld || found.Is(rule.RemovedAPI) {
				findings = append(findings, held.withFix(found, isOld))
			}
		}
		for _, found := range inOrder(slices.Concat(findings, held.chartFindings(next), held.writeFindings(running, next))) {
			if held.release != (record.Release{}) {
				found.Release = held.release.String()
			}
			result.Findings = append(result.Findings, found.Introduced("in "+held.name+", "))
		}
		result.Counts.Installs++
		result.Counts.Objects += len(held.objects) + len(held.writtenObjects())
	}
	return result, nil
}

func (h holding) submit(ctx context.Context, server *apiserver.Server) []finding.Finding {
	read := &source.Install{Kind: source.Manifests, Settings: source.Settings{Namespace: h.release.Namespace}}
	read.Objects = h.objects
	install := simulate.NewInstall(read, h.installer, server)
	findings, _ := simulate.NewCluster(install, simulate.Environment{Cluster: cluster.Any(), Server: server}).Apply(ctx)
	return slices.DeleteFunc(findings, func(found finding.Finding) bool { return found.Severity == finding.Note })
}

// withFix says where the change is made, and when.
func (h holding) withFix(found finding.Finding, isBrokenAlready bool) finding.Finding {
	if h.installer != simulate.Helm {
		return found.WithFix("in its source, %s; then apply it again", found.Advice())
	}
	isHook := slices.ContainsFunc(h.objects, func(object *manifest.Object) bool {
		return object.Ref() == found.Object && object.Phase != manifest.PhaseMain
	})
	switch {
	case isHook:
		found = found.Doubted("it is a hook, which Helm takes from the stored release only for a rollback or an uninstall")
	case isBrokenAlready:
		return found.WithRemark("Helm reads the stored manifest first, so it cannot upgrade this release on the cluster as it is").
			WithFix("rewrite the stored manifest with the plugin helm-mapkubeapis, and upgrade to a newer chart than %s", h.chart)
	case found.Is(rule.RemovedAPI):
		found = found.WithRemark("Helm reads the stored manifest first, so from then on it cannot upgrade this release, even to a chart without that")
	}
	return found.WithFix("before the cluster, upgrade the release from %s to a chart or values with this change: %s", h.chart, found.Advice())
}

func (h holding) chartFindings(next apiserver.Version) []finding.Finding {
	fits := func(patch string) bool { return chartutil.IsCompatibleRange(h.kubeVersion, next.String()+patch) }
	if h.kubeVersion == "" || fits(".0") || fits(".99") {
		return nil
	}
	return []finding.Finding{rule.InvalidChart.New("the chart %s needs Kubernetes %s, so Helm refuses it on %s", h.chart, h.kubeVersion, next).
		WithFix("upgrade the release to a version of the chart that supports %s", next)}
}

// writeFindings are warnings, since a program may have been upgraded after its last write.
func (h holding) writeFindings(running, next apiserver.Version) []finding.Finding {
	var findings []finding.Finding
	for _, w := range h.writes {
		api, isBuiltIn := lifetime.Lookup(schema.FromAPIVersionAndKind(w.object.APIVersion, w.object.Kind))
		if !isBuiltIn || !api.Has(running.Minor()) || api.Has(next.Minor()) {
			continue
		}
		found := rule.RemovedAPI.New("%s has written %s as %s, which Kubernetes 1.%d removes", w.manager, w.object, w.object.APIVersion, api.Until).
			Doubted("that is its last write, and it may have moved on since").
			WithFix("stop using it: no API has taken its place")
		if replacement, isFound := lifetime.Replacement(api.GroupVersionKind, next.Minor()); isFound {
			found = found.WithFix("upgrade %s, or change the manifest that it applies, so that it uses %s", w.manager, replacement.GroupVersion())
		}
		found.Object = w.object
		findings = append(findings, found)
	}
	return findings
}

func (h holding) writtenObjects() map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, w := range h.writes {
		keys[w.object.Key()] = true
	}
	return keys
}
