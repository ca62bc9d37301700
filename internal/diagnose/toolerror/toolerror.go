// Package toolerror explains why kubectl, Helm, kustomize, Flux, Argo CD or an operator could not apply something.
// It goes by the error alone, and looks at no cluster.
package toolerror

import (
	"fmt"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// Explain returns the faults that an error names, without a location. It returns none for a message of any other kind.
func Explain(said message.Message) []finding.Finding {
	return ExplainRequest(rule.Request{Site: finding.Site{Name: refusedObject(said)}, Outcome: rule.IsRefused}, said)
}

// ExplainDocument is Explain for a program that has logged the document which it could not decode. That may be empty.
func ExplainDocument(said message.Message, document string) []finding.Finding {
	if said.Is(message.NotAnObject) {
		return []finding.Finding{seen(notAManifest(said, document), said)}
	}
	return Explain(said)
}

// ExplainRequest is Explain for an error whose object is known.
func ExplainRequest(request rule.Request, said message.Message) []finding.Finding {
	findings := explain(request, said)
	for i, found := range findings {
		findings[i] = seen(found, said)
	}
	return findings
}

// seen makes a finding an error that has happened. Without an object or a target, the message tells it from others.
func seen(found finding.Finding, said message.Message) finding.Finding {
	if found.Target == (finding.Target{}) && found.Object.Name == "" {
		found.Target.Name = fmt.Sprint(said.Identity())
	}
	found.Basis = finding.Seen
	return found.As(finding.Error)
}

func explain(request rule.Request, said message.Message) []finding.Finding {
	switch said.Kind {
	case message.Invalid:
		return invalidObjects(message.InvalidObjects(said.Text))
	case message.UnknownField:
		return []finding.Finding{unknownFields(said)}
	case message.KindNotServed:
		return unservedKinds(said)
	case message.NotAnObject:
		return []finding.Finding{notAManifest(said, "")}
	case message.NotFound:
		return missingAtAdmission(request, said)
	default:
	}
	if found, isKnown := request.Refused(said); isKnown {
		return []finding.Finding{found}
	}
	if known, isKnown := knownFaults[said.Kind]; isKnown {
		return []finding.Finding{known.rule.New("%s", known.problem).WithFix("%s", known.fix)}
	}
	for _, table := range []findingTable{applyFindings, helmFindings, templateFindings, kustomizeFindings} {
		if word, isKnown := table[said.Kind]; isKnown {
			said.Detail = finding.Brief(said.Detail)
			return []finding.Finding{word(said)}
		}
	}
	return nil
}

// refusedObject names what admission has refused, as far as its message tells.
func refusedObject(said message.Message) string {
	refused, isNamed := message.Find(said.Text, message.ObjectForbidden)
	switch {
	case !isNamed:
		return "the object"
	case refused.Resource == "pods":
		return fmt.Sprintf("the pod %q", refused.Name)
	}
	return refused.Resource + "/" + refused.Name
}

// missingAtAdmission passes over the objects that a program may miss for reasons of its own.
func missingAtAdmission(request rule.Request, said message.Message) []finding.Finding {
	if strings.EqualFold(said.Resource, kube.Namespace.Kind) {
		return []finding.Finding{rule.Missing(rule.MissingNamespace, request.Site, request.Outcome, rule.Absence{Key: kube.Key(kube.Namespace, "", said.Name)}).
			WithOtherFix("Helm does that with --create-namespace, and Argo CD with CreateNamespace=true")}
	}
	need, isNeeded := rule.AdmissionNeeds(said)
	if !isNeeded || !message.Says(said.Text, message.ObjectForbidden) {
		return nil
	}
	return []finding.Finding{rule.Missing(need.Rule, request.Site, request.Outcome, rule.Absence{Key: need.Object})}
}
