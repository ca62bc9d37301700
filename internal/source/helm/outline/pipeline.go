package outline

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/berth-dev/berth/internal/manifest"
)

func (f frame) pipe(pipe *parse.PipeNode) term {
	if pipe == nil {
		return nil
	}
	var piped []term
	for _, command := range pipe.Cmds {
		piped = []term{f.command(command.Args, piped)}
	}
	return piped[0]
}

func (f frame) command(words []parse.Node, piped []term) term {
	var arguments []term
	for _, word := range words[1:] {
		arguments = append(arguments, f.operand(word))
	}
	arguments = append(arguments, piped...)
	if function, isCall := words[0].(*parse.IdentifierNode); isCall {
		return f.call(function.Ident, arguments)
	}
	subject := f.operand(words[0])
	if len(arguments) == 0 {
		return subject
	}
	if api, isKnown := text(arguments[0]); isKnown && strings.HasSuffix(words[0].String(), "APIVersions.Has") {
		return test{&Condition{Test: Serves, Operand: api}}
	}
	for _, argument := range arguments {
		f.use(argument, Printed)
	}
	return nil
}

func (f frame) operand(node parse.Node) term {
	switch node := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return f.fields(f.dot, node.Ident)
	case *parse.VariableNode:
		if held := f.variables[node.Ident[0]]; held != nil {
			return f.fields(*held, node.Ident[1:])
		}
	case *parse.ChainNode:
		return f.fields(f.operand(node.Node), node.Field)
	case *parse.PipeNode:
		return f.pipe(node)
	case *parse.IdentifierNode:
		return f.call(node.Ident, nil)
	case *parse.StringNode:
		return constant{node.Text}
	case *parse.BoolNode:
		return constant{node.True}
	case *parse.NumberNode:
		return constant{node.Float64}
	case *parse.NilNode:
		return constant{}
	}
	return nil
}

func (f frame) fields(t term, names []string) term {
	for _, name := range names {
		if isTop(t) && f.added[name] != nil {
			t = f.added[name]
		} else {
			t = field(t, name)
		}
	}
	if name, _ := t.(builtIn); name == ".Template.BasePath" {
		return constant{path.Join(f.Name, "templates")}
	}
	return t
}

func (f frame) call(function string, arguments []term) term {
	for _, interpret := range []func(string, []term) (term, bool){f.selection, f.access, f.construction, f.rendering} {
		if result, isKnown := interpret(function, arguments); isKnown {
			return result
		}
	}
	if function == "and" || function == "not" || function == "empty" {
		f.useAll(arguments, Tested)
	} else {
		f.useAll(arguments, function)
	}
	if holds := comparison(function, arguments); holds != nil {
		return test{holds}
	}
	if folded, isConstant := fold(function, arguments); isConstant {
		return constant{folded}
	}
	if function == "lookup" {
		return nil
	}
	return call{function, arguments}
}

func (f frame) useAll(arguments []term, function string) {
	for _, argument := range arguments {
		f.use(argument, function)
	}
}

// selection reads the functions that return one of their arguments.
func (f frame) selection(function string, arguments []term) (_ term, isKnown bool) {
	switch n := len(arguments); {
	case function == "default" && n == 2:
		fallback, _ := arguments[0].(constant)
		f.useAs(arguments[1], Use{Place: f.place(), Function: Tested, Fallback: fallback.value}, 0)
		if key, isValue := arguments[0].(value); isValue && isSet(arguments[1], deepest) == always {
			f.outline.Swaps = append(f.outline.Swaps, Swap{Site{f.file, f.offset}, manifest.Path(key)})
		}
		return firstSet(arguments[1], arguments[0]), true
	case (function == "coalesce" || function == "or") && n > 0:
		f.useAll(arguments, Tested)
		return firstSet(arguments...), true
	case function == "ternary" && n == 3:
		f.use(arguments[2], Tested)
		holds := isSet(arguments[2], 0)
		return choose(option{holds, arguments[0]}, option{Negation(holds), arguments[1]}), true
	case function == Required && n == 2:
		f.use(arguments[1], Required)
		return arguments[1], true
	case (function == "deepCopy" || function == "mustDeepCopy") && n == 1:
		return arguments[0], true
	}
	return nil, false
}

// access reads the functions that return a part of a list or a map.
func (f frame) access(function string, arguments []term) (_ term, isKnown bool) {
	switch n := len(arguments); {
	case (function == "index" || function == "get") && n > 0:
		return f.index(arguments[0], arguments[1:]), true
	case function == "dig" && n > 2:
		found := f.index(arguments[n-1], arguments[:n-2])
		f.use(found, Tested)
		return firstSet(found, arguments[n-2]), true
	case (function == "first" || function == "last") && n == 1:
		return item(arguments[0]), true
	case function == "hasKey" && n == 2:
		f.use(f.index(arguments[0], arguments[1:]), Tested)
		return test{presence(arguments[0], arguments[1])}, true
	}
	return nil, false
}

