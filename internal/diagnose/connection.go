package diagnose

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// connection follows a client to the Service that it cannot reach.
func (q inquiry) connection(c container, clue logs.Clue) verdict {
	address := clue.Host
	if clue.Port != "" {
		address = net.JoinHostPort(clue.Host, clue.Port)
	}
	switch {
	case clue.Fault == logs.DNSDown:
		return q.dnsDown(c, clue).saying("gets no answer from DNS")
	case clue.Host == "":
		return q.awaited(c)
	case checks.IsLoopback(clue.Host):
		if len(c.Spec.Containers)+len(c.Spec.InitContainers) > 1 {
			return verdict{} // the other containers have a verdict of their own
		}
		return because(c.at(CannotConnect, nil, "%s connects to %s, which is its own pod, and nothing listens there", c, address).
			WithFix("give it the address of its server; it probably falls back on a default"))
	}
	service, key := q.serviceAt(c.Namespace, clue.Host)
	if service == nil {
		return q.strangeHost(c, clue, key, address)
	}
	port, _ := strconv.ParseInt(clue.Port, 10, 32) // 0 stands for any
	v := q.reach(service, int32(port))
	if v.isSound() {
		v = q.blocked(c, service, int32(port)).or(func() verdict { return q.soundAndUnreached(c, clue, service, address) })
	}
	if len(v.causes) == 0 && v.state == finding.Unknown {
		v = q.cannotTell(service, "%s cannot connect to %s", c, service)
	}
	return v.saying("cannot reach %s", service)
}

// serviceAt resolves a host as a pod would. It also returns the key that a name of the cluster's form stands for.
func (q inquiry) serviceAt(namespace, host string) (*manifest.Object, manifest.Key) {
	if address, err := netip.ParseAddr(host); err == nil {
		for _, scope := range []string{namespace, ""} {
			for _, service := range q.list(kube.Service, scope) {
				if service.Text(manifest.Field("spec", "clusterIP")) == host || slices.Contains(service.Texts("spec.clusterIPs.*"), host) {
					return service, service.Key()
				}
			}
			if !address.IsPrivate() {
				break
			}
		}
		return q.headlessServiceAt(namespace, host), manifest.Key{}
	}
	name, _, isQualified := strings.Cut(strings.TrimSuffix(host, ".")+".", ".svc.")
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	key := kube.Key(kube.Service, namespace, labels[0])
	switch n := len(labels); {
	case n == 2 && q.get(kube.Service, namespace, labels[1]) != nil && !isQualified:
		key.Name = labels[1] // a pod of a headless Service
	case n > 1 && (isQualified || n <= 3 && q.get(kube.Namespace, "", labels[n-1]) != nil):
		key.Namespace, key.Name = labels[n-1], labels[n-2]
	case n > 1:
		return nil, manifest.Key{}
	}
	service, _ := q.Observed.Get(key)
	return service, key
}

func (q inquiry) headlessServiceAt(namespace, ip string) *manifest.Object {
	for _, service := range q.list(kube.Service, namespace) {
		if slices.ContainsFunc(q.podsBehind(service), func(pod *manifest.Object) bool { return pod.Text(manifest.Field("status", "podIP")) == ip }) {
			return service
		}
	}
	return nil
}

// strangeHost explains an address at which Berth finds no Service.
func (q inquiry) strangeHost(c container, clue logs.Clue, key manifest.Key, address string) verdict {
	field := settingWith(c.owner, c.field, clue.Host)
	_, presence := q.Observed.Get(key)
	switch {
	case key.Name != "" && presence == cluster.Absent:
		return q.absent(need{checks.SettingNamesMissingObject, c.owner, field, key, "cannot resolve " + clue.Host})
	case clue.Fault == logs.NoSuchHost && key.Name != "":
		return becauseOf(key.String(), CannotConnect.At(c.owner, field, "%s cannot resolve %s: there is no such Service, or it is headless and has no ready pod", c, clue.Host).
			WithFix("compare the name with what `kubectl get services,endpoints` shows"))
	case clue.Fault == logs.NoSuchHost:
		return becauseOf("host "+clue.Host, CannotConnect.At(c.owner, field, "%s cannot resolve %s: DNS knows no such name", c, clue.Host).WithFix("correct the name, or have the cluster's DNS forward to a server that knows it"))
	}
	if v := q.egressDenied(c, address); clue.Fault == logs.TimedOut && !v.isSilent() {
		return v
	}
	// The API server has the first address of the Services' range.
	if strings.HasSuffix(address, ".0.1:443") {
		return apiServerUnreached(c, address)
	}
	problem, fix := "the connection is refused", "check the address, and that its server runs"
	if clue.Fault == logs.TimedOut {
		problem, fix = "the connection times out", "check the address, and the firewalls, routes and proxies on the way"
	}
	return becauseOf("host "+address, CannotConnect.At(c.owner, field, "%s cannot connect to %s: %s", c, address, problem).WithFix("%s", fix))
}

