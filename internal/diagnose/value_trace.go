package diagnose

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A valueTrace has what a finding shows of the value behind it. A chart's templates are not at hand, so it goes by likeness.
type valueTrace struct {
	// field is the one at fault, and texts are the scalars at or below it.
	field manifest.Path
	texts []string
	// linesWith has the lines by their words, where the field is a file.
	linesWith map[string][]string
	// variable is the name of the one that the field is in, if any.
	variable string
	// quoted is what the evidence says, and the name of what is missing.
	quoted string
	// culprits are the paths, the quotes and the odd words in that.
	culprits []string
	// topics are those of the finding's rule.
	topics []string
	// isAboutAbsence means that the program misses a setting.
	isAboutAbsence bool
}

// maxTraced is the most scalars that a field may have to stand for one setting, and not for a whole container.
const maxTraced = 8

func newValueTrace(found finding.Finding, object *manifest.Object) valueTrace {
	trace := valueTrace{quoted: found.Target.Name + " " + found.Target.Object.Name, topics: rule.Of(found).ValueTopics}
	for _, evidence := range found.Evidence {
		trace.quoted += "\n" + evidence.Text
	}
	trace.isAboutAbsence = message.Says(trace.quoted, message.SettingMissing, message.WordsOfARequiredSetting)
	trace.culprits = culpritsIn(message.Message{Text: trace.quoted})
	for _, named := range message.FindAll(trace.quoted, message.NamedPath) {
		trace.culprits = append(trace.culprits, named.Path)
	}
	if object == nil || found.Field == "" {
		return trace
	}
	trace.field = manifest.ParsePath(found.Field, object.Object)
	if i := slices.Index(trace.field, manifest.Step{Key: "env"}); i >= 0 && i+1 < len(trace.field) {
		trace.variable = object.Text(trace.field[:i+2].Child("name"))
	}
	if object.GroupKind() != kube.Secret {
		for _, value := range object.Leaves(trace.field) {
			trace.texts = append(trace.texts, fmt.Sprint(value))
		}
	}
	if len(trace.texts) > maxTraced {
		trace.texts = nil
	}
	if len(trace.texts) == 1 && !isOneLine(trace.texts[0]) {
		trace.linesWith = linesByWord(trace.texts[0])
	}
	return trace
}

// The likeness that a value needs. One that has just changed is a suspect already, and a default needs both its key and its text to fit.
const (
	likenessOfChange  = 2
	likenessOfGiven   = 4
	likenessOfDefault = 6
)

// likeliest returns the value that is most like the trace or, where several of one block are, that block. Changes count only if they are fresh.
func (t valueTrace) likeliest(values []cluster.Value, isFresh bool) (best cluster.Value, isFound bool) {
	bestScore := 0
	for _, value := range values {
		likeness, needed, bonus := t.likeness(value), likenessOfGiven, 2
		if value.IsChanged && isFresh {
			needed, bonus = likenessOfChange, 8
		} else if value.IsDefault {
			needed, bonus = likenessOfDefault, 0
		}
		switch score := likeness + bonus; {
		case likeness < needed:
		case score > bestScore:
			best, bestScore = value, score
		case score == bestScore:
			best = blockOf(best, value)
		}
	}
	return best, bestScore > 0
}

// likeness is higher for a value that turns off the very thing which the failure is about.
func (t valueTrace) likeness(value cluster.Value) int {
	ofKey := t.keyLikeness(value.Path())
	isOnTopic := slices.ContainsFunc(t.topics, func(topic string) bool { return strings.Contains(strings.ToLower(value.Key), topic) })
	if isOnTopic && !value.IsDefault {
		ofKey += likenessOfGiven - 1
	}
	if value.IsOff && (isOnTopic || t.isAboutAbsence && ofKey > 1) {
		ofKey += likenessOfGiven
	}
	return ofKey + t.textLikeness(value)
}

// blockOf returns the innermost map or list that holds two values, or the first if none does.
func blockOf(a, b cluster.Value) cluster.Value {
	block := a.Path()
	for !b.Path().HasPrefix(block) {
		block = block.Parent()
	}
	if len(block) == 0 {
		return a
	}
	return cluster.Value{Key: block.String(), IsDefault: a.IsDefault, IsChanged: a.IsChanged}
}

// genericKeys are in the path of most fields, or of most values.
var genericKeys = sets.New("spec", "template", "containers", "data", "name", "value", "enabled", "config", "server", "metadata", "path")

// keyPart is a word of a key in camel case or with separators, but for a short one.
var keyPart = regexp.MustCompile(`[A-Za-z][a-z]{4,}`)

