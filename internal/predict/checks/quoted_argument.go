package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	// quotedFlag leaves out a value with a comma, a space or a brace. A program that splits or evaluates it may need the quotes.
	quotedFlag = regexp.MustCompile(`^(--?[A-Za-z][\w.-]*)=("[^"',\s{]+"|'[^"',\s{]+')$`)
	shells     = []string{"sh", "bash", "ash", "dash", "zsh", "ksh", "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh"}
)

func checkArgumentQuotes(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			if !slices.ContainsFunc(container.Args, endsInQuote) && !slices.ContainsFunc(container.Command, endsInQuote) || mayUnquote(container) {
				continue
			}
			words := wordsOf(container)
			for i, word := range words {
				match := quotedFlag.FindStringSubmatch(word.text)
				if match == nil && i > 0 {
					match = quotedFlag.FindStringSubmatch(words[i-1].text + "=" + word.text)
				}
				if match != nil {
					site := w.ContainerSite(container, word.field)
					p.report(rule.QuotedArgument.On(site, "%s gets the quotes around the value of %s as a part of it", site, match[1]).
						WithFix("remove them, since no shell does; YAML's own quotes go around the whole argument"))
				}
			}
		}
	}
}

func endsInQuote(text string) bool {
	return strings.HasSuffix(text, `"`) || strings.HasSuffix(text, "'")
}

// mayUnquote reports whether a shell or a script gets the arguments first, or a program that reads quotes itself.
func mayUnquote(container kube.Container) bool {
	return otherEngine.MatchString(container.Image) || slices.ContainsFunc(slices.Concat(container.Command, container.Args), func(word string) bool {
		return slices.Contains(shells, path.Base(word)) || path.Ext(word) == ".sh"
	})
}
