package diagnose

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// connection follows a client to the Service that it cannot reach.
func (e examiner) connection(p program, clue logs.Clue) graph.Result {
	said := clue.Said
	switch {
	case said.Is(message.DNSFailed):
		return e.dnsDown(p, said).Saying("gets no answer from DNS")
	case said.Host == "":
		return e.awaited(p).Or(func() graph.Result { return e.unnamedHost(p, said) })
	case kube.IsLoopback(said.Host) && p.source == nil:
		return ownPod(p, said).Doubted("it may call another container of its pod, which is not shown")
	case kube.IsLoopback(said.Host) && len(p.Pod.Spec.Containers)+len(p.Pod.Spec.InitContainers) > 1:
		return graph.Result{} // the other containers are examined too
	case kube.IsLoopback(said.Host):
		return ownPod(p, said)
	}
	service, key := e.resolve(p.namespace(), said.Host)
	if service == nil {
		return e.unknownHost(p, said, key).WithOwn(e.withAddressInput(p, said))
	}
	if wrong := e.wrongPortSetting(p, said, service); !wrong.IsSilent() {
		return wrong
	}
	// A Service with a cluster IP has its name whatever becomes of its pods.
	if said.Is(message.HostNotFound) && !isSketch(service) && !kube.IsHeadless(service) {
		return e.readyAndUnreached(p, clue, service).Saying("cannot reach %s", service)
	}
	result := e.call(p.settingSite(said.Host), service, said.Port)
	if result.IsFine() {
		result = e.blocked(p, service, said.Port).Or(func() graph.Result { return e.readyAndUnreached(p, clue, service) })
	}
	if !result.HasCause() && result.State == finding.Unknown {
		result = e.cannotTell(service, "%s cannot connect to %s", p, service)
	}
	return result.Saying("cannot reach %s", service)
}

func ownPod(p program, said message.Message) graph.Result {
	return blame(rule.CannotConnect.On(p.site(), "%s connects to %s, which is its own pod, and nothing listens there", p, addressIn(said)).
		WithFix("give it the address of its server; it probably falls back on a default"))
}

// unnamedHost explains a failed connection whose address the log leaves out, or has from a Secret.
func (e examiner) unnamedHost(p program, said message.Message) graph.Result {
	in, isFound := e.addressInput(p, said)
	if !isFound {
		if said.Is(message.HostNotFound) {
			return e.hostWithoutService(p, said)
		}
		return graph.Result{}
	}
	problem := "cannot connect to"
	if said.Is(message.HostNotFound) {
		problem = "cannot resolve"
	}
	return blame(rule.CannotConnect.On(in.at, "%s %s the host in %s", p, problem, in.holder).
		WithFix("correct that address, or see why its server does not run"))
}

// hostWithoutService finds the setting whose host has the form of a Service's name, and that no Service has.
func (e examiner) hostWithoutService(p program, said message.Message) graph.Result {
	for _, in := range e.inputsOf(p).named(addressName) {
		if said.Host = in.host(); said.Host == "" || kube.IsLoopback(said.Host) {
			continue
		}
		if _, key := e.resolve(p.namespace(), said.Host); key.Name != "" && e.presenceOf(key) == cluster.Absent {
			return e.unknownHost(p, said, key).WithOwn(e.withAddressInput(p, said))
		}
	}
	return graph.Result{}
}

// withAddressInput points a finding at where the program gets an address from, if that is outside of its pod's spec.
func (e examiner) withAddressInput(p program, said message.Message) func(finding.Finding) finding.Finding {
	return func(found finding.Finding) finding.Finding {
		in, isFound := e.addressInput(p, said)
		if !isFound || found.Object.Key() != p.workload.Key() {
			return found
		}
		return in.blamedBy(found).WithOtherFix("the address comes from %s", in.holder)
	}
}

// wrongPortSetting finds a client that is given a port which its Service does not have.
func (e examiner) wrongPortSetting(p program, said message.Message, service *manifest.Object) graph.Result {
	if said.Port == anyPort || kube.IsHeadless(service) {
		return graph.Result{}
	}
	ports := typed[corev1.Service](e.Diagnoser, service).Spec.Ports
	found, isMissing := rule.ServicePortMissing(p.site(), intstr.FromInt32(said.Port), service.Key(), ports)
	if !isMissing {
		return graph.Result{}
	}
	in, isGiven := e.inputsOf(p).with(fmt.Sprint(said.Port))
	if !isGiven {
		return graph.Result{}
	}
	return blame(in.blamedBy(found).WithOtherFix("the port comes from %s", in.holder).Confirmed())
}

func addressIn(said message.Message) string {
	if said.Port == 0 {
		return said.Host
	}
	return net.JoinHostPort(said.Host, strconv.Itoa(int(said.Port)))
}

