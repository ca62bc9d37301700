package channel

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/base/sandbox"
)

// corefileName is the one template that is no YAML.
const corefileName = "Corefile"

// A job has the templates of a package by their paths in it, and the values as JSON.
type job struct {
	Templates map[string]string
	Values    []byte
}

// A draft is a filled template in which a token stands for each value that could be taken for syntax.
type draft struct {
	Text string
	// Marks say where each piece of Text has come from.
	Marks []mark
	// Failure is the error of a template that does not parse or run.
	Failure string
}

type mark struct{ At, Source int }

type drafts struct {
	Files map[string]draft
	// Held has the JSON of the value of each token.
	Held [][]byte
}

var fillTask = sandbox.Task[job, bool, drafts]{Name: "package", Work: func(j job, _ sandbox.Oracle[bool]) (drafts, error) { return j.run() }}

// ServeIfChild fills a package and exits, if Build has started this process to do so.
func ServeIfChild() { fillTask.Serve() }

func (j job) run() (drafts, error) {
	var values map[string]any
	if err := utiljson.Unmarshal(j.Values, &values); err != nil {
		return drafts{}, err
	}
	all := drafts{Files: map[string]draft{}}
	if text, isShipped := j.Templates[corefileName]; isShipped {
		// The user's own is a value, and so no template.
		own, isReplaced := values[corefileName].(string)
		if all.Files[corefileName] = (draft{Text: own}); !isReplaced {
			all.Files[corefileName] = execute(corefileName, text, values, func(value any) (string, error) { return fmt.Sprint(value), nil })
		}
		values[corefileName] = all.Files[corefileName].Text
	}
	for _, name := range slices.Sorted(maps.Keys(j.Templates)) {
		if name != corefileName {
			all.Files[name] = execute(name, j.Templates[name], values, all.hold)
		}
	}
	return all, nil
}

// execute passes all that a template prints through a function.
func execute(name, text string, values map[string]any, write func(any) (string, error)) draft {
	var d draft
	var out strings.Builder
	parsed, err := template.New(name).Option("missingkey=error").Funcs(template.FuncMap{
		writeFunction: write,
		markFunction:  func(source int) string { d.Marks = append(d.Marks, mark{out.Len(), source}); return "" },
	}).Parse(text)
	if err == nil {
		for _, defined := range parsed.Templates() {
			instrument(defined.Root)
		}
		err = parsed.Execute(&out, values)
	}
	if err != nil {
		return draft{Failure: err.Error()}
	}
	d.Text = out.String()
	return d
}

const (
	writeFunction = "berthWrite"
	markFunction  = "berthMark"
)

func call(function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, args...)}
}

func instrument(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call(writeFunction))
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		instrument(branch.List)
		instrument(branch.ElseList)
		source := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(node.Position())}
		nodes = append(nodes, &parse.ActionNode{NodeType: parse.NodeAction, Pipe: &parse.PipeNode{Cmds: []*parse.CommandNode{call(markFunction, source)}}}, node)
	}
	list.Nodes = nodes
}
