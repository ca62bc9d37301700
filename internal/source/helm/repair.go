package helm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/manifest"
)

// mostRepairs bounds the renders that one syntax error may cost.
const mostRepairs = 6

// An action is one {{ ... }} of a template.
type action struct {
	template string
	file     *manifest.File
	offset   int
	text     string
}

// A rewrite is an action as it may have been meant.
type rewrite struct {
	action
	meant, cause string
}

var (
	actionSyntax = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	silentAction = regexp.MustCompile(`^\{\{-?\s*(?:(?:if|else|end|with|range|define)\b|/\*|\$\w+\s*:?=)`)
	indentCall   = regexp.MustCompile(`\b(n?)indent +(\d+)`)
	blockCall    = regexp.MustCompile(`\b(?:toYaml|include|tpl)\b`)
)

// repair finds the slip in a template's white space that has broken its YAML. An edit counts only if a render with it lacks the fault.
func (t *tracer) repair(broken manifest.Location) (manifest.Repair, bool) {
	if broken.Line == 0 {
		return manifest.Repair{}, false
	}
	actions, end := t.actionsNear(broken)
	var rewrites []rewrite
	for _, near := range actions {
		rewrites = append(rewrites, near.rewrites()...)
	}
	faults, linesAfter := faultyLines(t.text), strings.Count(t.text[end:], "\n")
	for _, r := range rewrites[:min(len(rewrites), mostRepairs)] {
		text, err := t.renderText(r.apply, nil)
		if err != nil {
			continue
		}
		// The document may have another fault further on, which shows only now.
		remaining, lastNear := faultyLines(text), strings.Count(text, "\n")-linesAfter+1
		isNear := func(line int) bool { return line == 0 || line >= broken.Line-1 && line <= lastNear+1 }
		if len(remaining) <= len(faults) && !slices.ContainsFunc(remaining, isNear) {
			at := r.file.AtOffset(r.offset, utf8.RuneCountInString(r.text))
			return manifest.Repair{At: at, Cause: r.cause, Fix: "write " + r.meant}, true
		}
	}
	return manifest.Repair{}, false
}

// faultyLines returns the line of each document at which it is not valid YAML, or runs into the next one.
func faultyLines(text string) []int {
	var lines []int
	for _, document := range splitAsHelm(&manifest.File{Text: text}) {
		content, err := document.Decode()
		if syntax, isBroken := errors.AsType[*manifest.SyntaxError](err); isBroken {
			lines = append(lines, syntax.At.Line)
		} else if second, isJoined := content.SecondObject(); isJoined {
			lines = append(lines, second.Line)
		}
	}
	return lines
}

// apply also edits the copies of the action's line, since a slip is often repeated.
func (r rewrite) apply(name, text string) string {
	if name != r.template {
		return text
	}
	start := max(0, strings.LastIndexByte(r.file.Text[:r.offset], '\n'))
	before := r.file.Text[start:r.offset]
	return strings.ReplaceAll(text, before+r.text, before+r.meant)
}

// actionsNear returns those that have written or trimmed a broken line or the one before it, and those of the helpers that they include.
// It also returns the offset in the output at which the last of them is done.
func (t *tracer) actionsNear(broken manifest.Location) (_ []action, end int) {
	start, _ := t.span(manifest.Location{Line: max(broken.Line-1, 1)})
	lineStart, _ := t.span(manifest.Location{Line: broken.Line})
	own := actionsIn(t.name, t.source, 0, len(t.source.Text))
	end = lineStart + len(broken.Text)
	var near []action
	for i, m := range slices.Backward(t.marks) {
		if m.at > lineStart+len(broken.Text) || i+1 < len(t.marks) && t.marks[i+1].at < start {
			continue
		}
		next, _ := slices.BinarySearchFunc(own, m.source, func(a action, offset int) int { return a.offset - offset })
		switch {
		case m.kind == actionMark && next < len(own):
			near = append(near, own[next])
			if i+1 < len(t.marks) {
				end = max(end, t.marks[i+1].at)
			} else {
				end = len(t.text)
			}
			if next > 0 && own[next-1].isSilent() {
				near = append(near, own[next-1])
			}
		case m.at >= start && next > 0:
			near = append(near, own[next-1])
		}
	}
	return t.withHelpers(near), min(end, len(t.text))
}

