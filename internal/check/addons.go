package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/addon"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// An expansion finds the installs that Berth's operator would make of some objects.
type expansion struct {
	options source.Options
	server  *apiserver.Server
	before  cluster.View
	// view has the objects of all installs too.
	view func() cluster.View
	// scratch is made once it is needed, and must last until all findings have their places.
	scratch  string
	installs []*source.Install
	findings []finding.Finding
}

var errNotAtHand = errors.New("is not at hand")

// define makes the CRDs of the AddonKinds among some objects, which have yet to be placed in their namespaces.
func (e *expansion) define(objects []*manifest.Object) {
	e.server = e.server.With(missingDefinitions(e.server, objects))
	for _, object := range objects {
		if object.GroupKind() != addon.OfAddonKind.GroupKind() {
			continue
		}
		object = e.withDefaults(object)
		object.SetNamespace("")
		if kind, err := addon.ReadKind(object); err == nil && e.isValid(object) {
			install := &source.Install{Kind: source.Manifests}
			install.Objects, install.Findings = []*manifest.Object{kind.Definition()}, kind.MappingFaults()
			e.installs, e.server = append(e.installs, install), e.server.With(install.Objects)
		}
	}
}

// expand renders the Addons among some objects, and those of any AddonKind.
func (e *expansion) expand(ctx context.Context, objects []*manifest.Object) error {
	e.view = sync.OnceValue(func() cluster.View { return cluster.With(e.before, objects) })
	for _, object := range objects {
		kind := e.kindOf(object)
		if kind == nil && object.GroupKind() != addon.OfAddon.GroupKind() || !e.isValid(object) {
			continue
		}
		if request, err := addon.RequestOf(e.withDefaults(object), kind); err == nil {
			if err := e.install(ctx, request); err != nil {
				return err
			}
		}
	}
	return nil
}

// kindOf returns the AddonKind that defines an object, or nil.
func (e *expansion) kindOf(object *manifest.Object) *addon.Kind {
	resource, _ := e.server.Resource(object.GroupKind())
	if resource.Definition == nil {
		return nil
	}
	name := resource.Definition.Object.Text(manifest.Field("metadata", "annotations", addon.KindAnnotation))
	if name == "" {
		return nil
	}
	if defining, _ := e.view().Get(kube.Key(addon.OfAddonKind.GroupKind(), "", name)); defining != nil {
		if kind, err := addon.ReadKind(e.withDefaults(defining)); err == nil {
			return kind
		}
	}
	return nil
}

// missingDefinitions returns Berth's own CRDs, for the objects that no other one judges.
func missingDefinitions(server *apiserver.Server, objects []*manifest.Object) []*manifest.Object {
	isOwn := func(object *manifest.Object) bool { return object.GroupKind().Group == addon.OfAddon.Group }
	if _, isKnown := server.Resource(addon.OfAddon.GroupKind()); isKnown || !slices.ContainsFunc(objects, isOwn) {
		return nil
	}
	return addon.Definitions()
}

// isValid is false for an object that is reported anyway, and never reaches the operator.
func (e *expansion) isValid(object *manifest.Object) bool {
	return len(e.server.Submit(apiserver.Request{Object: object, Modes: apiserver.Lenient}).Faults) == 0
}

func (e *expansion) withDefaults(object *manifest.Object) *manifest.Object {
	stored, isCustom := e.server.Read(object).(*unstructured.Unstructured)
	if !isCustom {
		stored = object.DeepCopy()
	}
	return &manifest.Object{Unstructured: *stored, Origin: object.Origin}
}

func (e *expansion) read(_ context.Context, key manifest.Key) (*manifest.Object, error) {
	switch object, presence := e.view().Get(key); {
	case presence == cluster.Absent && simulate.ProviderOn(e.view(), key) == nil:
		return nil, fmt.Errorf("%s %w", key, addon.ErrAbsent)
	case object == nil, object.Object["sops"] != nil:
		return nil, fmt.Errorf("%s %w", key, errNotAtHand)
	default:
		return object, nil
	}
}

func (e *expansion) install(ctx context.Context, request addon.Request) error {
	if remote := request.Remote(); remote != nil {
		var err error
		if request.Downloaded, err = e.options.Cache.Get(ctx, remote); err != nil {
			e.findings = append(e.findings, notDownloaded(request, remote, err))
			return nil
		}
	}
	folder, err := e.newFolder()
	if err != nil {
		return err
	}
	written, err := e.write(ctx, request, folder)
	if err != nil {
		e.findings = append(e.findings, explain(request, err))
		return nil
	}
	options := e.options
	options.Bounds, options.Progress = bounds.Source(folder), nil
	options.Settings = func(string) []source.Settings { return []source.Settings{written.Settings} }
	read, err := source.Load(ctx, []string{written.Path}, options)
	if err == nil {
		_, err = read.Only("the source", written.Settings.Values)
	}
	if err != nil {
		e.findings = append(e.findings, written.Relocate(request.Explain(err)))
		return ctx.Err()
	}
	read.Installs[0].Relocate = func(found finding.Finding) (finding.Finding, bool) { return written.Relocate(found), true }
	e.installs = append(e.installs, read.Installs[0])
	return nil
}

func (e *expansion) write(ctx context.Context, request addon.Request, folder string) (*addon.Written, error) {
	inputs, err := request.Gather(ctx, e.read)
	if err != nil {
		return nil, err
	}
	return inputs.Write(ctx, folder)
}

func notDownloaded(request addon.Request, remote fetch.Remote, err error) finding.Finding {
	spec := manifest.Field("spec")
	if errors.Is(err, fetch.ErrNotCached) {
		return rule.NotChecked.AtKey(request.Object, spec, "what %s installs is not checked: %s is not in the cache", request.Object, remote).
			Within(rule.NotFetched, remote.String())
	}
	return rule.DownloadFails(remote, err).About(request.Object, nil).In(request.Locate(spec, manifest.AtKey))
}

func explain(request addon.Request, err error) finding.Finding {
	switch {
	case errors.Is(err, errNotAtHand):
		return rule.NotChecked.AtKey(request.Object, manifest.Field("spec"), "what %s installs is not checked: %s", request.Object, err)
	case errors.Is(err, addon.ErrAbsent):
		return request.Explain(err).As(finding.Warning)
	}
	return request.Explain(err)
}

func (e *expansion) newFolder() (folder string, err error) {
	if e.scratch == "" {
		if e.scratch, err = source.NewRoot(); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(e.scratch, "")
}

func (e *expansion) close() {
	if e.scratch != "" {
		_ = os.RemoveAll(e.scratch) // the system clears what is left
	}
}
