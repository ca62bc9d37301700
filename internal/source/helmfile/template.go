package helmfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A rendering is one run of a template. It is also the writer of its output, of which it knows the source of each piece.
type rendering struct {
	*reader
	scope
	source   *manifest.File
	template *template.Template
	depth    int

	// steps has the node behind each mark that is put into the template.
	steps  map[string]parse.Node
	pieces []piece
	doubt  doubt
}

// A scope is what a template sees.
type scope struct {
	// folder is where its paths start.
	folder  string
	env     environment
	state   stateSpec
	release *releaseData
}

// A piece is what one node of a template has written.
type piece struct {
	node parse.Node
	text []byte
	// start is its offset in the output.
	start int
	// isUnknown means that the node has used something that Berth does not read.
	isUnknown bool
}

const templateName = "helmfile"

// render returns the output of a template as a file whose lines lead back to it. That is nil if there is a fault.
func (r *reader) render(source *manifest.File, within scope) (*manifest.File, doubt, *fault) {
	if !strings.Contains(source.Text, "{{") {
		return source, doubt{}, nil
	}
	t := &rendering{reader: r, scope: within, source: source, steps: map[string]parse.Node{}}
	err := t.parse()
	if err == nil {
		t.mark(t.template.Root)
		err = t.template.Execute(t, t.data())
	}
	var text strings.Builder
	for i, p := range t.pieces {
		action, isAction := p.node.(*parse.ActionNode)
		isPrinted := isAction && len(action.Pipe.Decl) == 0 && !strings.Contains(strings.TrimSpace(string(p.text)), "\n")
		switch {
		case !p.isUnknown:
		case isPrinted && (err == nil || i < len(t.pieces)-1):
			p.text = append(leadingSpace.Find(p.text), standIn...)
		default:
			t.doubt.add(onBranch)
		}
		t.pieces[i].start = text.Len()
		text.Write(p.text)
	}
	if err != nil {
		return nil, t.doubt, new(t.explain(err))
	}
	output := &manifest.File{Name: source.Name, Text: text.String()}
	output.Trace = func(at manifest.Location, field manifest.Path) manifest.Place { return t.trace(output, at, field) }
	return output, t.doubt, nil
}

var leadingSpace = regexp.MustCompile(`^\s*`)

// parse reads the template, and the helpers in its folder.
func (t *rendering) parse() error {
	t.template = template.New(templateName).Option("missingkey=error").Funcs(t.functions())
	helpers, _ := filepath.Glob(filepath.Join(t.folder, "_*.tpl")) // a folder whose name is no pattern has none
	for _, path := range helpers {
		text, err := t.readFile(filepath.Base(path))
		if err == nil {
			_, err = t.template.New(filepath.Base(path)).Parse(text)
		}
		if err != nil {
			return err
		}
	}
	_, err := t.template.Parse(t.source.Text)
	return err
}

// mark puts a text before each node, by which Write learns which one is running.
func (t *rendering) mark(list *parse.ListNode) {
	if list == nil {
		return
	}
	var marked []parse.Node
	for _, next := range list.Nodes {
		mark := fmt.Sprintf("\x00%d\x00", len(t.steps))
		t.steps[mark] = next
		marked = append(marked, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(mark)}, next)
		if branch := branchOf(next); branch != nil {
			t.mark(branch.List)
			t.mark(branch.ElseList)
		}
	}
	list.Nodes = marked
}

func branchOf(n parse.Node) *parse.BranchNode {
	switch n := n.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

// pipelineOf returns what a node evaluates, without the nodes that it encloses.
func pipelineOf(n parse.Node) string {
	if branch := branchOf(n); branch != nil {
		return branch.Pipe.String()
	}
	if n.Type() == parse.NodeText {
		return ""
	}
	return n.String()
}

// Write implements io.Writer.
func (t *rendering) Write(data []byte) (int, error) {
	if next, isMark := t.steps[string(data)]; isMark {
		t.pieces = append(t.pieces, piece{node: next})
		t.noteReading(pipelineOf(next))
	} else {
		last := &t.pieces[len(t.pieces)-1]
		last.text = append(last.text, data...)
	}
	return len(data), nil
}

var identifier = regexp.MustCompile(`[\w-]+`)

// noteReading looks at the text of a pipeline for values of the environment that are not known.
func (t *rendering) noteReading(pipeline string) {
	if strings.Contains(pipeline, "Values") || strings.Contains(pipeline, ".Environment") {
		t.doubt.add(t.env.doubt)
	}
	if len(t.env.unknownKeys) > 0 && slices.ContainsFunc(identifier.FindAllString(pipeline, -1), t.env.isUnknown) {
		t.unknown()
	}
}

// unknown notes that the running node uses something that Berth does not read.
func (t *rendering) unknown(...any) string {
	if len(t.pieces) > 0 {
		t.pieces[len(t.pieces)-1].isUnknown = true
	}
	return standIn
}

// trace leads from a location in the output to the line of the template, or to the value of the environment that it prints.
func (t *rendering) trace(output *manifest.File, at manifest.Location, field manifest.Path) manifest.Place {
	if at.Line == 0 {
		return manifest.Place{Location: at}
	}
	offset := output.OffsetOf(at)
	i := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].start > offset }) - 1
	if i < 0 {
		return manifest.Place{Location: manifest.Location{File: at.File}}
	}
	// A value such as "{{ .Values.tag }}" starts as literal text.
	if next := i + 1; t.pieces[i].node.Type() == parse.NodeText && next < len(t.pieces) && t.pieces[next].start < offset+at.Width {
		i = next
	}
	p := t.pieces[i]
	position := int(p.node.Position())
	if p.node.Type() == parse.NodeText {
		return manifest.Place{Location: t.source.AtOffset(position+max(offset-p.start, 0), at.Width)}
	}
	if inValues, isFound := t.env.locate(pipelineOf(p.node), field, at.Text); isFound && !p.isUnknown {
		return manifest.Place{Location: inValues}
	}
	opening := max(strings.LastIndex(t.source.Text[:position], "{{"), 0)
	action, _, _ := strings.Cut(t.source.Text[opening:], "}}")
	return manifest.Place{Location: t.source.AtOffset(opening, utf8.RuneCountInString(action+"}}"))}
}

var (
	errorLine  = regexp.MustCompile(`template: ` + templateName + `:(\d+)`)
	errorFrame = regexp.MustCompile(`(?s)^.*template: [^:]+:\d+(?::\d+)?: (?:executing "[^"]*" at <.*>: )?(?:error calling \w+: )?`)
	missingKey = regexp.MustCompile(`^map has no entry for key "(.*)"$`)
)

func (t *rendering) explain(err error) fault {
	at := manifest.Location{File: t.source.Name}
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // it is digits
		at = guarded(t.source.At(line, 0, 0))
	}
	problem := errorFrame.ReplaceAllString(err.Error(), "")
	match := missingKey.FindStringSubmatch(problem)
	if match == nil {
		found := rule.InvalidHelmfile.New("the template fails: %s", problem).InFile(at).WithFix("correct the template, or the value that it reads")
		return fault{Finding: found}
	}
	found := rule.InvalidHelmfile.New("the template reads the value %s, which is not set", match[1]).InFile(at)
	if likely, isNear := suggest.Closest(match[1], slices.Values(keysBelow(t.env.merged(), isAnything))); isNear {
		return fault{Finding: found.WithFix("did you mean %s?", likely)}
	}
	return fault{Finding: found.WithFix(`set it in the environment's values, or read it with "get" and a default`), mayBeGiven: true}
}
