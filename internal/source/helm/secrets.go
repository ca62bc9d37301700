package helm

import (
	"context"
	"regexp"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// learnValues tells the context's redactor of the passwords among the values that the user has supplied.
func learnValues(ctx context.Context, supplies []supply) {
	for _, supplied := range supplies {
		redact.From(ctx).Add(func(secrets *redact.Secrets) {
			if supplied.isReadable() {
				values, _ := supplied.mergeInto(table{}) // it is readable
				secrets.AddPasswords(values)
			}
		})
	}
}

// LearnInlineSecrets tells the context's redactor of the passwords among the inline values. It reads no file.
func (v Values) LearnInlineSecrets(ctx context.Context) {
	var supplies []supply
	for _, inline := range v.Inline {
		supplies = append(supplies, supply{Text: inline.Text})
	}
	learnValues(ctx, supplies)
}

// learnSecrets tells the context's redactor of the chart's default passwords, and of the values that its Secrets
// are made from. Those are read from the templates, so they are known also when the Secret does not render.
func (r *release) learnSecrets(ctx context.Context) {
	redact.From(ctx).Add(func(secrets *redact.Secrets) {
		paths := secretValuePaths(r.chart, nil, r.namedTemplates())
		for _, source := range r.layers() {
			secrets.AddPasswords(source.values)
			for _, path := range paths {
				if source.has(path) {
					value, _ := path[len(source.prefix):].In(source.values)
					secrets.AddParts(path.LastKey(), value)
				}
			}
		}
	})
}

var (
	secretKind = regexp.MustCompile(`(?m)^\s*kind: *["']?Secret\b`)
	dataKey    = regexp.MustCompile(`\b(?:stringData|data):`)
	// A condition reads a value without putting it anywhere.
	condition       = regexp.MustCompile(`\{\{-? *(?:else )?if [^}]*\}\}`)
	scopeOpening    = regexp.MustCompile(`\{\{-? *(?:with|range) [^}]*\}\}`)
	assignment      = regexp.MustCompile(`\$\w+ *:?= [^}]*`)
	templateCall    = regexp.MustCompile(`\b(?:include|template) +"([^"]+)"`)
	templateOpening = regexp.MustCompile(`\{\{-? *define +"([^"]+)"`)
)

// namedTemplates returns the text of each template that the charts define, up to the next one.
func (r *release) namedTemplates() map[string]string {
	texts := map[string]string{}
	for _, file := range r.templates() {
		text := string(file.Data)
		openings := templateOpening.FindAllStringSubmatchIndex(text, -1)
		for i, opening := range openings {
			end := len(text)
			if i+1 < len(openings) {
				end = openings[i+1][0]
			}
			texts[text[opening[2]:opening[3]]] = text[opening[1]:end]
		}
	}
	return texts
}

// secretValuePaths returns the values that the Secrets of a chart and its subcharts mention.
// The chart's values stand at prefix.
func secretValuePaths(c *chart.Chart, prefix manifest.Path, named map[string]string) []manifest.Path {
	var paths []manifest.Path
	for _, subchart := range c.Dependencies() {
		paths = append(paths, secretValuePaths(subchart, prefix.Child(subchart.Name()), named)...)
	}
	var texts []string
	for _, file := range c.Templates {
		texts = append(texts, secretData(string(file.Data))...)
	}
	isRead := map[string]bool{}
	for i := 0; i < len(texts); i++ {
		text := condition.ReplaceAllString(texts[i], "")
		for _, call := range templateCall.FindAllStringSubmatch(text, -1) {
			if !isRead[call[1]] {
				isRead[call[1]] = true
				texts = append(texts, named[call[1]])
			}
		}
		for _, mention := range valueMention.FindAllStringSubmatch(text, -1) {
			path := manifest.Field(strings.Split(mention[1], ".")[1:]...)
			paths = append(paths, prefix.Join(path))
			if path[0].Key == "global" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// secretData returns the parts of a template that decide the data of its Secrets, without their metadata.
func secretData(template string) []string {
	if !strings.Contains(template, "Secret") {
		return nil
	}
	var texts []string
	for _, document := range separator.Split(template, -1) {
		kind := secretKind.FindStringIndex(document)
		if kind == nil {
			continue
		}
		start := kind[0]
		if data := dataKey.FindStringIndex(document); data != nil {
			start = data[0]
		}
		texts = append(texts, document[start:])
		texts = append(texts, scopeOpening.FindAllString(document[:kind[0]], -1)...)
	}
	if len(texts) == 0 {
		return nil
	}
	return append(texts, assignment.FindAllString(template, -1)...)
}