// withHelpers adds the actions of the named templates that some actions include. It returns each action once.
func (t *tracer) withHelpers(actions []action) []action {
	var all []action
	isSeen := map[action]bool{}
	for i := 0; i < len(actions); i++ {
		if isSeen[actions[i]] {
			continue
		}
		all, isSeen[actions[i]] = append(all, actions[i]), true
		if call := templateCall.FindStringSubmatch(actions[i].text); call != nil {
			actions = append(actions, t.actionsOfHelper(call[1])...)
		}
	}
	return all
}

// actionsOfHelper keeps to those that include or indent, since a helper has many and the marks do not show which are near.
func (t *tracer) actionsOfHelper(helper string) []action {
	var actions []action
	for name, template := range t.templates() {
		if !isPartial(name) {
			continue
		}
		file := t.files[template]()
		_, body, isDefined := strings.Cut(file.Text, `define "`+helper+`"`)
		if start := len(file.Text) - len(body); isDefined {
			body, _, _ = strings.Cut(body, `define "`)
			actions = append(actions, actionsIn(name, file, start, start+len(body))...)
		}
	}
	slices.SortStableFunc(actions, func(a, b action) int { return strings.Compare(a.template, b.template) })
	return slices.DeleteFunc(actions, func(a action) bool { return !indentCall.MatchString(a.text) && !blockCall.MatchString(a.text) })
}

func actionsIn(template string, file *manifest.File, start, end int) []action {
	var actions []action
	for _, bounds := range actionSyntax.FindAllStringIndex(file.Text[start:end], -1) {
		actions = append(actions, action{template, file, start + bounds[0], file.Text[start+bounds[0] : start+bounds[1]]})
	}
	return actions
}

func (a action) isSilent() bool { return silentAction.MatchString(a.text) }

// rewrites returns what may be wrong with the white space of an action, the likeliest first.
func (a action) rewrites() []rewrite {
	var rewrites []rewrite
	if !a.isSilent() {
		rewrites = a.rewritesOfOutput()
	}
	rest, _, _ := strings.Cut(a.file.Text[a.offset+len(a.text):], "\n")
	if head, trims := strings.CutSuffix(a.text, "-}}"); trims && strings.TrimSpace(rest) == "" {
		rewrites = append(rewrites, rewrite{a, head + "}}", `"-}}" trims the line break after it, which joins two lines`})
	}
	return rewrites
}

func (a action) rewritesOfOutput() []rewrite {
	before := a.file.Text[strings.LastIndexByte(a.file.Text[:a.offset], '\n')+1 : a.offset]
	column := len(before) - len(strings.TrimLeft(before, " "))
	isFirst, trims := column == len(before), strings.HasPrefix(a.text, "{{-")
	body := strings.TrimLeft(a.text, "{- ")
	withIndent := func(call string) string { return "{{- " + indentCall.ReplaceAllString(body, call) }

	indent := indentCall.FindStringSubmatch(a.text)
	switch {
	case indent == nil:
	case indent[1] == "" && trims:
		return []rewrite{{a, withIndent("nindent $2"), `"{{-" trims the line break, and indent adds none, where nindent would`}}
	case indent[1] == "" && before != "":
		return []rewrite{{a, withIndent("nindent $2"), "indent starts no new line, so its first line is out of step: nindent was meant"}}
	case indent[1] != "" && isFirst && indent[2] != fmt.Sprint(column):
		cause := fmt.Sprintf("nindent %s does not line up with the lines around it", indent[2])
		return []rewrite{{a, withIndent(fmt.Sprintf("nindent %d", column)), cause}}
	default:
		return nil
	}

	var rewrites []rewrite
	if trims && isFirst {
		rewrites = append(rewrites, rewrite{a, "{{ " + body, `"{{-" trims the line break before it, which joins two lines`})
	} else if trims {
		rewrites = append(rewrites, rewrite{a, "{{ " + body, `"{{-" trims the space before it, which YAML needs`})
	}
	if !isFirst {
		column += len("  ") // below its key
	}
	if blockCall.MatchString(body) && (isFirst || strings.HasSuffix(strings.TrimSpace(before), ":")) {
		meant := fmt.Sprintf("{{- %s | nindent %d }}", strings.TrimRight(body, "}- "), column)
		rewrites = append(rewrites, rewrite{a, meant, "the action prints a block, and nothing indents its lines"})
	}
	return rewrites
}
