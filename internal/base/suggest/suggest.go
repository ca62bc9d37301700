// Package suggest finds the name that a misspelt one stands for.
package suggest

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word most likely misspells, if one is
// near enough. Of equally near ones it returns the first in the alphabet.
func Closest(word string, candidates iter.Seq[string]) (closest string, found bool) {
	folded := fold(word)
	best, length := tolerance(folded)+1, utf8.RuneCountInString(folded)
	for candidate := range candidates {
		if candidate == word {
			continue
		}
		other := fold(candidate)
		if apart := utf8.RuneCountInString(other) - length; max(apart, -apart) > best {
			continue
		}
		if d := distance(folded, other); d < best || found && d == best && candidate < closest {
			closest, best, found = candidate, d, true
		}
	}
	return closest, found
}

// IsNear reports whether word may misspell a candidate.
func IsNear(word, candidate string) bool {
	_, isNear := Closest(word, slices.Values([]string{candidate}))
	return isNear
}

// IsSlip is stricter than IsNear: but for case and separators, the two differ in at most one keystroke, and not in a digit.
func IsSlip(word, candidate string) bool {
	return word != candidate && distance(fold(word), fold(candidate)) <= 1 && digitsOf(word) == digitsOf(candidate)
}

func digitsOf(word string) string {
	return strings.Join(strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// fold makes image_pull_policy and ImagePullPolicy the same word.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

// tolerance grows with the word, since most short words are near each other.
func tolerance(word string) int { return min((len(word)+1)/4, 3) }

func distance(a, b string) int {
	if swapsNeighbours(a, b) {
		return 1 // one slip of the fingers, which Levenshtein counts as two
	}
	return levenshtein.ComputeDistance(a, b)
}

func swapsNeighbours(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
