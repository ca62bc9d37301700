package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-dev/berth/internal/manifest"
)

// key is that of the dependency's values.
func (d missingDependency) key() string { return cmp.Or(d.Alias, d.Name) }

// forgetDisabled takes those off the missing dependencies that the values switch off. Helm would use nothing of them.
// Call it once Helm has processed the dependencies, which leaves the enabled ones, each under its key.
func (l *loaded) forgetDisabled() {
	isEnabled := map[string]bool{}
	for c := range allCharts(l.chart) {
		for _, dependency := range c.Metadata.Dependencies {
			if !slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == dependency.Name }) {
				isEnabled[dependency.Name] = true
			}
		}
	}
	l.missing = slices.DeleteFunc(l.missing, func(d missingDependency) bool { return !isEnabled[d.key()] })
}

var undefinedHelper = regexp.MustCompile(`no template "[^"]*" associated|template "[^"]*" not defined`)

// ownFailures returns those that no helper and no default of a missing dependency could prevent.
func (r *release) ownFailures(failures []failure) []failure {
	if len(r.missing) == 0 || len(failures) == 0 {
		return failures
	}
	var own []failure
	sources := r.parseAll()
	// A helper that is missing may also have been meant to fill in the values.
	mayLackValues := slices.ContainsFunc(r.missing, func(d missingDependency) bool { return len(d.ImportValues) > 0 })
	for _, failed := range failures {
		switch {
		case strings.HasPrefix(failed.Text, "parse error"):
			own = append(own, failed)
		case undefinedHelper.MatchString(failed.Text):
			mayLackValues = true
		case mayLackValues && !strings.Contains(failed.Text, "can't evaluate field"):
		case !r.readsMissing(failed.Text + sources.behind(framesOf(failed.Text, r.templates()))):
			own = append(own, failed)
		}
	}
	return own
}

// allValues matches code that hands on all values, or reads those of the subcharts.
var allValues = regexp.MustCompile(`\.Values(\.AsMap)?($|[^.\w])|\.Subcharts|\.Chart\.Dependencies`)

// withoutSetValues takes out of template code the values that the chart or the user sets, since no default counts there.
func withoutSetValues(code string, values table) string {
	return valueMention.ReplaceAllStringFunc(code, func(mention string) string {
		value, _ := manifest.Field(strings.Split(mention, ".")[2:]...).In(values)
		if _, isTable := value.(table); value == nil || isTable {
			return mention
		}
		return ""
	})
}

// lacksDefaults returns a test for the templates that name a value of a missing dependency, themselves or in a helper.
func (r *release) lacksDefaults() func(template string) bool {
	if len(r.missing) == 0 {
		return func(string) bool { return false }
	}
	sources := r.parseAll()
	values, _ := r.values() // without any, each mention counts
	return func(template string) bool {
		code := withoutSetValues(sources.withHelpers([]string{sources.texts[template]}), values)
		return slices.ContainsFunc(r.missing, func(d missingDependency) bool {
			return strings.Contains(code, ".Values."+d.key()+".") || strings.Contains(code, `.Values "`+d.key()+`"`)
		})
	}
}

// readsMissing reports whether template code may read the defaults of a missing dependency.
func (r *release) readsMissing(code string) bool {
	values, _ := r.values() // without any, each mention counts
	code = withoutSetValues(code, values)
	return allValues.MatchString(code) || slices.ContainsFunc(r.missing, func(d missingDependency) bool {
		return strings.Contains(code, "."+d.key()) || strings.Contains(code, `"`+d.key()+`"`)
	})
}

// parsedTemplates are those of a chart and its subcharts.
type parsedTemplates struct {
	texts map[string]string
	// byFile has the trees of each file, and helpers each tree by the name that it is included with.
	byFile  map[string][]*parse.Tree
	helpers map[string][]*parse.Tree
}

func (r *release) parseAll() parsedTemplates {
	all := parsedTemplates{texts: map[string]string{}, byFile: map[string][]*parse.Tree{}, helpers: map[string][]*parse.Tree{}}
	for file, template := range r.templates() {
		all.texts[file] = normalized(template)
		for name, tree := range parseTemplate(file, all.texts[file]) {
			all.byFile[file] = append(all.byFile[file], tree)
			all.helpers[name] = append(all.helpers[name], tree)
		}
	}
	return all
}

var (
	namedVariable = regexp.MustCompile(`\$\w`)
	quotedName    = regexp.MustCompile(`"([^"\s]+)"`)
)

// behind returns the code that decides whether a failure happens: the actions at its frames, the conditions around
// those, and the helpers that any of them includes. It errs towards too much.
func (t parsedTemplates) behind(frames []frame) string {
	var code []string
	for _, f := range frames {
		for _, tree := range t.byFile[f.template] {
			decisive := strings.Join(t.decisive(tree.Root, f), "\n")
			if namedVariable.MatchString(decisive) {
				decisive = tree.Root.String()
			}
			code = append(code, decisive)
		}
	}
	return t.withHelpers(code)
}

// withHelpers joins some code and the helpers that it includes.
func (t parsedTemplates) withHelpers(code []string) string {
	isAdded := map[string]bool{}
	for i := 0; i < len(code); i++ {
		for _, match := range quotedName.FindAllStringSubmatch(code[i], -1) {
			if name := match[1]; !isAdded[name] {
				isAdded[name] = true
				for _, helper := range t.helpers[name] {
					code = append(code, helper.Root.String())
				}
			}
		}
	}
	return strings.Join(code, "\n")
}

// decisive returns the pipelines that span the line of a frame, and those of the branches around them.
func (t parsedTemplates) decisive(list *parse.ListNode, f frame) []string {
	if list == nil {
		return nil
	}
	var pipelines []string
	for _, node := range list.Nodes {
		if branch := branchOf(node); branch != nil {
			inner := slices.Concat(t.decisive(branch.List, f), t.decisive(branch.ElseList, f))
			if len(inner) > 0 || t.spans(branch.Pipe, f) {
				pipelines = append(append(pipelines, inner...), branch.Pipe.String())
			}
		} else if node.Type() != parse.NodeText && t.spans(node, f) {
			pipelines = append(pipelines, node.String())
		}
	}
	return pipelines
}

// spans reports whether an action has a part in the line of a frame.
func (t parsedTemplates) spans(action parse.Node, f frame) bool {
	text := t.texts[f.template]
	body, _, _ := strings.Cut(text[action.Position():], "}}")
	first := strings.Count(text[:action.Position()], "\n") + 1
	return first <= f.line && f.line <= first+strings.Count(body, "\n")
}
