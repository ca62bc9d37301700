// Package resourceset runs the templates of a ResourceSet, as the Flux Operator does.
// They are the user's, so its caller keeps it in a sandbox.
package resourceset

import (
	"strings"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// A Set is the templates of a ResourceSet, and what they are filled with.
type Set struct {
	Templates []string
	// Inputs has one entry for each time that the templates run.
	Inputs []Input
}

// A Result has one entry for each template.
type Result []Rendered

// Rendered is what one template gives for each input, up to the first for which it fails.
type Rendered struct {
	Outputs []Output
	Failure string
}

// An Output is YAML. For each of its lines, Lines has the line of the template that made it, from 1.
type Output struct {
	Text  string
	Lines []int
}

// Render runs each template with each input.
func (s Set) Render() Result {
	slug.MaxLength, slug.EnableSmartTruncate = 63, true // the library has no other way
	result := make(Result, len(s.Templates))
	for i, text := range s.Templates {
		var err error
		if result[i].Outputs, err = s.run(text); err != nil {
			result[i].Failure = err.Error()
		}
	}
	return result
}

func (s Set) run(text string) (outputs []Output, err error) {
	var current Input
	parsed, err := template.New("").Delims("<<", ">>").Option("missingkey=error").Funcs(sprig.HermeticTxtFuncMap()).Funcs(template.FuncMap{
		"inputs":     func() any { return current },
		"slugify":    slug.Make,
		"toYaml":     toYAML,
		"mustToYaml": toYAML,
	}).Parse(text)
	if err != nil {
		return nil, err
	}
	for _, current = range s.Inputs {
		w := &tracingWriter{template: text}
		if err := parsed.Execute(w, nil); err != nil {
			return outputs, err
		}
		outputs = append(outputs, Output{w.text.String(), append(w.lines, w.lineAt(w.offset))})
	}
	return outputs, nil
}

func toYAML(value any) (string, error) {
	data, err := yaml.Marshal(value)
	return string(data), err
}

// A tracingWriter follows a template as it runs, which writes each text between two actions in one piece.
type tracingWriter struct {
	template string
	// offset is the end of the last piece that is the template's own text.
	offset int

	text  strings.Builder
	lines []int
}

func (w *tracingWriter) Write(data []byte) (int, error) {
	piece := string(data)
	breaks := strings.Count(piece, "\n")
	if breaks == 0 {
		return w.text.Write(data)
	}
	start := strings.Index(w.template[w.offset:], piece)
	if start >= 0 {
		start += w.offset
	} else {
		start = strings.LastIndex(w.template, piece) // a loop has gone back
	}
	line, step := w.lineAt(w.offset), 0
	if start >= 0 {
		line, step, w.offset = w.lineAt(start), 1, start+len(piece)
	}
	for i := range breaks {
		w.lines = append(w.lines, line+i*step)
	}
	return w.text.Write(data)
}

func (w *tracingWriter) lineAt(offset int) int { return 1 + strings.Count(w.template[:offset], "\n") }
