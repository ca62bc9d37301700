// Package rendered holds the objects that some paths come to, by cluster and install. It narrows them, hides their
// secrets, and compares two revisions of them.
package rendered

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Place is an install in a cluster. Its JSON form is part of Berth's interface.
type Place struct {
	// Cluster is empty for an install that neither Flux nor Argo CD deploys.
	Cluster string `json:"cluster,omitempty"`
	// Install is the GitOps object, as in "HelmRelease shop/web", or else the path, as in "chart charts/web".
	Install string `json:"install"`
}

func (p Place) String() string {
	if p.Cluster == "" {
		return p.Install
	}
	return p.Install + " in " + p.Cluster
}

// An Install is what one chart, kustomization, GitOps object or set of manifests renders to.
type Install struct {
	Place
	// ID is the same in each revision, and unique in the cluster.
	ID string
	// Names are the other words that select it: its name, its path and its release.
	Names []string
	// GitOpsObject is the zero key for an install of no cluster.
	GitOpsObject manifest.Key
	// IsVariant means that Berth has chosen its values, from the files beside a chart.
	IsVariant bool
	// Objects are in the order in which they are applied.
	Objects []*manifest.Object
	// Incomplete means that it may have more objects, and Findings say what could not be rendered.
	Incomplete bool
	Findings   []finding.Finding
	// Inputs, of one that is incomplete, is a digest that tells whether a change touches it.
	Inputs string
	// Pruned has those objects of an earlier revision that the installer is known to delete.
	Pruned map[manifest.Key]bool
}

// HasFailed reports whether the installer could not render it either.
func (i *Install) HasFailed() bool {
	return finding.Result{Findings: i.Findings}.Reaches(finding.Error)
}

// Unknown stands for a value that only the cluster has, such as that of a variable from a Secret.
const Unknown = "(unknown)"
