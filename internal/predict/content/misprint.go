package content

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Misprint is a value that a template has printed in Go's default format.
type Misprint struct {
	Kind Kind
	Text string
	// Before is the start of its line.
	Before string
	Span   manifest.Span
	// IsBare means that it is the whole value of a key, without quotes, so that YAML and the like give it a type.
	IsBare bool
}

// A Kind is what was misprinted.
type Kind int

// The kinds of misprint.
const (
	// Exponent is 1e+06.
	Exponent Kind = iota
	// List is [a b].
	List
	// Map is map[a:b].
	Map
	// Missing is <nil> or <no value>.
	Missing
	// BadVerb is %!s(int=1).
	BadVerb
)

// marks have a sign that is cheap to look for, and a function that returns the bounds of the misprint at a sign in a line.
// A wrong verb comes first, since it may hold any of the others.
var marks = []struct {
	kind   Kind
	sign   string
	bounds func(line string, sign int) (start, end int)
}{
	{BadVerb, "%!", matching(regexp.MustCompile(`^%!\w?\((?:<nil>|MISSING|BADINDEX|NOVERB|EXTRA [^)]*|[\w.*\[\] {}]+=[^)]*)\)`))},
	{Map, "map[", goMap},
	{Missing, "<n", matching(regexp.MustCompile(`^<(?:nil|no value)>`))},
	{Exponent, "e+", exponent},
	{List, "[", goList},
}

// MayHaveMisprint is a quick test that is false for most short texts.
func MayHaveMisprint(text string) bool { return strings.ContainsAny(text, "[+<!") }

// Misprints yields at most one for each line of a text. It passes over comments, and over code that looks for such a mark.
func Misprints(text string) iter.Seq[Misprint] {
	return func(yield func(Misprint) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !MayHaveMisprint(line) {
				continue
			}
			found, isFound := misprintIn(strings.TrimRight(line, " \t\r\n"))
			if found.Span.Line = number; isFound && !yield(found) {
				return
			}
		}
	}
}

var (
	comment = regexp.MustCompile(`^\s*(?:;|//|-- )|(?:^|\s)#`)
	// comparison matches a script or a template that deals with the output of another.
	comparison = regexp.MustCompile(`\{\{|[=!]=|=~|\s=\s.*\]|\b(?:grep|sed|awk|case|if|replace)\s`)
)

func misprintIn(line string) (Misprint, bool) {
	for _, mark := range marks {
		for next := 0; ; {
			i := strings.Index(line[next:], mark.sign)
			if i < 0 {
				break
			}
			start, end := mark.bounds(line, next+i)
			if next += i + len(mark.sign); start == end {
				continue
			}
			if comment.MatchString(line[:start]) || comparison.MatchString(line[:start]+line[end:]) {
				return Misprint{}, false
			}
			before := strings.TrimRight(line[:start], " ")
			isBare := strings.Trim(line[end:], ", ") == "" && len(before) < start && strings.TrimRight(before, ":-=") != before
			return Misprint{mark.kind, line[start:end], line[:start], manifest.SpanOf(line, start, end), isBare}, true
		}
	}
	return Misprint{}, false
}

func matching(syntax *regexp.Regexp) func(string, int) (int, int) {
	return func(line string, sign int) (start, end int) { return sign, sign + len(syntax.FindString(line[sign:])) }
}

// mapOpening does not match Go's type map[string]int.
var mapOpening = regexp.MustCompile(`^map\[(?:[\w./-]+:|\](?:$|[^\w\[*]))`)

func goMap(line string, sign int) (start, end int) {
	if sign > 0 && isWordByte(line[sign-1]) || !mapOpening.MatchString(line[sign:]) {
		return 0, 0
	}
	depth := 0
	for end = sign; end < len(line); end++ {
		switch line[end] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return sign, end + 1
			}
		}
	}
	return sign, end // a value in it has several lines
}

var (
	// exponentEnd allows a unit, and not the rest of some base64.
	exponentEnd = regexp.MustCompile(`^e\+\d\d[A-Za-z]{0,3}(?:$|[\s"',;:)\]}<&@-])`)
	// beforeNumber matches the start of a value, and not an operator of PromQL or the like, which reads exponents.
	beforeNumber = regexp.MustCompile(`(?:^|[\w"'\]]\s*[=:,]|^\s*-\s|\w\s|\w>|-X[a-z]{2})\s*["']?$`)
)

func exponent(line string, sign int) (start, end int) {
	const fewestPrinted = 1e6 // Go prints less without an exponent
	if !exponentEnd.MatchString(line[sign:]) {
		return 0, 0
	}
	start, end = len(strings.TrimRight(line[:sign], "0123456789.")), sign+len("e+06")
	number, err := strconv.ParseFloat(line[start:end], 64)
	isAsGoPrints := err == nil && number >= fewestPrinted && strconv.FormatFloat(number, 'e', -1, 64) == line[start:end]
	if !isAsGoPrints || strings.Contains(strconv.FormatFloat(number, 'f', -1, 64), ".") || !beforeNumber.MatchString(line[:start]) {
		return 0, 0
	}
	return start, end
}

var (
	listSyntax = regexp.MustCompile(`^\[[\w./*-][\w./:@*=+-]*(?: [\w./:@*=+-]+)*\]["']?[,;]?$`)
	beforeList = regexp.MustCompile(`^(?:\s*["']?[\w.-]+["']?\s*[=:]\s*)?["']?$`)
)

// goList matches only a list that is the whole value of a setting, since brackets have many other uses.
func goList(line string, sign int) (start, end int) {
	const longestKey = 100
	if sign > longestKey || !strings.Contains(line[max(sign, len(line)-len(`]",`)):], "]") {
		return 0, 0
	}
	if !listSyntax.MatchString(line[sign:]) || !beforeList.MatchString(line[:sign]) {
		return 0, 0
	}
	return sign, strings.LastIndexByte(line, ']') + 1
}

func isWordByte(b byte) bool {
	return b == '_' || b == '.' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
