package manifest

import (
	"errors"
	"strings"
	"sync"

	yamlnode "go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/limit"
)

// A Document is one YAML document or JSON value of a file. It is the Origin of
// the object that it holds.
type Document struct {
	File *File
	Text string

	start  int
	isJSON bool

	parseOnce sync.Once
	root      *yamlnode.Node
	parseErr  error
}

// Content is what a document holds.
type Content struct {
	// Value is unstructured content, and nil for an empty document.
	Value any
	// Duplicates are the keys that are written twice in one map. Value has the last.
	Duplicates []Duplicate
}

// A SyntaxError tells why a document is neither YAML nor JSON.
type SyntaxError struct {
	// Problem is the parser's own wording.
	Problem string
	// At is a location in the document's File, without a line where that is not known.
	At Location
	// Opened is where the construct starts that the parser was reading, if on another line.
	Opened Location
	// Exceeded is set if the document may be sound, and is past a limit.
	Exceeded *limit.ExceededError
}

func (e *SyntaxError) Error() string { return e.At.String() + ": " + e.Problem }

// Decode returns the content as kubectl reads it, which is by YAML 1.1: "no"
// is false and 0644 is 420. Its error is a *SyntaxError.
func (d *Document) Decode() (Content, error) { return d.DecodeWith(&Decoder{}) }

// DecodeWith is Decode for one of several documents that may share their equal parts.
func (d *Document) DecodeWith(decoder *Decoder) (Content, error) {
	if strings.Trim(d.Text, " \n") == "" {
		return Content{}, nil
	}
	if d.expandsTooFar() {
		return Content{}, d.refusal(limit.Aliases.Exceeded())
	}
	content, err := d.decode(decoder)
	if d.nestsTooDeeply(content.Value) {
		return Content{}, d.refusal(limit.Nesting.Exceeded())
	}
	return content, err
}

func (d *Document) decode(decoder *Decoder) (Content, error) {
	if line, _, _ := strings.Cut(d.Text, "\n"); textAfterSeparator(line) {
		return Content{}, &SyntaxError{Problem: "invalid document separator", At: d.at(1, 1, len(line))}
	}
	if !d.isJSON {
		if value, isPlain := decoder.plainContent(d.Text); isPlain {
			return Content{Value: value}, nil
		}
	}
	var content Content
	data, suspect, err := d.toJSON()
	if err == nil {
		err = json.Unmarshal(data, &content.Value)
	}
	if err != nil {
		return Content{}, d.syntaxError(err)
	}
	if suspect && !d.nestsTooDeeply(content.Value) {
		content.Duplicates = d.duplicates()
	}
	return content, nil
}

// toJSON also reports whether the document may hold duplicate keys.
func (d *Document) toJSON() (data []byte, suspect bool, err error) {
	text := []byte(d.Text)
	if d.isJSON {
		return text, true, nil
	}
	if data, err := yaml.YAMLToJSONStrict(text); err == nil {
		return data, false, nil
	}
	// The strict parser also refuses a key that overrides a merged one, which is sound.
	data, err = yaml.YAMLToJSON(text)
	return data, true, err
}

// syntaxError takes positions from the newer parser, since kubectl's gives no
// column and often the line before the faulty one.
func (d *Document) syntaxError(cause error) *SyntaxError {
	if strings.Contains(cause.Error(), "exceeded max depth") && limit.Nesting.Max() < deepestParsed {
		return d.refusal(limit.Nesting.Exceeded())
	}
	var precise *yamlnode.LoadError
	if _, err := d.parse(); !errors.As(err, &precise) || precise.Mark.Line == 0 {
		return d.conversionError(cause)
	}
	syntax := &SyntaxError{Problem: precise.Message, At: d.at(precise.Mark.Line, precise.Mark.Column, 1)}
	if opened := precise.ContextMark; opened.Line != 0 && opened.Line != precise.Mark.Line {
		syntax.Opened = d.at(opened.Line, opened.Column, 1)
	}
	return syntax
}

// ProblemComplexKey is the Problem of a map or list that is used as a key,
// which is how an unrendered "{{ template }}" reads.
const ProblemComplexKey = "a key must be plain text"

// conversionError explains YAML that parses and has no JSON form.
func (d *Document) conversionError(cause error) *SyntaxError {
	root, _ := d.parse()
	if key := complexKey(root); key != nil {
		return &SyntaxError{Problem: ProblemComplexKey, At: d.at(key.Line, key.Column, 1)}
	}
	// What follows a colon or backquote quotes the document, which may be secret.
	problem := strings.TrimPrefix(cause.Error(), "yaml: ")
	if i := strings.IndexAny(problem, "`,"); i > 0 {
		problem = strings.TrimSpace(problem[:i])
	}
	return &SyntaxError{Problem: problem, At: Location{File: d.File.Name}}
}

func complexKey(node *yamlnode.Node) *yamlnode.Node {
	if node == nil {
		return nil
	}
	for i, child := range node.Content {
		if node.Kind == yamlnode.MappingNode && i%2 == 0 && resolve(child).Kind != yamlnode.ScalarNode {
			return node
		}
		if key := complexKey(child); key != nil {
			return key
		}
	}
	return nil
}

// parse returns the document's top node, which is nil if it is empty.
func (d *Document) parse() (*yamlnode.Node, error) {
	d.parseOnce.Do(func() {
		var document yamlnode.Node
		if d.parseErr = yamlnode.Unmarshal([]byte(d.Text), &document); d.parseErr == nil && len(document.Content) > 0 {
			d.root = document.Content[0]
		}
	})
	return d.root, d.parseErr
}

// at turns a line and column of the document into a location in its file.
func (d *Document) at(line, column, width int) Location {
	start := d.File.AtOffset(d.start, 0)
	if last := strings.Count(strings.TrimRight(d.Text, "\n"), "\n") + 1; line > last {
		return d.File.At(start.Line+last-1, 0, 0) // the parser ran into the end
	}
	if line == 1 {
		column += start.Column - 1
	}
	return d.File.At(start.Line+line-1, column, width)
}

// AtOffset returns the location in File of width characters at a byte offset in Text.
func (d *Document) AtOffset(offset, width int) Location {
	return d.File.AtOffset(d.start+offset, width)
}