func (f frame) index(container term, keys []term) term {
	for _, key := range keys {
		if name, isKnown := text(key); isKnown {
			container = field(container, name)
			continue
		}
		items, isLiteral := container.(list)
		known, _ := key.(constant)
		if position, isNumber := known.value.(float64); isLiteral && isNumber && position >= 0 && int(position) < len(items) {
			container = items[int(position)]
			continue
		}
		f.use(key, Printed)
		f.use(container, "index")
		container = item(container)
	}
	return container
}

// construction reads the functions that make or change a list or a map.
func (f frame) construction(function string, arguments []term) (_ term, isKnown bool) {
	switch n := len(arguments); {
	case function == "list" || function == "tuple":
		return list(arguments), true
	case function == "dict":
		made := dict{}
		for i := 0; i+1 < n; i += 2 {
			made[keyOf(arguments[i])] = arguments[i+1]
		}
		return made, true
	case (function == "append" || function == "prepend") && n == 2:
		f.use(arguments[0], function)
		f.use(arguments[1], "list")
		return list{arguments[1]}, true
	case function == "concat" && n > 0:
		f.useAll(arguments, function)
		return firstSet(arguments...), true
	case (function == "set" || function == "unset") && n > 1:
		f.set(arguments)
		return arguments[0], true
	case strings.Contains(strings.ToLower(function), "merge") && n > 0:
		return f.merge(function, arguments), true
	}
	return nil, false
}

func keyOf(t term) string {
	if key, isKnown := text(t); isKnown {
		return key
	}
	return anyKey
}

func (f frame) set(arguments []term) {
	entries, isDict := arguments[0].(dict)
	if isTop(arguments[0]) {
		entries, isDict = f.added, true
	}
	if _, isValue := arguments[0].(value); isValue {
		f.template.ChangesValues = true
	}
	if f.useAll(arguments[2:], "set"); !isDict || len(arguments) < 3 {
		return
	}
	key := keyOf(arguments[1])
	options := choice{{f.guard, arguments[2]}}
	if entries[key] != nil {
		options = append(options, option{Negation(f.guard), entries[key]})
	}
	entries[key] = choose(options...)
}

// merge keeps the entries that a template adds to its top object, and otherwise stands for the first map that has any.
func (f frame) merge(function string, arguments []term) term {
	merged, hasTop := dict{}, false
	for _, argument := range arguments {
		entries, _ := argument.(dict)
		maps.Copy(merged, entries)
		hasTop = hasTop || isTop(argument)
	}
	if hasTop {
		for _, name := range []string{"Release", "Chart", "Capabilities", "Template", "Files"} {
			merged[name] = field(top, name)
		}
		return merged
	}
	f.useAll(arguments, "merge")
	if arguments = slices.Clone(arguments); strings.HasSuffix(function, "Overwrite") {
		slices.Reverse(arguments)
	}
	return firstSet(arguments...)
}

// rendering reads the functions that render another template, or end the render.
func (f frame) rendering(function string, arguments []term) (_ term, isKnown bool) {
	switch n := len(arguments); {
	case function == "include" && n == 2:
		name, isNamed := text(arguments[0])
		if _, isFile := f.Templates[name]; isFile && !slices.Contains(f.template.Includes, name) {
			f.template.Includes = append(f.template.Includes, name)
		}
		f.template.IsOpaque = f.template.IsOpaque || !isNamed
		return f.include(name, f.trees[name], arguments[1]), true
	case function == "tpl" && n == 2:
		f.use(arguments[0], function)
		f.includeTexts(arguments[0], arguments[1], 0)
		return call{function, arguments[:1]}, true
	case function == "fail":
		failure := f.place()
		failure.Guard = f.around
		f.outline.Failures = append(f.outline.Failures, failure)
	}
	return nil, false
}

// includeTexts reads the templates in the values that tpl is given.
func (f frame) includeTexts(t, dot term, depth int) {
	switch t := t.(type) {
	case value:
		known := manifest.Path(t)
		if i := slices.IndexFunc(known, func(step manifest.Step) bool { return step.IsIndex }); i >= 0 {
			known = known[:i]
		}
		content, _ := known.In(f.Values)
		var texts []string
		manifest.EachText(content, func(text string) { texts = append(texts, text) })
		for _, text := range slices.Sorted(slices.Values(texts)) {
			f.includeTexts(constant{text}, dot, depth)
		}
	case constant:
		if text, _ := t.value.(string); strings.Contains(text, "{{") {
			f.include(text, parseAll("", text)[""], dot)
		}
	case call:
		for _, argument := range t.arguments {
			if depth < deepest {
				f.includeTexts(argument, dot, depth+1)
			}
		}
	case choice:
		for _, o := range t {
			f.includeTexts(o.term, dot, depth+1)
		}
	case nil: // such as a file of the chart
		f.template.IsOpaque = true
	}
}

// fold returns the text that a function makes of constants, as for the name of a template.
func fold(function string, arguments []term) (_ string, isConstant bool) {
	var operands []any
	for _, argument := range arguments {
		known, isConstant := argument.(constant)
		if !isConstant {
			return "", false
		}
		operands = append(operands, known.value)
	}
	if function == "printf" && len(operands) > 0 {
		return fmt.Sprintf(fmt.Sprint(operands[0]), operands[1:]...), true
	}
	return fmt.Sprint(operands...), function == "print"
}
