package outline

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/berth-dev/berth/internal/manifest"
)

const (
	// mostApproaches is how many ways to one branch are kept.
	mostApproaches = 4
	// deepestInclude ends a template that includes itself.
	deepestInclude = 12
	// mostSteps bounds the work on one template, whose loops and includes can multiply.
	mostSteps = 200_000
)

// A reader outlines one chart.
type reader struct {
	Chart
	outline *Outline
	trees   map[string]*parse.Tree
	// branches has the index of each, by the site of its body.
	branches map[Site]int

	// The rest is about the template that is being read.
	name     string
	template *Template
	// outputs has that of each named template, by its name and argument.
	outputs map[string]*output
	// added are the entries that it has set in its top object.
	added dict
	steps int
}

// A frame is the state at one node of a template.
type frame struct {
	*reader
	// file is empty in the text of a value.
	file      string
	dot       term
	variables map[string]*term
	// outer holds where the named template is included, and guard within it.
	outer, guard *Condition
	// around is the innermost condition alone.
	around *Condition
	branch int
	depth  int
	cursor *cursor
	output *output

	offset  int
	landing Landing
}

func (r *reader) readTemplate(name string, tree *parse.Tree) {
	r.name, r.template, r.outputs, r.steps = name, &Template{}, map[string]*output{}, 0
	r.outline.Templates[name], r.added = r.template, dict{}
	frame{reader: r, outer: always, guard: always, around: always, branch: Unconditional}.enter(tree, top)
}

// enter reads a template that is rendered with an argument.
func (f frame) enter(tree *parse.Tree, dot term) *output {
	f.file, f.dot, f.variables = tree.ParseName, dot, map[string]*term{"$": &dot}
	f.outer, f.guard, f.depth = And(f.outer, f.guard), always, f.depth+1
	f.cursor, f.output = &cursor{caller: f.landing}, &output{}
	f.list(tree.Root)
	var cases []*Condition
	for _, piece := range f.output.pieces {
		cases = append(cases, And(piece.when, isSet(piece.term, 0)))
	}
	f.output.isSet = or(cases...)
	return f.output
}

// include reads a named template once for each kind of argument.
func (f frame) include(name string, tree *parse.Tree, dot term) term {
	if tree == nil || f.depth > deepestInclude {
		return nil
	}
	key := name + signature(dot, 0)
	if f.outputs[key] == nil {
		f.outputs[key] = &output{isSet: unknown} // for a template that includes itself
		f.outputs[key] = f.enter(tree, dot)
	}
	return f.outputs[key]
}

func (f frame) list(nodes *parse.ListNode) {
	if nodes == nil {
		return
	}
	f.variables = maps.Clone(f.variables)
	for _, node := range nodes.Nodes {
		if f.steps++; f.steps > mostSteps {
			f.template.IsOpaque = true
			return
		}
		f.offset, f.landing = int(node.Position()), Landing{}
		switch node := node.(type) {
		case *parse.TextNode:
			f.cursor.write(string(node.Text))
			if written := strings.TrimSpace(string(node.Text)); written != "" {
				f.write(constant{written})
			}
		case *parse.ActionNode:
			f.action(node.Pipe)
		case *parse.TemplateNode:
			f.landing = f.cursor.landing()
			f.print(f.include(node.Name, f.trees[node.Name], f.pipe(node.Pipe)))
		case *parse.IfNode:
			f.conditional(&node.BranchNode)
		case *parse.WithNode:
			f.conditional(&node.BranchNode)
		case *parse.RangeNode:
			f.conditional(&node.BranchNode)
		}
	}
}

var indentation = regexp.MustCompile(`\bn?indent (\d{1,2})\b`)

func (f frame) action(pipe *parse.PipeNode) {
	if len(pipe.Decl) > 0 {
		f.declare(pipe, f.pipe(pipe))
		return
	}
	if match := indentation.FindStringSubmatch(pipe.String()); match != nil {
		width, _ := strconv.Atoi(match[1]) // it has only digits
		f.cursor.indent(width)
	}
	f.landing = f.cursor.landing()
	result := f.pipe(pipe)
	f.use(result, Printed)
	f.print(result)
}

func (f frame) print(result term) {
	f.cursor.write(printedText)
	f.write(result)
}

func (f frame) write(piece term) {
	if len(f.output.pieces) < 2*mostOptions {
		f.output.pieces = append(f.output.pieces, option{f.guard, piece})
	}
}

