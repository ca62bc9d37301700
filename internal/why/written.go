package why

import (
	"context"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/plain"
)

// checkWritten runs the rules of "berth check" on the manifests of a report that have not been on a cluster.
func checkWritten(ctx context.Context, capture *paste.Capture, server *apiserver.Server) []finding.Finding {
	findings := checkFragments(capture, server)
	if len(capture.Written) == 0 {
		return findings
	}
	isCut := len(capture.Fragments) > 0
	isWhole := !isCut && slices.ContainsFunc(capture.Written, func(object *manifest.Object) bool { return object.GroupKind() == kube.Namespace })
	read := &source.Install{Kind: source.Manifests, Result: plain.Result{Objects: capture.Written, Incomplete: isCut}}
	server = server.With(capture.Written)
	simulated := simulate.NewCluster(simulate.NewInstall(read, "", server), simulate.Environment{Cluster: cluster.Any(), Server: server})
	refused, _ := simulated.Apply(ctx)
	for _, found := range slices.Concat(refused, simulated.RunPods(ctx), checks.RunWhere(simulated, func(*finding.Rule) bool { return true })) {
		switch {
		case found.Severity == finding.Note:
		case isWhole && explainsRefusal(capture, found):
			findings = append(findings, found.Confirmed())
		case isWhole:
			findings = append(findings, found)
		// People leave out what they think does not matter, and the release of their cluster is not known.
		case !rule.Of(found).NeedsWholeInstall && isShown(simulated, found):
			findings = append(findings, found.Doubted(asPasted))
		}
	}
	return findings
}

const asPasted = "this goes by the manifest as it was pasted"

// explainsRefusal reports whether a prediction has come true: the report shows that the pods of its workload are refused, and not why.
func explainsRefusal(capture *paste.Capture, found finding.Finding) bool {
	object, _ := capture.Get(found.Object.Key())
	if object == nil || !slices.Contains(rule.Of(found).ConfirmedBy, finding.PodsRefused) {
		return false
	}
	failure := kube.ConditionOf(object, appsv1.DeploymentReplicaFailure)
	return failure.IsTrue() && failure.Message == ""
}

// checkFragments looks at the settings of containers in manifests that were cut, which tell nothing by what they lack.
func checkFragments(capture *paste.Capture, server *apiserver.Server) []finding.Finding {
	var findings []finding.Finding
	for _, fragment := range capture.Fragments {
		simulated := simulate.Observe([]*manifest.Object{fragment}, simulate.Environment{Cluster: cluster.Any(), Server: server})
		for _, found := range checks.RunWhere(simulated, func(r *finding.Rule) bool { return r == rule.PortSettingDisagrees }) {
			findings = append(findings, found.Doubted(asPasted))
		}
	}
	return findings
}

// isShown reports whether a finding is about a value that was written, and is no placeholder.
func isShown(simulated *simulate.Cluster, found finding.Finding) bool {
	object := simulated.Own(found.Object.Key())
	if object == nil {
		return false
	}
	value, isWritten := manifest.ParsePath(found.Field, object.Object).In(object.Object)
	if text, isText := value.(string); isText {
		return !placeholder.MatchString(text)
	}
	_, isMap := value.(map[string]any)
	return isWritten && (!isMap || !found.Is(rule.InvalidValue)) && object.GroupKind() != kube.Secret
}

var placeholder = regexp.MustCompile(`(?i)[<$*]|xxx|redacted|\.\.\.`)
