package channel

import (
	"net/netip"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Facts are what a package is told of the cluster. The zero value stands for the usual ones.
type Facts struct{ DNSDomain, DNSIP string }

const (
	usualDomain = "cluster.local"
	usualDNSIP  = "10.96.0.10"
)

// domainSigns are the places where a cluster writes down its domain.
var domainSigns = []struct {
	configMap, key string
	sign           *regexp.Regexp
}{
	{"kubeadm-config", "ClusterConfiguration", regexp.MustCompile(`dnsDomain: ["']?([\w.-]*\w)`)},
	{"coredns", "Corefile", regexp.MustCompile(`(?m)^\s*kubernetes +([\w.-]*\w)`)},
}

// FactsOf reads what a view knows of them.
func FactsOf(view cluster.View) Facts {
	var facts Facts
	// The API server's Service has the first address of the range, and DNS the tenth.
	if service, _ := view.Get(kube.Key(kube.Service, metav1.NamespaceDefault, "kubernetes")); service != nil {
		if address, err := netip.ParseAddr(service.Text(manifest.Field("spec", "clusterIP"))); err == nil {
			for range 9 {
				address = address.Next()
			}
			facts.DNSIP = address.String()
		}
	}
	for _, place := range domainSigns {
		if settings, _ := view.Get(kube.Key(kube.ConfigMap, metav1.NamespaceSystem, place.configMap)); settings != nil && facts.DNSDomain == "" {
			if match := place.sign.FindStringSubmatch(settings.Text(manifest.Field("data", place.key))); match != nil {
				facts.DNSDomain = match[1]
			}
		}
	}
	return facts
}
