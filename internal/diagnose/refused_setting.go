package diagnose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	quotedText = regexp.MustCompile("\"([^\"]{2,80})\"|'([^']{2,80})'|`([^`]{2,80})`")
	// oddWord has a digit or a separator, and so is no word of an ordinary sentence.
	oddWord = regexp.MustCompile(`\b[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z0-9]+)+\b|\b\d+[A-Za-z]+\b`)
	// variableName is too long to be a level or a word that is shouted.
	variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{7,}$`)
)

// maxCulprits bounds the words of one error that are looked for in a container's inputs.
const maxCulprits = 12

// culpritsIn returns the words of an error that may be what the program was given, the likeliest first.
func culpritsIn(said message.Message) []string {
	odd := oddWord.FindAllString(withoutPaths(said.Text), -1)
	slices.Reverse(odd)
	return searchable(slices.Concat([]string{said.Value, said.Name}, quotesIn(said.Text), odd))
}

// quotesIn starts with the last, since what an error wraps says the most.
func quotesIn(text string) []string {
	var quotes []string
	for _, quote := range slices.Backward(quotedText.FindAllStringSubmatch(text, -1)) {
		quotes = append(quotes, quote[1]+quote[2]+quote[3])
	}
	return quotes
}

func searchable(words []string) []string {
	words = where(words, func(word string) bool { return word != "" && word != redact.Mask && !path.IsAbs(word) })
	return words[:min(len(words), maxCulprits)]
}

// fileSetting finds the setting behind an error that says what a file is for, and not where it is.
func (e examiner) fileSetting(p program, said message.Message) graph.Result {
	file, isNamed := message.Find(said.Text, message.FileInWords)
	if !isNamed {
		return graph.Result{}
	}
	all := e.inputsOf(p)
	for _, gap := range []string{"", "_", "-"} {
		setting := file.Name + gap + file.Resource
		if in, isGiven := all.with(setting); isGiven {
			return blame(refusedInput(p, in, setting, said).WithFix("correct that path, or mount a volume at its directory"))
		}
	}
	return graph.Result{}
}

// withoutPaths leaves out the words that name a file, such as the flag that gives a program its configuration.
func withoutPaths(text string) string {
	return strings.Join(where(strings.Fields(text), func(word string) bool { return !strings.Contains(word, "/") }), " ")
}

// ofSettings are the families of the errors that are about what a program is given.
var ofSettings = []message.Kind{
	message.WordsOfAnInvalidValue, message.WordsOfSomethingUnknown, message.WordsOfRemoval, message.WordsOfARequiredSetting, message.WordsOfAConflict,
}

// refusedSetting finds the input that an error quotes, or the mounted file that it names. It is silent if there is neither.
func (e examiner) refusedSetting(p program, said message.Message) graph.Result {
	if said.Is(message.Unrecognized) {
		family, _ := message.Classify(said.Text)
		if !family.Is(ofSettings...) {
			return graph.Result{}
		}
	}
	return e.inputNamedBy(p, said, culpritsIn(said))
}

// quotedSetting is refusedSetting for an error in whatever words.
// It goes only by what that quotes, and passes over the errors that are about a server.
func (e examiner) quotedSetting(p program, said message.Message) graph.Result {
	family, _ := message.Classify(said.Text)
	if said.IsConnectionFailure() || said.Is(message.Aftermath) || family.Is(message.WordsOfABug, message.WordsOfAnUnreachableServer,
		message.WordsOfCredentials, message.WordsOfARefusedRight, message.WordsOfAnIssuer, message.WordsOfAWrongURL, message.WordsOfExpiry) {
		return graph.Result{}
	}
	plugin, _ := message.Find(said.Text, message.NamedPlugin)
	words := searchable(append(quotesIn(said.Text), plugin.Name))
	if !family.Is(ofSettings...) && !family.Is(message.WordsOfSomethingAbsent) {
		// Any error may quote the value of an argument, such as the name of a peer.
		values := where(e.inputsOf(p), func(in input) bool { return !in.isFile })
		words = where(words, func(word string) bool {
			in, isGiven := values.with(word)
			return !isGiven || strings.Contains(in.text, word+"=")
		})
	}
	if named, hasPath := message.Find(said.Text, message.NamedPath); hasPath && family.Is(message.WordsOfSomethingAbsent) {
		words = append(words, named.Path)
	}
	return e.inputNamedBy(p, said, words)
}

// inputNamedBy blames the first input that has one of some words, or the mounted file that an error names.
func (e examiner) inputNamedBy(p program, said message.Message, words []string) graph.Result {
	all := e.inputsOf(p)
	file, isNamed := e.fileNamedBy(p, said)
	if isNamed {
		all = inputs{file}
	}
	for _, word := range words {
		if in, isGiven := all.with(word); isGiven {
			return blame(refusedInput(p, in, word, said))
		}
	}
	if isNamed {
		return blame(refusedInput(p, file, "", said))
	}
	for _, variable := range all.named(variableName) {
		if hasWord(said.Text, variable.name) {
			return blame(refusedInput(p, variable, "", said))
		}
	}
	return graph.Result{}
}

// fileNamedBy returns the mounted file of a ConfigMap or a Secret that a message has the path of.
func (e examiner) fileNamedBy(p program, said message.Message) (input, bool) {
	paths := []string{said.Path}
	for _, named := range slices.Backward(message.FindAll(said.Text, message.NamedPath)) {
		paths = append(paths, named.Path)
	}
	for _, file := range paths {
		source, key := sourceOfFile(p, file)
		if files := e.keysOf(p, source.GroupKind, source.Name).under(key, key); len(files) > 0 {
			files[0].isFile = true
			return files[0], true
		}
	}
	return input{}, false
}

// refusedInput words an input that a program refuses. The word is the part of it that the error quotes, if any.
func refusedInput(p program, in input, word string, said message.Message) finding.Finding {
	problem := finding.Brief(said.Text)
	if !in.isFile {
		return rule.BadArgument.On(in.at, "%s refuses %s: %s", p, in.holder, problem).WithFix("%s", settingFix(said))
	}
	found := rule.BadConfiguration.On(in.at, "%s refuses %s of %s: %s", p, in.name, in.source(), problem).
		WithFix("%s", settingFix(said)).
		For(finding.Target{Object: in.source(), Name: in.name})
	return withLineOf(found, in, word, said)
}

func settingFix(said message.Message) string {
	switch family, _ := message.Classify(said.Text); {
	case family.Is(message.WordsOfARequiredSetting):
		return "add what the message asks for"
	case said.Value == "" && family.Is(message.WordsOfSomethingUnknown, message.WordsOfRemoval):
		return "correct or remove it; " + mayBeOtherVersion
	case family.Is(message.WordsOfSomethingAbsent):
		return "correct that name, or use an image that has it"
	case family.Is(message.WordsOfAConflict):
		return "give it once"
	case said.Value == "" && !family.Is(message.WordsOfAnInvalidValue):
		return "change it as the message asks"
	}
	return "write it in the form, and with the units, that this program takes"
}

const mayBeOtherVersion = "the image may be of another version than it was written for"

// withLineOf shows the line of a file that has the word which an error quotes, or that it gives the number of.
func withLineOf(found finding.Finding, file input, word string, said message.Message) finding.Finding {
	lines := strings.Split(file.text, "\n")
	named, _ := message.Find(said.Text, message.NamedLine, message.NamedPath)
	i := int(named.Count) - 1
	if word != "" && (i < 0 || i >= len(lines) || !hasWord(lines[i], word)) {
		i = slices.IndexFunc(lines, func(line string) bool { return hasWord(line, word) })
	}
	if i < 0 || i >= len(lines) || file.source().GroupKind == kube.Secret {
		return found
	}
	// A value may stand on the line below its key.
	if slices.ContainsFunc(lines[max(0, i-1):i+1], manifest.SpeaksOfSecret) {
		return found.WithRemark("it is line %d of %s", i+1, file.name)
	}
	return found.WithRemark("line %d of %s is: %s", i+1, file.name, finding.Brief(lines[i]))
}
