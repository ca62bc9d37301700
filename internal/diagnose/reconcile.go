package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// reconciliation explains the error that an operator last logged about a resource. It is silent if that has stopped.
func (e examiner) reconciliation(object, operator *manifest.Object, isTroubled bool) graph.Result {
	programs := e.programsOf(operator)
	for i, log := range each(programs, e.log) {
		failures := log.clues.Where(func(clue logs.Clue) bool {
			return clue.Level >= logs.Error && clue.IsAbout(object.GetKind(), object.GetNamespace(), object.GetName())
		})
		if len(failures) == 0 {
			continue
		}
		// A terminal error is not tried again.
		last := failures[len(failures)-1]
		if e.recur(failures) || message.Says(last.Error, message.TerminalError) || isTroubled && e.isWithin(2*progressDeadline, last.Time) {
			return e.failedReconcile(object, programs[i], last, log)
		}
	}
	return graph.Result{}
}

// recur reports whether some errors have not stopped. A single one may be over.
func (d *Diagnoser) recur(failures logs.Clues) bool {
	return (len(failures) > 1 || d.IsExcerpt) && failures.StillRecur(d.Observed.Now())
}

// reconcileErrors explains the last error of controller-runtime about each of a few resources in a log, if it goes on.
func (e examiner) reconcileErrors(p program, log runLog) graph.Result {
	var order []logs.Reconciled
	failures := map[logs.Reconciled]logs.Clues{}
	for _, clue := range log.clues {
		if reconciled, hasFailed := clue.FailedReconcile(); hasFailed {
			if len(failures[reconciled]) == 0 {
				order = append(order, reconciled)
			}
			failures[reconciled] = append(failures[reconciled], clue)
		}
	}
	order = where(order, func(reconciled logs.Reconciled) bool { return e.recur(failures[reconciled]) })
	var results []graph.Result
	for _, reconciled := range order[max(0, len(order)-maxTroubles):] {
		own := failures[reconciled]
		results = append(results, e.failedReconcile(e.resourceNamed(reconciled), p, own[len(own)-1], log))
	}
	return graph.All(results)
}

// resourceNamed returns an object with only a name where it cannot be found.
func (d *Diagnoser) resourceNamed(named logs.Reconciled) *manifest.Object {
	for _, kind := range d.allCustomKinds() {
		if strings.EqualFold(kind.Kind, named.Kind) && (named.Group == "" || named.Group == kind.Group) {
			if object := d.get(kube.Key(kind, named.Namespace, named.Name)); object != nil {
				return object
			}
		}
	}
	return manifest.Sketch(kube.Key(schema.GroupKind{Group: named.Group, Kind: named.Kind}, named.Namespace, named.Name))
}

// failedReconcile explains each of the errors that an entry joins.
func (e examiner) failedReconcile(object *manifest.Object, operator program, entry logs.Clue, log runLog) graph.Result {
	seen, document := log.quote(entry.Entry), log.clues.Origin(entry).Document()
	// The API server's list of errors is one cause, and is best read as a whole.
	if entry.Said.Is(message.Invalid) {
		return toolFault(object, entry.Said, "").WithOwn(seen.support)
	}
	var results []graph.Result
	for _, part := range message.Split(cmp.Or(entry.Error, entry.Message)) {
		clue := logs.Entry{Message: part, Time: entry.Time}.Clue()
		results = append(results, e.explainFor(object, operator, clue, document).Saying("").Or(func() graph.Result {
			return blame(unexplainedReconcile(object, operator, finding.Brief(message.Innermost(part))))
		}))
	}
	return graph.All(results).WithOwn(seen.support)
}

func unexplainedReconcile(object *manifest.Object, operator program, text string) finding.Finding {
	field := fieldNamedBy(object, text)
	found := rule.ReconcileFails.At(object, field, "the operator fails on %s: %s", object, text).
		WithFix("%s; %s shows the whole of it", remedyFor(text, "fix what the message names"), operator.logCommand()).
		For(finding.Target{Object: object.Key(), Name: text})
	if field != nil {
		found = found.WithFix("change %s as the message asks", field)
	}
	if operator.workload != nil && operator.workload.GetName() != "" {
		found = found.WithRemark("its operator is %s", operator.workload)
	}
	return found
}

// explainFor explains what an operator says of a resource. Only some faults are the operator's own.
func (e examiner) explainFor(object *manifest.Object, operator program, clue logs.Clue, document string) graph.Result {
	switch said := clue.Said; said.Kind {
	case message.NotFound:
		missed := e.missedIn(said, object.GetNamespace())
		if missed.Namespace != "" && manifest.Mentions(object.Object["spec"], said.Name) {
			return e.absent(need{rule.ReconcileFails, finding.Site{Object: object}, "cannot be reconciled", missed})
		}
	case message.KindNotServed:
		return toolFault(object, said, "").Or(func() graph.Result { return e.explain(operator, clue, runLog{}) })
	case message.Forbidden, message.Escalation, message.WebhookCallFailed, message.DNSFailed:
		return e.explain(operator, clue, runLog{})
	case message.ConnectionRefused, message.ConnectionTimedOut, message.HostNotFound:
		if service, _ := e.resolve(operator.namespace(), said.Host); service != nil {
			return e.explain(operator, clue, runLog{})
		}
	default:
		if said.Speaker == message.Clouds {
			return e.explain(operator, clue, runLog{})
		}
	}
	return toolFault(object, clue.Said, document)
}

// plainKeys are words of any sentence, which say nothing about a field.
var plainKeys = []string{"name", "type", "kind", "value", "namespace", "enabled", "status", "error", "from", "request", "resource", "resources"}

// fieldNamedBy returns the field of a spec that an operator's text names: by its path, its quoted value or its key.
func fieldNamedBy(object *manifest.Object, text string) manifest.Path {
	lower := strings.ToLower(text)
	joined := strings.ReplaceAll(lower, "_", "")
	var best manifest.Path
	bestScore := 0
	for field, value := range object.Leaves(manifest.Field("spec")) {
		key, score := strings.ToLower(field.LastKey()), 0
		if own, _ := value.(string); len(own) > 2 && (strings.Contains(text, `"`+own+`"`) || strings.Contains(text, "'"+own+"'")) {
			score += 2
		}
		if len(key) > 3 && !slices.Contains(plainKeys, key) && (hasWord(lower, key) || hasWord(joined, key)) {
			score += 2
			if hasWord(lower, strings.ToLower(field.Parent().LastKey())) {
				score++
			}
		}
		if strings.Contains(text, field.String()) {
			score += 6
		}
		if score > bestScore {
			best, bestScore = field, score
		}
	}
	return best
}
