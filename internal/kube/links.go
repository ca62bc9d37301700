package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A link is a field by which objects of one kind name or select others. It is a row of the table that check and why both follow.
type link struct {
	// The row has one of name, annotation and selector.
	//
	// name is the pattern of a name, or of a map with a name and perhaps a kind, a group and a namespace.
	name string
	// annotation is the key of one whose value is a name.
	annotation string
	// selector is the pattern of a label selector.
	selector string

	// to is the kind of the other objects, unless the map at name has its own.
	to schema.GroupKind
	// ports is the pattern of the port names that the selected objects must have.
	ports string
	// outcome is what a broken link does to its object. It follows the object's name in a sentence.
	outcome string
	// mayDangle means that sound installs often have the link without its other end, so that only a slip is a fault.
	mayDangle bool
}

const (
	certManagerGroup     = "cert-manager.io"
	externalSecretsGroup = "external-secrets.io"
	monitoringGroup      = "monitoring.coreos.com"
	fluxSourceGroup      = "source.toolkit.fluxcd.io"
	fluxImageGroup       = "image.toolkit.fluxcd.io"
)

var (
	issuer                = schema.GroupKind{Group: certManagerGroup, Kind: "Issuer"}
	clusterIssuer         = schema.GroupKind{Group: certManagerGroup, Kind: "ClusterIssuer"}
	secretStore           = schema.GroupKind{Group: externalSecretsGroup, Kind: "SecretStore"}
	clusterSecretStore    = schema.GroupKind{Group: externalSecretsGroup, Kind: "ClusterSecretStore"}
	authentication        = schema.GroupKind{Group: "keda.sh", Kind: "TriggerAuthentication"}
	clusterAuthentication = schema.GroupKind{Group: "keda.sh", Kind: "ClusterTriggerAuthentication"}
	imageRepository       = schema.GroupKind{Group: fluxImageGroup, Kind: "ImageRepository"}
	fluxProvider          = schema.GroupKind{Group: "notification.toolkit.fluxcd.io", Kind: "Provider"}
	postgresCluster       = schema.GroupKind{Group: "postgresql.cnpg.io", Kind: "Cluster"}
)

const (
	notReady       = "does not become ready"
	notIssued      = "is not issued"
	notSynced      = "is not synced"
	notAccepted    = "is not accepted"
	noChallenge    = "cannot solve a challenge"
	noCertificate  = "gets no certificate"
	noPods         = "cannot run its pods"
	missesPods     = "misses the pods that it is for"
	scalesNothing  = "scales nothing"
	scrapesNothing = "scrapes nothing"
	sendsNothing   = "sends nothing"
)

