package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/schemas"
)

const trustHint = "if you trust this configuration, name it with --config"

// A Vocabulary judges the words of a file that other packages define.
// Each function returns what is wrong with a word, or nil.
type Vocabulary struct {
	Rule, Installer, KubernetesVersion func(word string) error
}

// Load reads a file, which may name no values and no sources out of bounds. Its error lists every mistake, each with its line.
func Load(name string, within bounds.Bounds, vocabulary Vocabulary) (*Config, error) {
	if !within.Holds(name) {
		return nil, fmt.Errorf("read %s: %w; %s", name, bounds.ErrOutside, trustHint)
	}
	data, err := disk.Read(name)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	l := loader{reader: reader{file: manifest.NewFile(name, data)}, vocabulary: vocabulary, bounds: within}
	config := l.config(l.document())
	if err := l.err(); err != nil {
		return nil, err
	}
	config.dir = dir
	return config, nil
}

// A loader knows the keys of the format.
type loader struct {
	reader
	vocabulary Vocabulary
	bounds     bounds.Bounds
}

func (l *loader) config(node *yaml.Node) *Config {
	var c Config
	l.fields(node, fields{
		"kubernetesVersion": l.text(&c.KubernetesVersion, l.vocabulary.KubernetesVersion),
		"installer":         l.text(&c.Installer, l.vocabulary.Installer),
		"apiVersions":       l.texts(&c.APIVersions),
		"schemaLocations":   l.texts(&c.SchemaLocations, l.checkSchemaLocation),
		"installs":          l.list(func(n *yaml.Node) { c.Installs = append(c.Installs, l.install(n)) }),
		"sources":           l.list(func(n *yaml.Node) { c.Sources = append(c.Sources, l.source(n)) }),
		"provided":          l.list(func(n *yaml.Node) { c.Provided = append(c.Provided, l.object(n, "kind", "name")) }),
		"ignore":            l.list(func(n *yaml.Node) { c.Ignores = append(c.Ignores, l.ignore(n)) }),
	})
	for i, location := range c.SchemaLocations {
		c.SchemaLocations[i] = l.resolveSchemaLocation(location)
	}
	return &c
}

func (l *loader) install(node *yaml.Node) Install {
	var install Install
	mistakes := len(l.mistakes)
	l.fields(node, fields{
		"path": func(n *yaml.Node) {
			l.text(&install.Path, l.checkExists)(n)
			install.At = l.locate(n)
		},
		"chart": func(n *yaml.Node) {
			l.text(&install.Chart)(n)
			install.At = l.locate(n)
		},
		"repo":            l.text(&install.Repo),
		"version":         l.text(&install.Version),
		"namespace":       l.text(&install.Namespace),
		"release":         l.text(&install.Release),
		"createNamespace": l.boolean(&install.CreateNamespace),
		"values":          l.texts(&install.Values, l.checkBounds),
		"set":             l.texts(&install.Set, checkAssignment),
	})
	if err := checkSubject(install); err != nil && len(l.mistakes) == mistakes {
		l.fail(node, "%s", err)
	}
	if install.Path != "" {
		install.Path = l.resolve(install.Path)
	}
	for i, file := range install.Values {
		install.Values[i] = l.resolve(file)
	}
	return install
}

func checkSubject(install Install) error {
	switch {
	case (install.Path == "") == (install.Chart == ""):
		return errors.New("this entry needs either a path or a chart")
	case install.Chart == "" && install.Repo+install.Version != "":
		return errors.New("repo and version are for a chart, and this entry has a path")
	case install.Chart != "" && install.Repo == "" && !remoteChart.MatchString(install.Chart):
		return errors.New("a chart is REPOSITORY/NAME, an address, or a name with a repo; one on disk is a path")
	}
	return nil
}

var remoteChart = regexp.MustCompile(`^(?:(?:oci|https?)://.|[^./][^/]*/[^/]+$)`)

