package diagnose

import (
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// diagnoseRelease examines the objects of a Helm release. Without its record, it finds them by Helm's marks.
func (d *Doctor) diagnoseRelease(ctx context.Context, namespace, name string, stored *cluster.HelmRelease) (finding.Result, error) {
	subjects := slices.DeleteFunc(d.everything(namespace, labels.Everything()), func(object *manifest.Object) bool {
		isHook := object.GetAnnotations()[releasev1.HookAnnotation] != "" && object.GetLabels()["app.kubernetes.io/instance"] == name
		return object.GetAnnotations()[record.HelmNameAnnotation] != name && !isHook
	})
	if stored == nil && len(subjects) == 0 {
		return finding.Result{}, fmt.Errorf("there is no trace of a Helm release %q in the namespace %s", name, namespace)
	} else if stored == nil {
		return d.Diagnose(ctx, subjects), nil
	}
	var absent []string
	for _, held := range stored.Objects {
		key := held.Key()
		switch object, presence := d.Observed.Get(key); {
		case presence == cluster.Absent:
			absent = append(absent, key.String())
		case object != nil && key.Namespace != namespace && slices.Contains(localKinds, key.GroupKind):
			subjects = append(subjects, object)
		}
	}
	for _, hook := range stored.Hooks {
		if object, _ := d.Observed.Get(hook.Key()); object != nil && slices.Contains(localKinds, object.GroupKind()) && !slices.Contains(subjects, object) {
			subjects = append(subjects, object)
		}
	}
	q := inquiry{Doctor: d, ctx: ctx}
	verdicts := each(subjects, q.examine)
	release := manifest.Sketch(manifest.Key{Namespace: namespace, Name: name})
	release.SetKind("Release")
	if own := q.release(release, stored, absent); !own.isSound() && !all(verdicts).isFailing() {
		subjects, verdicts = append(subjects, release), append(verdicts, own)
	}
	return d.conclude(subjects, verdicts), nil
}

// release explains what Helm has recorded, where no object does.
func (q inquiry) release(release *manifest.Object, record *cluster.HelmRelease, absent []string) verdict {
	status := common.Status(record.Status)
	seen := evidence{Evidence: finding.Evidence{Source: finding.FromHelm, Text: q.mask(release.GetNamespace(), record.Description)}}
	name := fmt.Sprintf("revision %d of the Helm release %s", record.Revision, release.GetName())
	switch {
	case status == common.StatusFailed:
		if clue := logs.Read(seen.Text); clue.Fault == logs.WebhookFails {
			if v := q.webhookDown(release, clue.Name, seen.Text); v.isFailing() {
				return v.seenIn(seen)
			}
		}
		if v := toolFault(release, seen.Text); !v.isSilent() {
			return v.seenIn(seen)
		}
		return because(seen.backs(ReleaseFailed.At(release, nil, "%s has failed: %s", name, finding.Brief(seen.Text)).WithFix("mend what the message names, and upgrade again; `berth check --cluster` on the chart points at the line")))
	case status.IsPending() && q.isOver(2*patience, record.Deployed):
		return because(ReleaseFailed.At(release, nil, "%s has been %s for %s, which blocks every upgrade: Helm was probably interrupted", name, status, q.ago(record.Deployed)).
			WithFix("if no Helm is at work on it, roll it back; uninstall it if that is its first revision"))
	case status.IsPending():
		return starting("Helm is at work on %s", name)
	case len(absent) > 0 && status == common.StatusDeployed:
		return because(ReleaseFailed.At(release, nil, "%s holds %s, which the cluster no longer has", name, finding.List(absent)).As(finding.Warning).WithFix("upgrade the release, which creates them again"))
	}
	return healthy("is %s", status)
}
