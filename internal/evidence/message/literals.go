package message

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// literalsOf returns texts in lower case, of which every match of a valid pattern holds one. It is nil if there are none.
func literalsOf(pattern string) []string {
	tree, _ := syntax.Parse(pattern, syntax.Perl) // the pattern has been compiled
	return required(tree)
}

func required(node *syntax.Regexp) []string {
	switch node.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(node.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return required(node.Sub[0])
	case syntax.OpAlternate:
		var all []string
		for _, branch := range node.Sub {
			literals := required(branch)
			if literals == nil {
				return nil
			}
			all = append(all, literals...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	case syntax.OpConcat:
		return requiredInSequence(node.Sub)
	default:
		return nil
	}
}

// requiredInSequence picks the part whose shortest literal is the longest, since that rules out the most texts.
func requiredInSequence(parts []*syntax.Regexp) []string {
	var best []string
	for _, part := range parts {
		if literals := required(part); shortest(literals) > shortest(best) {
			best = literals
		}
	}
	return best
}

func shortest(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
