package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// Values are the arguments of Helm's flags of the same names. Files is -f.
type Values struct {
	Files, SetJSON, Set, SetString, SetFile, SetLiteral []string
	// Inline count for more than the files, and for less than the flags.
	Inline []Inline
	// flagOrigins has where the arguments of flags are written, if that is in a file.
	flagOrigins map[string]manifest.Origin
}

// Inline values are the content of a file of values that is part of something else.
type Inline struct {
	// Name says in a message where they are from.
	Name, Text string
	// origin does not go to a child process, which locates nothing.
	origin manifest.Origin
}

// InlineAt returns values that some origin has written.
func InlineAt(origin manifest.Origin, name, text string) Inline { return Inline{name, text, origin} }

// IsZero reports whether no value is given.
func (v Values) IsZero() bool {
	return len(v.Files)+len(v.Inline)+len(v.SetJSON)+len(v.Set)+len(v.SetString)+len(v.SetFile)+len(v.SetLiteral) == 0
}

// Merge returns the values as one map. The findings are for the files that are broken.
func (v Values) Merge() (map[string]any, []finding.Finding, error) {
	supplies, broken, err := readValues(v)
	if err != nil || len(broken) > 0 {
		return nil, broken, err
	}
	merged := table{}
	for _, supplied := range supplies {
		if merged, err = supplied.mergeInto(merged); err != nil {
			return nil, nil, flagError(supplied, err)
		}
	}
	return merged, nil, nil
}

// table is a map of values.
type table = map[string]any

// A supply is one file or flag of values. It holds all that it needs, since a pipe can be read only once.
type supply struct {
	// Flag is empty for a file.
	Flag, File string
	Text       string
	// Contents has the files that --set-file names.
	Contents map[string][]byte
	origin   manifest.Origin
}

// readValues returns the supplies in the order in which Helm merges them.
func readValues(values Values) (supplies []supply, broken []finding.Finding, err error) {
	for _, path := range values.Files {
		data, err := readFile(path)
		if err != nil {
			return nil, nil, fmt.Errorf("read values: %w", err)
		}
		file := manifest.NewFile(path, data)
		supplied := supply{File: path, Text: file.Text}
		if !supplied.isReadable() {
			broken = append(broken, unreadableValues(file)...)
		}
		supplies = append(supplies, supplied)
	}
	for _, inline := range values.Inline {
		supplied := supply{File: inline.Name, Text: manifest.NewFile("", []byte(inline.Text)).Text, origin: inline.origin}
		if !supplied.isReadable() {
			broken = append(broken, inline.unreadable())
		}
		supplies = append(supplies, supplied)
	}
	for _, flag := range []struct {
		name      string
		arguments []string
	}{{"--set-json", values.SetJSON}, {"--set", values.Set}, {"--set-string", values.SetString}, {"--set-file", values.SetFile}, {"--set-literal", values.SetLiteral}} {
		for _, argument := range flag.arguments {
			supplied := supply{Flag: flag.name, Text: argument, Contents: map[string][]byte{}, origin: values.flagOrigins[argument]}
			if _, err := supplied.mergeInto(table{}); err != nil {
				return nil, nil, flagError(supplied, err)
			}
			supplies = append(supplies, supplied)
		}
	}
	return supplies, broken, nil
}

func (s supply) isReadable() bool {
	if isPastLimit(&manifest.File{Text: s.Text}) {
		return false
	}
	_, err := s.mergeInto(table{})
	return err == nil
}

// isPastLimit is asked first, since Helm's own reader has no limits.
func isPastLimit(file *manifest.File) bool {
	return slices.ContainsFunc(file.Documents(), func(document *manifest.Document) bool {
		_, err := document.Decode()
		syntax, isBroken := errors.AsType[*manifest.SyntaxError](err)
		return isBroken && syntax.Exceeded != nil
	})
}

