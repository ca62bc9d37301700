// Package manual holds the manual to the tests.
package manual

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// A command in a sentence has arguments. One with a word in capitals is only a synopsis.
	inSentence  = regexp.MustCompile("`(berth [a-z]+ [^`]+)`")
	placeholder = regexp.MustCompile(`[A-Z]{3}|^berth (why --from|operator run)$`)
	comment     = regexp.MustCompile(`\s+#.*`)
	// In a script, "exits 1 check" runs "berth check".
	exits = regexp.MustCompile(`(?m)^exits \d`)
)

func read(t *testing.T, pattern string) (text string) {
	t.Helper()
	paths, err := doublestar.FilepathGlob("../../" + pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}

func TestEveryCommandOfTheManualIsRun(t *testing.T) {
	manual := read(t, "{README.md,docs/*.md}")
	tests := exits.ReplaceAllString(read(t, "{.ci/run,hack/e2e,hack/try-install,internal/cli/testdata/scripts/*,test/e2e/*.go,test/e2e/testdata/**/*.txtar}"), "berth")
	var commands []string
	for _, block := range shellBlock.FindAllStringSubmatch(manual, -1) {
		commands = append(commands, strings.Split(strings.TrimSpace(comment.ReplaceAllString(block[1], "")), "\n")...)
	}
	for _, span := range inSentence.FindAllStringSubmatch(manual, -1) {
		if !placeholder.MatchString(span[1]) {
			commands = append(commands, span[1])
		}
	}
	if len(commands) == 0 {
		t.Fatal("the manual has no commands")
	}
	for _, command := range commands {
		isRun := regexp.MustCompile(`(?m)` + regexp.QuoteMeta(command) + "($|[`'])").MatchString(tests)
		if !isRun && !strings.HasPrefix(command, "export ") {
			t.Errorf("no test runs: %s", command)
		}
	}
}