// soundAndUnreached explains a failed connection to a Service that has ready pods.
func (q inquiry) soundAndUnreached(c container, clue logs.Clue, service *manifest.Object, address string) verdict {
	pods := q.podsBehind(service)
	// Endpoints and the node's rules follow a pod's readiness a little later.
	isNewer := func(pod *manifest.Object) bool {
		return isReady(pod) && conditionOf(pod, corev1.PodReady).since.Add(moment/2).After(clue.Time)
	}
	if !clue.Time.IsZero() && (slices.ContainsFunc(pods, isNewer) || created(service).After(clue.Time)) {
		return starting("%s has come up since it was missed, and the next try is due", service)
	}
	if clue.Fault == logs.NoSuchHost {
		fix := "see whether the cluster's DNS runs, and whether the name has this cluster's domain"
		if c.Spec.HostNetwork && c.Spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet {
			fix = "set dnsPolicy: ClusterFirstWithHostNet: with hostNetwork, a pod asks the node's DNS"
		}
		return because(CannotConnect.At(c.owner, c.specField("dnsPolicy"), "%s cannot resolve %s, although %s exists", c, clue.Host, service).WithFix("%s", fix))
	}
	if service.GetName() == "kubernetes" && service.GetNamespace() == metav1.NamespaceDefault {
		return apiServerUnreached(c, address)
	}
	if !slices.ContainsFunc(pods, isReady) {
		return because(c.at(CannotConnect, nil, "%s cannot connect to %s at %s", c, service, address).WithFix("see whether that has endpoints: %s", kubectl("describe", service)))
	}
	return because(c.at(CannotConnect, nil, "%s cannot connect to %s at %s, although that has ready pods", c, service, address).
		WithFix("see whether those pods listen on the Service's targetPort, on all of their addresses, and whether kube-proxy runs"))
}

func apiServerUnreached(c container, address string) verdict {
	return becauseOf("API server from "+c.Spec.NodeName, c.at(CannotConnect, nil, "%s cannot reach the API server at %s", c, address).
		WithFix("see whether kube-proxy and the network plugin run on its node, and what NetworkPolicy or firewall lies between that and the control plane"))
}

// dnsDown follows a look-up that gets no answer to the cluster's DNS.
func (q inquiry) dnsDown(c container, clue logs.Clue) verdict {
	var server string
	if _, rest, isNamed := strings.Cut(clue.Text(), " on "); isNamed {
		server, _, _ = strings.Cut(rest, ":")
	}
	var service *manifest.Object
	if _, err := netip.ParseAddr(server); err == nil {
		service, _ = q.serviceAt(metav1.NamespaceSystem, server)
	}
	if service = cmp.Or(service, q.get(kube.Service, metav1.NamespaceSystem, "kube-dns")); service != nil {
		if v := q.reach(service, 0); !v.isSound() && !q.cameFrom(service.Key()) {
			return v
		}
		if v := q.blocked(c, service, 53); !v.isSilent() {
			return v
		}
	}
	return becauseOf("DNS", c.at(CannotConnect, nil, "%s gets no answer from the DNS server%s", c, strings.TrimRight(" "+server, " ")).
		WithFix("see whether the cluster's DNS runs and reaches its upstream, and whether the pod network works between nodes"))
}
