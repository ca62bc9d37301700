package gitops

import (
	"os"

	"github.com/berth-dev/berth/internal/manifest"
)

// expand fills in the build environment of one of an Application's sources. Argo CD puts nothing in place of any other $NAME.
func (r *render) expand(source manifest.Path, text string) string {
	d := r.GitOpsObject
	environment := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   d.GetName(),
		"ARGOCD_APP_NAMESPACE":              d.Text(spec("destination", "namespace")),
		"ARGOCD_APP_PROJECT_NAME":           d.Text(spec("project")),
		"ARGOCD_APP_REVISION":               standIn,
		"ARGOCD_APP_REVISION_SHORT":         standIn,
		"ARGOCD_APP_REVISION_SHORT_8":       standIn,
		"ARGOCD_APP_SOURCE_REPO_URL":        d.Text(source.Child("repoURL")),
		"ARGOCD_APP_SOURCE_PATH":            d.Text(source.Child("path")),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": d.Text(source.Child("targetRevision")),
	}
	expanded := os.Expand(text, func(name string) string { return environment[name] })
	r.hasStandIns = r.hasStandIns || hasStandIn(expanded)
	return expanded
}

// expandEach returns the map at a field of a source with its values expanded, or nil.
func (r *render) expandEach(source, field manifest.Path) any {
	written := r.GitOpsObject.Block(field)
	if written == nil {
		return nil
	}
	expanded := map[string]any{}
	for key, value := range written {
		if expanded[key] = value; r.GitOpsObject.Text(field.Child(key)) != "" {
			expanded[key] = r.expand(source, r.GitOpsObject.Text(field.Child(key)))
		}
	}
	return expanded
}
