package toolerror

import (
	"cmp"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// templateFindings are for a chart that does not render.
var templateFindings = findingTable{
	message.HelmTooOld:        helmTooOld,
	message.ValuesBreakSchema: valuesBreakSchema,
	message.TemplateNilPointer: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("%s reads %s, and the value above that is not set", m.Path, m.Field).
			WithFix("%s", templateFix(m, "set that value; after helm upgrade --reuse-values, the new chart's defaults are missing, "+
				"which --reset-then-reuse-values avoids"))
	},
	message.TemplateValueUnset: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("%s fails at %s: a value that it uses there is not set", m.Path, m.Field).
			WithFix("%s", templateFix(m, "set the value of that line, which has no default in the chart; "+
				"if it comes from a lookup, that object or key is not on the cluster"))
	},
	message.TemplateFailed: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("%s fails at %s: %s", m.Path, m.Field, m.Detail).
			WithFix("%s", templateFix(m, "give that value the type that the chart's values.yaml has for it; "+
				"a new version of the chart may have changed its shape; "+
				"if the values are right, the template has lost its scope in a range, a with or an include"))
	},
	message.ChartRefusesValues: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the chart refuses its values at %s: %s", m.Path, m.Detail).
			WithFix("change the values as the message asks")
	},
	message.TemplateUnparsable: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the template %s cannot be read: %s", m.Path, m.Detail).
			WithFix("correct it; if the chart works for others, it needs a newer Helm")
	},
	message.RenderedInvalidYAML: func(m message.Message) finding.Finding {
		return rule.InvalidYAML.New("%s renders broken YAML: %s", m.Path, m.Detail).
			WithFix("that line is one of the rendered text: `berth check` on the chart, with the same values, points at the template's")
	},
	message.DefineMissing: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the chart includes the template %q, which nothing defines", m.Name).
			WithFix("run helm dependency update; two subcharts may bring different versions of one library chart, of which Helm uses one")
	},
	message.RenderedKeyTwice: func(m message.Message) finding.Finding {
		return rule.InvalidYAML.New("a manifest has the key %q twice in one map, which kustomize and Flux refuse", m.Key).
			WithFix("give it once; take a label or an annotation out of a chart's values if the template sets it too")
	},
}

// templateFix returns the fallback unless the words of the template engine tell more.
func templateFix(m message.Message, fallback string) string {
	switch reason, _ := message.Find(m.Text, message.ScopeLost, message.LookupEmpty,
		message.TypesIncomparable, message.NotASemanticVersion, message.NumberForString); reason.Kind {
	case message.ScopeLost:
		return "the template has lost the root scope in a range, a with or an include: start that path with $, or pass the root on"
	case message.LookupEmpty:
		return "lookup finds nothing: create that object first; under helm template, --dry-run and Argo CD it never finds any"
	case message.TypesIncomparable:
		return "the two sides differ in type: give the value as the chart's values.yaml does, with quotes or --set-string for a string; " +
			"a number is a float in a file of values, and an integer with --set"
	case message.NotASemanticVersion:
		return "the chart compares that value, most often an image's tag, as a version: give it one such as 1.2.3"
	case message.NumberForString:
		return "that value is read as a number or a boolean: put it in quotes, or give it with --set-string"
	default:
		return fallback
	}
}

func helmTooOld(m message.Message) finding.Finding {
	lacked := cmp.Or(m.Field, "what its templates use")
	if m.Name != "" {
		lacked = "the function " + m.Name
	}
	return rule.TemplateFails.New("this Helm is probably older than the chart needs: it does not know %s", lacked).
		WithFix("upgrade Helm, or the tool that embeds it; in a chart of your own, look for a slip at that line")
}

func valuesBreakSchema(m message.Message) finding.Finding {
	if message.Says(m.Detail, message.SchemaNotLoaded) {
		return rule.InvalidChart.New("Helm cannot load a schema that the chart's own refers to: %s", m.Detail).
			WithFix("let Helm reach that address, or use its latest patch release; --skip-schema-validation does without it")
	}
	found := rule.ValueBreaksSchema.New("the values do not fit the chart's schema: %s", m.Detail)
	if message.Says(m.Detail, message.ValueNotInSchema) {
		return found.WithFix("this version of the chart does not have that key there: correct or remove it, or use a version that has it")
	}
	return found.WithFix("correct those values")
}