// unknownHost explains an address at which Berth finds no Service. The key is that of the Service which its name stands for, if any.
func (e examiner) unknownHost(p program, said message.Message, key manifest.Key) graph.Result {
	at, address := p.settingSite(said.Host), addressIn(said)
	switch {
	case key.Name != "" && e.presenceOf(key) == cluster.Absent:
		return e.absent(need{rule.SettingNamesMissingObject, at, rule.Outcome("cannot resolve " + said.Host), key})
	case said.Is(message.HostNotFound) && key.Name != "":
		const reason = "there is no such Service, or it is headless and has no ready pod"
		return blame(rule.CannotConnect.On(at, "%s cannot resolve %s: %s", p, said.Host, reason).
			WithFix("compare the name with what `kubectl get services,endpoints` shows").
			For(finding.Target{Object: key}))
	case said.Is(message.HostNotFound):
		return blame(rule.CannotConnect.On(at, "%s cannot resolve %s: DNS knows no such name", p, said.Host).
			WithFix("correct the name, or have the cluster's DNS forward to a server that knows it").
			For(finding.Target{Name: said.Host}))
	}
	problem, fix := "the connection is refused", "check the address, and that its server runs"
	if said.Is(message.ConnectionTimedOut) {
		if denied := e.egressDenied(p, said.Host, said.Port); !denied.IsSilent() {
			return denied
		}
		problem, fix = "the connection times out", "check the address, and the firewalls, routes and proxies on the way"
	}
	if callsAPIServer(said) {
		return e.apiServerUnreached(p, address)
	}
	return blame(rule.CannotConnect.On(at, "%s cannot connect to %s: %s", p, address, problem).
		WithFix("%s", fix).
		For(finding.Target{Name: address}))
}

// defaultAPIAddresses are those of the Service kubernetes under kubeadm and k3s.
var defaultAPIAddresses = []string{"10.96.0.1", "10.43.0.1"}

// callsAPIServer is for a cluster whose Services are not known. The API server has the first address of their range, and so may a router.
func callsAPIServer(said message.Message) bool {
	mayBe := strings.HasSuffix(said.Host, ".0.1") && said.Port == 443
	return mayBe && (slices.Contains(defaultAPIAddresses, said.Host) || message.Says(said.Text, message.APIRequest))
}

func (e examiner) apiServerUnreached(p program, address string) graph.Result {
	if proxy := e.proxyDown(p); !proxy.IsSilent() {
		return proxy
	}
	return blame(rule.CannotConnect.On(p.site(), "%s cannot reach the API server at %s", p, address).
		WithFix("see whether kube-proxy and the network plugin run on its node, " +
			"and what NetworkPolicy or firewall lies between that and the control plane").
		For(finding.Target{Object: kube.Key(kube.Node, "", p.Pod.Spec.NodeName), Name: address}))
}

// readyAndUnreached explains a failed connection to a Service that shows no fault.
func (e examiner) readyAndUnreached(p program, clue logs.Clue, service *manifest.Object) graph.Result {
	ready, address := where(e.podsBehind(service), kube.IsPodReady), addressIn(clue.Said)
	// Endpoints and the node's rules follow a pod's readiness a little later.
	isNewer := func(pod *manifest.Object) bool {
		return kube.ConditionOf(pod, corev1.PodReady).Since.Add(settleTime / 2).After(clue.Time)
	}
	switch {
	case !clue.Time.IsZero() && (slices.ContainsFunc(ready, isNewer) || created(service).After(clue.Time)):
		return awaitsRetry("%s is up now", service)
	case clue.Said.Is(message.HostNotFound):
		fix := "see whether the cluster's DNS runs, and whether the name has this cluster's domain"
		if spec := p.Pod.Spec; spec.HostNetwork && spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet {
			fix = "set dnsPolicy: ClusterFirstWithHostNet: with hostNetwork, a pod asks the node's DNS"
		}
		return blame(rule.CannotConnect.On(p.podSite("dnsPolicy"), "%s cannot resolve %s, although %s exists", p, clue.Said.Host, service).
			WithFix("%s", fix))
	case service.Key() == kube.Key(kube.Service, metav1.NamespaceDefault, "kubernetes"):
		return e.apiServerUnreached(p, address)
	}
	if proxy := e.proxyDown(p); !proxy.IsSilent() {
		return proxy
	}
	target := finding.Target{Object: service.Key()}
	if len(ready) == 0 {
		return blame(rule.CannotConnect.On(p.site(), "%s cannot connect to %s at %s", p, service, address).
			WithFix("see whether that has endpoints: %s", kubectl("describe", service.Key())).For(target))
	}
	return blame(rule.CannotConnect.On(p.site(), "%s cannot connect to %s at %s, although that has ready pods", p, service, address).
		WithFix("see whether those pods listen on the Service's targetPort, on all of their addresses, and whether kube-proxy runs").For(target))
}

const dnsPort = 53

// dnsDown follows a look-up that gets no answer to the cluster's DNS.
func (e examiner) dnsDown(p program, said message.Message) graph.Result {
	var service *manifest.Object
	if server, err := netip.ParseAddr(said.Value); err == nil {
		service = e.serviceWithAddress(metav1.NamespaceSystem, server)
	}
	if service = cmp.Or(service, e.get(kube.Key(kube.Service, metav1.NamespaceSystem, "kube-dns"))); service != nil {
		// The DNS server's own look-ups lead back to it.
		if result := e.call(p.site(), service, anyPort); !result.IsFine() && !result.OnlyCycles() {
			return result
		}
		if blocked := e.blocked(p, service, dnsPort).Or(func() graph.Result { return e.proxyDown(p) }); !blocked.IsSilent() {
			return blocked
		}
	}
	return blame(rule.CannotConnect.On(p.site(), "%s gets no answer from %s", p, withDetail("the DNS server", " ", said.Value)).
		WithFix("see whether the cluster's DNS runs and reaches its upstream, and whether the pod network works between nodes").
		For(finding.Target{Name: "DNS"}))
}
