package plain

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
)

var mayBeSecret = regexp.MustCompile(`(?i)kind\W+secret\b|stringData|\bOpaque\b`)

// A syntaxHint puts one of the parser's problems in plain words.
type syntaxHint struct {
	problem    string
	cause, fix string
}

var syntaxHints = []syntaxHint{
	{"mapping values are not allowed", `a ": " stands where no key can start`, `line this key up with its neighbours, or quote the value that holds ": "`},
	{"did not find expected key", "this line does not fit the map above it", "line it up with its neighbours, and look for a stray quote"},
	{"did not find expected '-' indicator", "this line does not fit the list above it", `start it with "- ", or line it up with its neighbours`},
	{"block sequence entries are not allowed", `a "- " stands where no list can start`, "start the list on a line of its own, or quote the value"},
	{"could not find expected ':'", `a line is neither "key: value" nor part of a value`, `add the missing ": ", or indent the line under the text that it belongs to`},
	{"did not find expected ',' or", "a bracket is not closed, or a comma is missing", "close the bracket, or quote the value if it is text"},
	{"did not find expected node content", "a bracket is not closed, or a value is missing", "close the bracket, or quote the value if it is text"},
	{"found unexpected end of stream", "a quote is not closed", "close the quote"},
	{"found unknown escape character", "a backslash in double quotes starts no known escape", "use single quotes, or double the backslash"},
	{"cannot start any token", "a value starts with a character that YAML reserves", "quote the value"},
	{"unknown anchor", "a value starts with * and names no anchor above it in this document", "quote the value, or define the anchor first"},
	{"did not find expected alphabetic or numeric", "a value starts with * or &, which YAML reserves", "quote the value"},
	{"invalid document separator", `text follows "---" on its line`, "move it to the next line"},
	{"control characters are not allowed", "it holds a control character", "remove the character, and save the file as UTF-8"},
}

// Explain puts a document's syntax error in plain words.
func Explain(document *manifest.Document, syntax *manifest.SyntaxError) finding.Finding {
	if past := syntax.Exceeded; past != nil {
		return rule.InvalidYAML.New("this document is not read: %s, which is the limit", past.Excess).
			In(place(document, syntax.At, nil)).
			WithFix("if it is meant so, add %s", past.Flag)
	}
	cause, fix := Hint(syntax)
	at, opened := syntax.At, syntax.Opened
	// The parser notices these only further on.
	if opened.Line != 0 && (strings.Contains(syntax.Problem, "expected ':'") || strings.Contains(syntax.Problem, "end of stream")) {
		at, opened = opened, manifest.Location{}
	}
	if odd, character, isFound := oddSpaceNear(document, at); isFound {
		at, opened = odd, manifest.Location{}
		cause = fmt.Sprintf("%s (%U) stands where YAML needs a plain space, as is common in text copied from a web page", spaceName(character), character)
		fix = "replace it with a plain space"
	}
	broken := place(document, at, nil)
	if document.File.Repair != nil {
		if repair, isFound := document.File.Repair(syntax.At); isFound {
			broken = manifest.Place{Location: repair.At, Rendered: broken.Rendered}
			broken.Location.Sensitive = MayBeSecret(document.Text)
			cause, fix, opened = repair.Cause, repair.Fix, manifest.Location{}
		}
	}
	if redact.MayHoldSecret(document.File.Text, at.Line) {
		broken = broken.Concealed()
	}
	found := rule.InvalidYAML.New("this is not valid YAML: %s", cause).
		In(broken).
		WithFix("%s", fix).
		WithEvidence(finding.FromParser, withoutQuotation(syntax.Problem))
	if opened.Line != 0 {
		found = found.WithRelated(place(document, opened, nil).Location, "what the parser was reading starts here")
	}
	return found
}

// Hint says in plain words what is wrong with some YAML, and what to do. It quotes none of it.
func Hint(syntax *manifest.SyntaxError) (cause, fix string) {
	line := syntax.At.Text
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(indent, "\t"):
		return "the line is indented with a tab", "indent with spaces"
	case strings.Contains(line, "{{"):
		return "it holds a template that nothing has filled in", "render the template first, or quote the value if the braces are meant as text"
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(syntax.Opened.Text, "<<<<<<<"):
		return "it holds a merge conflict", "resolve the conflict"
	}
	for _, hint := range syntaxHints {
		if strings.Contains(syntax.Problem, hint.problem) {
			return hint.cause, hint.fix
		}
	}
	return withoutQuotation(syntax.Problem), "correct the syntax"
}

// oddSpace matches a space that YAML takes for text, in an indentation or after a key or a dash.
var oddSpace = regexp.MustCompile(`^(?:[ -]*|[ -]*[^\s#]+:)([^\P{Zs} ]|\x{200b})`)

// oddSpaceNear looks at the line of a syntax error and the one before it, since the parser often stops a line late.
func oddSpaceNear(document *manifest.Document, at manifest.Location) (_ manifest.Location, character rune, isFound bool) {
	for _, number := range []int{at.Line, at.Line - 1} {
		line := document.File.At(number, 0, 0).Text
		if match := oddSpace.FindStringSubmatchIndex(line); match != nil {
			character, _ = utf8.DecodeRuneInString(line[match[2]:])
			return document.File.At(number, utf8.RuneCountInString(line[:match[2]])+1, 1), character, true
		}
	}
	return manifest.Location{}, 0, false
}

func spaceName(character rune) string {
	if character == '\u00a0' || character == '\u202f' {
		return "a no-break space"
	}
	return "a special space"
}

// withoutQuotation drops the name of an unknown anchor, which is a secret where a password starts with *.
func withoutQuotation(problem string) string {
	if strings.HasPrefix(problem, "unknown anchor") {
		return "unknown anchor"
	}
	return problem
}

// lostSeparator stands for all the duplicate fields of two objects that a template has joined.
func lostSeparator(document *manifest.Document, content manifest.Content) (_ finding.Finding, isFound bool) {
	second, isJoined := content.SecondObject()
	if !isJoined || document.File.Repair == nil {
		return finding.Finding{}, false
	}
	repair, isFound := document.File.Repair(second)
	repair.At.Sensitive = MayBeSecret(document.Text)
	return rule.DuplicateField.New(`two objects have no "---" between them, so the first is lost: %s`, repair.Cause).
		As(finding.Warning).
		InFile(repair.At).
		WithFix("%s", repair.Fix), isFound
}

func duplicateField(document *manifest.Document, duplicate manifest.Duplicate, objects []*manifest.Object) finding.Finding {
	subject := "this document"
	if len(objects) == 1 {
		subject = objects[0].String()
	}
	outcome, severity := "so one of the two is lost", finding.Warning
	if duplicate.IsRepeat {
		outcome, severity = "to the same value", finding.Note
	}
	found := rule.DuplicateField.New("%s sets %s twice, %s", subject, duplicate.Field, outcome).
		As(severity).
		In(place(document, duplicate.Again, duplicate.Field)).
		WithRelated(place(document, duplicate.First, duplicate.Field).Location, "it is first set here").
		WithFix("keep one %q", duplicate.Field.LastKey())
	if len(objects) == 1 {
		return found.About(objects[0], duplicate.Field)
	}
	return found
}
