package gitops

import (
	"encoding/json"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/predict/gitops/appset"
	"github.com/berth-dev/berth/internal/predict/gitops/resourceset"
	"github.com/berth-dev/berth/internal/source"
)

// The templates of an ApplicationSet and of a ResourceSet may loop without end, so they run in a child. Each job is JSON.
var (
	applicationSetTask = sandbox.Task[[]byte, generatorQuestion, appset.Result]{Name: "applications", IsReusable: true, Work: generateApplications}
	resourceSetTask    = sandbox.Task[[]byte, bool, resourceset.Result]{Name: "resources", IsReusable: true, Work: renderResources}
)

// ServeIfChild does a part of a Make or a Load and exits, if this process was started to do so.
func ServeIfChild() {
	source.ServeIfChild()
	applicationSetTask.Serve()
	resourceSetTask.Serve()
}

func renderResources(job []byte, _ sandbox.Oracle[bool]) (resourceset.Result, error) {
	var set resourceset.Set
	if err := json.Unmarshal(job, &set); err != nil {
		return resourceset.Result{}, err
	}
	return set.Render(), nil
}

func generateApplications(job []byte, ask sandbox.Oracle[generatorQuestion]) (appset.Result, error) {
	var written appset.Spec
	if json.Unmarshal(job, &written) != nil {
		return appset.Result{Gaps: []appset.Gap{{Field: spec(), Reason: "a field of its spec has the wrong type"}}}, nil
	}
	return appset.Generate(written, parentWorld(ask))
}

// A generatorQuestion asks for the entries of a repository or, without a query, for the clusters.
// An empty answer means that they are not known.
type generatorQuestion struct{ Git *appset.GitQuery }

// parentWorld is the appset.World of a child, which reads no file itself.
type parentWorld sandbox.Oracle[generatorQuestion]

func (w parentWorld) Git(query appset.GitQuery) ([]appset.GitEntry, error) {
	return decodeAnswer[[]appset.GitEntry](w(generatorQuestion{Git: &query}))
}

func (w parentWorld) Clusters() ([]appset.Cluster, error) {
	return decodeAnswer[[]appset.Cluster](w(generatorQuestion{}))
}

func decodeAnswer[T any](answer []byte, err error) (T, error) {
	var value T
	switch {
	case err != nil:
		return value, err
	case len(answer) == 0:
		return value, appset.ErrUnknown
	}
	err = json.Unmarshal(answer, &value)
	return value, err
}
