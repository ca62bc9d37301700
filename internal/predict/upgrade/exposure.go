package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	typeField   = manifest.Field("spec", "type")
	rangesField = manifest.Field("spec", "loadBalancerSourceRanges")
	// internalMark matches "key=value" of the annotations by which the clouds keep a load balancer private.
	internalMark = regexp.MustCompile(`(?i)(?:load-?balancer|lb)[\w./-]*(?:-internal=(?:true|0\.0\.0\.0/0)|(?:scheme|type)=(?:internal|intranet|private))$`)
)

func typeOf(service *manifest.Object) corev1.ServiceType {
	return cmp.Or(corev1.ServiceType(service.Text(typeField)), corev1.ServiceTypeClusterIP)
}

// reach orders Services by how far they are open.
func reach(service *manifest.Object) int {
	return slices.Index([]corev1.ServiceType{corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer}, typeOf(service)) + 1
}

func internalAnnotation(service *manifest.Object) string {
	annotations := service.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if internalMark.MatchString(key + "=" + annotations[key]) {
			return key
		}
	}
	return ""
}

// exposures finds the Services that more clients can reach.
func exposures(old, next release) []harm {
	var harms []harm
	for _, service := range next.list(kube.Service) {
		was := cmp.Or(old.get(kube.Service, service.GetName()), old.without(next).list(kube.Service).nearest(service.GetName()))
		h := harm{id: harmID{"public", service.GetKind(), service.GetName()}, objects: []string{service.GetName()}}
		report := func(field manifest.Path, fix, format string, args ...any) {
			h.field, h.found = field.String(), func() finding.Finding {
				return rule.ServiceTurnsPublic.At(service, field, format, args...).WithFix("%s", fix)
			}
			harms = append(harms, h)
		}
		const setType = "set its type to ClusterIP in the values; or to %s, if that is meant"
		isInternal := internalAnnotation(service) != ""
		switch h.before, h.after = string(corev1.ServiceTypeClusterIP), string(typeOf(service)); {
		case reach(service) == 0:
		case was == nil && !isInternal && !slices.ContainsFunc(old.list(kube.Service), func(other *manifest.Object) bool { return reach(other) > 0 }):
			h.restsOnAbsence = true
			report(typeField, fmt.Sprintf(setType, h.after), "the new chart adds %s of the type %s, which is open beyond the cluster", service, h.after)
		case was == nil:
		case reach(service) > reach(was) && !isInternal:
			report(typeField, fmt.Sprintf(setType, h.after), "%s turns from a %s into a %s, which is open beyond the cluster", service, typeOf(was), h.after)
		case typeOf(service) != corev1.ServiceTypeLoadBalancer || isInternal:
		case internalAnnotation(was) != "":
			h.after = ""
			report(manifest.Field("metadata", "annotations"), "set that annotation in the values",
				"%s loses the annotation %s, so its load balancer turns public", service, internalAnnotation(was))
		case was.Has(rangesField.Index(0)) && !service.Has(rangesField.Index(0)):
			h.after = ""
			report(rangesField, "set the ranges in the values", "%s loses its loadBalancerSourceRanges, so any address can reach it", service)
		}
	}
	return harms
}