// keyLikeness counts the steps of a value's key that the field, its text or the evidence has too.
func (t valueTrace) keyLikeness(key manifest.Path) int {
	fieldKeys := strings.ToLower(t.field.String() + " " + strings.ReplaceAll(t.variable, "_", ""))
	var inText string
	if t.linesWith == nil {
		inText = strings.ToLower(strings.Join(where(t.texts, isOneLine), " "))
	}
	quoted, likeness := strings.ToLower(t.quoted), 0
	for _, step := range key {
		name := strings.ToLower(step.Key)
		switch isLast := step.Key == key.LastKey(); {
		case len(name) < 3 || genericKeys.Has(name):
		case (name != step.Key || strings.Contains(name, "_")) && hasWord(t.quoted, step.Key):
			likeness += likenessOfGiven // no sentence has such a word by chance
		case hasWord(fieldKeys, name), len(name) > 5 && strings.Contains(fieldKeys, strings.ReplaceAll(name, "_", "")), endsWithKey(name, t.field):
			likeness += 2
		case isLast && (strings.Contains(inText, name) || len(name) > 4 && (hasWord(quoted, name) || hasWord(quoted, strings.TrimSuffix(name, "s")))):
			likeness += 2
		default:
			for _, part := range keyPart.FindAllString(step.Key, -1) {
				if part = strings.ToLower(part); hasWord(quoted, part) && !genericKeys.Has(part) {
					likeness += 1 + len(part)/8 // a long word is less often there by chance
				}
			}
		}
	}
	return likeness
}

// endsWithKey finds a key of a field in that of a value, as securityContext is in containerSecurityContext.
func endsWithKey(name string, field manifest.Path) bool {
	return slices.ContainsFunc(field, func(step manifest.Step) bool {
		return len(step.Key) > 3 && !genericKeys.Has(step.Key) && strings.HasSuffix(name, strings.ToLower(step.Key))
	})
}

func isOneLine(text string) bool { return !strings.Contains(strings.TrimSpace(text), "\n") }

// textLikeness is highest for a value that both the field and the evidence have.
func (t valueTrace) textLikeness(value cluster.Value) int {
	text := strings.TrimSpace(value.Text)
	if text == "true" || text == "false" {
		return 0
	}
	likeness := 0
	isInField := func(own string) bool {
		if isOneLine(text) {
			return own == text || len(text) > 1 && t.linesWith == nil && hasWord(own, text) && isOneLine(own)
		}
		return strings.Contains(finding.OneLine(own), finding.OneLine(text))
	}
	if text != "" && slices.ContainsFunc(t.texts, isInField) {
		likeness += 3
	} else if words := wordsOf(text); value.IsChanged && len(text) > 1 && len(words) > 0 && len(t.linesWith[words[0]]) > 0 {
		likeness = likenessOfChange
	}
	// A file has all the values of its block, so where those are new, only the evidence tells them apart.
	if isInFile := t.hasLine(value.Path().LastKey(), text); isInFile && value.IsChanged {
		likeness = likenessOfChange
	} else if isInFile && !value.IsDefault {
		likeness += likenessOfGiven
	}
	isQuoted := func(word string) bool { return hasWord(t.quoted, word) }
	switch {
	case value.IsDefault && likeness == 0:
	case !isOneLine(text) && slices.ContainsFunc(t.culprits, func(word string) bool { return hasWord(text, word) }):
		likeness += likenessOfGiven
	case len(text) > 7 && !value.IsDefault && (!path.IsAbs(text) && isQuoted(text) || slices.Contains(t.culprits, text)):
		likeness += 5
	case len(text) > 2 && isQuoted(text), slices.ContainsFunc(value.Added, isQuoted),
		likeness > 0 && slices.ContainsFunc(t.culprits, func(word string) bool { return hasWord(text, word) }):
		likeness += 3
	}
	return likeness
}

// hasLine reports whether the field is a file with a key and its text on one line, as where a chart renders a block of values as it is.
func (t valueTrace) hasLine(key, text string) bool {
	lines := t.linesWith[key]
	if words := wordsOf(text); len(words) > 0 && len(t.linesWith[words[0]]) < len(lines) {
		lines = t.linesWith[words[0]]
	}
	return text != "" && slices.ContainsFunc(lines, func(line string) bool { return hasWord(line, key) && hasWord(line, text) })
}

func linesByWord(file string) map[string][]string {
	byWord := map[string][]string{}
	for line := range strings.Lines(file) {
		for _, word := range wordsOf(line) {
			byWord[word] = append(byWord[word], line)
		}
	}
	return byWord
}

// shows reports whether the field or the evidence has a text, so that a report gives nothing away with it.
func (t valueTrace) shows(text string) bool {
	return kube.IsPlainValue(text) || hasWord(t.quoted, text) || slices.ContainsFunc(t.texts, func(own string) bool { return hasWord(own, text) })
}
