package gitops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A render is one try at making a unit.
type render struct {
	*expansion
	*Unit
	patience patience
	// isBlocked means that it has ended for want of something that may yet come.
	isBlocked bool
	// lacksObject means that it has looked for one in vain.
	lacksObject bool
	// For a probe, isUnbuilt means that it has done without its objects, and mayDiffer that the other revision may render it otherwise.
	isUnbuilt, mayDiffer bool
	// files are those that it has read.
	files []string
	// repackaging is what Flux changes in the chart.
	repackaging helm.Repackaging
}

// errStopped ends a render that has said why.
var errStopped = errors.New("the render has stopped")

func (r *render) run(ctx context.Context) (err error) {
	switch kind := r.GitOpsObject.GroupKind(); {
	case r.isProbe:
		err = r.probe(ctx)
	case kind == kube.Kustomization:
		err = r.kustomization(ctx)
	case kind == kube.FluxRelease:
		err = r.helmRelease(ctx)
	case kind == kube.Application:
		err = r.application(ctx)
	case kind == resourceSetKind:
		err = r.resourceSet(ctx)
	default:
		err = r.applicationSet(ctx)
	}
	if err != nil && !errors.Is(err, errStopped) {
		err = r.stop(rule.SourceUnavailable.AtKey(r.GitOpsObject, r.subject, "%s cannot be rendered: %s", r.GitOpsObject, finding.Brief(err.Error())).WithFix("correct what the message names"))
	}
	r.Incomplete = r.Incomplete || err != nil
	return ctx.Err()
}

// leaveOut reports a part that cannot be rendered. The rest is still judged.
func (r *render) leaveOut(why finding.Finding) {
	r.Findings, r.Incomplete = append(r.Findings, why), true
}

func (r *render) stop(why finding.Finding) error {
	if r.isGuess && why.Severity != finding.Note {
		return r.skip(r.subject, "Berth cannot tell whether %s makes it with these parameters", r.parent.GitOpsObject)
	}
	r.leaveOut(why)
	return errStopped
}

// skip stops with a note.
func (r *render) skip(field manifest.Path, format string, args ...any) error {
	return r.stop(rule.NotChecked.AtKey(r.GitOpsObject, field, "what %s installs is not checked: %s", r.GitOpsObject, fmt.Sprintf(format, args...)).
		Within(rule.NotRendered, r.GitOpsObject.String()))
}

// find returns nil for an object that is nowhere. The cluster words that later, once it is known what else there is.
func (r *render) find(holder *manifest.Object, block manifest.Path, key manifest.Key, waits patience) *manifest.Object {
	at := address{r.home, key}
	if object := r.lookUp(at); object != nil {
		return object
	}
	r.lacksObject = true
	if r.patience <= waits {
		r.isBlocked = true
		return nil
	}
	object, _ := r.viewOf(r.home).Get(key)
	if object == nil && !holder.IsTrue(block.Child("optional")) {
		r.missing = append(r.missing, reference{holder, block.Child("name"), at})
	}
	return object
}

func (r *render) download(ctx context.Context, remote fetch.Remote, holder *manifest.Object, field manifest.Path) (string, error) {
	path, err := r.options.Source.Cache.Get(ctx, remote)
	switch {
	case errors.Is(err, fetch.ErrNotCached):
		return "", r.stop(rule.NotChecked.AtKey(r.GitOpsObject, r.subject, "what %s installs is not checked: %s is not in the cache", r.GitOpsObject, remote).
			Within(rule.NotFetched, fmt.Sprint(remote)))
	case err != nil:
		place := holder.Locate(field, manifest.AtValue)
		return "", r.stop(rule.DownloadFails(remote, err).About(r.GitOpsObject, nil).In(place))
	}
	return path, nil
}

// addCommonMetadata sets the labels and annotations that Flux gives each object.
func (r *render) addCommonMetadata() {
	common := &manifest.Object{}
	if common.Object = map[string]any{"metadata": r.GitOpsObject.Block(spec("commonMetadata"))}; len(common.GetLabels())+len(common.GetAnnotations()) == 0 {
		return
	}
	r.Objects = slices.Clone(r.Objects)
	for i, object := range r.Objects {
		changed := &manifest.Object{Unstructured: *object.DeepCopy(), Phase: object.Phase}
		if merged := labels.Merge(object.GetLabels(), common.GetLabels()); len(merged) > 0 {
			changed.SetLabels(merged)
		}
		if merged := labels.Merge(object.GetAnnotations(), common.GetAnnotations()); len(merged) > 0 {
			changed.SetAnnotations(merged)
		}
		r.Objects[i] = r.changedBy(spec("commonMetadata"), object, changed)
	}
}

// changedBy leads from the fields in which an object has changed to a field of the GitOps object.
func (r *render) changedBy(cause manifest.Path, before, after *manifest.Object) *manifest.Object {
	after.Origin = manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		was, wasSet := field.In(before.Object)
		switch is, isSet := field.In(after.Object); is.(type) {
		case map[string]any, []any:
			if !wasSet {
				return r.GitOpsObject.Locate(cause, manifest.AtKey)
			}
		default:
			if isSet && is != was {
				return r.GitOpsObject.Locate(cause, manifest.AtKey)
			}
		}
		return before.Locate(field, part)
	})
	return after
}

// An edit gathers fields of a GitOps object under the keys of a kustomization.
type edit struct {
	*manifest.Object
	gitOpsObject *manifest.Object
	from         map[string]manifest.Path
}

func (r *render) newEdit() edit {
	e := edit{&manifest.Object{}, r.GitOpsObject, map[string]manifest.Path{}}
	e.Object.Object, e.Origin = map[string]any{}, manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		if len(field) == 0 || e.from[field[0].Key] == nil {
			return r.GitOpsObject.Locate(r.subject, manifest.AtKey)
		}
		return r.GitOpsObject.Locate(e.from[field[0].Key].Join(field[1:]), part)
	})
	return e
}

// take copies the fields of a block that have the same name in a kustomization.
func (e edit) take(block manifest.Path, keys ...string) {
	for _, key := range keys {
		value, _ := block.Child(key).In(e.gitOpsObject.Object)
		e.set(key, value, block.Child(key))
	}
}

func (e edit) set(key string, value any, from manifest.Path) {
	if value != nil {
		e.Object.Object[key], e.from[key] = value, from
	}
}

// takeComponents may leave out those that a folder lacks.
func (e edit) takeComponents(block manifest.Path, folder string) {
	var components []any
	for item := range e.gitOpsObject.Items(block.Child("components")) {
		if name := e.gitOpsObject.Text(item); !e.gitOpsObject.IsTrue(block.Child("ignoreMissingComponents")) || disk.Exists(folder+"/"+name) {
			components = append(components, name)
		}
	}
	e.set("components", components, block.Child("components"))
}
