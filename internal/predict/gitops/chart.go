package gitops

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/plain"
)

// renderChart takes the release, the namespace and the values from the unit's settings.
func (r *render) renderChart(ctx context.Context, path, root string, options source.Options) (plain.Result, error) {
	definitions, _ := r.viewOf(r.destination).List(kube.CRD, "")
	options.APIVersions, options.Bounds = slices.Concat(options.APIVersions, r.apis, manifest.DefinedAPIs(definitions)), bounds.Source(root)
	chart, err := source.Render(ctx, path, r.Settings, options)
	r.files, r.chart = slices.Concat(r.files, r.Values.Files, []string{ownFile(path)}), path
	r.Inputs = chart.Inputs
	chart.Incomplete = chart.Incomplete || r.lacksValues
	return chart.Result, err
}

// addValuesFile goes without a file that is encrypted, as for helm-secrets.
func (r *render) addValuesFile(field manifest.Path, path string) {
	data, _ := disk.Read(path) // Helm reports a file that cannot be read
	if what, isStandIn := plain.StandsIn(string(data)); isStandIn {
		r.files = append(r.files, path)
		r.goWithout(field, filepath.Base(path)+", which is "+what)
		return
	}
	r.Values.Files = append(r.Values.Files, path)
}

var encrypted = regexp.MustCompile(`ENC\[[^\]]*\]`)

// addValues takes a field that is either a map, or a text with the YAML of one.
func (r *render) addValues(holder *manifest.Object, field manifest.Path, text string) error {
	if block := holder.Block(field); block != nil {
		encoded, err := json.Marshal(block)
		if text = string(encoded); err != nil {
			return err
		}
	}
	if holder.Has(manifest.Field("sops")) {
		text, r.hasStandIns = encrypted.ReplaceAllString(text, standIn), true
	}
	if text != "" {
		r.addInline(holder.Below(field), field.String()+" of "+holder.String(), text)
	}
	return nil
}

func (r *render) addInline(origin manifest.Origin, name, text string) {
	r.Values.Inline = append(r.Values.Inline, helm.InlineAt(origin, name, text))
}

// assign is Helm's --set, for a value that is written at a field.
func (r *render) assign(key, value string, isText bool, holder *manifest.Object, field manifest.Path) error {
	parse, flags := strvals.Parse, &r.Values.Set
	if isText {
		parse, flags = strvals.ParseString, &r.Values.SetString
	}
	// Only a flag can change one item of a list.
	if strings.Contains(key, "[") {
		*flags = append(*flags, key+"="+value)
		return nil
	}
	values, err := parse(key + "=" + value)
	if err != nil {
		return r.stop(rule.InvalidChart.AtKey(holder, field, "Helm cannot set %s from this", key).WithFix("escape each comma in the value with a backslash"))
	}
	encoded, err := json.Marshal(values)
	r.addInline(manifest.Tracer(func(manifest.Path, manifest.Part) manifest.Place { return holder.Locate(field, manifest.AtValue) }), key, string(encoded))
	return err
}

// goWithout notes values that are not at hand.
func (r *render) goWithout(field manifest.Path, what string) {
	r.lacksValues = true
	r.Findings = append(r.Findings, rule.NotChecked.AtKey(r.GitOpsObject, field, "of %s, only the values that are at hand are checked: Berth does not read %s", r.GitOpsObject, what).
		Within(rule.NotAtHand, what))
}

func breaksSchema(found finding.Finding) bool { return found.Is(rule.ValueBreaksSchema) }
