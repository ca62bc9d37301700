package manifest

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File is the text of one file, or of one rendered template.
type File struct {
	Name string
	Text string

	// Trace is set on generated text. It leads from a location in Text, which
	// holds the given field if that is known, to what the user edits.
	Trace func(at Location, field Path) Place
	// Repair may be set on generated text. It looks for the edit of its template that removes a syntax error.
	Repair func(broken Location) (Repair, bool)

	indexOnce  sync.Once
	lineStarts []int
}

// A Repair is an edit of a template: what is wrong At a location, and what to write there.
type Repair struct {
	At         Location
	Cause, Fix string
}

// NewFile returns the file with the given content, whose byte order mark, if
// any, tells its encoding. Lines end in "\n" alone.
func NewFile(name string, data []byte) *File {
	// The decoder has no errors: it replaces what it cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	lineEnd := "\r\n"
	// Among line feeds a lone carriage return is evidence, as of a script that was saved on Windows.
	if !slices.Contains(text, '\n') {
		lineEnd = "\r"
	}
	return &File{Name: name, Text: strings.ReplaceAll(string(text), lineEnd, "\n")}
}

// At returns the location of width characters at a line and column.
func (f *File) At(line, column, width int) Location {
	starts := f.lines()
	if line < 1 || line > len(starts) {
		return Location{File: f.Name}
	}
	text, _, _ := strings.Cut(f.Text[starts[line-1]:], "\n")
	width = min(width, utf8.RuneCountInString(text)-column+1)
	return Location{File: f.Name, Line: line, Column: column, Text: text, Width: max(width, 1)}
}

// AtOffset returns the location of width characters at a byte offset in Text.
func (f *File) AtOffset(offset, width int) Location {
	offset = min(offset, len(f.Text))
	starts := f.lines()
	line, _ := slices.BinarySearch(starts, offset+1)
	return f.At(line, utf8.RuneCountInString(f.Text[starts[line-1]:offset])+1, width)
}

// OffsetOf returns the byte offset in Text of a location in this file.
func (f *File) OffsetOf(at Location) int {
	line := []rune(at.Text)
	return f.lines()[min(max(at.Line, 1), len(f.lines()))-1] + len(string(line[:min(max(at.Column-1, 0), len(line))]))
}

func (f *File) lines() []int {
	f.indexOnce.Do(func() {
		offset := 0
		f.lineStarts = []int{0}
		for line := range strings.Lines(f.Text) {
			if offset += len(line); offset < len(f.Text) {
				f.lineStarts = append(f.lineStarts, offset)
			}
		}
	})
	return f.lineStarts
}

// Place returns what the user edits for a location in this file.
func (f *File) Place(at Location, field Path) Place {
	if f.Trace != nil {
		return f.Trace(at, field)
	}
	return Place{Location: at}
}

// Documents splits the file as kubectl does: into a stream of JSON values, or
// else at each line that starts with "---".
func (f *File) Documents() []*Document {
	if documents := f.jsonDocuments(); documents != nil {
		return documents
	}
	var documents []*Document
	start, offset := 0, 0
	for line := range strings.Lines(f.Text) {
		if strings.HasPrefix(line, "---") {
			documents = append(documents, f.Document(start, offset))
			start = offset + len(line)
			if textAfterSeparator(line) {
				start = offset // kept, so that Decode refuses it
			}
		}
		offset += len(line)
	}
	return append(documents, f.Document(start, offset))
}

func textAfterSeparator(line string) bool {
	rest, isSeparator := strings.CutPrefix(line, "---")
	rest = strings.TrimSpace(rest)
	return isSeparator && rest != "" && rest[0] != '#'
}

func (f *File) jsonDocuments() []*Document {
	if !strings.HasPrefix(strings.TrimSpace(f.Text), "{") {
		return nil
	}
	var documents []*Document
	for stream := json.NewDecoder(strings.NewReader(f.Text)); stream.More(); {
		var value json.RawMessage
		if stream.Decode(&value) != nil {
			return nil // YAML in flow style, or broken: the YAML parser tells which
		}
		end := int(stream.InputOffset())
		document := f.Document(end-len(value), end)
		document.isJSON = true
		documents = append(documents, document)
	}
	return documents
}

// Document returns the YAML document between two byte offsets of Text.
func (f *File) Document(start, end int) *Document {
	return &Document{File: f, Text: f.Text[start:end], start: start}
}
