package diagnose

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// fullQuota returns the quota that leaves no room for a Service or a claim, which is then why that does not exist.
func (e examiner) fullQuota(missed manifest.Key) (finding.Finding, bool) {
	if missed.GroupKind != kube.Service && missed.GroupKind != kube.PersistentVolumeClaim {
		return finding.Finding{}, false
	}
	served, _ := e.Server.Resource(missed.GroupKind)
	for _, object := range e.list(kube.ResourceQuota, missed.Namespace) {
		status := typed[corev1.ResourceQuota](e.Diagnoser, object).Status
		for _, name := range []corev1.ResourceName{corev1.ResourceName(served.Resource), corev1.ResourceName("count/" + served.Resource)} {
			hard, isLimited := status.Hard[name]
			if used := status.Used[name]; isLimited && used.Cmp(hard) >= 0 {
				found := rule.QuotaExceeded.At(object, manifest.Field("spec", "hard", string(name)),
					"%s does not exist, and the quota %s has no room for it: %s of %s %s are used", missed, object.GetName(), &used, &hard, name)
				return found.WithFix("raise the quota, and create it again").For(finding.Target{Object: object.Key()}), true
			}
		}
	}
	return finding.Finding{}, false
}
