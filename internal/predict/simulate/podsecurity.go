package simulate

import (
	"slices"
	"strings"
	"sync"

	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

var podSecurityChecks = sync.OnceValues(func() (psapolicy.Evaluator, error) { return psapolicy.NewEvaluator(psapolicy.DefaultChecks(), nil) })

func (s *Cluster) podSecurityFindings(a *pendingPod) []finding.Finding {
	namespace, _ := s.Get(kube.Key(kube.Namespace, "", a.GetNamespace()))
	if namespace == nil {
		return nil
	}
	labels := namespace.GetLabels()
	if before, _ := s.Before.Get(namespace.Key()); before != nil && labels[psa.EnforceLevelLabel] == "" {
		labels = before.GetLabels() // an apply keeps the labels that others have set
	}
	open := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	levels, _ := psa.PolicyToEvaluate(labels, psa.Policy{Enforce: open, Audit: open, Warn: open}) // a bad label means restricted
	checks, err := podSecurityChecks()
	if err != nil || levels.Enforce.Level == psa.LevelPrivileged {
		return nil
	}
	if levels.Enforce.Latest() {
		levels.Enforce.Version = psa.MajorMinorVersion(1, s.Server.Version().Minor())
	}
	result := psapolicy.AggregateCheckResults(checks.EvaluatePod(levels.Enforce, &a.admitted.ObjectMeta, &a.admitted.Spec))
	if result.Allowed {
		return nil
	}
	level := manifest.Field("metadata", "labels", psa.EnforceLevelLabel)
	return []finding.Finding{a.request(offendingField(a.Workload, result.ForbiddenDetail())).
		ViolatesPodSecurity(string(levels.Enforce.Level), result.ForbiddenDetail()).
		WithRelated(namespace.Locate(level, manifest.AtValue).Location, "%s sets that level", namespace)}
}

// offendingField finds a written field that upstream's text names.
func offendingField(w *Workload, detail string) manifest.Path {
	var candidates []manifest.Path
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		candidates = append(candidates, w.Spec(key))
	}
	for volume := range w.Items(w.Spec("volumes")) {
		candidates = append(candidates, volume.Child("hostPath"))
	}
	fallback := w.Spec()
	for _, container := range slices.Backward(slices.Collect(w.Containers())) {
		if strings.Contains(detail, `"`+container.Name+`"`) {
			fallback = container.Field.Child("securityContext")
			candidates = append(candidates, fallback.Child("privileged"), fallback.Child("runAsUser"), fallback.Child("capabilities"))
		}
	}
	for _, field := range candidates {
		if _, isWritten := field.In(w.Object.Object); isWritten && strings.Contains(detail, field.LastKey()) {
			return field
		}
	}
	return fallback
}
