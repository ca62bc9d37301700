package apiserver

import (
	"fmt"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	apiservice "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
)

// The default of the API server's --service-node-port-range.
const firstNodePort, lastNodePort = 30000, 32767

// originNodePortRange marks the one error that depends on that flag.
const originNodePortRange = "nodePortRange"

var placeholderIPs = map[core.IPFamily]string{core.IPv4Protocol: "192.0.2.1", core.IPv6Protocol: "2001:db8::1"}

// allocate gives a Service its addresses and ports. The storage of Services
// does that before validation, which relies on it. No other kind has such a step.
func allocate(object, old runtime.Object) field.ErrorList {
	service, isService := object.(*core.Service)
	if !isService {
		return nil
	}
	previous, _ := old.(*core.Service)
	if previous != nil {
		keepAllocations(service, previous)
	}
	spec := &service.Spec
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if spec.Type == core.ServiceTypeExternalName {
		return nil
	}
	if errs := validation.ValidateServiceClusterIPsRelatedFields(service, previous); len(errs) > 0 {
		return errs
	}
	if errs := allocateIPs(spec); errs != nil {
		return errs
	}
	if spec.HealthCheckNodePort == 0 && apiservice.NeedsHealthCheck(service) {
		spec.HealthCheckNodePort = lastNodePort
	}
	return nil
}

func keepAllocations(service, previous *core.Service) {
	spec, old := &service.Spec, &previous.Spec
	if spec.Type != core.ServiceTypeExternalName && spec.ClusterIP == "" {
		spec.ClusterIP, spec.ClusterIPs = old.ClusterIP, slices.Clone(old.ClusterIPs)
	}
	if spec.ClusterIP != old.ClusterIP && slices.Equal(spec.ClusterIPs, old.ClusterIPs) {
		spec.ClusterIPs = nil
	}
	if spec.HealthCheckNodePort == 0 && apiservice.NeedsHealthCheck(service) {
		spec.HealthCheckNodePort = old.HealthCheckNodePort
	}
	isSingleStack := spec.IPFamilyPolicy != nil && *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
	if isSingleStack && len(old.IPFamilies) > 1 && slices.Equal(spec.IPFamilies, old.IPFamilies) {
		spec.IPFamilies, spec.ClusterIPs = spec.IPFamilies[:1], spec.ClusterIPs[:min(1, len(spec.ClusterIPs))]
	}
}

// allocateIPs assumes a cluster that has whichever IP families the Service asks for.
func allocateIPs(spec *core.ServiceSpec) field.ErrorList {
	isHeadless := spec.ClusterIP == core.ClusterIPNone
	if spec.IPFamilyPolicy == nil {
		spec.IPFamilyPolicy = new(core.IPFamilyPolicySingleStack)
		if isHeadless && len(spec.Selector) == 0 {
			spec.IPFamilyPolicy = new(core.IPFamilyPolicyRequireDualStack)
		}
	}
	if *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack && max(len(spec.ClusterIPs), len(spec.IPFamilies)) > 1 {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "ipFamilyPolicy"), *spec.IPFamilyPolicy,
			"must be 'RequireDualStack' or 'PreferDualStack' when multiple IP families are specified")}
	}
	for _, ip := range spec.ClusterIPs[min(len(spec.IPFamilies), len(spec.ClusterIPs)):] {
		family := core.IPv4Protocol
		if address, err := netip.ParseAddr(ip); err == nil && address.Is6() {
			family = core.IPv6Protocol
		}
		spec.IPFamilies = append(spec.IPFamilies, family)
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []core.IPFamily{core.IPv4Protocol}
	}
	if !isHeadless {
		for _, family := range spec.IPFamilies[len(spec.ClusterIPs):] {
			spec.ClusterIPs = append(spec.ClusterIPs, placeholderIPs[family])
		}
		spec.ClusterIP = spec.ClusterIPs[0]
	}
	return nil
}

// nodePortErrors are those of the port allocator, for the ports that validation has no quarrel with.
func nodePortErrors(object runtime.Object, known field.ErrorList) field.ErrorList {
	service, isService := object.(*core.Service)
	if !isService {
		return nil
	}
	var errs field.ErrorList
	servicePorts := map[int32]int32{}
	for i, port := range service.Spec.Ports {
		at := field.NewPath("spec", "ports").Index(i).Child("nodePort")
		if port.NodePort == 0 || slices.ContainsFunc(known, func(err *field.Error) bool { return err.Field == at.String() }) {
			continue
		}
		switch other, isTaken := servicePorts[port.NodePort]; {
		case port.NodePort < 0 || port.NodePort > 65535:
			errs = append(errs, field.Invalid(at, port.NodePort, "must be between 1 and 65535, inclusive"))
		case isTaken && other != port.Port:
			errs = append(errs, field.Invalid(at, port.NodePort, "provided port is already allocated"))
		case port.NodePort < firstNodePort || port.NodePort > lastNodePort:
			detail := fmt.Sprintf("must be in the range of node ports, %d-%d", firstNodePort, lastNodePort)
			errs = append(errs, field.Invalid(at, port.NodePort, detail).WithOrigin(originNodePortRange))
		}
		servicePorts[port.NodePort] = port.Port
	}
	return errs
}
