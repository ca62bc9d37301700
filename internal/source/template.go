package source

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

var (
	// directive is the syntax of Go templates, Jinja and ERB, which often is not YAML.
	directive = regexp.MustCompile(`(?m)^[^#\n]*?(\{\{.*?\}\}|\{%.*?%\}|<%.*?%>)`)
	// annotation is the syntax of ytt, which is YAML and leaves values out.
	annotation  = regexp.MustCompile(`(?m)(?:^\s*|[:-] +)(#@ .*|#@\w+/.*)`)
	placeholder = regexp.MustCompile(`\{\{.*?\}\}|<%.*?%>|\$\{[A-Za-z_].*?\}|\$[A-Z_][A-Z0-9_]+`)
)

// readUnlessTemplate reads the documents of a file that are not templates.
func readUnlessTemplate(file *manifest.File) plain.Result {
	var result plain.Result
	var first manifest.Location
	hasUnfilled := false
	documents := file.Documents()
	for i, read := range plain.ReadEach(documents) {
		document := documents[i]
		at, isTemplate := templateSyntax(document, read.Incomplete)
		if !isTemplate {
			result.Add(read)
			hasUnfilled = hasUnfilled || mayHavePlaceholder(document.Text) && slices.ContainsFunc(read.Objects, hasPlaceholder)
		} else if first.File == "" {
			first = at
		}
	}
	if first.File == "" && !hasUnfilled {
		return result
	} else if first.File == "" {
		return withoutPlaceholders(result)
	}
	// A directive may span documents, so the others are not to be trusted either.
	first.Sensitive = plain.MayBeSecret(file.Text)
	found := rule.UnfilledTemplate.New("%s is a template, not yet a manifest, and was not checked", file.Name).InFile(first)
	return plain.Result{Findings: []finding.Finding{withRenderFix(found)}, Incomplete: true}
}

// mayHavePlaceholder spares most documents a walk through all their fields.
func mayHavePlaceholder(text string) bool {
	for _, after := range strings.Split(text, "$")[1:] {
		if after != "" && (after[0] == '{' || after[0] == '_' || 'A' <= after[0] && after[0] <= 'Z') {
			return true
		}
	}
	return strings.Contains(text, "{{") || strings.Contains(text, "<%")
}

func templateSyntax(document *manifest.Document, isBroken bool) (manifest.Location, bool) {
	var match []int
	if isBroken {
		match = directive.FindStringSubmatchIndex(document.Text)
	}
	if match == nil && strings.Contains(document.Text, "#@") && !strings.Contains(document.Text, ": |") {
		match = annotation.FindStringSubmatchIndex(document.Text)
	}
	if match == nil {
		return manifest.Location{}, false
	}
	// Braces in a block of text, such as an alert, do not excuse a fault elsewhere.
	if isBroken && !breaksAtDirective(document) {
		return manifest.Location{}, false
	}
	return document.AtOffset(match[2], match[3]-match[2]), true
}

// breaksAtDirective reports whether a directive stands where YAML expects a key or a value.
func breaksAtDirective(document *manifest.Document) bool {
	blockIndent := -1
	for line := range strings.Lines(document.Text) {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if blockIndent >= 0 && (indent > blockIndent || strings.TrimSpace(text) == "") {
			continue
		}
		if bareDirective.MatchString(text) {
			return true
		}
		if blockIndent = -1; opensBlock.MatchString(text) {
			blockIndent = indent
		}
	}
	return false
}

var (
	bareDirective = regexp.MustCompile(`^(?:[^"'#]*?(?:\{\{|\{%|<%)|[^#]*"[^"]*\{\{[^}]*"|#@)`)
	opensBlock    = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*$`)
)

// withoutPlaceholders takes out the objects that cannot be judged before they are filled in. One finding stands for each file.
func withoutPlaceholders(result plain.Result) plain.Result {
	reported := map[string]bool{}
	result.Objects = slices.DeleteFunc(result.Objects, func(object *manifest.Object) bool {
		field, isUnfilled := unfilledField(object)
		if !isUnfilled {
			return false
		}
		result.Incomplete = true
		found := rule.UnfilledTemplate.At(object, field, "%s was not checked: %s holds %s", object, field, placeholderAt(object, field))
		if !reported[found.Location.File] {
			reported[found.Location.File] = true
			result.Findings = append(result.Findings, withRenderFix(found))
		}
		return true
	})
	return result
}

func placeholderAt(object *manifest.Object, field manifest.Path) string {
	value, _ := field.In(object.Object)
	if text, _ := value.(string); object.GetKind() != "Secret" {
		return "the placeholder " + placeholder.FindString(text)
	}
	return "a placeholder"
}

func withRenderFix(found finding.Finding) finding.Finding {
	return found.WithFix(`write the real value; if a tool fills it in, pipe that tool's output into "berth check -"`).
		Within(rule.NotRendered, found.Location.File)
}

// freeText are the fields of built-in kinds in which braces and dollars mean something to the program that reads them.
var freeText = []string{
	"annotations", "args", "command", "value", "stringData", "description", "message", "parameters", "volumeAttributes",
	"options", "mountOptions", "path", "expression", "messageExpression", "valueExpression", "managedFields", "status",
}

func hasPlaceholder(object *manifest.Object) bool {
	_, isUnfilled := unfilledField(object)
	return isUnfilled
}

func unfilledField(object *manifest.Object) (manifest.Path, bool) {
	group := object.GroupKind().Group
	isBuiltIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "apiextensions.k8s.io"
	if !isBuiltIn || object.GetKind() == "ConfigMap" {
		return findPlaceholder(object.Object["metadata"], manifest.Field("metadata"))
	}
	return findPlaceholder(object.Object, nil)
}

func findPlaceholder(value any, at manifest.Path) (manifest.Path, bool) {
	switch value := value.(type) {
	case string:
		return at, strings.ContainsAny(value, "{$<") && placeholder.MatchString(value)
	case []any:
		for i, item := range value {
			if field, found := findPlaceholder(item, at.Index(i)); found {
				return field, true
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if slices.Contains(freeText, key) {
				continue
			}
			if field, found := findPlaceholder(value[key], at.Child(key)); found {
				return field, true
			}
		}
	}
	return nil, false
}
