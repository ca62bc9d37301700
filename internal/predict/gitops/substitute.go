package gitops

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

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

// An objectTemplate is the YAML of an object, which is what Flux substitutes in. So a value that looks like a number becomes one.
type objectTemplate struct {
	variables
	object *manifest.Object
	parsed *envsubst.Template
	// unset are the variables that have no value and, in some place, no default. hasDefaults means that others take their default.
	unset       []string
	hasDefaults bool
}

func (v variables) templateOf(object *manifest.Object) (objectTemplate, error) {
	t := objectTemplate{variables: v, object: object}
	written, err := yaml.Marshal(object.Object)
	if err != nil {
		return t, err
	}
	if t.parsed, err = envsubst.Parse(string(written)); err != nil {
		return t, err
	}
	lacked := map[string]bool{}
	_, err = t.parsed.Execute(func(name string) (string, bool) {
		value, isSet := v.values[name]
		if !isSet {
			lacked[name] = true
		}
		return value, true
	})
	if err != nil {
		return t, err
	}
	for _, name := range slices.Sorted(maps.Keys(lacked)) {
		// It fails only for a variable that has no default.
		if _, err := t.parsed.Execute(func(other string) (string, bool) { return v.values[other], other != name }); err != nil {
			t.unset = append(t.unset, name)
		}
	}
	t.hasDefaults = len(lacked) > len(t.unset)
	return t, nil
}

// fill gives one value to all unset variables. isGuess means that a stand-in went in.
func (t objectTemplate) fill(unsetValue string) (filled *manifest.Object, isGuess bool, err error) {
	text, err := t.parsed.Execute(func(name string) (string, bool) {
		value := t.values[name]
		if slices.Contains(t.unset, name) {
			value = unsetValue
		}
		isGuess = isGuess || hasStandIn(value)
		return strings.ReplaceAll(value, "\n", ""), true
	})
	if err != nil {
		return nil, isGuess, err
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, isGuess, err
	}
	filled = &manifest.Object{Origin: t.object.Origin}
	return filled, isGuess, utiljson.Unmarshal(data, &filled.Object)
}
