package check

import (
	"context"
	"fmt"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// An Examination is a check for a program: each finding by itself, and the objects that were judged.
type Examination struct {
	Findings []finding.Finding
	Objects  map[Placed]*manifest.Object
}

// Placed tells apart the objects of one name that different clusters and installs have.
type Placed struct {
	manifest.Key
	// Install names the cluster, or the install that belongs to none.
	Install string
}

// Find returns an object with a key, or nil.
func (e Examination) Find(key manifest.Key) *manifest.Object {
	var first Placed
	for placed := range e.Objects {
		if placed.Key == key && (first == Placed{} || placed.Install < first.Install) {
			first = placed
		}
	}
	return e.Objects[first]
}

// Examine is Run without folding the findings that read alike.
func Examine(ctx context.Context, options Options) (Examination, error) {
	objects := map[Placed]*manifest.Object{}
	options.observe = func(head *survey) {
		for _, g := range head.groups {
			for _, install := range g.installs {
				group := g.name
				if g.cluster == nil {
					group = fmt.Sprintln(install.Path, install.Release, install.Instance, install.Variant.File)
				}
				for _, object := range install.Objects {
					objects[Placed{object.Key(), group}] = object
				}
			}
		}
	}
	result, err := Run(ctx, options)
	return Examination{result.Findings, objects}, err
}
