package rule

import (
	"embed"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/berth-dev/berth/internal/finding"
)

//go:embed examples
var examples embed.FS

// An Example is an install that breaks a rule, and its sound twin, in one archive.
//
// A line that starts with "<" is only in the broken install, and one with ">"
// only in the sound one. CONTRIBUTING.md has the whole format.
type Example struct{ *txtar.Archive }

// ExampleOf returns the example of a rule.
func ExampleOf(rule *finding.Rule) (Example, bool) {
	data, err := examples.ReadFile("examples/" + rule.Name + ".txtar")
	return Example{txtar.Parse(data)}, err == nil
}

// Settings returns the values of the header's lines with a key.
func (e Example) Settings(key string) []string {
	var values []string
	for line := range strings.Lines(string(e.Comment)) {
		if value, isSetting := strings.CutPrefix(line, key+": "); isSetting {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// Report is the file of an example that shows a cluster, in place of an install.
const Report = "report.txt"

// Command returns the arguments with which Berth finds the fault.
func (e Example) Command() []string {
	command := e.Settings("command")
	if len(command) == 0 {
		command = []string{"check"}
	}
	if len(e.Files) > 0 && e.Files[0].Name == Report {
		command = []string{"why", "--from", Report}
	}
	return append(command, strings.Fields(strings.Join(e.Settings("args"), " "))...)
}

// Expectation is the comment that marks the line of a finding.
var Expectation = regexp.MustCompile(` *# want ([a-z -]+)`)

// Twin returns the files of the broken install, or those of the sound one.
func (e Example) Twin(isBroken bool) []txtar.File {
	kept, dropped := ">", "<"
	if isBroken {
		kept, dropped = dropped, kept
	}
	var files []txtar.File
	for _, file := range e.Files {
		twin := txtar.File{Name: file.Name}
		for line := range strings.Lines(string(file.Data)) {
			if !strings.HasPrefix(line, dropped) {
				twin.Data = append(twin.Data, strings.TrimPrefix(line, kept)...)
			}
		}
		files = append(files, twin)
	}
	return files
}

// Diff shows the broken install and the change that fixes it.
func (e Example) Diff() string {
	var diff strings.Builder
	for _, file := range e.Files {
		diff.WriteString("# " + file.Name + "\n")
		for line := range strings.Lines(Expectation.ReplaceAllString(string(file.Data), "")) {
			switch line[0] {
			case '<':
				line = "-" + line[1:]
			case '>':
				line = "+" + line[1:]
			case '\n':
			default:
				line = " " + line
			}
			diff.WriteString(line)
		}
	}
	return diff.String()
}
