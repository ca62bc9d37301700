package suggest

import (
	"iter"
	"regexp"
	"strings"
)

// IsCertain reports whether a word of a fixed vocabulary, such as a field, can only stand for one candidate.
// Two letters tell minReplicas from maxReplicas, so only a long word may be further off than a slip, and only by what it lacks.
func IsCertain(word, meant string, candidates iter.Seq[string]) bool {
	const longWord, mostDropped = 10, 2
	isNear := func(candidate string) bool {
		isClipped := len(candidate) >= longWord && len(candidate)-len(word) == mostDropped && distance(fold(word), fold(candidate)) == mostDropped
		return IsSlip(word, candidate) || isClipped && !strings.HasSuffix(fold(candidate), fold(word))
	}
	for candidate := range candidates {
		if candidate != meant && isNear(candidate) && distance(fold(word), fold(candidate)) <= distance(fold(word), fold(meant)) {
			return false
		}
	}
	return isNear(meant)
}

// IsCertainName is IsCertain for a name that someone has chosen.
// Short words and plurals tell names apart, as in db-ro and db-rw, or http and https.
func IsCertainName(name, meant string, candidates iter.Seq[string]) bool {
	const shortest = 4
	written, word := DifferingWords(name, meant)
	isSlip := min(len(written), len(word)) >= shortest && written != word+"s" && written+"s" != word || fold(name) == fold(meant)
	return isSlip && IsTypo(name, meant) && IsCertain(name, meant, candidates)
}

// Word matches a part of a name, or the sign between two.
var Word = regexp.MustCompile(`[\pL\pN]+|[^\pL\pN]`)

// IsTypo is stricter than IsSlip, since "api" and "app" are two names, and so are "zone-a" and "zone-b".
func IsTypo(written, meant string) bool {
	const shortest = 4
	if apart := len(written) - len(meant); min(len(written), len(meant)) < shortest || max(apart, -apart) > shortest {
		return false
	}
	// One keystroke cannot change both ends, and to look at those is much cheaper than a distance.
	if !strings.EqualFold(written[:1], meant[:1]) && !strings.EqualFold(written[len(written)-1:], meant[len(meant)-1:]) {
		return false
	}
	lastWord := func(name string) string { return name[strings.LastIndexAny(name, "-_.")+1:] }
	isSeries := lastWord(written) != lastWord(meant) && min(len(lastWord(written)), len(lastWord(meant))) < 3
	return !isSeries && IsSlip(written, meant)
}

// DifferingWords leaves out the words with which two names both start or end.
func DifferingWords(a, b string) (string, string) {
	x, y := Word.FindAllString(a, -1), Word.FindAllString(b, -1)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return strings.Join(x, ""), strings.Join(y, "")
}
