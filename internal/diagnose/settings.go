package diagnose

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// settingsIn yields the commands, the arguments and the values of variables below a field of a workload.
func settingsIn(workload *manifest.Object, below manifest.Path) iter.Seq2[manifest.Path, string] {
	return func(yield func(manifest.Path, string) bool) {
		if below == nil {
			return
		}
		for field, value := range workload.Leaves(below) {
			text, isText := value.(string)
			if isText && slices.Contains([]string{"command", "args", "value"}, field.LastKey()) && !yield(field, text) {
				return
			}
		}
	}
}

// settingWith returns the first setting that has a word, or nil.
func settingWith(workload *manifest.Object, below manifest.Path, word string) manifest.Path {
	for field, text := range settingsIn(workload, below) {
		if hasWord(text, word) {
			return field
		}
	}
	return nil
}

// settingName names an argument or a variable without its value, which may be a secret.
func settingName(workload *manifest.Object, field manifest.Path) string {
	if field.LastKey() == "value" {
		return workload.Text(field.Parent().Child("name"))
	}
	if name, _, _ := strings.Cut(workload.Text(field), "="); strings.HasPrefix(name, "-") && !strings.Contains(name, " ") {
		return name
	}
	return "in " + field[len(field)-2:].String()
}

var bySettingWord = index{"setting word", func(_ *Diagnoser, workload *manifest.Object) []string {
	var words []string
	for _, text := range settingsIn(workload, kube.PodField(workload)) {
		words = append(words, wordsOf(text)...)
	}
	return words
}}

// mentioning returns the workloads of a kind that have the name of an object in a setting.
func (d *Diagnoser) mentioning(kind schema.GroupKind, named manifest.Key) []*manifest.Object {
	firstWord, _, _ := strings.Cut(named.Name, ".")
	return where(d.find(bySettingWord, kind, named.Namespace, firstWord), func(workload *manifest.Object) bool {
		return settingWith(workload, kube.PodField(workload), named.Name) != nil
	})
}

func isWordCharacter(r rune) bool {
	return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordCharacter(r) })
}

// hasWord reports whether a text has a name that is not part of a longer one. The name may hold any character.
func hasWord(text, word string) bool {
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(word):])
		if !isWordCharacter(before) && !isWordCharacter(after) {
			return true
		}
	}
	return false
}
