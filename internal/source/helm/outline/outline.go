// Package outline reads a chart's templates without rendering them: which branches they have, what opens each,
// and how they use each value. It follows values through variables, dicts and named templates.
//
// An outline guides a search, and may be incomplete. Whoever relies on it must render to be sure.
package outline

import (
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Chart is the input of an outline.
type Chart struct {
	// Name is the first part of the names of its templates.
	Name string
	// Templates has the text of each template by its name in Helm, also of those of subcharts.
	Templates map[string]string
	// Values are searched for the text that is given to tpl.
	Values map[string]any
}

// An Outline is what a chart's own templates can do.
//
// In its keys, the index 0 stands for any item of a list or a map.
type Outline struct {
	Branches []Branch
	Uses     []Use
	// Failures are the calls of fail. The guard of each is only the innermost condition around it.
	Failures []Place
	Swaps    []Swap
	// Templates are those that Helm renders, by name.
	Templates map[string]*Template
}

// A Site is a position in a template.
type Site struct {
	File   string
	Offset int
}

// A Branch is the body of an if, a with or a range, or its else.
type Branch struct {
	// Site is that of the condition.
	Site
	IsElse bool
	// Approaches are some of the ways to it. A branch that no template leads to has none.
	Approaches []Place
	// body is the offset of its first token.
	body int
}

// Unconditional stands for the branch of what is in none.
const Unconditional = -1

// A Place is a site as one rendered template reaches it.
type Place struct {
	Site
	Template string
	// Branch is the index of the innermost one around it, and Guard all that must hold to get there.
	Branch int
	Guard  *Condition
}

// A Use is one reading of a value.
type Use struct {
	Place
	Key manifest.Path
	// Function is the name of the one that is given the value, or one of the constants below.
	Function string
	// Fallback is the constant that default puts in its place, if any.
	Fallback any
	Landing  Landing
}

// What a template does with a value, other than giving it to a function.
const (
	Printed  = "print"
	Tested   = "if"
	Ranged   = "range"
	Required = "required"
)

// A Swap is a call of default whose last argument is never empty, so that the value before it is never taken.
type Swap struct {
	Site
	Key manifest.Path
}

// A Template is a file that Helm renders.
type Template struct {
	// Includes are the other files that it renders as part of itself.
	Includes []string
	// ChangesValues means that other templates may see what it sets.
	ChangesValues bool
	// IsOpaque means that it may read any value, and include any file.
	IsOpaque bool
	reads    []manifest.Path
}

// Reads reports whether a change of a value may change the output.
func (t *Template) Reads(key manifest.Path) bool {
	return t.IsOpaque || slices.ContainsFunc(t.reads, func(read manifest.Path) bool { return Overlap(read, key) })
}

// Overlap reports whether one of two keys may lie at or below the other.
func Overlap(a, b manifest.Path) bool {
	for i := range min(len(a), len(b)) {
		if !a[i].IsIndex && !b[i].IsIndex && a[i] != b[i] {
			return false
		}
	}
	return true
}

// IsOwn reports whether a template belongs to the chart, and to no subchart.
func (c Chart) IsOwn(template string) bool { return strings.HasPrefix(template, c.Name+"/templates/") }

// Read outlines a chart. It passes over the templates that cannot be parsed.
func Read(chart Chart) *Outline {
	r := &reader{Chart: chart, outline: &Outline{Templates: map[string]*Template{}}, trees: map[string]*parse.Tree{}, branches: map[Site]int{}}
	// As with Helm, the chart's own definition of a name wins over that of a subchart.
	names := slices.Sorted(maps.Keys(chart.Templates))
	for _, name := range names {
		maps.Copy(r.trees, parseAll(name, chart.Templates[name]))
	}
	for _, name := range names {
		if tree := r.trees[name]; tree != nil && chart.IsOwn(name) && !strings.HasPrefix(path.Base(name), "_") {
			r.readTemplate(name, tree)
		}
	}
	return r.outline
}

func parseAll(name, text string) map[string]*parse.Tree {
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	return trees
}
