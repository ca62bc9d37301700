package gitops

import (
	"cmp"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// valuesOfRelease merges valuesFrom in its order, and then the inline values.
func (r *render) valuesOfRelease() error {
	d := r.GitOpsObject
	for item := range d.Items(spec("valuesFrom")) {
		if err := r.addValuesFrom(item); err != nil {
			return err
		}
	}
	if err := r.addValues(d, spec("values"), ""); err != nil {
		return err
	}
	// A targetPath is written into the maps of the inline values, so it wins over those but at their top level.
	for item := range d.Items(spec("valuesFrom")) {
		keys := strings.Split(d.Text(item.Child("targetPath")), ".")
		if len(keys) > 1 && d.Has(spec("values").Child(keys...)) {
			if err := r.addValuesFrom(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *render) addValuesFrom(item manifest.Path) error {
	d := r.GitOpsObject
	key, isOptional, target := referent(d, item, kube.ConfigMap), d.IsTrue(item.Child("optional")), d.Text(item.Child("targetPath"))
	holder := r.find(d, item, key, forAll)
	switch {
	case holder != nil && isSecret(holder) && target != "":
		r.hasStandIns = true
		return r.assign(target, standIn, true, d, item.Child("targetPath"))
	case holder == nil && !isOptional:
		r.lacksValues = true
		return nil
	case holder == nil || isSecret(holder):
		r.goWithout(item, key.String())
		return nil
	}
	name := cmp.Or(d.Text(item.Child("valuesKey")), "values.yaml")
	entry, hasKey := holder.Entries()[name]
	r.hasStandIns = r.hasStandIns || hasStandIn(entry.Text)
	switch {
	case !hasKey && isOptional:
	case !hasKey:
		found := rule.SourceUnavailable.At(d, item.Child("valuesKey"), "%s cannot be installed: %s has no key %s", d, holder, name)
		return r.stop(found.WithFix("set valuesKey to one of its keys"))
	case target == "":
		r.addInline(holder.Below(entry.Field), "the key "+name+" of "+holder.String(), entry.Text)
	case d.IsTrue(item.Child("literal")):
		return r.assign(target, literalEscaper.Replace(entry.Text), true, holder, entry.Field)
	case isQuoted(entry.Text):
		return r.assign(target, strings.Trim(entry.Text, `"'`), true, holder, entry.Field)
	default:
		return r.assign(target, entry.Text, false, holder, entry.Field)
	}
	return nil
}

// literalEscaper hides what Helm's --set would take for its own syntax.
var literalEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

func isQuoted(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1])
}
