package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// This file has what the commands tell of a release that stays with Helm. All of it only reads.

// diffHelm adds to the outcome what "helm upgrade" would change, or returns what it would be refused for.
func (p installRun) diffHelm(ctx context.Context, history record.HelmHistory) error {
	if err := p.refusalsOfHelm(ctx); err != nil {
		return err
	}
	render, err := p.Check.Helm.Render(ctx, p.view.Cluster, p.release)
	if err != nil {
		return err
	}
	options := p.sourceOptions()
	options.Live = func(_, _ string) (*helm.Live, error) { return render, nil }
	options.Target = &helm.Target{Revision: history.Last().Version + 1, KubeVersion: p.view.Version, Lookup: func(question helm.Question) ([]byte, error) {
		if question.AsDeployed {
			return nil, nil // Helm keeps no value that a chart makes at random
		}
		return render.Lookup(question)
	}}
	install, err := p.loadWith(ctx, options)
	if err != nil {
		return err
	}
	if err := incompleteness(install); err != nil {
		return err
	}
	objects := slices.DeleteFunc(slices.Clone(install.Objects), func(object *manifest.Object) bool {
		return object.Phase != manifest.PhaseMain || helm.IsHook(object)
	})
	upgrade := p.Check.Helm.Upgrade(p.view.Cluster, p.release, history)
	p.outcome.Changes, err = changesOfHelm(ctx, p.view, objects, upgrade.Update)
	for _, object := range upgrade.Pruned(p.view, objects) {
		p.outcome.Changes = append(p.outcome.Changes, Change{Object: object.Ref(), Action: Deleted, Diff: unified(ctx, &object.Unstructured, nil)})
	}
	return cmp.Or(err, p.view.Gaps().Err)
}

// refusalsOfHelm runs the check, and keeps the errors at which Helm itself stops.
func (p installRun) refusalsOfHelm(ctx context.Context) error {
	options := p.Check
	options.Paths, options.Source, options.Version, options.Installer = []string{p.Path}, p.sourceOptions(), p.view.server.Version(), simulate.Helm
	options.Cluster, options.Live = p.view.Cluster, p.view.Cluster
	result, err := check.Run(ctx, options)
	refusals := slices.DeleteFunc(result.Findings, func(found finding.Finding) bool {
		return found.Severity != finding.Error || found.Stage != finding.Render && found.Stage != finding.Apply
	})
	if err != nil || len(refusals) == 0 {
		return err
	}
	return faultOf(refusals...)
}

// changesOfHelm returns how the cluster would change if some objects were sent as Helm sends them.
func changesOfHelm(ctx context.Context, v view, objects []*manifest.Object, updateOf func(*manifest.Object) cluster.Update) ([]Change, error) {
	changes := make([]Change, len(objects))
	err := inParallel(objects, func(i int, object *manifest.Object) (err error) {
		changes[i], err = changeOfHelm(ctx, v, updateOf(object))
		return err
	})
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Action == "" }), err
}

func changeOfHelm(ctx context.Context, v view, update cluster.Update) (Change, error) {
	object := update.Object
	if _, presence := v.Get(object.Key()); presence == cluster.Absent {
		return Change{Object: object.Ref(), Action: Created, Diff: unified(ctx, nil, &object.Unstructured)}, nil
	}
	live := v.InVersion(ctx, object.Ref())
	merged, refused := v.DryRunUpdate(ctx, update)
	switch {
	case refused != nil:
		return Change{}, refusal(object, &apierrors.StatusError{ErrStatus: *refused})
	case live == nil || merged == nil:
		return Change{}, faultOf(rule.RefusedByCluster.New("the cluster gives no dry run of %s", object).About(object, nil).
			WithFix("see that it serves %s, and that this user may get and patch that kind", object.GetAPIVersion()))
	}
	return projection{live: live, merged: merged}.change(ctx)
}

// statusOfHelm is Status for a release of Helm. Its drift is what differs from the manifest of the deployed revision.
func (m *Manager) statusOfHelm(ctx context.Context, release record.Release) (Outcome, finding.Result, error) {
	v, err := m.look(ctx)
	if err != nil {
		return Outcome{}, finding.Result{}, err
	}
	history, err := v.HelmHistory(release)
	if err != nil || history.Current() == nil {
		return Outcome{}, finding.Result{}, cmp.Or(err, fmt.Errorf("%w %s", ErrNoRelease, release))
	}
	last := history.Revisions().Last()
	outcome := Outcome{Revision: last, Summary: fmt.Sprintf("Revision %d of the Helm release %s is %s (%s).", last.Number, release, last.Status, last.Description)}

	options := diagnose.Options{Observed: v.Cluster, Server: v.server, DryRunner: v.Cluster, Releases: v.Cluster}
	if m.Replay {
		options.Caller = v.Cluster
	}
	question := diagnose.Question{Namespace: release.Namespace, Selector: labels.Everything(), Release: release.Name, Record: v.LastRevision(release)}
	result, err := diagnose.Answer(ctx, question, options)
	if err != nil {
		return Outcome{}, finding.Result{}, err
	}

	deployed := withoutFinishedJobs(record.Content{Objects: v.Placed(history.Current().Manifest, release.Namespace)}).Objects
	outcome.Changes, err = changesOfHelm(ctx, v, deployed, func(object *manifest.Object) cluster.Update {
		// With this patch, only a field of the manifest can change.
		return cluster.Update{Object: release.MarkForHelm(object), Manager: record.FieldManager, Previous: object}
	})
	refusals, err := findingsIn(err)
	for _, found := range refusals {
		result.Findings = append(result.Findings, rule.NotChecked.New("drift cannot be told: %s", found.Text()))
	}
	return outcome, result, cmp.Or(err, v.Gaps().Err)
}
