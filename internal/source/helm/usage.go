package helm

import (
	"maps"
	"regexp"
	"strings"
	"text/template/parse"

	"github.com/berth-dev/berth/internal/base/memo"
)

// A usage is a tree of the values that templates can read.
type usage struct {
	children map[string]*usage
	// whole means that the value is handed to something that may read any key below it.
	whole bool
}

// at returns the node below u, and makes it if need be. Below nil is nil.
func (u *usage) at(keys ...string) *usage {
	for _, key := range keys {
		if u == nil {
			return nil
		}
		if u.children[key] == nil {
			if u.children == nil {
				u.children = map[string]*usage{}
			}
			u.children[key] = &usage{}
		}
		u = u.children[key]
	}
	return u
}

func (u *usage) useWhole() {
	if u != nil {
		u.whole = true
	}
}

func (u *usage) add(other *usage) {
	u.whole = u.whole || other.whole
	for key, child := range other.children {
		u.at(key).add(child)
	}
}

// A reader follows values through one template. Whatever it cannot follow counts as used whole.
type reader struct {
	values *usage
	// dot and the variables are nil where they hold anything but a known value.
	dot       *usage
	variables map[string]*usage
}

// readTemplate adds what a template can read, in any of its branches.
func (u *usage) readTemplate(text string) {
	u.add(templateUsages.Get(text, len(text), func() *usage {
		own, trees := &usage{}, parseTemplate("", text)
		if trees == nil {
			own.readText(text)
		}
		for _, tree := range trees {
			reader{values: own}.list(tree.Root)
		}
		return own
	}))
}

var templateUsages = memo.Recent[string, *usage]{Capacity: 16 << 20}

var anyMention = regexp.MustCompile(`\.Values((?:\.\w+)*)`)

// readText adds what text may read once it is passed to tpl.
func (u *usage) readText(text string) {
	for _, match := range anyMention.FindAllStringSubmatch(text, -1) {
		u.at(strings.Split(match[1], ".")[1:]...).useWhole()
	}
}

func (r reader) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	r = r.nested()
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if value := r.pipe(node.Pipe); len(node.Pipe.Decl) == 0 {
				value.useWhole()
			}
		case *parse.TemplateNode:
			r.pipe(node.Pipe).useWhole()
		default:
			if branch := branchOf(node); branch != nil {
				r.nested().branch(branch)
			}
		}
	}
}

func (r reader) nested() reader {
	outer := r.variables
	r.variables = map[string]*usage{}
	maps.Copy(r.variables, outer)
	return r
}

func (r reader) branch(branch *parse.BranchNode) {
	value, body := r.pipe(branch.Pipe), r
	switch branch.NodeType { // an "if" only tests its value
	case parse.NodeWith:
		body.dot = value
	case parse.NodeRange:
		value.useWhole()
		body.dot = nil
	}
	body.list(branch.List)
	r.list(branch.ElseList)
}

// pipe returns the value that a pipeline yields, if that is a known one.
func (r reader) pipe(pipe *parse.PipeNode) *usage {
	if pipe == nil {
		return nil
	}
	var value *usage
	for _, command := range pipe.Cmds {
		value.useWhole()
		value = r.command(command.Args)
	}
	for _, variable := range pipe.Decl {
		if pipe.IsAssign {
			value.useWhole() // it outlives this block
		} else {
			r.variables[variable.Ident[0]] = value
		}
	}
	return value
}

func (r reader) command(words []parse.Node) *usage {
	function, isCall := words[0].(*parse.IdentifierNode)
	if !isCall && len(words) == 1 {
		return r.operand(words[0])
	}
	if isCall && len(words) > 2 && (function.Ident == "index" || function.Ident == "get" || function.Ident == "hasKey") {
		return r.index(r.operand(words[1]), words[2:])
	}
	for _, word := range words {
		r.operand(word).useWhole()
	}
	return nil
}

func (r reader) index(value *usage, keys []parse.Node) *usage {
	for _, key := range keys {
		if literal, isLiteral := key.(*parse.StringNode); isLiteral {
			value = r.follow(value, []string{literal.Text})
			continue
		}
		r.operand(key).useWhole()
		value.useWhole()
		value = nil
	}
	return value
}

func (r reader) operand(node parse.Node) *usage {
	switch node := node.(type) {
	case *parse.DotNode:
		return r.dot
	case *parse.FieldNode:
		return r.follow(r.dot, node.Ident)
	case *parse.VariableNode:
		return r.follow(r.variables[node.Ident[0]], node.Ident[1:])
	case *parse.ChainNode:
		return r.follow(r.operand(node.Node), node.Field)
	case *parse.PipeNode:
		return r.pipe(node)
	case *parse.StringNode:
		r.values.readText(node.Text)
		if node.Text == "Values" {
			return r.values // as in: dig "Values" "a" .
		}
	}
	return nil
}

// follow takes any field named Values for the values, since helpers get them in many wrappings.
func (r reader) follow(value *usage, keys []string) *usage {
	for _, key := range keys {
		switch key {
		case "Values":
			value = r.values
		case "AsMap":
		default:
			value = value.at(key)
		}
	}
	return value
}