// declare gives the last variable of a pipeline a term.
func (f frame) declare(pipe *parse.PipeNode, result term) {
	for i, variable := range pipe.Decl {
		var next term
		if i == len(pipe.Decl)-1 {
			next = result
		}
		if held := f.variables[variable.Ident[0]]; pipe.IsAssign && held != nil {
			*held = choose(option{f.guard, next}, option{Negation(f.guard), *held})
		} else {
			f.variables[variable.Ident[0]] = &next
		}
	}
}

func (f frame) conditional(node *parse.BranchNode) {
	f.variables = maps.Clone(f.variables)
	subject := f.pipe(node.Pipe)
	holds := isSet(subject, 0)
	f.use(subject, Tested)
	body := f.within(node.List, holds, false)
	if node.NodeType == parse.NodeRange {
		f.landing = f.cursor.landing()
		f.use(subject, Ranged)
		body.loop(node, subject)
	} else {
		if f.declare(node.Pipe, subject); node.NodeType == parse.NodeWith {
			body.dot = subject
		}
		body.list(node.List)
	}
	if node.ElseList != nil {
		f.within(node.ElseList, Negation(holds), true).list(node.ElseList)
	}
}

// loop reads the body once for each item that the template itself has listed, or else once for any.
func (f frame) loop(node *parse.BranchNode, subject term) {
	items := []term{item(subject)}
	var keys []string
	switch subject := subject.(type) {
	case list:
		items = subject
	case dict:
		items, keys = nil, slices.Sorted(maps.Keys(subject))
		for _, key := range keys {
			items = append(items, subject[key])
		}
	}
	if len(items) == 0 {
		items = []term{nil}
	}
	for i, next := range items {
		f.dot = next
		f.declare(node.Pipe, next)
		if len(node.Pipe.Decl) == 2 && keys != nil && keys[i] != anyKey {
			*f.variables[node.Pipe.Decl[0].Ident[0]] = constant{keys[i]}
		}
		f.list(node.List)
	}
}

// within returns the frame for the body of a branch, and notes the way to it.
func (f frame) within(body *parse.ListNode, holds *Condition, isElse bool) frame {
	f.guard, f.around = And(f.guard, holds), holds
	at := Site{f.file, int(body.Position())}
	if !f.IsOwn(f.file) || f.isChained(body) {
		return f
	}
	index, isKnown := f.branches[at]
	if !isKnown {
		index = len(f.outline.Branches)
		f.branches[at] = index
		f.outline.Branches = append(f.outline.Branches, Branch{Site: Site{f.file, f.offset}, IsElse: isElse, body: at.Offset})
	}
	f.branch = index
	if branch := &f.outline.Branches[index]; len(branch.Approaches) < mostApproaches && f.place().Guard != never {
		branch.Approaches = append(branch.Approaches, f.place())
	}
	return f
}

// isChained is true of the else in "else if", which is no branch of its own.
func (f frame) isChained(body *parse.ListNode) bool {
	return len(body.Nodes) == 1 && body.Nodes[0].Type() != parse.NodeText && !strings.HasPrefix(f.Templates[f.file][body.Position():], "{{")
}

func (f frame) place() Place {
	return Place{Site: Site{f.file, f.offset}, Template: f.name, Branch: f.branch, Guard: And(f.outer, f.guard)}
}

// use notes what is done with the values that a term may be.
func (f frame) use(t term, function string) { f.useAs(t, Use{Place: f.place(), Function: function}, 0) }

func (f frame) useAs(t term, use Use, depth int) {
	if depth > deepest {
		return
	}
	switch t := t.(type) {
	case value:
		use.Key, use.Landing = manifest.Path(t), f.landing
		if !slices.ContainsFunc(f.template.reads, func(read manifest.Path) bool { return slices.Equal(read, use.Key) }) {
			f.template.reads = append(f.template.reads, use.Key)
		}
		if len(t) > 0 && use.Guard != never {
			f.outline.Uses = append(f.outline.Uses, use)
		}
	case call: // its own arguments have their uses, but for this one
		for _, argument := range t.arguments {
			if use.Function == Required {
				f.useAs(argument, use, depth+1)
			}
		}
	case choice:
		for _, o := range t {
			inner := use
			if use.Function != Required { // that asks for any of them
				inner.Guard = And(use.Guard, o.when)
			}
			f.useAs(o.term, inner, depth+1)
		}
	case dict:
		for _, key := range slices.Sorted(maps.Keys(t)) {
			f.useAs(t[key], Use{Place: use.Place, Function: "dict"}, depth+2)
		}
	case list:
		for _, next := range t {
			f.useAs(next, Use{Place: use.Place, Function: "list"}, depth+2)
		}
	}
}
