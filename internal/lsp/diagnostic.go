package lsp

import (
	"reflect"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// A diagnostic is a finding at one place in one file.
type diagnostic struct {
	protocol.Diagnostic
	file string
	// line is the text that it is about.
	line  string
	found finding.Finding
	// edits are by file, and texts has the lines of those files as they were checked.
	edits map[string][]protocol.TextEdit
	texts texts
}

// A key is the same for a finding whose line has moved, and for one whose objects another install names differently.
type key struct{ file, line, rule string }

type placedKey struct {
	key
	at      protocol.Range
	message string
}

func (d diagnostic) key() key { return key{d.file, d.line, d.found.Rule} }

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
	finding.Note:    protocol.DiagnosticSeverityInformation,
}

// diagnosticsOf puts a finding where it is to be fixed. If that file is not open, it also goes to those of its other places that are,
// or else to the top of the file that has changed.
func (c *checker) diagnosticsOf(findings []finding.Finding, changed string, drafts disk.Drafts) (diagnostics []diagnostic) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	files := texts{}
	isOpen := func(at manifest.Location) bool { _, isOpen := drafts[disk.Identity(at.File)]; return isOpen }
	for _, found := range findings {
		if found.Severity == finding.Note && found.Location.Line == 0 {
			continue
		}
		if found.Location.File == source.StdinName {
			found.Location.File = changed
			found.Edits = edit.For(found, func(string) *edit.Text { return edit.NewText(drafts[changed]) })
		}
		var places []manifest.Location
		if files.lines(disk.Identity(found.Location.File)) != nil {
			places = append(places, found.Location)
		}
		for _, related := range found.Related {
			if found.Severity == finding.Error && !isOpen(found.Location) && isOpen(related.Location) {
				places = append(places, related.Location)
			}
		}
		if len(places) == 0 && changed != "" && found.Severity == finding.Error {
			places = append(places, manifest.Location{File: changed})
		}
		for _, at := range places {
			diagnostics = append(diagnostics, c.newDiagnostic(found, at, files))
		}
	}
	return diagnostics
}

func (s *server) newDiagnostic(found finding.Finding, at manifest.Location, files texts) diagnostic {
	d := diagnostic{file: disk.Identity(at.File), found: found, texts: texts{}, edits: map[string][]protocol.TextEdit{}}
	d.Range, d.Severity = files.rangeOf(at), new(severities[found.Severity])
	d.Source, d.Code = new("berth"), &protocol.IntegerOrString{Value: found.Rule}
	d.line = files.lines(d.file)[d.Range.Start.Line]
	lines := []string{report.Printable(found.Text())}
	for _, related := range append([]manifest.Related{{Message: "the fault is here", Location: found.Location}}, found.Related...) {
		if path := disk.Identity(related.Location.File); related.Location != at && files.lines(path) != nil {
			where := protocol.Location{URI: s.uriOf(path), Range: files.rangeOf(related.Location)}
			remark := protocol.DiagnosticRelatedInformation{Location: where, Message: report.Printable(related.Message)}
			d.RelatedInformation = append(d.RelatedInformation, remark)
		} else if related.Location.File == "" && related.Location != found.Location {
			lines = append(lines, report.Printable(related.Message))
		}
	}
	if found.Advice() != "" {
		lines = append(lines, "fix: "+report.Printable(found.Advice()))
	}
	d.Message = strings.Join(lines, "\n")
	for _, e := range found.Edits {
		path := disk.Identity(e.File)
		span := protocol.Range{Start: files.position(path, e.Line, e.Column), End: files.position(path, e.EndLine, e.EndColumn)}
		d.edits[path], d.texts[path] = append(d.edits[path], protocol.TextEdit{Range: span, NewText: e.Text}), files.lines(path)
	}
	return d
}

// movedTo follows the line of a diagnostic into a text that has changed since the check.
func (d diagnostic) movedTo(open texts) (_ diagnostic, isThere bool) {
	lines, isOpen := open[d.file]
	if !isOpen {
		return d, true
	}
	from, nearest := int(d.Range.Start.Line), -1
	for i, line := range lines {
		if line == d.line && (nearest < 0 || max(i-from, from-i) < max(nearest-from, from-nearest)) {
			nearest = i
		}
	}
	d.Range.Start.Line = protocol.UInteger(max(nearest, 0)) //nolint:gosec // files are limited in size
	d.Range.End.Line = d.Range.Start.Line
	return d, nearest >= 0
}

// hover is nil where nothing is found.
func (s *server) hover(params protocol.TextDocumentPositionParams) *protocol.Hover {
	var sections []string
	for _, d := range s.shown[pathOf(params.TextDocument.URI)] {
		if at := params.Position; at.Line == d.Range.Start.Line && at.Character >= d.Range.Start.Character && at.Character <= d.Range.End.Character {
			r := rule.Of(d.found)
			sections = append(sections, "**"+r.Name+"**: "+r.Summary+"\n\n"+r.Doc+"\n\n`berth explain "+r.Name+"` has an example.")
		}
	}
	if len(sections) == 0 {
		return nil
	}
	return &protocol.Hover{Contents: protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(slices.Compact(sections), "\n\n---\n\n")}}
}

// codeActionParams leave out the editor's diagnostics, which may be those of other servers.
type codeActionParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Range        protocol.Range                  `json:"range"`
}

// quickFixes offers no edit for a text that has changed since the check.
func (s *server) quickFixes(params codeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	for _, d := range s.shown[pathOf(params.TextDocument.URI)] {
		if line := d.Range.Start.Line; line < params.Range.Start.Line || line > params.Range.End.Line {
			continue
		}
		changes := map[protocol.DocumentUri][]protocol.TextEdit{}
		for path, edits := range d.edits {
			text, isOpen := s.drafts[path]
			if !isOpen {
				text, _ = disk.Read(path) // a file that is gone has changed
			}
			if slices.Equal(d.texts[path], edit.NewText(text).Lines()) {
				changes[s.uriOf(path)] = edits
			}
		}
		if len(changes) == 0 || len(changes) < len(d.edits) {
			continue
		}
		actions = append(actions, protocol.CodeAction{
			Title: titleOf(d.found), Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(d.found.Caution == ""),
			Diagnostics: []protocol.Diagnostic{d.Diagnostic}, Edit: &protocol.WorkspaceEdit{Changes: changes},
		})
	}
	return slices.CompactFunc(actions, func(a, b protocol.CodeAction) bool { return reflect.DeepEqual(a.Edit, b.Edit) })
}

func titleOf(found finding.Finding) (title string) {
	switch first := found.Corrections[0]; first.Kind {
	case finding.Replacement:
		title = "Change to " + first.Meant
	case finding.Move:
		if title = "Move to " + first.To.String(); slices.Equal(first.From.Parent(), first.To.Parent()) {
			title = "Change to " + first.To.LastKey()
		}
	case finding.Quote:
		title = "Quote the value"
	case finding.Unquote:
		title = "Remove the quotes"
	}
	if found.Caution != "" {
		title += " (" + found.Caution + ")"
	}
	return report.Printable(title)
}
