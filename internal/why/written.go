package why

import (
	"context"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/plain"
)

// checkWritten judges the manifests of a capture as "berth check" would, as far as they are a whole install.
func checkWritten(ctx context.Context, capture *paste.Capture, server *apiserver.Server) []finding.Finding {
	if len(capture.Written) == 0 {
		return nil
	}
	isWhole := !capture.HasCutManifest && slices.ContainsFunc(capture.Written, func(object *manifest.Object) bool { return object.GroupKind() == kube.Namespace })
	read := &source.Install{Kind: source.Manifests, Result: plain.Result{Objects: capture.Written, Incomplete: capture.HasCutManifest}}
	server = server.With(capture.Written)
	simulated := simulate.NewCluster(simulate.NewInstall(read, "", server), simulate.Environment{Cluster: cluster.Any(), Server: server})
	findings, _ := simulated.Apply(ctx)
	var kept []finding.Finding
	for _, found := range slices.Concat(findings, simulated.RunPods(ctx), checks.Run(simulated)) {
		switch {
		case found.Severity == finding.Note:
		case isWhole:
			kept = append(kept, found)
		// People leave out what they think does not matter, and the release of their cluster is not known.
		case !slices.Contains(ofLittleUse, found.Rule) && isShown(simulated, found):
			kept = append(kept, found.Doubted("this goes by the manifest as it was pasted"))
		}
	}
	return kept
}

var ofLittleUse = []string{apiserver.MissingField.Name, apiserver.RemovedAPI.Name, apiserver.UnavailableAPI.Name, apiserver.UnavailableField.Name, simulate.DuplicateObject.Name}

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
	return isWritten && (!isMap || found.Rule != apiserver.InvalidValue.Name) && object.GroupKind() != kube.Secret
}

var placeholder = regexp.MustCompile(`(?i)[<$*]|xxx|redacted|\.\.\.`)
