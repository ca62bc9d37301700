package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/rule"
)

// A webhookCall is one that has failed. Its message tells much of it even where the configuration cannot be read.
type webhookCall struct {
	// webhook names it in a sentence, and problem is why the call has failed.
	webhook, problem string
	// blocked is what the call holds up. at is the clientConfig or, if that is not known, the same.
	blocked, at finding.Site
	service     manifest.Key
	port        int32
}

func (c webhookCall) isConfigurationKnown() bool { return c.at.Field != nil }

// webhookCallIn returns the call that a message of the kind WebhookCallFailed is about.
func (e examiner) webhookCallIn(said message.Message, blocked finding.Site) webhookCall {
	c := webhookCall{webhook: "the webhook " + said.Name, problem: said.Detail, blocked: blocked, at: blocked}
	if address, isService := message.Find(said.Text, message.ServiceAddress); isService {
		c.service, c.port = kube.Key(kube.Service, address.Namespace, address.Name), cmp.Or(address.Port, 443)
	}
	if hooks := where(webhook.All(e.Observed), func(hook webhook.Hook) bool { return hook.Name == said.Name }); len(hooks) > 0 {
		hook := hooks[0]
		c.webhook, c.at = hook.String(), finding.Site{Object: hook.Configuration, Field: hook.Field.Child("clientConfig")}
		if service := hook.ClientConfig.Service; service != nil {
			c.service, c.port = kube.Key(kube.Service, service.Namespace, service.Name), hook.Port()
		}
	}
	return c
}

// target is shared by the webhooks of one server.
func (c webhookCall) target() finding.Target {
	if c.service.Name == "" {
		return finding.Target{Name: c.webhook}
	}
	return finding.Target{Object: c.service}
}

func (c webhookCall) unreachable(problem string) finding.Finding {
	return rule.Unreachable(c.at, c.webhook, c.blocked.Owner(), finding.Brief(problem)).For(c.target())
}

// webhookDown finds why the API server cannot call a webhook.
func (e examiner) webhookDown(blocked finding.Site, said message.Message) graph.Result {
	c := e.webhookCallIn(said, blocked)
	if !c.isConfigurationKnown() && e.knowsAll(kube.MutatingWebhooks, "") && e.knowsAll(kube.ValidatingWebhooks, "") {
		return awaitsRetry("%s has been removed since it was in the way", c.webhook)
	}
	if message.Says(c.problem, message.CertificateUntrusted) {
		return e.unlessAdmitted(blocked.Object, c.untrusted())
	}
	if c.problem == "" && !c.isConfigurationKnown() {
		return blame(rule.CauseUnknown.On(blocked, "a call to %s fails, and the reason is not shown", c.webhook).WithFix("show the whole error"))
	}
	found := c.unreachable(c.problem)
	if c.service.Name != "" {
		service, presence := e.Observed.Get(c.service)
		if presence == cluster.Absent || service == nil && message.Says(c.problem, message.NotFound) {
			return blame(c.withoutService())
		}
		if service == nil && c.blocksOwnServer() {
			return blame(rule.OwnPodsBlocked(c.at, c.webhook, blocked.Object).For(c.target()))
		}
		if service == nil {
			found = found.WithOtherFix("`kubectl get pods,endpoints -n %s` shows their state", c.service.Namespace)
		} else if server := e.webhookServer(c, service); !server.IsFine() {
			return server
		}
	}
	if message.Says(c.problem, message.NoAnswerInTime) && !message.Says(c.problem, message.ConnectionRefused) {
		found = found.WithFix("let the control plane reach the port of the webhook's pods: " +
			"a firewall of a private cluster, a NetworkPolicy, or a pod network that it is not on may be in the way")
	}
	return e.unlessAdmitted(blocked.Object, found)
}

// blocksOwnServer goes by names, for a Service whose selector is not known.
func (c webhookCall) blocksOwnServer() bool {
	blocked := c.blocked.Object
	return blocked != nil && kube.IsWorkload(blocked.GroupKind()) && !message.Says(c.problem, message.NoAnswerInTime) &&
		blocked.GetNamespace() == c.service.Namespace && blocked.GetName() == c.service.Name
}

func (c webhookCall) untrusted() finding.Finding {
	problem := "does not fit the certificate that it serves: " + finding.Brief(message.Unwrap(c.problem, message.VerificationFailed))
	found := rule.Untrusted(c.at.Child("caBundle"), c.webhook, problem).As(finding.Error).For(c.target())
	if message.Says(c.problem, message.CertificateExpired) {
		return found.WithFix("renew the webhook's certificate, and restart its pods")
	}
	return found
}

func (c webhookCall) withoutService() finding.Finding {
	removal := "delete its webhook configuration"
	if c.isConfigurationKnown() {
		removal = "run " + kubectl("delete", c.at.Object.Key())
	}
	return c.unreachable(fmt.Sprintf("it calls %s, which does not exist", c.service)).
		WithFix("install the webhook's add-on again or, if that was removed, %s", removal)
}

// unlessAdmitted drops a fault of a webhook that lets the pods of a workload pass by now.
func (e examiner) unlessAdmitted(blocked *manifest.Object, found finding.Finding) graph.Result {
	if blocked != nil && kube.IsWorkload(blocked.GroupKind()) && e.readmit(blocked, nil).passes() {
		return awaitsRetry("a webhook that was in the way answers now")
	}
	return blame(found)
}

func (e examiner) webhookServer(c webhookCall, service *manifest.Object) graph.Result {
	if c.isConfigurationKnown() {
		aboutService := func(found finding.Finding) bool { return found.Target.Object == c.service }
		if predicted := where(e.predict(finding.NoStatus, c.at.Object), aboutService); len(predicted) > 0 {
			return predicted.confirm()
		}
	}
	blocked := c.blocked.Object
	isOwnServer := blocked != nil && kube.IsWorkload(blocked.GroupKind()) && blocked.GetNamespace() == service.GetNamespace() &&
		e.selects(service, podLabelsOf(blocked))
	if isOwnServer && !slices.ContainsFunc(e.podsBehind(service), kube.IsPodReady) {
		return blame(rule.OwnPodsBlocked(c.at.At(c.at.Field.Parent()), c.webhook, blocked).For(c.target()).Confirmed())
	}
	result := e.call(c.blocked, service, c.port)
	if c.isConfigurationKnown() {
		return result.Via(c.at.Object.Ref(), "gets no answer from its webhook")
	}
	return result
}

// webhooks examines a configuration by the Services that it calls.
func (e examiner) webhooks(object *manifest.Object) graph.Result {
	result := e.predict(finding.NoStatus, object).asPredicted().And(e.backends(object))
	if result.IsFine() {
		return graph.Healthy("shows no fault")
	}
	if !slices.ContainsFunc(webhook.Of(object), webhook.Hook.FailsClosed) {
		result = result.Doubted("its failurePolicy is Ignore, so requests pass without it")
	}
	return result.Saying("gets no answer from its webhook")
}
