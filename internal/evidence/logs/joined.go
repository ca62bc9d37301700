package logs

import (
	"cmp"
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
	if at := strings.Index(wrapped, `{"`); at >= 0 {
		if fields, isObject := jsonFields(wrapped[at : strings.LastIndexByte(wrapped[at:], '}')+at+1]); isObject {
			if message := cmp.Or(fields["message"], fields["detail"], fields["error.message"], fields["error_description"], fields["error"], fields["msg"], fields["reason"]); message != "" {
				return message
			}
		}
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

// IsAbout reports whether a controller has written the entry while it worked on an object.
func (e Entry) IsAbout(kind, namespace, name string) bool {
	stated := cmp.Or(e.Fields["controllerKind"], e.Fields["reconciler kind"])
	if stated != "" && stated != kind {
		return false
	}
	if e.Fields[kind+".name"] == name {
		return e.Fields[kind+".namespace"] == namespace
	}
	// An operator has many controllers, and their objects often share a name.
	mayBeOtherKind := stated == "" && !strings.Contains(strings.ToLower(e.Text()+e.Fields["controller"]+e.Fields["logger"]+e.Fields["resource_kind"]+e.Fields["kind"]), strings.ToLower(kind))
	if cmp.Or(e.Fields["name"], e.Fields["resource_name"]) == name {
		return cmp.Or(e.Fields["namespace"], e.Fields["resource_namespace"]) == namespace && !mayBeOtherKind
	}
	key := strings.TrimPrefix(namespace+"/"+name, "/")
	if e.Fields[kind] == key || e.Fields[strings.ToLower(kind)] == key || e.Fields["request"] == key || e.Fields["key"] == key {
		return !mayBeOtherKind || e.Fields[kind]+e.Fields[strings.ToLower(kind)] != ""
	}
	return namespace != "" && !mayBeOtherKind && slices.Contains(strings.FieldsFunc(e.Text(), func(r rune) bool { return strings.ContainsRune(` "'[]():,`, r) }), key)
}