// links are by Kind.group.
var links = map[string][]link{
	"NetworkPolicy.networking.k8s.io": {
		{selector: "spec.podSelector", to: Pod, ports: "spec.ingress.*.ports.*.port", outcome: missesPods, mayDangle: true},
		{selector: "spec.ingress.*.from.*.podSelector", to: Pod, outcome: "keeps a client out", mayDangle: true},
		{selector: "spec.egress.*.to.*.podSelector", to: Pod, outcome: "keeps its pods from a server", mayDangle: true},
	},
	"CiliumNetworkPolicy.cilium.io":         {{selector: "spec.endpointSelector", to: Pod, outcome: missesPods, mayDangle: true}},
	"AuthorizationPolicy.security.istio.io": {{selector: "spec.selector", to: Pod, outcome: missesPods, mayDangle: true}},
	"PeerAuthentication.security.istio.io":  {{selector: "spec.selector", to: Pod, outcome: missesPods, mayDangle: true}},

	"ServiceMonitor.monitoring.coreos.com":         monitorLinks(Service, "spec.endpoints.*"),
	"PodMonitor.monitoring.coreos.com":             monitorLinks(Pod, "spec.podMetricsEndpoints.*"),
	"VMServiceScrape.operator.victoriametrics.com": monitorLinks(Service, "spec.endpoints.*"),
	"VMPodScrape.operator.victoriametrics.com":     monitorLinks(Pod, "spec.podMetricsEndpoints.*"),
	"PodMonitoring.monitoring.googleapis.com":      monitorLinks(Pod, "spec.endpoints.*"),
	"Prometheus.monitoring.coreos.com":             slices.Concat(prometheusLinks, alertingLinks),
	"PrometheusAgent.monitoring.coreos.com":        prometheusLinks,
	"Alertmanager.monitoring.coreos.com":           monitoringServerLinks,

	"Certificate.cert-manager.io": {
		{name: "spec.issuerRef", to: issuer, outcome: notIssued},
		{name: "spec.keystores.jks.passwordSecretRef", to: Secret, outcome: notIssued, mayDangle: true},
		{name: "spec.keystores.pkcs12.passwordSecretRef", to: Secret, outcome: notIssued, mayDangle: true},
	},
	"CertificateRequest.cert-manager.io": {{name: "spec.issuerRef", to: issuer, outcome: notIssued}},
	"Issuer.cert-manager.io":             issuerLinks,
	"ClusterIssuer.cert-manager.io":      issuerLinks,
	"Ingress.networking.k8s.io":          issuerAnnotations,
	"Gateway.gateway.networking.k8s.io":  issuerAnnotations,

	"ExternalSecret.external-secrets.io": {
		{name: "spec.secretStoreRef", to: secretStore, outcome: notSynced},
		{name: "spec.data.*.sourceRef.storeRef", to: secretStore, outcome: notSynced},
		{name: "spec.dataFrom.*.sourceRef.storeRef", to: secretStore, outcome: notSynced},
	},
	"ClusterExternalSecret.external-secrets.io": {{name: "spec.externalSecretSpec.secretStoreRef", to: secretStore, outcome: notSynced}},
	"PushSecret.external-secrets.io":            {{name: "spec.secretStoreRefs.*", to: secretStore, outcome: notSynced}},

	"ScaledObject.keda.sh": {
		{name: "spec.scaleTargetRef", to: Deployment, outcome: scalesNothing},
		{name: "spec.triggers.*.authenticationRef", to: authentication, outcome: scalesNothing},
	},
	"ScaledJob.keda.sh":             {{name: "spec.triggers.*.authenticationRef", to: authentication, outcome: "starts no Job"}},
	"TriggerAuthentication.keda.sh": {{name: "spec.secretTargetRef.*", to: Secret, outcome: "has no credentials"}},
	"HTTPScaledObject.http.keda.sh": {
		{name: "spec.scaleTargetRef", to: Deployment, outcome: scalesNothing},
		{name: "spec.scaleTargetRef.service", to: Service, outcome: "leads nowhere"},
	},
	"VerticalPodAutoscaler.autoscaling.k8s.io": {{name: "spec.targetRef", outcome: scalesNothing}},

	"Kustomization.kustomize.toolkit.fluxcd.io": {{name: "spec.healthChecks.*", outcome: "fails its health check"}},
	"ImageRepository.image.toolkit.fluxcd.io": {
		{name: "spec.secretRef", to: Secret, outcome: notReady},
		{name: "spec.certSecretRef", to: Secret, outcome: notReady},
		{name: "spec.proxySecretRef", to: Secret, outcome: notReady},
		{name: "spec.serviceAccountName", to: ServiceAccount, outcome: notReady},
	},
	"ImagePolicy.image.toolkit.fluxcd.io": {{name: "spec.imageRepositoryRef", to: imageRepository, outcome: "picks no image"}},
	"ImageUpdateAutomation.image.toolkit.fluxcd.io": {
		{name: "spec.sourceRef", to: GitRepository, outcome: "commits nothing"},
		{name: "spec.git.commit.signingKey.secretRef", to: Secret, outcome: "commits nothing"},
	},
	"Receiver.notification.toolkit.fluxcd.io": {
		{name: "spec.secretRef", to: Secret, outcome: notReady},
		{name: "spec.resources.*", outcome: "cannot trigger one of its resources", mayDangle: true},
	},
	"Provider.notification.toolkit.fluxcd.io": {
		{name: "spec.secretRef", to: Secret, outcome: sendsNothing},
		{name: "spec.certSecretRef", to: Secret, outcome: sendsNothing},
		{name: "spec.proxySecretRef", to: Secret, outcome: sendsNothing},
	},
	"Alert.notification.toolkit.fluxcd.io": {
		{name: "spec.providerRef", to: fluxProvider, outcome: sendsNothing},
		{name: "spec.eventSources.*", outcome: "misses the events of a source", mayDangle: true},
	},

	"SecurityPolicy.gateway.envoyproxy.io": {
		{name: "spec.extAuth.http.backendRefs.*", to: Service, outcome: notAccepted},
		{name: "spec.extAuth.grpc.backendRefs.*", to: Service, outcome: notAccepted},
		{name: "spec.oidc.clientSecret", to: Secret, outcome: notAccepted},
		{name: "spec.basicAuth.users", to: Secret, outcome: notAccepted},
	},
	"Rollout.argoproj.io": {
		{name: "spec.workloadRef", outcome: noPods},
		{name: "spec.strategy.canary.stableService", to: Service, outcome: notAccepted},
		{name: "spec.strategy.canary.canaryService", to: Service, outcome: notAccepted},
		{name: "spec.strategy.blueGreen.activeService", to: Service, outcome: notAccepted},
		{name: "spec.strategy.blueGreen.previewService", to: Service, outcome: notAccepted},
	},
	"ScheduledBackup.postgresql.cnpg.io": {{name: "spec.cluster", to: postgresCluster, outcome: "saves nothing"}},
	"Pooler.postgresql.cnpg.io":          {{name: "spec.cluster", to: postgresCluster, outcome: noPods}},
	"ReplicationSource.volsync.backube":  {{name: "spec.sourcePVC", to: PersistentVolumeClaim, outcome: "copies nothing"}},
	"Plan.upgrade.cattle.io": {
		{name: "spec.serviceAccountName", to: ServiceAccount, outcome: "cannot run its Jobs"},
		{name: "spec.secrets.*", to: Secret, outcome: "cannot run its Jobs"},
	},
}