// flagError names only the key, since the value may be a secret and the parser's errors quote it.
func flagError(supplied supply, err error) error {
	key, _, _ := strings.Cut(supplied.Text, "=")
	_, isFileError := errors.AsType[*os.PathError](err)
	if _, isPastLimit := errors.AsType[*limit.ExceededError](err); isFileError || isPastLimit {
		return fmt.Errorf("%s %s: %w", supplied.Flag, key, err)
	}
	return fmt.Errorf(`%s %.60s: want KEY=VALUE, with commas between pairs and "\," for a comma in a value`, supplied.Flag, key)
}

var readStdin = sync.OnceValues(func() ([]byte, error) { return disk.ReadAll("-", os.Stdin) })

func readFile(path string) ([]byte, error) {
	if path == "-" {
		return readStdin()
	}
	return disk.Read(path)
}

func (s supply) mergeInto(base table) (table, error) {
	switch s.Flag {
	case "":
		values, err := loader.LoadValues(strings.NewReader(s.Text))
		return loader.MergeMaps(base, values), err
	case "--set-json":
		if strings.HasPrefix(strings.TrimSpace(s.Text), "{") {
			var values table
			err := json.Unmarshal([]byte(s.Text), &values)
			return loader.MergeMaps(base, values), err
		}
		return base, strvals.ParseJSON(s.Text, base)
	case "--set-string":
		return base, strvals.ParseIntoString(s.Text, base)
	case "--set-file":
		return base, strvals.ParseIntoFile(s.Text, base, s.content)
	case "--set-literal":
		return base, strvals.ParseLiteralInto(s.Text, base)
	default:
		return base, strvals.ParseInto(s.Text, base)
	}
}

func (s supply) content(name []rune) (any, error) {
	path := string(name)
	if _, isRead := s.Contents[path]; !isRead {
		data, err := readFile(path)
		if err != nil {
			return nil, err
		}
		s.Contents[path] = data
	}
	return string(s.Contents[path]), nil
}

func unreadableValues(file *manifest.File) []finding.Finding {
	if broken := syntaxFindings(file); len(broken) > 0 {
		return broken
	}
	return []finding.Finding{rule.InvalidYAML.New("%s cannot be read as values: its top level is not a map", file.Name).
		InFile(manifest.Location{File: file.Name}).
		WithFix(`write "key: value" lines, with a space after each colon`)}
}

// unreadable quotes nothing, since the text may be that of a Secret.
func (i Inline) unreadable() finding.Finding {
	found := rule.InvalidYAML.New("%s cannot be read as values: its top level is not a map", i.Name).WithFix(`write "key: value" lines, with a space after each colon`)
	if broken := syntaxFindings(manifest.NewFile("", []byte(i.Text))); len(broken) > 0 {
		found = rule.InvalidYAML.New("%s cannot be read as values: its YAML breaks in line %d", i.Name, broken[0].Location.Line).WithFix("correct that line")
	}
	if i.origin != nil {
		found = found.In(i.origin.Locate(nil, manifest.AtKey))
	}
	return found
}

func syntaxFindings(file *manifest.File) []finding.Finding {
	var findings []finding.Finding
	for _, document := range file.Documents() {
		_, err := document.Decode()
		if syntax, isBroken := errors.AsType[*manifest.SyntaxError](err); isBroken {
			found := plain.Explain(document, syntax)
			found.Location.Sensitive = true // any value may go into a Secret
			findings = append(findings, found)
		}
	}
	return findings
}

func lazyFile(name string, data []byte) func() *manifest.File {
	return sync.OnceValue(func() *manifest.File { return manifest.NewFile(name, data) })
}

// firstDocument passes over a leading "---", and the comments before it.
func firstDocument(file *manifest.File) *manifest.Document {
	documents := file.Documents()
	for _, document := range documents[:len(documents)-1] {
		if content, _ := document.Decode(); content.Value != nil {
			return document
		}
	}
	return documents[len(documents)-1]
}
