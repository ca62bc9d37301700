package message

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	errorCount = regexp.MustCompile(`\d+ errors? occurred:`)
	aggregate  = regexp.MustCompile(`(?s)(?:^|: )\[(.*[: ].*, .*)\]$`)
)

// Split takes apart the errors that errors.Join, multierror or Kubernetes' aggregate have put together.
func Split(joined string) []string {
	var parts []string
	if counted := errorCount.FindStringIndex(joined); counted != nil {
		joined = joined[counted[1]:]
	}
	for line := range strings.Lines(joined) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "* ")
		if strings.HasPrefix(line, `{"`) && len(parts) > 0 {
			parts = withBody(parts, line)
			continue
		}
		items := []string{line}
		if match := aggregate.FindStringSubmatch(line); match != nil {
			items = splitOutside(match[1], ", ")
		}
		for _, item := range items {
			// A comma or a new line may just as well be inside of one error.
			if len(parts) > 0 && !strings.Contains(item, ": ") && len(items) > 1 {
				parts[len(parts)-1] += ", " + item
			} else if item != "" && !slices.Contains(parts, item) {
				parts = append(parts, item)
			}
		}
	}
	return parts
}

// withBody joins the answer of a server with the lines before it that only announce it, and so wrap no error of their own.
func withBody(parts []string, body string) []string {
	first := len(parts) - 1
	for first > 0 && !strings.Contains(parts[first], ": ") && !strings.Contains(parts[first-1], ": ") {
		first--
	}
	return append(parts[:first], strings.Join(parts[first:], ": ")+": "+body)
}

// splitOutside splits at a separator that is in no quotes and no brackets.
func splitOutside(text, separator string) []string {
	var parts []string
	depth, isQuoted, start := 0, false, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case strings.IndexByte("[{(", c) >= 0:
			depth++
		case strings.IndexByte("]})", c) >= 0:
			depth--
		case depth <= 0 && i >= start && strings.HasPrefix(text[i:], separator):
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
	}
	return append(parts, text[min(start, len(text)):])
}

// shortestMessage is the number of words below which a message, such as "not found", needs its context.
const shortestMessage = 4

// Innermost returns what a wrapped error says at its core. Where that is a server's answer in JSON, it is the answer's message.
func Innermost(wrapped string) string {
	if answer := answerIn(wrapped); answer != "" {
		return answer
	}
	layers := splitOutside(wrapped, ": ")
	first := len(layers) - 1
	// Kubernetes words a fault in a field as "path: Invalid value: 1: must be 2".
	if field := slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(layer, "spec.") && !strings.Contains(layer, " ") }); field >= 0 {
		first = field
	}
	for first > 0 && len(strings.Fields(strings.Join(layers[first:], " "))) < shortestMessage {
		first--
	}
	return strings.TrimSpace(strings.Join(layers[first:], ": "))
}

// answerIn returns the message of the first JSON object in a text, if any.
func answerIn(text string) string {
	start := strings.Index(text, `{"`)
	if start < 0 {
		return ""
	}
	var answer struct {
		Message, Detail, Msg, Reason string
		Description                  string `json:"error_description"`
		Error                        json.RawMessage
	}
	_ = json.NewDecoder(strings.NewReader(text[start:])).Decode(&answer) // a field of another type stays empty
	var plainError string
	_ = json.Unmarshal(answer.Error, &plainError) // it may be an object
	return cmp.Or(answer.Message, answer.Detail, answerIn(string(answer.Error)), answer.Description, plainError, answer.Msg, answer.Reason)
}
