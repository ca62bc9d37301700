package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show between programs.
var (
	APIUnavailable = declare(finding.Rule{
		Name:     "api-unavailable",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "An aggregated API does not answer, or is not there",
		Doc:      `Autoscalers then get no metrics, and no namespace can be deleted.`,
	})

	CannotConnect = declare(finding.Rule{
		Name:     "cannot-connect",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "A program cannot reach a server, and Berth finds no fault behind that",
		Doc: `The address is outside of the cluster, or is a Service with ready pods. A failure from before those were ready
is past.`,
	})

	CloudAccessDenied = declare(finding.Rule{
		Name:     "cloud-access-denied",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "A pod has no cloud identity, or that lacks a right",
		Doc:      `Berth knows the errors of AWS, Google Cloud and Azure, in logs, events and statuses. It does not call the cloud.`,
	})

	ComponentDown = declare(finding.Rule{
		Name:     "component-down",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "The scheduler, or kube-proxy on a node, does not run",
		Doc:      `Berth looks at them only for a pod that gets no node, or that cannot reach a Service with ready pods.`,
	})

	DuplicateRoute = declare(finding.Rule{
		Name:     "duplicate-route",
		Severity: finding.Warning,
		Stage:    finding.Reach,
		Summary:  "One host and path is routed to two backends",
		Doc: `One of them never gets a request, or the controller refuses the second. Berth compares the Ingresses of one
class, and the HTTPRoutes of one Gateway. Canaries, and matches that differ in a header or method, are sound.`,
		ConfirmedBy: symptoms{finding.NoStatus},
	})

	MissingBackend = declare(finding.Rule{
		Name:     "missing-backend",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "An Ingress, route, webhook, APIService or address names a Service or port that does not exist",
		Doc: `These name a port of the Service, not of the container. A broken route answers 503. A broken webhook blocks what
it matches, and a broken APIService or conversion webhook makes its whole API fail. A Gateway API route needs a
ReferenceGrant for a Service in another namespace. ingress-nginx also takes a targetPort, so there that is a warning.
So is the backend of a webhook whose failures are ignored, that of a CRD with one version, and an address in a setting
with a port that the install's own Service lacks.`,
		ConfirmedBy: symptoms{finding.NoStatus},
		Grace:       shortGrace,
	})

	MissingTLSSecret = declare(finding.Rule{
		Name:     "missing-tls-secret",
		Severity: finding.Warning,
		Stage:    finding.Reach,
		Summary:  "An Ingress or Gateway names a TLS Secret that does not exist",
		Doc: `The controller serves its default certificate, or nothing. Berth is silent where a Certificate or a cert-manager
annotation provides the Secret.`,
	})

	NetworkPolicyBlocks = declare(finding.Rule{
		Name:     "network-policy-blocks",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "A NetworkPolicy forbids a connection that fails",
		Doc: `Berth looks at policies only for a connection that a log shows failing, since not every network plugin enforces
them.`,
	})

	NoLoadBalancer = declare(finding.Rule{
		Name:     "no-load-balancer",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "A Service of the type LoadBalancer gets no address",
		Doc:      `Its controller reports an error, or none has responded in two minutes.`,
	})

	RouteNotAttached = declare(finding.Rule{
		Name:     "route-not-attached",
		Severity: finding.Warning,
		Stage:    finding.Reach,
		Summary:  "No controller serves an Ingress, Gateway or route",
		Doc: `Its IngressClass, GatewayClass or Gateway does not exist, the Gateway has no such listener or does not allow the
route's namespace, or an Ingress names no class and there is no default. It is a warning, since some controllers
serve what names no class of theirs.`,
		ConfirmedBy: symptoms{finding.NoStatus},
	})

	SelectorMisses = declare(finding.Rule{
		Name:     "selector-misses",
		Severity: finding.Warning,
		Stage:    finding.Reach,
		Summary:  "A monitor or a policy misses the Services or pods that it is for, or names a port that they lack",
		Doc: `Berth reads the selectors of ServiceMonitors, PodMonitors, NetworkPolicies and their like. It reports a label that
is nearly one of a Service or pod, a match in another namespace, and a port name that nothing selected has. A monitor
that matches nothing is reported only where nothing else can come to match it. A policy may well match nothing.`,
		ConfirmedBy: symptoms{finding.NoStatus},
	})

	ServerRefuses = declare(finding.Rule{
		Name:     "server-refuses",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "A database turns its client away",
		Doc:      `It is read-only, has no connection left, lacks the database, or does not allow the client's address.`,
	})

	ServiceMissesPort = declare(finding.Rule{
		Name:     "service-misses-port",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "The targetPort of a Service is not a port of its pods",
		Doc: `A name that no container declares leaves the port without endpoints. That is an error where a route, a webhook or
an API of the install calls the port, and otherwise a warning. A number need not be declared, so it is a warning,
and only where it stands nowhere in the pod's settings and a likelier port is left that no Service leads to.
Without a targetPort, a Service forwards to its own port.`,
		ConfirmedBy: symptoms{finding.ConnectionFails},
		MaskedBy:    rules{PortUsedTwice, PortSettingDisagrees},
		Grace:       shortGrace,
	})

	ServiceSelectsNothing = declare(finding.Rule{
		Name:     "service-selects-nothing",
		Severity: finding.Error,
		Stage:    finding.Reach,
		Summary:  "The selector of a Service matches no pod",
		Doc: `It is an error where a workload nearly matches and nothing else can make pods in the namespace, and otherwise a
warning. Berth is silent where an operator or a custom resource may make or label the pods.`,
		ConfirmedBy: symptoms{finding.NoEndpoints},
		Grace:       mediumGrace,
	})

	ServiceTurnsPublic = declare(finding.Rule{
		Name:     "service-turns-public",
		Severity: finding.Warning,
		Stage:    finding.Reach,
		Summary:  "A new version of a chart opens a Service to more clients",
		Doc: `It becomes a LoadBalancer or a NodePort, or loses its loadBalancerSourceRanges or the annotation that keeps its
load balancer internal. The rule is silent where the values ask for that.`,
	})
)
