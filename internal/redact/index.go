package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
)

// An index finds known secrets in one pass over a text, however many there are.
type index struct {
	// literal has the secrets as they are, and normal as normalize leaves them.
	literal, normal forms
	known           map[secret]bool
	names           map[string]bool
}

// forms are ways to write secrets, by their first bytes.
type forms map[[shortestSecret]byte][]form

type form struct {
	text     string
	rank     rank
	isBase64 bool
}

func (f forms) add(next form) {
	if len(next.text) >= shortestSecret {
		head := [shortestSecret]byte([]byte(next.text[:shortestSecret]))
		f[head] = append(f[head], next)
	}
}

func (x *index) add(secrets *Secrets) {
	if x.names == nil {
		*x = index{literal: forms{}, normal: forms{}, known: map[secret]bool{}, names: map[string]bool{}}
	}
	for _, name := range secrets.names {
		x.names[name] = true
	}
	for _, s := range secrets.values {
		if x.known[s] {
			continue
		}
		x.known[s] = true
		x.addText(s)
		if !s.isFragment {
			x.addBase64(s.text)
		}
	}
}

func (x *index) addText(s secret) {
	x.literal.add(form{text: s.text, rank: s.rank})
	if strings.IndexFunc(s.text, func(c rune) bool { return c > 0x7f || !isAlphanumeric(byte(c)) }) < 0 {
		return
	}
	x.normal.add(form{text: normalize(s.text).text, rank: s.rank})
	// A decoder replaces the bytes that are not UTF-8.
	if valid := string([]rune(s.text)); valid != s.text {
		x.normal.add(form{text: normalize(valid).text, rank: s.rank})
	}
	// A secret that looks escaped is decoded one step too far.
	if strings.ContainsAny(s.text, `%&\`) {
		inJSON, _ := json.Marshal(s.text) // any string has a JSON form
		for _, escaped := range []string{url.QueryEscape(s.text), html.EscapeString(s.text), string(inJSON)} {
			x.normal.add(form{text: normalize(escaped).text, rank: s.rank})
		}
	}
}

const (
	// shortestEmbedded is the length from which a secret is found in the middle of a word, or of other base64.
	shortestEmbedded = 8
	// longestEncoded is enough to recognize a secret in base64, of which the rest is then hidden too.
	longestEncoded = 3 << 10
)

// addBase64 adds the characters that depend on the secret alone, for each of the three offsets that it may have.
func (x *index) addBase64(text string) {
	if len(text) < shortestEmbedded {
		x.literal.add(form{text: base64.StdEncoding.EncodeToString([]byte(text)), rank: opaque})
		x.literal.add(form{text: base64.StdEncoding.EncodeToString([]byte(text + "\n")), rank: opaque})
		return
	}
	for offset := range 3 {
		rest := text[offset:min(len(text), longestEncoded)]
		whole := []byte(rest[:len(rest)/3*3])
		standard := base64.StdEncoding.EncodeToString(whole)
		x.normal.add(form{text: strings.ReplaceAll(standard, "+", ""), rank: password, isBase64: true})
		if strings.ContainsAny(standard, "+/") {
			x.normal.add(form{text: base64.URLEncoding.EncodeToString(whole), rank: password, isBase64: true})
		}
	}
}

func (x *index) find(text string, least rank) []span {
	if len(x.known) == 0 {
		return nil
	}
	var spans []span
	consider := func(found form, at span) {
		switch {
		case found.rank < least:
		case found.isBase64:
			spans = append(spans, base64Around(text, at))
		case x.isSecretAt(text, at, found.rank):
			spans = append(spans, at)
		}
	}
	x.literal.find(text, consider)
	if isNormal(text) {
		x.normal.find(text, consider)
		return spans
	}
	normal := normalize(text)
	x.normal.find(normal.text, func(found form, at span) { consider(found, normal.original(at)) })
	return spans
}

// ellipsis is what Berth puts in place of text that it cuts out.
const ellipsis = "…"

// find reports each match, and each start and end of a secret that a cut has left beside an ellipsis.
func (f forms) find(text string, report func(form, span)) {
	for i := 0; i+shortestSecret <= len(text); i++ {
		for _, candidate := range f[[shortestSecret]byte{text[i], text[i+1], text[i+2], text[i+3]}] {
			n := commonPrefix(text[i:], candidate.text)
			isCut := strings.HasPrefix(text[i+n:], ellipsis) || strings.HasPrefix(text[i+n:], "...")
			if n == len(candidate.text) || isCut && candidate.rank != ordinary {
				report(candidate, span{i, i + n})
			}
		}
	}
	for start := 0; ; {
		i := strings.Index(text[start:], ellipsis)
		if i < 0 {
			return
		}
		start += i + len(ellipsis)
		start = len(text) - len(strings.TrimLeft(text[start:], " "))
		f.findEnd(text, start, report)
	}
}

// findEnd reports the secrets whose end stands at some offset of a text.
func (f forms) findEnd(text string, start int, report func(form, span)) {
	if start+shortestSecret > len(text) {
		return
	}
	head := text[start : start+shortestSecret]
	for _, candidates := range f {
		for _, candidate := range candidates {
			for end := candidate.text; candidate.rank != ordinary; end = end[1:] {
				at := strings.Index(end, head)
				if at < 0 {
					break
				}
				end = end[at:]
				if strings.HasPrefix(text[start:], end) {
					report(candidate, span{start, start + len(end)})
					break
				}
			}
		}
	}
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// isSecretAt tells a secret from the same characters in a longer word, a path or a name.
func (x *index) isSecretAt(text string, at span, r rank) bool {
	length := at.end - at.start
	switch {
	case r == password:
		return length >= shortestEmbedded || isWord(text, at)
	case x.names[text[at.start:at.end]], x.isInName(text, at):
		return false
	case r == opaque:
		return length > longestWord || isWord(text, at)
	}
	return isWord(text, at) && standsAlone(text, at)
}

// isInName reports whether a span is a part of a public name, which may be one label of a host's name.
func (x *index) isInName(text string, at span) bool {
	for _, joiners := range []string{"-", "-."} {
		name := widen(text, at, func(c byte) bool { return isAlphanumeric(c) || strings.IndexByte(joiners, c) >= 0 })
		if x.names[strings.TrimRight(text[name.start:name.end], ".")] {
			return true
		}
	}
	return false
}

var (
	endsInEscape = regexp.MustCompile(`(?:\\[nrt]|\\u00\w\w|%[[:xdigit:]]{2}|\[[\d;]*m)$`)
	// joinsBefore and joinsAfter match what makes a word a part of a path, a host, an image or a longer name.
	joinsBefore = regexp.MustCompile(`(?:\w[-._]|(?:^|[^/])/)$`)
	joinsAfter  = regexp.MustCompile(`^(?:[-._]\w|/|://)`)
	imageTag    = regexp.MustCompile(`^:(?:v?\d|latest)`)
	// startsKey and endsKey match what stands around a key of YAML or JSON.
	startsKey = regexp.MustCompile(`(?:(?:^|\n)[-+ ]*|[{,] ?)"?$`)
	endsKey   = regexp.MustCompile(`^(?:":|:(?:\s|$))`)
)

// around returns a little of the text before and after a span.
func around(text string, at span) (before, after string) {
	const reach = 32
	return text[max(0, at.start-reach):at.start], text[at.end:min(len(text), at.end+reach)]
}

func isWord(text string, at span) bool {
	before, after := around(text, at)
	continuesBefore := before != "" && isAlphanumeric(before[len(before)-1]) && isAlphanumeric(text[at.start])
	continuesAfter := after != "" && isAlphanumeric(after[0]) && isAlphanumeric(text[at.end-1])
	return !continuesAfter && (!continuesBefore || endsInEscape.MatchString(before))
}

func standsAlone(text string, at span) bool {
	before, after := around(text, at)
	isImage := plainWord.MatchString(text[at.start:at.end]) && imageTag.MatchString(after)
	isKey := startsKey.MatchString(before) && endsKey.MatchString(after)
	return !joinsBefore.MatchString(before) && !joinsAfter.MatchString(after) && !isImage && !isKey
}

func base64Around(text string, at span) span {
	at = widen(text, at, func(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' })
	at.end = len(text) - len(strings.TrimLeft(text[at.end:], "="))
	return at
}

// widen extends a span in both directions, over the bytes that belong to it.
func widen(text string, at span, belongs func(byte) bool) span {
	for at.start > 0 && belongs(text[at.start-1]) {
		at.start--
	}
	for at.end < len(text) && belongs(text[at.end]) {
		at.end++
	}
	return at
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
