package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
)

// customResource returns an object of a kind such as "Issuer.cert-manager.io", after its CRD. The rest is YAML in flow style.
func customResource(t *testing.T, groupKind, name, rest string) []*manifest.Object {
	t.Helper()
	kind, scope, home := schema.ParseGroupKind(groupKind), "Namespaced", namespace
	if strings.HasPrefix(kind.Kind, "Cluster") {
		scope, home = "Cluster", ""
	}
	plural := strings.ToLower(kind.Kind) + "s"
	return []*manifest.Object{
		objectOf(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s},
			spec: {group: %[2]s, scope: %s, names: {kind: %s, plural: %[1]s}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, plural, kind.Group, scope, kind.Kind),
		objectOf(t, `{apiVersion: %s/v1, kind: %s, metadata: {name: %s, namespace: %q, creationTimestamp: "2026-01-01T00:00:00Z"}, %s}`,
			kind.Group, kind.Kind, name, home, rest),
	}
}

func objectOf(t *testing.T, format string, args ...any) *manifest.Object {
	t.Helper()
	object := &manifest.Object{}
	if err := yaml.Unmarshal([]byte(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestFollowsLinks(t *testing.T) {
	const (
		ready    = `status: {conditions: [{type: Ready, status: "True"}]}`
		notReady = `status: {conditions: [{type: Ready, status: "False", reason: Failed, message: it went wrong}]}`

		certificate = "Certificate.cert-manager.io"
		issuer      = "Issuer.cert-manager.io"
		autoscaler  = "VerticalPodAutoscaler.autoscaling.k8s.io"
		monitor     = "ServiceMonitor.monitoring.coreos.com"
	)
	type objects = []*manifest.Object
	of := func(kind, name, rest string) objects { return customResource(t, kind, name, rest) }
	metrics := objects{objectOf(t, `{apiVersion: v1, kind: Service, metadata: {name: metrics, namespace: shop, labels: {app: web}},
		spec: {ports: [{name: http, port: 80}]}}`)}

	for name, test := range map[string]struct {
		subject, others objects
		want            string
	}{
		"a Certificate leads to its issuer, and that to its Secret": {
			subject: of(certificate, "web", "spec: {issuerRef: {name: ca}}, "+notReady),
			others:  of(issuer, "ca", "spec: {ca: {secretName: root}}, "+notReady),
			want:    `error missing-reference: Issuer shop/ca does not become ready: Secret "root" does not exist`,
		},
		"the issuer is of the other kind": {
			subject: of(certificate, "web", "spec: {issuerRef: {name: ca}}, "+notReady),
			others:  slices.Concat(of(issuer, "other", ready), of("Cluster"+issuer, "ca", ready)),
			want:    "error missing-reference: Certificate shop/web is not issued … refer to the ClusterIssuer of that name",
		},
		"a ClusterIssuer may have its Secret in any namespace": {
			subject: of("Cluster"+issuer, "ca", "spec: {ca: {secretName: root}}, "+notReady),
			want:    "error resource-not-ready",
		},
		"an ExternalSecret misspells its store": {
			subject: of("ExternalSecret.external-secrets.io", "web", "spec: {secretStoreRef: {name: valut}}, "+notReady),
			others:  of("SecretStore.external-secrets.io", "vault", ready),
			want:    "error missing-reference: ExternalSecret shop/web is not synced … did you mean vault?",
		},
		"an ImagePolicy fails for its repository": {
			subject: of("ImagePolicy.image.toolkit.fluxcd.io", "web", "spec: {imageRepositoryRef: {name: images}}, "+notReady),
			others:  of("ImageRepository.image.toolkit.fluxcd.io", "images", notReady),
			want:    "error resource-not-ready: ImageRepository shop/images is not ready",
		},
		"a ScaledObject has lost its workload": {
			subject: of("ScaledObject.keda.sh", "web", "spec: {scaleTargetRef: {name: worker}}, "+notReady),
			want:    `error missing-reference: ScaledObject shop/web scales nothing: Deployment "worker" does not exist`,
		},
		"a resource without a status gets a warning": {
			subject: of(autoscaler, "web", "spec: {targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}"),
			want:    "warning missing-reference: VerticalPodAutoscaler shop/web scales nothing … refer to the Deployment of that name",
		},
		"its target is there": {
			subject: of(autoscaler, "web", "spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"),
		},
		"a monitor names a port that its Service lacks": {
			subject: of(monitor, "web", "spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: stats}]}"),
			others:  metrics,
			want:    `warning selector-misses: ServiceMonitor shop/web names the port "stats", and Service shop/metrics has only "http"`,
		},
		"a monitor selects nothing": {
			subject: of(monitor, "stock", "spec: {selector: {matchLabels: {app: stock}}, endpoints: [{port: http}]}"),
			others:  metrics,
			want:    "warning selector-misses: ServiceMonitor shop/stock scrapes nothing: no Service has the labels app=stock",
		},
		"a monitor has its port": {
			subject: of(monitor, "web", "spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: http}]}"),
			others:  metrics,
		},
		"a NetworkPolicy misspells a label": {
			subject: objects{objectOf(t, `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: in, namespace: shop},
				spec: {podSelector: {matchLabels: {app: baskte}}}}`)},
			want: "warning selector-misses: NetworkPolicy shop/in misses the pods … did you mean app=basket?",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, err := apiserver.New(apiserver.Version{})
			if err != nil {
				t.Fatal(err)
			}
			c := newFakeCluster([]*app{newApp("web"), newApp("basket")}, slices.Concat(test.subject, test.others)...)
			d := New(Options{Observed: c, Releases: c, Server: server}, namespace)
			wantFirst(t, d.Diagnose(t.Context(), test.subject[len(test.subject)-1:]), test.want)
		})
	}
}
