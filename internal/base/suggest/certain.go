package suggest

import (
	"iter"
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

// IsCertainName is IsCertain for a name that someone has chosen. The ports http and https are two.
func IsCertainName(name, meant string, candidates iter.Seq[string]) bool {
	isSecureTwin := strings.Replace(name, "https", "http", 1) == strings.Replace(meant, "https", "http", 1)
	return !isSecureTwin && IsTypo(name, meant) && IsCertain(name, meant, candidates)
}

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
