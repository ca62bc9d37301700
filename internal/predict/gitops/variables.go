package gitops

import (
	"maps"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	values map[string]string
	// areOpen means that there may be more, and areUsed that Flux surely substitutes.
	areOpen, areUsed bool
	// misnamed are the faults of those whose names Flux refuses.
	misnamed []finding.Finding
}

func (r *render) variables() variables {
	d := r.GitOpsObject
	// A parent that is not seen may patch more sources in.
	v := variables{values: map[string]string{}, areOpen: !r.root.isBootstrap && r.options.Checkout().HasMore}
	v.areUsed = d.Text(spec("postBuild", "substituteStrategy")) == "Always"
	for item := range d.Items(spec("postBuild", "substituteFrom")) {
		key := referent(d, item, kube.ConfigMap)
		switch holder := r.find(d, item, key, forAll); {
		case holder != nil:
			v.addEntries(d, holder)
		case d.IsTrue(item.Child("optional")):
			v.areOpen = true
			r.Findings = append(r.Findings, notAtHand(reference{d, item.Child("name"), address{r.home, key}}))
		default:
			v.areOpen, v.areUsed = true, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Block(spec("postBuild", "substitute")))) {
		field := spec("postBuild", "substitute", name)
		value, _ := field.In(d.Object)
		text, isText := value.(string)
		if !isText {
			r.leaveOut(rule.WrongType.At(d, field, "%s is refused: %s must be a string", d, field).WithFix("put it in quotes").CorrectedBy(finding.Correction{Kind: finding.Quote}))
			text = standIn
		}
		v.add(d, name, text, finding.Site{Object: d, Field: field})
	}
	return v
}

func (v *variables) addEntries(kustomization, holder *manifest.Object) {
	entries := holder.Entries()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		if isSecret(holder) {
			entry.Text = standIn
		}
		if entry.Field[0].Key != "binaryData" {
			v.add(kustomization, name, entry.Text, finding.Site{Object: holder, Field: entry.Field})
		}
	}
}

var variableName = regexp.MustCompile(`^[_a-zA-Z]\w*$`)

func (v *variables) add(kustomization *manifest.Object, name, value string, at finding.Site) {
	v.values[name], v.areUsed = value, true
	if !variableName.MatchString(name) {
		found := rule.InvalidValue.AtKey(at.Object, at.Field, "%s fails: Flux refuses %s as the name of a variable", kustomization, name)
		v.misnamed = append(v.misnamed, found.WithFix("use only letters, digits and underscores, and no digit first"))
	}
}

func isSecret(holder *manifest.Object) bool {
	return holder.GroupKind() == kube.Secret || holder.Has(manifest.Field("sops"))
}

// An unsetVariable has no value and no default. What follows depends on the controller, which another unit may install.
type unsetVariable struct {
	name   string
	object *manifest.Object
	field  manifest.Path
	// likely is the variable that may be meant.
	likely string
	// breaksObject means that the object is refused once the variable is empty.
	breaksObject bool
	// isCertain means that the name can stand for no other than the likely one.
	isCertain bool
}

func (v variables) unsetIn(object *manifest.Object, name string) unsetVariable {
	field := object.Find(nil, regexp.MustCompile(`\$\{#?`+regexp.QuoteMeta(name)+`\b`).MatchString)
	unset := unsetVariable{name: name, object: object, field: field}
	if likely, isNear := suggest.Closest(name, slices.Values(slices.Sorted(maps.Keys(v.values)))); isNear {
		unset.likely, unset.isCertain = likely, suggest.IsCertainName(name, likely, maps.Keys(v.values))
	}
	return unset
}

// isProse is true of the description of a CRD's field, which does the same with a word less.
func (u unsetVariable) isProse() bool {
	return u.object.GroupKind() == kube.CRD && u.field.LastKey() == "description"
}

// unsetVariables words those of all units.
func (c *Cluster) unsetVariables() []finding.Finding {
	var findings []finding.Finding
	for _, u := range c.Units {
		if len(u.unset) == 0 {
			continue
		}
		strictness := c.expansion.gate(u.home, strictSubstitution)
		for _, unset := range u.unset {
			if strictness == gateOn || !unset.isProse() {
				findings = append(findings, c.expansion.relocate(u, unset.finding(u.GitOpsObject, strictness)))
			}
		}
	}
	return findings
}

func (u unsetVariable) finding(kustomization *manifest.Object, strictness gateState) finding.Finding {
	shown, placeholder := u.name, u.name
	if u.object.GroupKind() == kube.Secret {
		shown, placeholder = "at "+u.field.String(), "NAME" // it may be a part of a password
	}
	found := rule.UnsetVariable.At(u.object, u.field, "nothing sets the variable %s, so Flux puts nothing in its place in %s", shown, u.object)
	switch {
	case strictness == gateOn:
		found = rule.UnsetVariable.At(u.object, u.field, "nothing sets the variable %s in %s, so %s fails", shown, u.object, kustomization)
	case u.breaksObject:
	case strictness == gateOff:
		found = found.As(finding.Warning)
	default:
		found = rule.UnsetVariable.At(u.object, u.field, "nothing sets the variable %s in %s: since Flux 2.9 that fails %s, and before it is left empty",
			shown, u.object, kustomization).As(finding.Warning)
	}
	found = found.WithRelated(kustomization.Locate(spec("postBuild"), manifest.AtKey).Location, "%s sets its variables here", kustomization)
	if u.likely != "" {
		return found.WithFix("did you mean %s?", u.likely).ReplacingIf(u.isCertain, u.name, u.likely)
	}
	return found.WithFix("set it, give it a default as in ${%s:=...}, or %s", placeholder, escapeFix)
}
