package lsp

import (
	"math"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/manifest"
)

// pathOf is empty for what is no file, such as an older revision that an editor shows.
func pathOf(uri protocol.DocumentUri) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return disk.Identity(path)
}

func (s *server) uriOf(path string) protocol.DocumentUri {
	if known, isKnown := s.documents[path]; isKnown {
		return known.uri
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// texts have the lines of the files that one check has read. What is no file has none.
type texts map[string][]string

func (t texts) lines(path string) []string {
	if _, isRead := t[path]; !isRead {
		t[path] = nil
		if data, err := disk.Read(path); err == nil {
			t[path] = edit.NewText(data).Lines()
		}
	}
	return t[path]
}

// position counts from 0, and in the code units of UTF-16.
func (t texts) position(path string, line, column int) protocol.Position {
	lines := t.lines(path)
	if line < 1 || line > len(lines) {
		return protocol.Position{}
	}
	characters := []rune(lines[line-1])
	units := utf16.Encode(characters[:min(max(column-1, 0), len(characters))])
	return protocol.Position{Line: protocol.UInteger(line - 1), Character: protocol.UInteger(len(units))} //nolint:gosec // files are limited in size
}

// rangeOf takes a location without a column for its whole line, and one without a line for the first.
func (t texts) rangeOf(at manifest.Location) protocol.Range {
	path, line, end := disk.Identity(at.File), max(at.Line, 1), at.Column+max(at.Width, 1)
	if at.Column == 0 {
		end = math.MaxInt
	}
	return protocol.Range{Start: t.position(path, line, at.Column), End: t.position(path, line, end)}
}
