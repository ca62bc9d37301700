package finding

import (
	"fmt"
	"strconv"
	"strings"
)

// longestList keeps a message readable; locations carry the rest.
const longestList = 6

// List writes items in a sentence: "a", "a and b", "a, b, c, d, e, f and 3 more".
func List(items []string) string { return ListOf(longestList, items) }

// ListOf is List with another number of items to name.
func ListOf(longest int, items []string) string {
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > longest:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longest], ", "), n-longest)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// QuotedList is List with each item in quotes.
func QuotedList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return List(quoted)
}

// Plural writes a number with its noun: "1 pod", "2 pods".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// OneLine turns each run of white space into one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// longestQuote keeps a message readable. The evidence has the whole text.
const longestQuote = 300

// Brief makes a text from elsewhere fit into a sentence. It cuts between words, so a URL with a password can still be told for one.
func Brief(text string) string {
	text = OneLine(text)
	characters := []rune(text)
	if len(characters) <= longestQuote {
		return text
	}
	head := string(characters[:longestQuote/3])
	tail := string(characters[len(characters)-2*longestQuote/3:])
	if i := strings.LastIndexByte(head, ' '); i > 0 {
		head = head[:i]
	}
	if _, words, hasSpace := strings.Cut(tail, " "); hasSpace {
		tail = words
	}
	return head + " … " + tail
}