func monitorLinks(target schema.GroupKind, endpoint string) []link {
	rows := []link{{selector: "spec.selector", to: target, ports: endpoint + ".port", outcome: scrapesNothing}}
	for _, credential := range []string{
		"basicAuth.username", "basicAuth.password", "bearerTokenSecret", "authorization.credentials",
		"tlsConfig.ca.secret", "tlsConfig.cert.secret", "tlsConfig.keySecret",
	} {
		rows = append(rows, link{name: endpoint + "." + credential, to: Secret, outcome: scrapesNothing})
	}
	return rows
}

var (
	monitoringServerLinks = []link{
		{name: "spec.serviceAccountName", to: ServiceAccount, outcome: noPods},
		{name: "spec.secrets.*", to: Secret, outcome: noPods},
		{name: "spec.configMaps.*", to: ConfigMap, outcome: noPods},
	}
	prometheusLinks = slices.Concat(monitoringServerLinks, []link{
		{name: "spec.additionalScrapeConfigs", to: Secret, outcome: notReady},
		{name: "spec.excludedFromEnforcement.*", outcome: "enforces its namespace label on what it is to exempt", mayDangle: true},
	})
	alertingLinks = []link{{name: "spec.alerting.alertmanagers.*", to: Service, outcome: "sends no alerts", mayDangle: true}}

	issuerLinks = []link{
		{name: "spec.ca.secretName", to: Secret, outcome: notReady},
		{name: "spec.vault.auth.tokenSecretRef", to: Secret, outcome: notReady},
		{name: "spec.vault.auth.appRole.secretRef", to: Secret, outcome: notReady},
		{name: "spec.acme.externalAccountBinding.keySecretRef", to: Secret, outcome: notReady},
		{name: "spec.acme.solvers.*.dns01.azureDNS.clientSecretSecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.cloudDNS.serviceAccountSecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.cloudflare.apiKeySecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.cloudflare.apiTokenSecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.digitalocean.tokenSecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.rfc2136.tsigSecretSecretRef", to: Secret, outcome: noChallenge},
		{name: "spec.acme.solvers.*.dns01.route53.secretAccessKeySecretRef", to: Secret, outcome: noChallenge},
	}
	issuerAnnotations = []link{
		{annotation: "cert-manager.io/issuer", to: issuer, outcome: noCertificate, mayDangle: true},
		{annotation: "cert-manager.io/cluster-issuer", to: clusterIssuer, outcome: noCertificate, mayDangle: true},
	}

	// policyLinks are those of any policy that attaches to objects in the way of the Gateway API.
	policyLinks = []link{
		{name: "spec.targetRef", outcome: "has no effect"},
		{name: "spec.targetRefs.*", outcome: "has no effect"},
	}
)

// shortKinds are those that a reference gives without their group: Flux by the kind, and the Prometheus operator by the resource.
var shortKinds = map[string]schema.GroupKind{
	"Bucket":                {Group: fluxSourceGroup, Kind: "Bucket"},
	"GitRepository":         GitRepository,
	"HelmChart":             {Group: fluxSourceGroup, Kind: "HelmChart"},
	"HelmRelease":           FluxRelease,
	"HelmRepository":        {Group: fluxSourceGroup, Kind: "HelmRepository"},
	"ImagePolicy":           {Group: fluxImageGroup, Kind: "ImagePolicy"},
	"ImageRepository":       imageRepository,
	"ImageUpdateAutomation": {Group: fluxImageGroup, Kind: "ImageUpdateAutomation"},
	"Kustomization":         Kustomization,
	"OCIRepository":         {Group: fluxSourceGroup, Kind: "OCIRepository"},

	"podmonitors":     {Group: monitoringGroup, Kind: "PodMonitor"},
	"probes":          {Group: monitoringGroup, Kind: "Probe"},
	"prometheusrules": {Group: monitoringGroup, Kind: "PrometheusRule"},
	"scrapeconfigs":   {Group: monitoringGroup, Kind: "ScrapeConfig"},
	"servicemonitors": {Group: monitoringGroup, Kind: "ServiceMonitor"},
}

// mixedUp are the sets of kinds of which one is easily written for another.
var mixedUp = [][]schema.GroupKind{
	{Deployment, StatefulSet, DaemonSet},
	{Secret, ConfigMap},
	{issuer, clusterIssuer},
	{secretStore, clusterSecretStore},
	{authentication, clusterAuthentication},
}

// MixedUpWith returns the kinds that a reference to one kind may be meant for.
func MixedUpWith(kind schema.GroupKind) []schema.GroupKind {
	for _, kinds := range mixedUp {
		if i := slices.Index(kinds, kind); i >= 0 {
			return slices.Concat(kinds[:i], kinds[i+1:])
		}
	}
	return nil
}
