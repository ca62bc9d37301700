package helm

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	tplSyntaxError    = regexp.MustCompile(`(?s)cannot parse template a value: template: \w+:\d+: (.*)`)
	undefinedFunction = regexp.MustCompile(`^function "(\w+)" not defined`)
)

// atMalformedValue returns a finding at the supplied value that tpl cannot parse, if that is what an error says.
func (r *release) atMalformedValue(text string) (_ finding.Finding, isFound bool) {
	match := tplSyntaxError.FindStringSubmatch(text)
	if match == nil {
		return finding.Finding{}, false
	}
	problem := match[1]
	var paths []manifest.Path
	eachValue(r.config, nil, func(path manifest.Path, value any) {
		if text, isText := value.(string); isText && failsToParse(text, problem) {
			paths = append(paths, slices.Clone(path))
		}
	})
	// Of several, the chart may give only one to tpl: the others may be templates for another program.
	if len(paths) != 1 {
		return finding.Finding{}, false
	}
	fix := "correct its syntax"
	if name := undefinedFunction.FindStringSubmatch(problem); name != nil && slices.Contains(builtInObjects, name[1]) {
		fix = "write ." + name[1] + ", with a dot"
	}
	found := rule.TemplateFails.New("the chart takes the value %s for a template, and it is none: %s", paths[0], problem).
		WithFix("%s; to keep braces for another program, write {{ `{{ ... }}` }}", fix)
	source, isSet := r.layerOf(paths[0])
	return r.atValue(found, source, paths[0], manifest.AtKey), isSet
}

var builtInObjects = []string{"Capabilities", "Chart", "Files", "Release", "Template", "Values"}

// failsToParse reports whether a text has the problem that the parser of templates has named.
func failsToParse(text, problem string) bool {
	if name := undefinedFunction.FindStringSubmatch(problem); name != nil {
		return regexp.MustCompile(`\{\{([^}]*[^}.$\w])?` + name[1] + `\b`).MatchString(text)
	}
	tree := parse.New("value")
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", map[string]*parse.Tree{})
	return err != nil && strings.HasSuffix(err.Error(), problem)
}
