package plain

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// These patterns read text, not content, so that a broken manifest is still told from another file.
var (
	hasAPIVersion = topLevelKey(`api_?version`, `(?:[\w.-]+/)?v\d`)
	hasKind       = topLevelKey(`kind`, `[A-Z]`)
	hasBody       = topLevelKey(`(?:metadata|spec|items)`, ``)
	startsFlow    = regexp.MustCompile(`(?m)^(?:--- +|- )?[{\[]|\A(?:\s*#.*\n)*\s*[{\[]`)
	indentedLine  = regexp.MustCompile(`(?m)^ {3,}.*\n?`)
	hasContent    = regexp.MustCompile(`(?m)^\s*[^\s#-]|^\s*-\s`)
)

// topLevelKey matches a key in any letter case: unindented in YAML, or anywhere in JSON or flow style.
func topLevelKey(key, value string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^(?:- )?|(?:\A|^---\s*\n)(?:\s*#.*\n)*\s*|[{,]\s*)["']?(?i:` + key + `)["']?\s*:\s*["']?` + value)
}

// An otherFile is a kind of file that is often mistaken for a manifest.
type otherFile struct {
	what       string
	name, text *regexp.Regexp
	// hints, if set, spare most files the pattern: one of them is in any text that it matches.
	hints []string
	// typed files have an apiVersion or a kind, and are still not for the API server.
	typed bool
}

// What Describe says of a file whose kind it cannot tell.
const (
	Binary  = "a binary file"
	Untyped = "a file with no apiVersion and no kind"
)

var otherFiles = []otherFile{
	{what: "the metadata of a Helm chart", name: regexp.MustCompile(`^Chart\.(yaml|lock)$`), typed: true},
	{what: "a kustomization", hints: []string{"kustomize.config"}, text: regexp.MustCompile(`(?m)^apiVersion:\s*["']?kustomize\.config\.k8s\.io/`), typed: true},
	{what: "a kubeconfig", hints: []string{"clusters:", "contexts:", "users:"}, text: regexp.MustCompile(`(?m)^kind:\s*Config\s*$[\s\S]*^(users|clusters|contexts):|^(clusters|contexts):[\s\S]*^kind:\s*Config\s*$`), typed: true},
	{what: "the configuration of a tool", typed: true, hints: []string{"skaffold", "k8s.io/", "k3d.io"}, text: regexp.MustCompile(
		`(?m)\A(?:.*\n){0,30}apiVersion:\s*["']?(skaffold|kind\.x-k8s\.io|kubeadm\.k8s\.io|k3d\.io|audit\.k8s\.io|apiserver\.k8s\.io|(\w+\.)?config\.k8s\.io)/`)},
	{what: "the configuration of a Talos machine", typed: true, hints: []string{"apiVersion: v1alpha1"}, text: regexp.MustCompile(
		`(?m)^apiVersion: v1alpha1\s*\nkind: \w+Config\s*$`)},
	{what: Binary, hints: []string{"\x00"}, text: regexp.MustCompile(`\x00`), typed: true},
	{what: "a CoreDNS Corefile", name: regexp.MustCompile(`(?i)corefile`), text: regexp.MustCompile(`(?m)^\S*\.?:\d+\s*\{\s*$`)},
	{what: "a kustomization", text: regexp.MustCompile(`(?m)(?:^|[{,]")(?:(?:configMap|secret)Generator|patches(?:StrategicMerge|Json6902))"?:`)},
	{what: "a Helm values file", name: regexp.MustCompile(`(?i)values.*\.(ya?ml|json)$`)},
	{what: "a Compose file", name: regexp.MustCompile(`compose.*\.ya?ml$`)},
	{what: "a CI workflow", name: regexp.MustCompile(`^\.?(gitlab-ci|travis)\.`), text: regexp.MustCompile(`(?m)^jobs:\s*$`)},
	{what: "a JSON patch", text: regexp.MustCompile(`(?m)^\s*(- |\[?\s*\{\s*)"?op"?:`)},
	{what: "a JSON schema", text: regexp.MustCompile(`"\$schema"\s*:`)},
	{what: "a script", name: regexp.MustCompile(`\.(sh|py|ps1)$`), text: regexp.MustCompile(`\A#!`)},
	{what: "a Markdown document", name: regexp.MustCompile(`\.md$`)},
	{what: "a file of settings", name: regexp.MustCompile(`\.(env|properties|ini|toml|conf|cfg)$`)},
	{what: "a certificate or key", text: regexp.MustCompile(`\A-----BEGIN `)},
}

// HasExtension reports whether a file has a name that kubectl reads in a folder.
func HasExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

// Describe tells what a file is if it is not a manifest, nor nearly one, nor empty: "a Helm values file".
func Describe(file *manifest.File) (what string, isOther bool) {
	// Past its head, a manifest has shown what it is.
	head := file.Text[:min(len(file.Text), 16<<10)]
	typed := looksTyped(head) || looksTyped(file.Text) || looksTyped(dedented(head))
	for _, other := range otherFiles {
		if (other.typed || !typed) && other.matches(filepath.Base(file.Name), head) {
			return other.what, true
		}
	}
	if typed || !hasContent.MatchString(file.Text) {
		return "", false
	}
	return Untyped, true
}

// firstIndent finds the indentation of the first line with content.
var firstIndent = regexp.MustCompile(`(?m)^( *)[^\s#-]`)

// dedented moves a text left by the indentation of its first key. YAML lets a whole document be indented.
func dedented(text string) string {
	match := firstIndent.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	return strings.ReplaceAll("\n"+text, "\n"+match[1], "\n")
}

func looksTyped(text string) bool {
	startsLine := func(key string) bool { return strings.HasPrefix(text, key) || strings.Contains(text, "\n"+key) }
	if startsLine("apiVersion: ") && startsLine("kind: ") {
		return true // what nearly every manifest looks like, and far cheaper than the patterns
	}
	// In YAML that is written in blocks, braces further down are as a rule the text of a command or an example.
	isFlow := startsFlow.MatchString(text)
	if !isFlow {
		text = indentedLine.ReplaceAllString(text, "")
	}
	signs := 0
	for _, sign := range []*regexp.Regexp{hasAPIVersion, hasKind, hasBody} {
		if sign.MatchString(text) {
			signs++
		}
	}
	return signs >= 2
}

func (o otherFile) matches(name, text string) bool {
	mayMatch := o.hints == nil || slices.ContainsFunc(o.hints, func(hint string) bool { return strings.Contains(text, hint) })
	return o.name != nil && o.name.MatchString(name) || o.text != nil && mayMatch && o.text.MatchString(text)
}

func notAManifest(file *manifest.File, what string) finding.Finding {
	fix := "give Berth the manifests, chart or kustomization that use it"
	if strings.Contains(what, "values") {
		fix = "name the chart, and give this file with --values"
	}
	return rule.NotAManifest.New("%s is not a Kubernetes manifest: it is %s", file.Name, what).
		InFile(manifest.Location{File: file.Name}).
		WithFix("%s", fix)
}
