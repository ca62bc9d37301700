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

// A probe is an expansion that only finds the files which a cluster reads. It renders no chart, and
// builds no kustomization whose objects are all leaves. Where that leaves a doubt, the cluster counts as touched.

// A Change is the files that differ in another revision. No chart may be able to read them.
type Change struct {
	// Files are identities.
	Files []string
	// Touches is true of those, and of the folders over them.
	Touches func(path string) bool
}

// probeUntouched returns the probes of the whole roots that read no changed file.
func (p *Plan) probeUntouched(ctx context.Context, whole []*root, installs []*source.Install) (map[*root]*expansion, error) {
	if p.options.Change == nil || len(whole) < 2 {
		return nil, nil
	}
	untouched, reached := map[*root]*expansion{}, map[string]bool{}
	for _, r := range whole {
		e := p.newExpansion(r)
		e.isProbe, e.isTouched = true, p.options.Change.isUsedBy(r.folder)
		if err := e.run(ctx); err != nil {
			return nil, err
		}
		maps.Copy(reached, e.reached)
		if !e.isTouched {
			untouched[r] = e
		}
	}
	// What no probe has come to may yet be deployed in any cluster, by a Kustomization that a chart makes.
	if p.options.Change.goesBeyond(reached, installs) {
		return nil, nil
	}
	return untouched, nil
}

// goesBeyond reports whether a changed file, or an install that uses one, is not among some files that are reached.
func (c *Change) goesBeyond(reached map[string]bool, installs []*source.Install) bool {
	isMissed := func(path string) bool { return !reached[disk.Identity(ownFile(path))] && c.isUsedBy(path) }
	return slices.ContainsFunc(c.Files, func(file string) bool { return !reached[file] && disk.Exists(file) }) ||
		slices.ContainsFunc(installs, func(install *source.Install) bool {
			return install.IsOfHelmfile || slices.ContainsFunc(install.Paths(), isMissed)
		})
}

// isUsedBy takes a file, a chart or a kustomization.
func (c *Change) isUsedBy(path string) (isUsed bool) {
	kustomize.Reach([]string{path}, func(used string) bool {
		isUsed = isUsed || c.Touches(used)
		return !isUsed
	})
	return isUsed
}

// probe follows a Flux Kustomization, passes over a HelmRelease, and doubts any other GitOps object.
func (r *render) probe(ctx context.Context) (err error) {
	switch r.GitOpsObject.GroupKind() {
	case kube.FluxRelease:
	case kube.Kustomization:
		err = r.kustomization(ctx)
	default:
		r.mayDiffer = true
	}
	// An object that is not found may be in what was left unbuilt, and its variables may lead anywhere.
	lacksVariables := r.lacksObject && !r.isUnbuilt
	// The files of an artifact are copies, and the units for another destination are judged beside those of other roots.
	r.mayDiffer = r.mayDiffer || lacksVariables || r.output != nil || r.destination != ""
	return err
}

// probeKustomization decides whether a probe must build it.
func (r *render) probeKustomization(unbuilt kustomize.Unbuilt) {
	r.isUnbuilt = unbuilt.HasOnly(IsLeaf)
	r.mayDiffer = r.mayDiffer || unbuilt.HasPlugins() // which may read any file
}

// noteUse is told of each path that a render needs, whether or not it exists.
func (r *render) noteUse(path string) {
	r.mayDiffer = r.mayDiffer || r.isProbe && r.options.Change.Touches(path)
}