func (l *loader) source(node *yaml.Node) Source {
	var source Source
	isSound := l.fields(node, fields{"url": l.text(&source.URL), "name": l.text(&source.Name), "path": l.text(&source.Path, l.checkExists, l.checkBounds)})
	if isSound && source.URL == "" && !strings.Contains(source.Name, "/") {
		l.fail(node, "this entry needs a url, or a name as NAMESPACE/NAME")
	}
	source.Path = l.resolve(cmp.Or(source.Path, "."))
	return source
}

func (l *loader) ignore(node *yaml.Node) Ignore {
	var ignore Ignore
	mistakes := len(l.mistakes)
	l.fields(node, fields{
		"rule":   l.texts(&ignore.Rules, l.vocabulary.Rule),
		"path":   l.texts(&ignore.Paths, checkPathPattern),
		"object": func(n *yaml.Node) { ignore.Object = l.object(n) },
		"reason": l.text(&ignore.Reason),
	})
	if len(l.mistakes) == mistakes && ignore.Rules == nil && ignore.Paths == nil && ignore.Object == (manifest.Ref{}) {
		l.fail(node, "this entry would silence everything: give it a rule, a path or an object")
	}
	return ignore
}

func (l *loader) object(node *yaml.Node, required ...string) manifest.Ref {
	var ref manifest.Ref
	if l.fields(node, fields{
		"kind":      l.text(&ref.Kind, checkNamePattern),
		"namespace": l.text(&ref.Namespace, checkNamePattern),
		"name":      l.text(&ref.Name, checkNamePattern),
	}, required...) && ref == (manifest.Ref{}) {
		l.fail(node, "expected a kind, a namespace or a name")
	}
	return ref
}

// resolve turns a path that is relative to the file into one that can be opened.
func (l *loader) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(l.file.Name), name)
}

func (l *loader) checkExists(name string) error {
	resolved := l.resolve(name)
	if exists(resolved) {
		return nil
	}
	if strings.Contains(name, "://") {
		return errors.New("this is an address, and no path: name a chart that is downloaded with the key chart")
	}
	if likely, found := suggest.File(resolved); found {
		return fmt.Errorf("%s does not exist: did you mean %q?", resolved, likely)
	}
	return fmt.Errorf("%s does not exist: paths are relative to this file", resolved)
}

func (l *loader) checkBounds(name string) error {
	if resolved := l.resolve(name); exists(resolved) && !l.bounds.Holds(resolved) {
		return fmt.Errorf("%s: %w; %s", name, bounds.ErrOutside, trustHint)
	}
	return nil
}

func (l *loader) resolveSchemaLocation(text string) string {
	if text == schemas.Default || fetch.IsHTTP(text) {
		return text
	}
	return l.resolve(text)
}

func (l *loader) checkSchemaLocation(text string) error {
	if text == schemas.Default {
		return nil
	}
	location, err := schemas.ParseLocation(l.resolveSchemaLocation(text))
	if err == nil && !location.IsRemote() && !l.bounds.Holds(location.Root) {
		return fmt.Errorf("%s: %w; %s", location.Root, bounds.ErrOutside, trustHint)
	}
	return err
}

// checkAssignment does not quote the text, which may be a secret.
func checkAssignment(text string) error {
	if !strings.Contains(text, "=") {
		return errors.New("expected KEY=VALUE, as for --set")
	}
	return nil
}

func checkPathPattern(pattern string) error {
	if path.IsAbs(pattern) {
		return fmt.Errorf("%q starts with a slash: write it relative to this file", pattern)
	}
	if strings.Contains(pattern, `\`) {
		return fmt.Errorf("%q holds a backslash: separate folders with /", pattern)
	}
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a valid pattern: close each bracket", pattern)
	}
	return nil
}

func checkNamePattern(pattern string) error {
	if strings.Contains(pattern, "/") {
		return fmt.Errorf("%q holds a slash: give kind, namespace and name a key each", pattern)
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%q is not a valid pattern: close each bracket", pattern)
	}
	return nil
}
