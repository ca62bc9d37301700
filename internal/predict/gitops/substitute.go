package gitops

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// standIn is the value of a variable that is secret or not known. A finding that has to do with it is dropped.
const standIn = "berthunknown"

type variables struct {
	values map[string]string
	// areOpen means that there may be more.
	areOpen bool
}

func (r *render) variables() variables {
	// A parent that is not seen may patch more sources in.
	v := variables{values: map[string]string{}, areOpen: !r.root.isBootstrap && r.options.Checkout().HasMore}
	for item := range r.GitOpsObject.Items(spec("postBuild", "substituteFrom")) {
		key := referent(r.GitOpsObject, item, kube.ConfigMap)
		holder := r.find(r.GitOpsObject, item, key, forAll)
		if holder == nil {
			if v.areOpen = true; r.GitOpsObject.IsTrue(item.Child("optional")) {
				r.Findings = append(r.Findings, notAtHand(reference{r.GitOpsObject, item.Child("name"), address{r.home, key}}))
			}
			continue
		}
		for name, entry := range holder.Entries() {
			if v.values[name] = entry.Text; isSecret(holder) {
				v.values[name] = standIn
			}
		}
	}
	for name := range r.GitOpsObject.Block(spec("postBuild", "substitute")) {
		field := spec("postBuild", "substitute", name)
		value, _ := field.In(r.GitOpsObject.Object)
		if _, isText := value.(string); !isText {
			r.leaveOut(rule.WrongType.At(r.GitOpsObject, field, "%s is refused: %s must be a string", r.GitOpsObject, field).WithFix("put it in quotes"))
			value = standIn
		}
		v.values[name], _ = value.(string)
	}
	return v
}

func isSecret(holder *manifest.Object) bool {
	return holder.GroupKind() == kube.Secret || holder.Has(manifest.Field("sops"))
}

const substitutionSwitch = "kustomize.toolkit.fluxcd.io/substitute"

func (r *render) substitute(v variables) {
	if len(v.values) == 0 && !v.areOpen && r.GitOpsObject.Text(spec("postBuild", "substituteStrategy")) != "Always" {
		return
	}
	isReported := map[string]bool{}
	var filled []*manifest.Object
	for _, object := range r.Objects {
		if object.Find(nil, hasVariable) == nil || cmp.Or(object.GetLabels()[substitutionSwitch], object.GetAnnotations()[substitutionSwitch]) == "disabled" {
			filled = append(filled, object)
			continue
		}
		next, unset, err := v.fill(object)
		for _, name := range slices.DeleteFunc(slices.Clone(unset), func(name string) bool { return isReported[name] }) {
			isReported[name], r.Findings = true, append(r.Findings, r.unset(object, name, v, err != nil || r.isRefused(next)))
		}
		if len(unset) > 0 {
			next, _, err = variables{v.values, true}.fill(object) // what follows from an empty value is no news
		}
		if err != nil {
			r.leaveOut(rule.UnsetVariable.At(object, object.Find(nil, hasVariable), "Flux cannot substitute the variables of %s: one is malformed, or its value breaks the YAML", object).
				WithFix("%s", escapeFix))
			continue
		}
		filled, r.hasStandIns = append(filled, next), r.hasStandIns || next.Find(nil, hasStandIn) != nil
		r.Incomplete = r.Incomplete || hasStandIn(next.Key().String())
	}
	r.Objects = filled
}

const escapeFix = "write $${...} for one that is meant for another program"

func hasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}
func hasStandIn(text string) bool { return strings.Contains(text, standIn) }

// fill works on the object's YAML, as Flux does, so a value that looks like a number becomes one.
func (v variables) fill(object *manifest.Object) (filled *manifest.Object, unset []string, err error) {
	written, err := yaml.Marshal(object.Object)
	if err != nil {
		return nil, nil, err
	}
	lacked := map[string]bool{}
	text, err := envsubst.Eval(string(written), func(name string) (string, bool) {
		value, isSet := v.values[name]
		if !isSet && v.areOpen {
			return standIn, true
		}
		lacked[name] = !isSet
		return strings.ReplaceAll(value, "\n", ""), true
	})
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(lacked)) {
		// It fails only for a variable that has no default.
		if _, err := envsubst.Eval(string(written), func(other string) (string, bool) { return v.values[other], other != name }); lacked[name] && err != nil {
			unset = append(unset, name)
		}
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	filled = &manifest.Object{Origin: object.Origin}
	return filled, unset, cmp.Or(err, utiljson.Unmarshal(data, &filled.Object))
}

func (r *render) isRefused(object *manifest.Object) bool {
	return len(r.options.Server.Submit(apiserver.Request{Object: object, Modes: apiserver.ServerSide}).Faults) > 0
}

func (r *render) unset(object *manifest.Object, name string, v variables, isSure bool) finding.Finding {
	field := object.Find(nil, regexp.MustCompile(`\$\{#?`+regexp.QuoteMeta(name)+`\b`).MatchString)
	shown, placeholder := name, name
	if object.GroupKind() == kube.Secret {
		shown, placeholder = "in "+field.String(), "NAME" // it may be a part of a password
	}
	found := rule.UnsetVariable.At(object, field, "nothing sets the variable %s, so Flux puts nothing in its place in %s", shown, object).
		WithRelated(r.GitOpsObject.Locate(spec("postBuild"), manifest.AtKey).Location, "%s sets its variables here", r.GitOpsObject).
		WithFix("set it, give it a default as in ${%s:=...}, or %s", placeholder, escapeFix)
	if likely, isNear := suggest.Closest(name, slices.Values(slices.Sorted(maps.Keys(v.values)))); isNear {
		found = found.WithFix("did you mean %s?", likely)
	}
	if !isSure {
		found = found.As(finding.Warning)
	}
	return found
}
