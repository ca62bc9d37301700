package gitops

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source"
)

// An expansion renders all that one root reaches, in rounds. Within a round, renders only read it.
type expansion struct {
	*Plan
	root *root
	territory
	// isTouched means, for a probe, that its clusters may differ in the other revision.
	isProbe, isTouched bool

	units, pending []*Unit
	// known are the objects so far, and apis what their CRDs define.
	known     map[address]*manifest.Object
	isDefined map[address]bool
	apis      []string
	// reached has the identity of each file that was read.
	reached map[string]bool
	trees   memo.Map[string, artifact]
}

// An address is that of an object among several clusters.
type address struct {
	destination string
	manifest.Key
}

// A patience says what a render waits for, since another one may bring it.
type patience int

const (
	forAll patience = iota
	forSources
	forNothing
)

// mostUnits ends a set of GitOps objects that make new ones without end.
const mostUnits = 10_000

func (p *Plan) newExpansion(r *root) *expansion {
	e := &expansion{Plan: p, root: r, known: map[address]*manifest.Object{}, isDefined: map[address]bool{}, reached: map[string]bool{}}
	for _, object := range r.beside {
		e.known[address{Key: object.Key()}] = object
	}
	e.enqueue(r.seeds, nil)
	return e
}

func (e *expansion) enqueue(objects []*manifest.Object, parent *Unit) {
	for _, object := range objects {
		at := address{parent.destinationOrHome(), object.Key()}
		if IsGitOpsObject(object) && !e.isDefined[at] && (parent == nil || !e.root.guessesAt(object)) {
			e.isDefined[at] = true
			e.pending = append(e.pending, newUnit(object, parent))
		}
	}
}

func (e *expansion) run(ctx context.Context) error {
	for level := forAll; len(e.pending) > 0; level++ {
		done, err := e.round(ctx, level)
		if err != nil {
			return err
		} else if len(e.units) > mostUnits {
			return errors.New("the Flux and Argo CD objects below " + e.root.name + " make more than 10,000 installs")
		}
		for _, r := range done {
			e.add(r)
			level = forAll - 1
		}
	}
	return nil
}

func (e *expansion) round(ctx context.Context, level patience) (done []*render, err error) {
	renders := make([]*render, len(e.pending))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, u := range e.pending {
		renders[i] = &render{expansion: e, Unit: newUnit(u.GitOpsObject, u.parent), patience: level}
		group.Go(func() error { return renders[i].run(ctx) })
	}
	err = group.Wait()
	e.pending = nil
	for _, r := range renders {
		if r.isBlocked {
			e.pending = append(e.pending, r.Unit)
		} else {
			done = append(done, r)
		}
	}
	return done, err
}

func (e *expansion) add(r *render) {
	u := r.Unit
	u.Objects = homed(u.Objects, u.Namespace)
	u.Relocate = e.relocation(u)
	e.units, e.apis = append(e.units, u), append(e.apis, manifest.DefinedAPIs(u.Objects)...)
	for _, object := range e.placed(u.Install) {
		e.known[address{u.destination, object.Key()}] = object
	}
	for _, file := range r.files {
		e.reached[disk.Identity(e.original(file))] = true
	}
	e.isTouched = e.isTouched || r.mayDiffer
	e.enqueue(u.Objects, u)
}

func (p *Plan) placed(install *source.Install) []*manifest.Object {
	return homed(simulate.NewInstall(install, "", p.options.Server).Objects, install.Namespace)
}

// homed gives a namespace to the objects of the controllers that have none.
func homed(objects []*manifest.Object, namespace string) []*manifest.Object {
	if namespace == "" {
		return objects
	}
	objects = slices.Clone(objects)
	for i, object := range objects {
		if isOfController(object) && object.GetNamespace() == "" {
			objects[i] = &manifest.Object{Unstructured: *object.DeepCopy(), Origin: object.Origin, Phase: object.Phase}
			objects[i].SetNamespace(namespace)
		}
	}
	return objects
}

// lookUp tries the repository first, since that is what the cluster will hold.
func (e *expansion) lookUp(at address) *manifest.Object {
	object := e.known[at]
	if object == nil && !e.root.isBootstrap {
		object = cmp.Or(e.env.Get(at.Key), e.unplaced(at))
	}
	return object
}

// unplaced finds an object beside the root where it, or the one that names it, has no namespace: whatever applies the two gives them one.
func (e *expansion) unplaced(at address) *manifest.Object {
	for _, object := range e.root.beside {
		isUnplaced := at.Namespace == "" || object.GetNamespace() == ""
		if isUnplaced && object.GroupKind() == at.GroupKind && object.GetName() == at.Name {
			return object
		}
	}
	return nil
}

func (e *expansion) viewOf(destination string) cluster.View {
	if destination != "" {
		return cluster.Any()
	}
	return e.root.view
}
