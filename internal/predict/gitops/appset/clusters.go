package appset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Cluster is what a Secret registers with Argo CD.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

// local is the cluster that Argo CD runs on, unless a Secret gives it another name or labels.
var local = Cluster{Name: "in-cluster", Server: "https://kubernetes.default.svc"}

type clustersGenerator struct {
	Selector metav1.LabelSelector `json:"selector"`
	Values   map[string]string    `json:"values"`
	FlatList bool                 `json:"flatList"`
}

func (r *run) clusters(g *clustersGenerator, at manifest.Path) ([]set, error) {
	r.addGap(at, "Berth knows only the clusters whose Secrets are in the repository")
	if g.FlatList {
		return nil, ErrUnknown
	}
	known, err := r.world.Clusters()
	if err != nil {
		return nil, err
	}
	known = slices.DeleteFunc(known, func(c Cluster) bool { return !selects(&g.Selector, c.Labels) })
	registered := len(known)
	selectsAll := len(g.Selector.MatchLabels)+len(g.Selector.MatchExpressions) == 0
	if selectsAll && !slices.ContainsFunc(known, func(c Cluster) bool { return c.Server == local.Server }) {
		known = append(known, local)
	}
	var sets []set
	for i, c := range known {
		s := set{r.clusterParameters(c), i >= registered}
		if err := r.addValues(s.parameters, g.Values); err == nil {
			sets = append(sets, s)
		} else if !s.isGuess {
			return nil, templateFault(at.Child("values"), err)
		}
	}
	return sets, nil
}

func (r *run) clusterParameters(c Cluster) parameters {
	metadata := map[string]any{}
	if len(c.Labels) > 0 {
		metadata["labels"] = c.Labels
	}
	if len(c.Annotations) > 0 {
		metadata["annotations"] = c.Annotations
	}
	p := parameters{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project, "metadata": metadata}
	if !r.GoTemplate {
		return p.flattened()
	}
	return p
}
