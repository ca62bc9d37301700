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

// checkWritten judges the manifests of a sitting as "berth check" would, as far as they are a whole install.
func checkWritten(ctx context.Context, sitting *paste.Sitting, server *apiserver.Server) []finding.Finding {
	if len(sitting.Written) == 0 {
		return nil
	}
	isWhole := !sitting.HasCutManifest && slices.ContainsFunc(sitting.Written, func(object *manifest.Object) bool { return object.GroupKind() == kube.Namespace })
	read := &source.Install{Kind: source.Manifests, Result: plain.Result{Objects: sitting.Written, Incomplete: sitting.HasCutManifest}}
	server = server.With(sitting.Written)
	scene := simulate.NewScene(simulate.NewInstall(read, "", server), simulate.Surroundings{Cluster: cluster.Any(), Server: server})
	findings, _ := scene.Apply(ctx)
	var kept []finding.Finding
	for _, found := range slices.Concat(findings, scene.RunPods(ctx), checks.Run(scene)) {
		switch {
		case found.Severity == finding.Note:
		case isWhole:
			kept = append(kept, found)
		// People leave out what they think does not matter, and the release of their cluster is not known.
		case !slices.Contains(ofLittleUse, found.Rule) && isShown(scene, found):
			kept = append(kept, found.Doubted("this goes by the manifest as it was pasted"))
		}
	}
	return kept
}

var ofLittleUse = []string{apiserver.MissingField.Name, apiserver.RemovedAPI.Name, apiserver.UnavailableAPI.Name, apiserver.UnavailableField.Name, simulate.DuplicateObject.Name}

// isShown reports whether a finding is about a value that was written, and is no placeholder.
func isShown(scene *simulate.Scene, found finding.Finding) bool {
	object := scene.Own(found.Object.Key())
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
