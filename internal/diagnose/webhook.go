package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

var (
	calledService = regexp.MustCompile(`https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?::(\d+))?`)
	callFailure   = regexp.MustCompile(`(?s)^.*?failed calling webhook "[^"]*": (?:failed to call webhook: )?(?:Post "?https://\S+?"?: )?`)
)

// A call is that of a webhook. Its message tells much of it even where the configuration cannot be read.
type call struct {
	name, problem string
	// at and field are the configuration or, if that is unknown, the object that is held up.
	at      *manifest.Object
	field   manifest.Path
	service manifest.Key
	port    int32
}

func (q inquiry) callOf(victim *manifest.Object, name, message string) (c call, isGone bool) {
	c = call{name: "the webhook " + name, problem: finding.Brief(callFailure.ReplaceAllString(message, "")), at: victim}
	if match := calledService.FindStringSubmatch(message); match != nil {
		port, _ := strconv.ParseInt(cmp.Or(match[3], "443"), 10, 32) // the expression has only digits
		c.service, c.port = kube.Key(kube.Service, match[2], match[1]), int32(port)
	}
	hooks := slices.DeleteFunc(webhook.All(q.Observed), func(hook webhook.Hook) bool { return hook.Name != name })
	if len(hooks) > 0 {
		c.name, c.at, c.field = hooks[0].String(), hooks[0].Configuration, hooks[0].Field.Child("clientConfig")
		if service := hooks[0].ClientConfig.Service; service != nil {
			c.service, c.port = kube.Key(kube.Service, service.Namespace, service.Name), hooks[0].Port()
		}
	}
	_, areMutatorsKnown := q.Observed.List(kube.MutatingWebhooks, "")
	_, areValidatorsKnown := q.Observed.List(kube.ValidatingWebhooks, "")
	return c, len(hooks) == 0 && areMutatorsKnown && areValidatorsKnown
}

// webhookDown finds why the API server cannot call a webhook that an object depends on.
func (q inquiry) webhookDown(victim *manifest.Object, name, message string) verdict {
	c, isGone := q.callOf(victim, name, message)
	if isGone {
		return starting("%s has been removed since it was in the way, and the next try is due", c.name)
	}
	identity := "webhook " + cmp.Or(c.service.Namespace+c.service.Name, name)
	if logs.Read(c.problem).Fault == logs.Untrusted {
		found := checks.WrongCABundle.At(c.at, c.field.Child("caBundle"), "the API server does not trust %s: its caBundle does not fit the certificate that it serves: %s", c.name, strings.TrimPrefix(c.problem, "tls: failed to verify certificate: ")).
			As(finding.Error).
			WithFix("have the caBundle written anew: restart the webhook or its CA injector, and keep a fixed caBundle out of the manifests")
		if strings.Contains(c.problem, "expired") {
			found = found.WithFix("renew the webhook's certificate, and restart its pods")
		}
		return q.unlessAdmitted(victim, becauseOf(identity, found))
	}
	found := simulate.WebhookUnreachable.At(c.at, c.field, "%s does not answer, and holds up %s: %s", c.name, victim, c.problem)
	service, presence := q.Observed.Get(c.service)
	switch {
	case c.service.Name != "" && (presence == cluster.Absent || logs.Read(c.problem).Fault == logs.NoSuchObject && service == nil):
		found.Message = c.name + " holds up " + victim.String() + ": it calls " + c.service.String() + ", which does not exist"
		if c.field == nil {
			return becauseOf(identity, found.WithFix("install the webhook's add-on again or, if that was removed, delete its webhook configuration"))
		}
		return becauseOf(identity, found.WithFix("install the webhook's add-on again or, if that was removed, run %s", kubectl("delete", c.at)))
	case service != nil:
		if v := q.servesWebhook(c, service, victim); !v.isSound() {
			return v
		}
	}
	if logs.ContainsAny(strings.ToLower(c.problem), []string{"deadline exceeded", "timeout"}) {
		found = found.WithFix("let the control plane reach the port of the webhook's pods: a firewall of a private cluster, a NetworkPolicy, or a pod network that it is not on may be in the way")
	} else if found = found.WithFix("repair the webhook's pods and Service, or delete its configuration if it was left behind"); service == nil && c.service.Name != "" {
		found.Fix += "; `kubectl get pods,endpoints -n " + c.service.Namespace + "` shows how they fare"
	}
	return q.unlessAdmitted(victim, becauseOf(identity, found))
}

// unlessAdmitted drops a fault of a webhook that lets the pods of a workload pass by now.
func (q inquiry) unlessAdmitted(victim *manifest.Object, v verdict) verdict {
	if slices.Contains(podOwnerKinds, victim.GroupKind()) && q.admit(victim, sighting{}).passes {
		return starting("a webhook that was in the way answers now, and the next try is due")
	}
	return v
}

func (q inquiry) servesWebhook(c call, service, victim *manifest.Object) verdict {
	if c.field != nil {
		v := confirmed(q.predict([]*manifest.Object{c.at}, checks.MissingBackend), func(found finding.Finding) bool { return strings.Contains(found.Message, service.String()) })
		if !v.isSilent() {
			return v
		}
	}
	if slices.ContainsFunc(q.workloadsBehind(service), func(server *manifest.Object) bool { return server.Key() == victim.Key() }) && !slices.ContainsFunc(q.podsBehind(service), isReady) {
		return becauseOf("webhook "+service.GetNamespace()+service.GetName(), checks.WebhookBlocksOwnPods.At(c.at, c.field.Parent(), "%s must approve its own pods, those of %s, so they cannot be created while none runs", c.name, victim).
			WithFix("leave out the namespace %s with a namespaceSelector, or these pods with an objectSelector, or set failurePolicy: Ignore", victim.GetNamespace()))
	}
	v := q.reach(service, c.port)
	if c.field != nil && len(v.causes) > 0 {
		return v.saying("gets no answer from its webhook").of(c.at).saying("")
	}
	return v
}

// webhooks examines a configuration by the Services that it calls.
func (q inquiry) webhooks(object *manifest.Object) verdict {
	v := because(q.predict([]*manifest.Object{object}, checks.MissingBackend)...).and(q.backends(object))
	if !slices.ContainsFunc(webhook.Of(object), webhook.Hook.FailsClosed) {
		v = v.doubted("its failurePolicy is Ignore, so requests pass without it")
	}
	if v.isSound() {
		return healthy("shows no fault")
	}
	return v.saying("gets no answer from its webhook")
}
