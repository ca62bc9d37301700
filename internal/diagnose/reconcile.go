package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/toolerror"
)

// reconciliation explains the error that an operator last logged about a resource. It is silent if that has stopped.
func (q inquiry) reconciliation(object, operator *manifest.Object, isTroubled bool) verdict {
	containers := q.containersIn(operator)
	for i, log := range each(containers, func(c container) runLog { return q.log(c, false) }) {
		errors := slices.DeleteFunc(slices.Clone(log.clues), func(clue logs.Clue) bool {
			return clue.Level < logs.Error || !clue.IsAbout(object.GetKind(), object.GetNamespace(), object.GetName())
		})
		if len(errors) == 0 {
			continue
		}
		last := errors[len(errors)-1]
		// A terminal error is not tried again, and a single one may be over.
		isPresent := strings.Contains(last.Error, "terminal error") || logs.StillRecurs(errors, q.Observed.Now()) && (len(errors) > 1 || q.Observed.Now().IsZero())
		if isPresent || isTroubled && q.isWithin(2*patience, last.Time) {
			return q.failsToReconcile(object, containers[i], last, log)
		}
	}
	return verdict{}
}

func (q inquiry) failsToReconcile(object *manifest.Object, c container, entry logs.Clue, log runLog) verdict {
	// The API server's list of errors is one cause, and is best read as a whole.
	var v verdict
	if strings.Contains(entry.Text(), " is invalid: ") {
		if v = toolFault(object, entry.Text()); !v.isSilent() {
			return v.seenIn(log.quote(entry.Entry))
		}
	}
	var unexplained []string
	for _, part := range logs.Split(cmp.Or(entry.Error, entry.Message)) {
		clue := logs.Read(part)
		clue.Time = entry.Time
		if explained := q.explainFor(object, []container{c}, clue); !explained.isSilent() {
			v = v.and(explained.saying(""))
		} else {
			unexplained = append(unexplained, finding.Brief(logs.Innermost(part)))
		}
	}
	for _, message := range unexplained {
		field := fieldNamedBy(object, message)
		found := ReconcileFails.At(object, field, "the operator fails on %s: %s", object, message).WithFix("mend what the message names; %s shows the whole of it", c.logCommand())
		if field != nil {
			found = found.WithFix("change %s as the message asks", field)
		}
		if c.owner.GetName() != "" {
			found = found.WithRemark("its operator is %s", c.owner)
		}
		v = v.and(becauseOf(object.String()+message, found))
	}
	return v.seenIn(log.quote(entry.Entry))
}

// explainFor explains what an operator says of a resource. Only some faults are the operator's own.
func (q inquiry) explainFor(object *manifest.Object, operator []container, clue logs.Clue) verdict {
	switch {
	case !clue.IsKnown(), toolerror.IsAboutManifest(clue.Text()):
		return toolFault(object, clue.Text())
	case len(operator) == 0:
	case clue.Fault == logs.NoSuchObject && object.GetNamespace() != "":
		if kind := kindNamed(clue.Resource); kind != kube.Namespace && manifest.Mentions(object.Object["spec"], clue.Name) {
			return q.absent(need{ReconcileFails, object, nil, kube.Key(kind, object.GetNamespace(), clue.Name), "cannot be reconciled"})
		}
	case slices.Contains([]logs.Fault{logs.Forbidden, logs.Escalation, logs.NoSuchAPI, logs.WebhookFails, logs.DNSDown}, clue.Fault):
		return q.explain(operator[0], clue, runLog{})
	case clue.Fault == logs.Refused, clue.Fault == logs.TimedOut, clue.Fault == logs.NoSuchHost:
		if service, _ := q.serviceAt(operator[0].Namespace, clue.Host); service != nil {
			return q.explain(operator[0], clue, runLog{})
		}
	}
	return verdict{}
}

// reconcilerErrors explains the last error of controller-runtime in a log, if it goes on.
func (q inquiry) reconcilerErrors(c container, log runLog) verdict {
	for _, clue := range slices.Backward(log.clues) {
		if clue.Message != "Reconciler error" {
			continue
		}
		kind := schema.GroupKind{Group: cmp.Or(clue.Fields["controllerGroup"], clue.Fields["reconciler group"]), Kind: cmp.Or(clue.Fields["controllerKind"], clue.Fields["reconciler kind"], clue.Fields["controller"], "resource")}
		object := q.resourceNamed(kind, clue.Fields["namespace"], clue.Fields["name"])
		repeats := slices.DeleteFunc(slices.Clone(log.clues), func(other logs.Clue) bool {
			return other.Message != clue.Message || other.Fields["name"] != clue.Fields["name"]
		})
		if !q.Observed.Now().IsZero() && (len(repeats) < 2 || !logs.StillRecurs(repeats, q.Observed.Now())) || q.cameFrom(object.Key()) {
			break
		}
		return q.failsToReconcile(object, c, clue, log)
	}
	return verdict{}
}

// resourceNamed returns an object with only a name where it cannot be found.
func (q inquiry) resourceNamed(kind schema.GroupKind, namespace, name string) *manifest.Object {
	for _, known := range slices.Concat(q.customKinds(true), q.customKinds(false)) {
		if strings.EqualFold(known.Kind, kind.Kind) && (kind.Group == "" || kind.Group == known.Group) {
			if object := q.get(known, namespace, name); object != nil {
				return object
			}
		}
	}
	return manifest.Sketch(kube.Key(kind, namespace, name))
}

// plainKeys are words of any sentence, which say nothing about a field.
var plainKeys = []string{"name", "type", "kind", "value", "namespace", "enabled", "status", "error", "from", "request", "resource", "resources"}

// fieldNamedBy returns the field of a spec that a message names: by its path, its quoted value or its key.
func fieldNamedBy(object *manifest.Object, message string) manifest.Path {
	var best manifest.Path
	bestScore, lower := 0, strings.ToLower(message)
	for field, value := range object.Leaves(manifest.Field("spec")) {
		key, score := strings.ToLower(field.LastKey()), 0
		if text, _ := value.(string); len(text) > 2 && (strings.Contains(message, `"`+text+`"`) || strings.Contains(message, "'"+text+"'")) {
			score += 2
		}
		if len(key) > 3 && !slices.Contains(plainKeys, key) && (hasWord(lower, key) || hasWord(strings.ReplaceAll(lower, "_", ""), key)) {
			score += 2
			if hasWord(lower, strings.ToLower(field.Parent().LastKey())) {
				score++
			}
		}
		if strings.Contains(message, field.String()) {
			score += 6
		}
		if score > bestScore {
			best, bestScore = field, score
		}
	}
	return best
}
