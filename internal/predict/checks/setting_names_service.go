package checks

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// checkCalledServices reports the addresses that lead to no Service.
func checkCalledServices(p *pass) {
	type use struct {
		from *manifest.Object
		to   manifest.Key
	}
	seen := map[use]bool{}
	for _, c := range p.allCalls() {
		if p.Own(c.To) != nil || seen[use{c.From, c.To}] {
			continue
		}
		seen[use{c.From, c.To}] = true
		missing := p.slip(c.Reference, p.meantService(c))
		// Any other name may be one of the network around the cluster, and a file may have parts that are not in use.
		if missing == nil && c.IsQualified() && c.To.Namespace == c.From.GetNamespace() && c.line.Line == 0 {
			_, missing = p.resolve(c.Reference)
		}
		if missing != nil && !p.mayBeForOther(c, missing) {
			p.reportAbsence(missing, p.atLineOf(c, p.finding(missing, cannotFind(c.setting))))
		}
	}
}

// mayBeForOther reports whether the only sign of a slip is that the caller's own Service is named after what it calls, as an exporter's is.
func (p *pass) mayBeForOther(c call, missing *absence) bool {
	if missing.isCertain || missing.isNew || missing.lookalike == nil {
		return false
	}
	return strings.Contains(missing.lookalike.GetName(), c.To.Name+"-") && slices.Contains(p.selectors(c.caller), missing.lookalike)
}

func cannotFind(setting string) rule.Outcome {
	return rule.Outcome("cannot find what " + setting + " names")
}

// meantService returns the Service of the install that an address was probably meant for, or nil.
func (p *pass) meantService(c call) *manifest.Object {
	if moved := p.misplaced(c.Reference); moved != nil {
		return moved
	}
	others := aroundName(p.beside(c.To), c.To.Name)
	meant := shortestOf(others, func(other *manifest.Object) bool {
		name := other.GetName()
		isAlike := suggest.IsTypo(c.To.Name, name) || p.isReleaseVariant(name, c.To.Name) || sharesAffix(name, c.To.Name, c.caller.GetName())
		return isAlike && (c.Port == 0 || p.listensOn(other, c.Port))
	})
	if meant == nil || !suggest.IsTypo(c.To.Name, meant.GetName()) && p.MayComeUnseen(c.To) {
		return nil
	}
	return meant
}

// sharesAffix reports whether a name is the wanted one with a prefix or a suffix that the caller has too, as from kustomize.
func sharesAffix(name, wanted, caller string) bool {
	prefix, suffix, isPart := strings.Cut(name, wanted)
	if !isPart || prefix != "" && !strings.HasSuffix(prefix, "-") || suffix != "" && !strings.HasPrefix(suffix, "-") {
		return false
	}
	return strings.HasPrefix(caller, prefix) && strings.HasSuffix(caller, suffix) && caller != name
}

// listensOn reports whether a Service has a port, or forwards to it.
func (p *pass) listensOn(object *manifest.Object, number int32) bool {
	service := simulate.Stored[*corev1.Service](p.Cluster, object)
	return service != nil && slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool {
		return port.Port == number || port.TargetPort.IntVal == number
	})
}

// checkCalledPorts reports the addresses of a Service of the install with a port that it does not have.
func checkCalledPorts(p *pass) {
	seen := map[finding.Target]bool{}
	for _, c := range p.allCalls() {
		// The name of a headless Service leads straight to its pods, on any port.
		if own := p.Own(c.To); own == nil || p.IsRefused(own) || kube.IsHeadless(own) {
			continue
		}
		object, _ := p.Get(c.To)
		service := simulate.Stored[*corev1.Service](p.Cluster, object)
		if service == nil || service.Spec.Type == corev1.ServiceTypeExternalName {
			continue
		}
		if found, isMissing := missedByCall(c, service.Spec.Ports); isMissing && !seen[found.Target] {
			seen[found.Target] = true
			ports := object.Locate(manifest.Field("spec", "ports"), manifest.AtKey).Location
			p.report(p.atLineOf(c, found).As(finding.Warning).WithRelated(ports, "the ports of the Service are here"))
		}
	}
}

var defaultPorts = map[string]int32{"http": 80, "https": 443}

// missedByCall takes a URL without a port at its word only if the Service has one port. Among several, a program may add its own.
func missedByCall(c call, ports []corev1.ServicePort) (finding.Finding, bool) {
	port := c.Port
	if len(ports) == 1 && c.line.Line == 0 {
		port = cmp.Or(port, defaultPorts[c.Scheme])
	}
	if port == 0 {
		return finding.Finding{}, false
	}
	at := finding.Site{Object: c.From, Field: c.Field, Name: c.From.String() + ", in " + c.setting + ","}
	found, isMissing := rule.ServicePortMissing(at, intstr.FromInt32(port), c.To, ports)
	if len(ports) == 1 {
		found = found.WithFix("use %d, the only port of the Service", ports[0].Port)
	}
	return found, isMissing
}
