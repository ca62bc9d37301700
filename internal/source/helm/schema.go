package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/plain"
)

const schemaURL = "file:///" + chartutil.SchemafileName

var english = message.NewPrinter(language.English)

// A refLoader gets each $ref at a web address from the cache. It refuses those to other files.
type refLoader struct{ jsonschema.URLLoader }

func (l refLoader) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil // Helm takes it to allow anything
	}
	return l.URLLoader.Load(url)
}

// schemaFindings checks the values of a chart and its subcharts, which stand at prefix among all values.
func (r *release) schemaFindings(ctx context.Context, c *chart.Chart, values table, prefix manifest.Path) []finding.Finding {
	var findings []finding.Finding
	if c.Schema != nil {
		findings = r.validate(ctx, c, values, prefix)
	}
	for _, subchart := range c.Dependencies() {
		if own, isTable := values[subchart.Name()].(table); isTable {
			findings = append(findings, r.schemaFindings(ctx, subchart, own, prefix.Child(subchart.Name()))...)
		}
	}
	return findings
}

func (r *release) validate(ctx context.Context, c *chart.Chart, values table, prefix manifest.Path) []finding.Finding {
	at := manifest.Location{File: r.files[rawFile(c, chartutil.SchemafileName)]().Name}
	schema, err := compile(c.Schema, refLoader{r.options.Cache.SchemaLoader(ctx)})
	if ref, isRef := errors.AsType[*jsonschema.LoadURLError](err); isRef {
		return []finding.Finding{r.unfollowedRef(ref).InFile(at)}
	}
	if err != nil {
		return []finding.Finding{rule.InvalidChart.New("the chart's schema cannot be read: %s", strings.Join(strings.Fields(err.Error()), " ")).
			InFile(at).
			WithFix("make it a valid JSON Schema")}
	}
	violation, isViolated := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !isViolated {
		return nil
	}
	var findings []finding.Finding
	for _, cause := range rootCauses(violation) {
		findings = append(findings, r.explainViolation(cause, prefix.Join(pathOf(cause.InstanceLocation, values)))...)
	}
	return findings
}

func (r *release) unfollowedRef(ref *jsonschema.LoadURLError) finding.Finding {
	remote := fetch.File(ref.URL)
	note := rule.NotChecked.New("the values were not checked against the chart's schema: it refers to %s", remote)
	switch {
	case !fetch.IsHTTP(ref.URL):
		return note.WithFix("let Helm follow it: helm lint %s", plain.ShellWord(r.path))
	case errors.Is(ref.Err, fetch.ErrNotCached):
		return note.Within(rule.NotFetched, remote.String())
	}
	return rule.DownloadFails(remote, ref.Err).WithFix("correct the $ref: Helm too must download it")
}

func compile(data []byte, loader jsonschema.URLLoader) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// rootCauses stops at a choice between schemas, since it is not known which one the user meant.
func rootCauses(violation *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch violation.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var causes []*jsonschema.ValidationError
		for _, cause := range violation.Causes {
			causes = append(causes, rootCauses(cause)...)
		}
		return causes
	}
	return []*jsonschema.ValidationError{violation}
}

func pathOf(tokens []string, values table) manifest.Path {
	var path manifest.Path
	for _, token := range tokens {
		parent, _ := path.In(values)
		index, err := strconv.Atoi(token)
		if _, isList := parent.([]any); isList && err == nil {
			path = path.Index(index)
		} else {
			path = path.Child(token)
		}
	}
	return path
}

func (r *release) explainViolation(violation *jsonschema.ValidationError, path manifest.Path) []finding.Finding {
	if extra, isExtra := violation.ErrorKind.(*kind.AdditionalProperties); isExtra {
		var findings []finding.Finding
		for _, key := range extra.Properties {
			findings = append(findings, r.forbiddenKey(path.Child(key)))
		}
		return findings
	}
	name, problem := "the values do", violation.ErrorKind.LocalizedString(english)
	if len(path) > 0 {
		name = fmt.Sprintf("the value %s does", path)
	}
	switch violation.ErrorKind.(type) {
	case *kind.Pattern, *kind.Format:
		problem = "it has the wrong form" // the library's text quotes the value, which may be a secret
	case *kind.AnyOf, *kind.OneOf:
		problem = "it must have one of several forms"
	}
	source, _ := r.layerOf(path)
	found := rule.ValueBreaksSchema.New("%s not fit the chart's schema: %s", name, problem).
		For(ValueTarget(path)).
		WithFix("change it to what %s asks for at %s", chartutil.SchemafileName, fetch.WithoutLogin(strings.TrimPrefix(violation.SchemaURL, schemaURL)))
	return []finding.Finding{r.atValue(found, source, path, manifest.AtValue)}
}

func (r *release) forbiddenKey(path manifest.Path) finding.Finding {
	found := rule.ValueBreaksSchema.New("the chart's schema does not allow the value %s", path).For(ValueTarget(path)).WithFix("remove it")
	for _, defaults := range r.layers() {
		if !defaults.isSupplied && defaults.has(path.Parent()) {
			parent, _ := path.Parent()[len(defaults.prefix):].In(defaults.values)
			siblings, _ := parent.(table)
			if likely, isNear := suggest.Closest(path.LastKey(), maps.Keys(siblings)); isNear {
				found = found.WithFix("did you mean %s?", path.Parent().Child(likely))
				found = found.ReplacingIf(suggest.IsCertain(path.LastKey(), likely, maps.Keys(siblings)), path.LastKey(), likely)
			}
		}
	}
	source, _ := r.layerOf(path)
	return withoutValue(r.atValue(found, source, path, manifest.AtKey))
}
