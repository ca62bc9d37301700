package gitops

import (
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// standIn is the value of a variable that is secret or not known. A finding that has to do with it is dropped.
const standIn = "berthunknown"

// MarkUnknown makes the stand-ins in a text readable.
func MarkUnknown(text, mark string) string { return strings.ReplaceAll(text, standIn, mark) }

const (
	substitutionSwitch = "kustomize.toolkit.fluxcd.io/substitute"
	escapeFix          = "write $${...} for one that is meant for another program"
)

func hasStandIn(text string) bool { return strings.Contains(text, standIn) }

func hasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

func holdsVariable(object *manifest.Object) (holds bool) {
	manifest.EachText(object.Object, func(text string) { holds = holds || hasVariable(text) })
	return holds
}

func optsOutOfSubstitution(object *manifest.Object) bool {
	return object.GetLabels()[substitutionSwitch] == "disabled" || object.GetAnnotations()[substitutionSwitch] == "disabled"
}

// substitute does a Kustomization's postBuild.
func (r *render) substitute(v variables) {
	if !v.areUsed && !v.areOpen {
		return
	}
	if slices.ContainsFunc(r.Objects, func(object *manifest.Object) bool { return !optsOutOfSubstitution(object) }) {
		r.Findings = append(r.Findings, v.misnamed...)
	}
	var filled []*manifest.Object
	for _, object := range r.Objects {
		if !optsOutOfSubstitution(object) && holdsVariable(object) {
			object = r.substituted(object, v)
		}
		if object != nil {
			filled = append(filled, object)
		}
	}
	r.Objects = filled
}

// substituted returns nil for an object that it cannot fill in, and says why.
func (r *render) substituted(object *manifest.Object, v variables) *manifest.Object {
	field := object.Find(nil, hasVariable)
	t, err := v.templateOf(object)
	switch {
	case err != nil && !v.areUsed:
		return object
	case err != nil:
		if malformed := object.Find(nil, isMalformed); malformed != nil {
			field = malformed
		}
		r.leaveOut(rule.UnsetVariable.At(object, field, "Flux cannot substitute the variables of %s: one is malformed", object).
			WithFix("%s", escapeFix))
		return nil
	case !v.areOpen:
		r.noteUnset(t)
	}
	// What follows from an empty value is no news, so a stand-in takes its place.
	filled, isGuess, err := t.fill(standIn)
	isGuess = isGuess || v.areOpen && t.hasDefaults
	switch {
	case err != nil && isGuess:
		r.leaveOut(rule.NotChecked.At(object, field, "%s is not checked: it is no YAML without the variables that Berth does not know", object).
			Within(rule.NotAtHand, "the variables of "+object.String()))
		return nil
	case err != nil:
		r.leaveOut(rule.UnsetVariable.At(object, field, "Flux cannot substitute the variables of %s: a value breaks the YAML", object).
			WithFix("put quotes into the value, or %s", escapeFix))
		return nil
	}
	r.hasStandIns = r.hasStandIns || isGuess
	r.Incomplete = r.Incomplete || hasStandIn(filled.Key().String())
	return filled
}

func isMalformed(text string) bool {
	_, err := envsubst.Parse(text)
	return err != nil
}

// noteUnset keeps the first use of each variable.
func (r *render) noteUnset(t objectTemplate) {
	if len(t.unset) == 0 {
		return
	}
	emptied, _, err := t.fill("")
	breaksObject := err != nil || r.isRefused(emptied)
	for _, name := range t.unset {
		unset := t.unsetIn(t.object, name)
		unset.breaksObject = breaksObject
		if !slices.ContainsFunc(r.unset, func(other unsetVariable) bool { return other.name == name && other.isProse() == unset.isProse() }) {
			r.unset = append(r.unset, unset)
		}
	}
}

func (r *render) isRefused(object *manifest.Object) bool {
	faults := r.options.Server.Submit(apiserver.Request{Object: object, Modes: apiserver.ServerSide}).Faults
	return slices.ContainsFunc(faults, func(fault apiserver.Fault) bool {
		return fault.RefusedIn != 0 && fault.Doubt == "" && fault.Rule != rule.UnknownField
	})
}
