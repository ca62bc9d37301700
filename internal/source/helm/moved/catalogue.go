package moved

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A catalogue has the keys of the two charts, and says which of the new ones are worth a render.
type catalogue struct {
	old, next            Chart
	known, earlier, read map[string]bool
	// isMap marks the keys of the new chart that have others below them.
	isMap map[string]bool
}

func newCatalogue(old, next Chart) *catalogue {
	set := func(keys []manifest.Path) map[string]bool {
		has := map[string]bool{}
		for _, key := range keys {
			has[key.String()] = true
		}
		return has
	}
	c := &catalogue{old: old, next: next, known: set(next.Keys), earlier: set(old.Keys), read: set(next.Read), isMap: map[string]bool{}}
	for _, key := range next.Keys {
		c.isMap[key.Parent().String()] = true
	}
	return c
}

func (c *catalogue) isKnown(key manifest.Path) bool  { return c.known[key.String()] }
func (c *catalogue) wasKnown(key manifest.Path) bool { return c.earlier[key.String()] }
func (c *catalogue) isRead(key manifest.Path) bool   { return c.read[key.String()] }

// A candidate is a key that may have taken the place of another.
type candidate struct {
	key manifest.Path
	// isKnown means that the chart names it, and not only a map above it.
	isKnown bool
	// likeness is that of the two names, from 0 to 1, and promise adds all else that speaks for it.
	likeness, promise float64
}

const (
	closeLikeness = 0.6
	leastPromise  = 0.45
)

func byLikeness(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) }

// A query is a value whose new key is sought.
type query struct {
	key   manifest.Path
	value any
	// hint is text that may name the key: an error, or the fields that the value set.
	hint   string
	hinted []string
}

// candidates returns the likeliest first.
func (c *catalogue) candidates(key manifest.Path, value any, hint string) []candidate {
	q := query{key, value, hint, wordsOf(hint)}
	best := map[string]candidate{}
	for _, place := range c.next.Keys {
		for kept := range len(key) + 1 {
			if kept > 0 && !c.mayHold(place, key, kept) {
				continue
			}
			next, fits := c.rate(q, place, kept)
			if name := next.key.String(); fits && next.promise >= max(leastPromise, best[name].promise) {
				best[name] = next
			}
		}
	}
	return interleaved(slices.SortedFunc(maps.Values(best), func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.promise, a.promise), strings.Compare(a.key.String(), b.key.String()))
	}))
}

// mayHold reports whether the last steps of an old key may now stand below a place.
func (c *catalogue) mayHold(place, key manifest.Path, kept int) bool {
	standard, _ := place.In(c.next.Defaults)
	if _, isTable := standard.(Table); !isTable && standard != nil {
		return false
	}
	// A map whose keys the chart declares seldom takes others.
	isOpen := !c.isMap[place.String()] || !c.wasKnown(place) || key.HasPrefix(place.Parent())
	return isOpen || kept > 1 && c.isKnown(place.Child(key[len(key)-kept].Key))
}

// rate judges the key that a place in the new chart and the last steps of the old key make.
func (c *catalogue) rate(q query, place manifest.Path, kept int) (_ candidate, fits bool) {
	above := q.key[:len(q.key)-kept]
	next := candidate{key: place.Join(q.key[len(above):])}
	name := next.key.String()
	standard, _ := next.key.In(c.next.Defaults)
	if slices.Equal(next.key, q.key) || c.isMap[name] && !isList(q.value) || !isLike(standard, q.value) {
		return next, false
	}
	last := wordsOf(next.key.LastKey())
	next.isKnown, next.likeness = c.known[name], likeness(wordsOf(q.key.String()), wordsOf(name))
	switch {
	case next.isKnown:
		next.promise = next.likeness + 0.2*likeness(wordsOf(q.key.LastKey()), last)
	case len(above) == 0:
		next.promise = 0.15
	default:
		// The steps that were kept are alike by design, so it is the place that counts.
		next.promise = 0.1 + 0.9*likeness(wordsOf(above.String()), wordsOf(place.String()))
	}
	if !c.wasKnown(place) {
		next.promise += 0.3
	}
	if !next.isKnown {
		return next, true
	}
	if old, _ := q.key.In(c.old.Defaults); !isZero(standard) && reflect.DeepEqual(standard, old) {
		next.promise += 0.2
	}
	if !slices.ContainsFunc(last, func(word string) bool { return !slices.Contains(q.hinted, word) }) {
		next.promise += 0.2
	}
	if len(next.key) > 1 && strings.Contains(q.hint, name) {
		next.promise += 0.5
	}
	return next, true
}

// interleaved takes turns between the keys that the chart names and those in its open maps, so that neither crowds the other out.
func interleaved(sorted []candidate) []candidate {
	var known, open, all []candidate
	for _, c := range sorted {
		if c.isKnown {
			known = append(known, c)
		} else {
			open = append(open, c)
		}
	}
	for i := range max(len(known), len(open)) {
		all = append(append(all, known[min(i, len(known)):min(i+1, len(known))]...), open[min(i, len(open)):min(i+1, len(open))]...)
	}
	return all
}

func isList(value any) bool {
	_, is := value.([]any)
	return is
}

// soleItem returns the text in a list of one, or nil.
func soleItem(value any) any {
	if list, _ := value.([]any); len(list) == 1 && scalarText(list[0]) != "" {
		return list[0]
	}
	return nil
}

func isZero(value any) bool { return scalarText(value) == "" || reflect.ValueOf(value).IsZero() }

// isLike reports whether a value could stand where a chart has some default.
func isLike(standard, value any) bool {
	_, isSwitch := value.(bool)
	switch standard := standard.(type) {
	case nil:
		return true
	case Table:
		return len(standard) == 0 && isList(value) // charts often write {} for an empty list
	case []any:
		return isList(value)
	case bool:
		return isSwitch
	case string:
		return standard == "" || !isSwitch && (!isList(value) || soleItem(value) != nil)
	}
	return !isSwitch && !isList(value)
}

var wordPattern = regexp.MustCompile(`[A-Z]+s?\b|[A-Z]?[a-z0-9]+|[A-Z]+`)

// wordsOf splits at dots and capitals, and makes "logs" one with "log" and "enabled" with "enable".
func wordsOf(text string) []string {
	var words []string
	for _, word := range wordPattern.FindAllString(text, -1) {
		word = strings.ToLower(word)
		for _, ending := range []string{"s", "d", "e"} {
			if len(word) > 3 {
				word = strings.TrimSuffix(word, ending)
			}
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// likeness is the share of the words that two names have in common. A word may be part of a longer one.
func likeness(a, b []string) float64 {
	found := func(words, among []string) (count float64) {
		for _, word := range words {
			if slices.ContainsFunc(among, func(other string) bool {
				return word == other || min(len(word), len(other)) > 3 && (strings.Contains(word, other) || strings.Contains(other, word))
			}) {
				count++
			}
		}
		return count
	}
	return (found(a, b) + found(b, a)) / float64(max(len(a)+len(b), 1))
}
