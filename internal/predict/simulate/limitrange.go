package simulate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// limitRangeFindings also gives the pod the defaults of the ranges.
func (s *Cluster) limitRangeFindings(a *pendingPod) []finding.Finding {
	objects, _ := s.List(kube.LimitRange, a.GetNamespace())
	var pod core.Pod
	if len(objects) == 0 || coreconversion.Convert_v1_Pod_To_core_Pod(a.admitted.DeepCopy(), &pod, nil) != nil {
		return nil
	}
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return Stored[*corev1.LimitRange](s, object) == nil })
	var findings []finding.Finding
	for _, object := range objects {
		_ = limitranger.PodMutateLimitFunc(Stored[*corev1.LimitRange](s, object), &pod) // it has no errors
		if findings == nil {
			findings = defaultBelowRequest(a, object, &pod)
		}
	}
	for _, object := range objects {
		if err := limitranger.PodValidateLimitFunc(Stored[*corev1.LimitRange](s, object), &pod); err != nil && findings == nil {
			findings = append(findings, a.request(outlier(a, Stored[*corev1.LimitRange](s, object), &pod)).
				ViolatesLimitRange(object.String(), sorted(err)).
				WithRelated(Where(object), "the LimitRange is here"))
		}
	}
	a.admitted = &corev1.Pod{TypeMeta: a.admitted.TypeMeta}
	_ = coreconversion.Convert_core_Pod_To_v1_Pod(&pod, a.admitted, nil) // it has just been converted the other way
	return findings
}

// sorted writes an aggregate in a fixed order. Upstream collects it from maps.
func sorted(err error) string {
	var parts []string
	for _, part := range utilerrors.Flatten(utilerrors.NewAggregate([]error{err})).Errors() {
		parts = append(parts, part.Error())
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

func containerNamed(pod *core.Pod, name string) core.Container {
	all := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	if i := slices.IndexFunc(all, func(c core.Container) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return core.Container{}
}

func defaultBelowRequest(a *pendingPod, limitRange *manifest.Object, defaulted *core.Pod) []finding.Finding {
	var findings []finding.Finding
	for container := range a.Containers() {
		for _, name := range slices.Sorted(maps.Keys(container.Resources.Requests)) {
			request := container.Resources.Requests[name]
			if limit, isSet := containerNamed(defaulted, container.Name).Resources.Limits[core.ResourceName(name)]; isSet && request.Cmp(limit) > 0 {
				refused := a.request(container.Field.Child("resources", "requests", string(name)))
				refused.Container = container.Name
				findings = append(findings, refused.ExceedsDefaultLimit(limitRange.String(), string(name), request.String(), limit.String()).
					WithRelated(Where(limitRange), "the LimitRange is here"))
			}
		}
	}
	return findings
}

// outlier returns the resources of the first container that is out of bounds on its own.
func outlier(a *pendingPod, limitRange *corev1.LimitRange, pod *core.Pod) manifest.Path {
	for container := range a.Containers() {
		alone := &core.Pod{Spec: core.PodSpec{Containers: []core.Container{containerNamed(pod, container.Name)}}}
		if err := limitranger.PodValidateLimitFunc(limitRange, alone); err != nil && message.Says(err.Error(), message.LimitPerContainer) {
			return container.Field.Child("resources")
		}
	}
	return a.Spec("containers")
}

// claimRangeFindings judges the size of claims.
func (s *Cluster) claimRangeFindings(claim kube.VolumeClaim) []finding.Finding {
	var internal core.PersistentVolumeClaim
	if coreconversion.Convert_v1_PersistentVolumeClaimSpec_To_core_PersistentVolumeClaimSpec(&claim.Spec, &internal.Spec, nil) != nil {
		return nil
	}
	objects, _ := s.List(kube.LimitRange, claim.Owner.GetNamespace())
	for _, object := range objects {
		if limitRange := Stored[*corev1.LimitRange](s, object); limitRange != nil {
			if err := limitranger.PersistentVolumeClaimValidateLimitFunc(limitRange, &internal); err != nil {
				site := finding.Site{Object: claim.Owner, Field: claim.Field.Child("resources", "requests", "storage")}
				return []finding.Finding{rule.Request{Site: site, Outcome: rule.Outcome("gets no claim " + claim.Name)}.
					ViolatesLimitRange(object.String(), sorted(err)).
					WithRelated(Where(object), "the LimitRange is here")}
			}
		}
	}
	return nil
}
