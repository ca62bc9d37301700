package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/generated"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A plan is the content of a revision to be.
type plan struct {
	record.Content
	install       *simulate.Install
	digest, label string
	// lookedUp are the objects of the release that its templates have read.
	lookedUp map[manifest.Key]bool
}

// mostSkippedFiles keeps the list small beside the content in a record's first Secret.
const mostSkippedFiles = 500

func (next plan) skippedFiles() []string {
	var names []string
	for _, file := range next.install.Skipped[:min(len(next.install.Skipped), mostSkippedFiles)] {
		names = append(names, file.ID())
	}
	return names
}

// prepare decides what the run applies, makes that its target, and refuses what must not be applied. It only reads.
// The revision is the last one if the run carries on with that, and otherwise nil.
func (p installRun) prepare(ctx context.Context) (next plan, revision *record.Revision, err error) {
	if next, err = p.plan(ctx); err != nil {
		return next, nil, err
	}
	last, isNew := p.history.Last(), !p.repeatsLast(next)
	content := next.Content
	if !isNew {
		content = p.lastContent()
	}
	if err := p.claim(ctx, content); err != nil {
		return next, nil, err
	}
	if isNew {
		err = p.carryIntoRender(ctx)
		p.target.Replaced = p.replacedValues()
	} else {
		p.carryIntoRevision(last)
	}
	if !isNew && last.Status != record.Failed {
		revision = last
	}
	if err != nil {
		return next, nil, err
	}
	return next, revision, p.refuseSuspect(ctx, next, isNew)
}

// plan renders the next revision.
func (p installRun) plan(ctx context.Context) (next plan, err error) {
	next.lookedUp = map[manifest.Key]bool{}
	next.install, err = p.load(ctx, &helm.Target{
		Revision: p.recorded.NextNumber(), KubeVersion: p.view.Version,
		Lookup: func(question helm.Question) ([]byte, error) { return p.lookup(ctx, question, next.lookedUp) },
	})
	if err != nil {
		return next, err
	}
	if err := incompleteness(next.install); err != nil {
		return next, err
	}
	if next.Content, err = contentOf(next.install); err != nil {
		return next, err
	}
	next.label, next.digest = p.Label, next.install.Digest
	if next.install.Version != "" {
		next.label = p.Settings.Choice.Package + " " + next.install.Version
	}
	if next.digest == "" {
		next.digest, err = next.Digest()
	}
	return next, err
}

// incompleteness refuses an install of which a part could not be read, since that part would be pruned.
func incompleteness(install *simulate.Install) error {
	var faults []finding.Finding
	for _, found := range install.Findings {
		isGap := install.Incomplete && slices.Contains([]string{rule.NotChecked.Name, rule.UnfilledTemplate.Name, rule.TemplateFails.Name}, found.Rule)
		if isGap || found.Severity == finding.Error && found.Rule != rule.ReleaseTooLarge.Name {
			faults = append(faults, found.As(finding.Error))
		}
	}
	switch {
	case len(faults) > 0:
		return faultOf(faults...)
	case install.Incomplete:
		return fmt.Errorf("a part of %s cannot be read; berth check says which", install.Path)
	}
	return nil
}

func contentOf(install *simulate.Install) (record.Content, error) {
	content := record.Content{Generated: append(generated.Values{}, install.Generated...), Chart: install.Chart, CRDs: install.CRDs}
	last := cluster.NewSet(slices.DeleteFunc(slices.Clone(install.Objects), func(object *manifest.Object) bool {
		return object.Phase != manifest.PhaseMain && object.Phase != manifest.PhaseCRDs
	}))
	for _, object := range install.Objects {
		switch {
		case object.Object["sops"] != nil:
			return content, fmt.Errorf("%s%s is encrypted with sops; decrypt it first", object, filesOf(object))
		case object.Phase != manifest.PhaseMain && object.Phase != manifest.PhaseCRDs:
			content.Hooks = append(content.Hooks, withoutServerFields(object))
		case object.GetName() == "":
			return content, faultOf(rule.MissingField.At(object, manifest.Field("metadata"), "%s has no metadata.name, so a release cannot keep track of it", object).WithFix("give it a name"))
		case last.Get(object.Key()) == object: // as with kubectl, the later of two counts
			content.Objects = append(content.Objects, withoutServerFields(object))
		}
	}
	slices.SortStableFunc(content.Hooks, helm.HookOrder)
	if len(content.Objects)+len(content.Hooks) == 0 {
		return content, source.NoObject(install.Path, install.Skipped)
	}
	return content, nil
}

// withoutServerFields lets the output of "kubectl get" be applied.
func withoutServerFields(object *manifest.Object) *manifest.Object {
	clean := &manifest.Object{Unstructured: *object.DeepCopy()}
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(clean.Object, "metadata", key)
	}
	return clean
}

// repeatsLast reports whether a plan has the inputs of the last revision. The run then applies what is recorded,
// so that all stays that the chart has made at random.
func (r *run) repeatsLast(next plan) bool {
	last := r.history.Last()
	if last == nil || last.Digest != next.digest || r.isDamagedAfter(last) {
		return false
	}
	recorded := cluster.NewSet(r.lastContent().Objects)
	return !slices.ContainsFunc(next.Objects, func(object *manifest.Object) bool {
		before := recorded.Get(object.Key())
		// The digest does not see the release's own objects, such as a password that someone has since changed.
		isEdited := next.lookedUp[object.Key()] && before != nil && !isSameInput(before, object)
		// A Job that is named anew for each revision is meant to run again.
		return isEdited || last.Status == record.Failed && before == nil && runsCode(object)
	})
}

// isSameInput compares a Secret by what it holds, since a value that was carried over moves from stringData to data.
func isSameInput(a, b *manifest.Object) bool {
	if a.GroupKind() != kube.Secret {
		return reflect.DeepEqual(a.Object, b.Object)
	}
	return maps.EqualFunc(a.Entries(), b.Entries(), func(a, b manifest.Entry) bool { return a.Text == b.Text })
}
