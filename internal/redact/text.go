package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/manifest"
)

// Text returns a text without secrets. It keeps the number of lines.
func (r *Redactor) Text(text string) string { return replace(text, r.find(text, ordinary), plainMask) }

// Name is Text for the name of something, in which an ordinary word stays though a Secret has it too.
func (r *Redactor) Name(name string) string { return replace(name, r.find(name, opaque), plainMask) }

// identifier is Text for what other things refer to, and so hides only passwords.
func (r *Redactor) identifier(name string) string {
	return replace(name, r.find(name, password), plainMask)
}

// A span is a range of bytes in a text.
type span struct{ start, end int }

// find returns what to hide, in order and without overlaps.
func (r *Redactor) find(text string, least rank) []span {
	return merged(append(r.findKnown(text, least), findCredentials(text)...))
}

// merged sorts spans, and joins those that touch.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var joined []span
	for _, next := range spans {
		last := len(joined) - 1
		if last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// A masker returns what stands for a secret.
type masker func(secret string) string

func plainMask(string) string { return Mask }

func replace(text string, spans []span, mask masker) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, s := range spans {
		secret := text[s.start:s.end]
		b.WriteString(text[done:s.start])
		b.WriteString(mask(secret))
		b.WriteString(strings.Repeat("\n", strings.Count(secret, "\n")))
		done = s.end
	}
	return b.String() + text[done:]
}

// location hides the secrets in the line of a location, and moves the carets with the text that they mark.
func (r *Redactor) location(at manifest.Location) manifest.Location {
	at.File = r.identifier(at.File)
	if at.Sensitive || inlineSecret.MatchString(at.Text) {
		at.Text = ""
		at.Sensitive = true
		return at
	}
	spans := r.find(at.Text, ordinary)
	if len(spans) > 0 && at.Column > 0 {
		carets := at.Carets()
		start, _ := movedRange(at.Text, spans, carets.Column-1)
		_, end := movedRange(at.Text, spans, carets.Column-1+max(carets.Width, 1)-1)
		at.MovedCarets = manifest.Carets{Column: start + 1, Width: end - start}
	}
	at.Text = replace(at.Text, spans, plainMask)
	return at
}

// movedRange returns the characters that stand for the one at some position of a line, once the spans are masked.
func movedRange(line string, spans []span, position int) (start, end int) {
	shift := 0
	for _, s := range spans {
		first := utf8.RuneCountInString(line[:s.start])
		length := utf8.RuneCountInString(line[s.start:s.end])
		if position < first {
			break
		}
		if position < first+length {
			return first + shift, first + shift + len(Mask)
		}
		shift += len(Mask) - length
	}
	return position + shift, position + shift + 1
}
