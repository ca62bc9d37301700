package gitops

import (
	"context"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// An outline is an expansion that only finds the files which a cluster reads. It renders no chart, and
// builds no kustomization whose objects are all leaves. Where that leaves a doubt, the cluster counts as touched.

// outlineUntouched returns the outlines of the whole roots that read no changed file.
func (p *Plan) outlineUntouched(ctx context.Context, whole []*root, installs []*source.Install) (map[*root]*expansion, error) {
	if p.options.IsChanged == nil || len(whole) < 2 {
		return nil, nil
	}
	untouched, seen := map[*root]*expansion{}, &Plan{read: map[string]bool{}}
	for _, r := range whole {
		e := p.newExpansion(r)
		e.isOutline, e.isTouched = true, p.usesChanged(r.folder)
		if err := e.run(ctx); err != nil {
			return nil, err
		}
		if maps.Copy(seen.read, e.reached); !e.isTouched {
			untouched[r] = e
		}
	}
	// A chart may make the Kustomization that deploys such an install, in any cluster.
	isTouched := func(install *source.Install) bool {
		return install.IsOfHelmfile || slices.ContainsFunc(install.Paths(), p.usesChanged)
	}
	if slices.ContainsFunc(seen.Unreached(installs), isTouched) {
		return nil, nil
	}
	return untouched, nil
}

// usesChanged takes a file, a chart or a kustomization.
func (p *Plan) usesChanged(path string) (uses bool) {
	isSeen := map[string]bool{}
	kustomize.Reach(path, func(used string) bool {
		id := disk.Identity(used) // links may go round
		isNew := !isSeen[id]
		isSeen[id], uses = true, uses || p.options.IsChanged(used)
		return isNew && !uses
	})
	return uses
}

// outline is run for an outline.
func (r *render) outline(ctx context.Context) (err error) {
	switch r.GitOpsObject.GroupKind() {
	case kube.FluxRelease:
	case kube.Kustomization:
		err = r.kustomization(ctx)
	default:
		r.mayDiffer = true
	}
	// The files of an artifact are copies, and the units for another destination are judged beside those of other roots.
	r.mayDiffer = r.mayDiffer || r.lacksObject || r.output != nil || r.destination != ""
	return err
}

// isLeftUnbuilt reports whether an outline can do without the objects of a kustomization, and so without its variables.
func (r *render) isLeftUnbuilt(unbuilt kustomize.Unbuilt) bool {
	if !r.isOutline {
		return false
	}
	if !unbuilt.HasOnly(IsLeaf) {
		r.mayDiffer = r.mayDiffer || unbuilt.HasPlugins() // which may read any file
		return false
	}
	r.lacksObject = false
	return true
}

// noteUse is told of each path that a render needs, whether or not it exists.
func (r *render) noteUse(path string) {
	r.mayDiffer = r.mayDiffer || r.isOutline && r.options.IsChanged(path)
}
