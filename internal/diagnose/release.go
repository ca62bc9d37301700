package diagnose

import (
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// diagnoseRelease examines the objects of a release of Helm or Berth. Without its record, it finds them by their marks.
func (d *Diagnoser) diagnoseRelease(ctx context.Context, namespace, name string, stored *cluster.Revision) (finding.Result, error) {
	objects := where(d.everything(namespace, labels.Everything()), func(object *manifest.Object) bool {
		annotations := object.GetAnnotations()
		isHook := annotations[releasev1.HookAnnotation] != "" && object.GetLabels()["app.kubernetes.io/instance"] == name
		return annotations[record.HelmNameAnnotation] == name || isHook || record.Release{Namespace: namespace, Name: name}.Owns(object)
	})
	switch {
	case stored == nil && len(objects) == 0:
		return finding.Result{}, fmt.Errorf("there is no trace of a release %q in the namespace %s", name, namespace)
	case stored == nil:
		return d.Diagnose(ctx, objects), nil
	}
	objects = append(objects, d.unmarkedParts(stored, namespace, objects)...)
	subjects := d.examiner(ctx).subjectsOf(objects)

	release := manifest.Sketch(kube.Key(schema.GroupKind{Kind: "Release"}, namespace, name))
	own := d.examiner(ctx).aspectOf(release, "", func(e examiner) graph.Result {
		if e.followAll(graph.Owns, objects).IsFailing() {
			return graph.Result{} // the objects tell more than the record
		}
		return e.releaseRecord(release, stored)
	})
	withRecord := append(slices.Clip(subjects), subject{own, release.Ref()})
	examined := examineAll(ctx, withRecord)
	if !examined.Result(own.ID).IsFine() {
		subjects = withRecord
	}
	return d.conclude(examined, subjects), nil
}

// unmarkedParts returns the hooks of a release, and its objects in other namespaces, that are not among some that are known.
func (d *Diagnoser) unmarkedParts(stored *cluster.Revision, namespace string, known []*manifest.Object) []*manifest.Object {
	elsewhere := where(stored.Objects, func(ref manifest.Ref) bool { return ref.Namespace != namespace })
	isKnown := cluster.NewSet(known)
	var parts []*manifest.Object
	for _, ref := range slices.Concat(elsewhere, stored.Hooks) {
		if key := ref.Key(); slices.Contains(localKinds, key.GroupKind) && isKnown.Get(key) == nil {
			if object := d.get(key); object != nil {
				parts = append(parts, object)
			}
		}
	}
	return parts
}

// releaseRecord explains what the installer has recorded, where no object does.
func (e examiner) releaseRecord(release *manifest.Object, stored *cluster.Revision) graph.Result {
	described := describeRelease(cluster.Release{Name: release.GetName(), IsHelm: !stored.IsBerth})
	status, name := common.Status(stored.Status), fmt.Sprintf("revision %d of %s", stored.Revision, described)
	switch {
	case stored.IsBerth && record.Status(status) == record.Pending:
		return graph.Starting("%s is pending: a run is at work on it, or was killed", name)
	case stored.IsBerth && record.Status(status) == record.Failed:
		return e.failedRelease(release, name, newQuote(finding.FromTool, e.mask(release.GetNamespace(), stored.Description)))
	case status == common.StatusFailed:
		return e.failedRelease(release, name, newQuote(finding.FromHelm, e.mask(release.GetNamespace(), stored.Description)))
	case status.IsPending() && e.isOver(2*progressDeadline, stored.Deployed):
		found := rule.ReleaseFailed.At(release, nil, "%s has been %s for %s, which blocks every upgrade: Helm was probably interrupted",
			name, status, e.ago(stored.Deployed))
		return blame(asCause(found).WithFix("if no Helm is at work on it, roll it back; uninstall it if that is its first revision"))
	case status.IsPending():
		return graph.Starting("Helm is at work on %s", name)
	}
	var absent []string
	for _, ref := range stored.Objects {
		if e.presenceOf(ref.Key()) == cluster.Absent {
			absent = append(absent, ref.Key().String())
		}
	}
	if len(absent) > 0 && status == common.StatusDeployed {
		found := rule.ReleaseFailed.At(release, nil, "%s holds %s, which the cluster no longer has", name, finding.List(absent))
		return graph.Because(found.As(finding.Warning).WithFix("upgrade the release, which creates them again"))
	}
	return graph.Healthy("is %s", status)
}

func (e examiner) failedRelease(release *manifest.Object, name string, seen quote) graph.Result {
	said := message.Parse(seen.Text)
	result := toolFault(release, said, "")
	if said.Is(message.WebhookCallFailed) {
		result = e.webhookDown(finding.Site{Object: release}, said)
	}
	if result.IsFailing() {
		return result.WithOwn(seen.support)
	}
	return seen.blame(rule.ReleaseFailed.At(release, nil, "%s has failed: %s", name, finding.Brief(seen.Text)).
		WithFix("fix what the message names, and upgrade again; `berth check --cluster` on the chart points at the line"))
}
