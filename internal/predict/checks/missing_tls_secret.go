package checks

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

var gatewayKind = schema.GroupKind{Group: kube.GatewayGroup, Kind: "Gateway"}

func checkTLSSecrets(p *pass) {
	for _, object := range p.own(kube.Ingress, gatewayKind) {
		seen := map[manifest.Key]bool{}
		for _, field := range slices.Concat(object.Expand("spec.tls.*.secretName"), object.Expand("spec.listeners.*.tls.certificateRefs.*.name")) {
			namespace := cmp.Or(object.Text(field.Parent().Child("namespace")), object.GetNamespace(), p.TargetNamespace())
			r := referenceAt(object, field, kube.Key(kube.Secret, namespace, object.Text(field)))
			if seen[r.To] || cmp.Or(object.Text(field.Parent().Child("kind")), "Secret") != "Secret" {
				continue
			}
			seen[r.To] = true
			if secret, missing := p.resolve(r); missing != nil {
				p.reportAbsence(missing, p.finding(missing, "has no certificate"))
			} else if secret != nil {
				checkReferenceGrant(p, r)
			}
		}
	}
}
