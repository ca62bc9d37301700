package outline

import (
	"regexp"
	"slices"
	"strings"
)

// A Landing is where in the YAML of its template an action writes.
type Landing struct {
	// Field is the key whose whole value it writes, if any.
	Field string
	// PartOf is the key whose value it only goes on with.
	PartOf string
	// Within are the keys around it, the innermost first.
	Within []string
	// IsInline means that other text stands before it on its line, and IsItem that this is only the dash of a list.
	IsInline, IsItem bool
	// IsInText means that it is part of a block of text, such as a file in a ConfigMap.
	IsInText bool
}

// A cursor follows the YAML in the text of a template, through all its branches in turn.
type cursor struct {
	open []openKey
	// line is the last one, as far as it is written.
	line string
	// isFresh means that nothing stands below the last open key yet.
	isFresh bool
	// caller is where a named template is included.
	caller Landing
}

type openKey struct {
	name   string
	indent int
	isText bool
}

// printedText stands for the output of an action.
const printedText = "\x00"

var keyLine = regexp.MustCompile(`^((?: *- )* *)["']?([\w./\x00-]+)["']?:(?: +(.*))?$`)

func (c *cursor) write(text string) {
	for line := range strings.Lines(text) {
		content, isEnded := strings.CutSuffix(line, "\n")
		if c.line += content; isEnded {
			c.endLine()
		}
	}
}

func (c *cursor) endLine() {
	line := strings.TrimRight(c.line, " ")
	content := strings.TrimLeft(line, " ")
	if c.line = ""; content == "" || content[0] == '#' {
		return
	}
	match := keyLine.FindStringSubmatch(line)
	if c.isFresh = false; match == nil {
		c.closeFrom(len(line) - len(content) + 1)
		return
	}
	c.closeFrom(len(match[1]))
	if isText := strings.HasPrefix(match[3], "|") || strings.HasPrefix(match[3], ">"); isText || match[3] == "" {
		c.open, c.isFresh = append(c.open, openKey{match[2], len(match[1]), isText}), true
	}
}

func (c *cursor) closeFrom(indent int) {
	c.open = slices.DeleteFunc(c.open, func(key openKey) bool { return key.indent >= indent })
}

// indent prepares for an action that indents its own output.
func (c *cursor) indent(width int) {
	c.endLine()
	c.line = strings.Repeat(" ", width)
}

func (c *cursor) landing() Landing {
	line := strings.TrimRight(c.line, `"' `)
	content := strings.TrimLeft(line, " ")
	if len(c.open) == 0 && content == "" {
		return c.caller
	}
	landing := Landing{IsInline: content != "", IsItem: content == "-", IsInText: c.caller.IsInText}
	isBelowKey := c.isFresh && content == ""
	indent := len(c.line) - len(strings.TrimLeft(c.line, " "))
	match := keyLine.FindStringSubmatch(line)
	if match != nil {
		indent = len(match[1]) - 1
	}
	for _, key := range slices.Backward(c.open) {
		if key.indent <= indent || isBelowKey {
			landing.Within, landing.IsInText = append(landing.Within, key.name), landing.IsInText || key.isText
		}
	}
	switch {
	case match != nil && match[3] == "":
		landing.Field = match[2]
	case match != nil:
		landing.PartOf = match[2]
	case isBelowKey:
		landing.Field, landing.Within = landing.Within[0], landing.Within[1:]
	}
	landing.Within = append(landing.Within, c.caller.Field)
	landing.Within = slices.DeleteFunc(append(landing.Within, c.caller.Within...), func(name string) bool { return name == "" })
	return landing
}
