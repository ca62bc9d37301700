package content

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"
	yamlnode "go.yaml.in/yaml/v4"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/manifest"
)

// promQL takes all that a Prometheus with any feature flag takes.
var promQL = parser.NewParser(parser.Options{
	EnableExperimentalFunctions: true, ExperimentalDurationExpr: true, EnableExtendedRangeSelectors: true, EnableBinopFillModifiers: true,
})

var (
	stringOrComment = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|#[^\n]*`)
	// dialect matches what LogQL, LogsQL and MetricsQL have, and PromQL has not. Strings are empty by then.
	dialect = regexp.MustCompile(`\||\}\s*![=~>]\s*""|\b_(?:time|stream|msg):|\{[^{}]*\sor\s|\[\d+i\]|\d[KMGT]i?B?\b|` +
		`(?i)\b(?:default|if|ifnot|limit|keep_metric_names|prefix)\b\s*(?:[^\s,)=!]|$)|\bwith\s*\(`)
	unknownFunction = regexp.MustCompile(`^unknown function with name "(\w+)"`)
)

// ParsePromQL returns the error of an expression. With mayBeDialect, as for one that looks like a dialect, only brackets and quotes count.
func ParsePromQL(expression string, mayBeDialect bool) *SyntaxError {
	_, err := promQL.ParseExpr(expression)
	refusals, isRefused := errors.AsType[parser.ParseErrors](err)
	if !isRefused || len(refusals) == 0 {
		return nil
	}
	code := stringOrComment.ReplaceAllStringFunc(expression, func(match string) string {
		if match[0] == '#' {
			return ""
		}
		return `""`
	})
	if placeholder.MatchString(code) {
		return nil
	}
	refusal := refusals[0]
	broken := &SyntaxError{Span: restOfLine(expression, int(refusal.PositionRange.Start)), Problem: refusal.Err.Error(), Fix: "correct the expression"}
	if fix := imbalance(code); fix != "" {
		broken.Fix = fix
		return broken
	}
	if mayBeDialect || dialect.MatchString(code) {
		return nil
	}
	// A function that is no slip for one of Prometheus is that of another engine or version, as Thanos' xrate is.
	if name := unknownFunction.FindStringSubmatch(broken.Problem); name != nil {
		likely, isNear := suggest.Closest(name[1], maps.Keys(parser.Functions))
		if !isNear || strings.HasPrefix(name[1], "x") {
			return nil
		}
		broken.Fix = "did you mean " + likely + "?"
	}
	return broken
}

// imbalance returns the fix for a bracket or a quote that lacks its partner, or "".
func imbalance(code string) string {
	if strings.ContainsAny(strings.ReplaceAll(code, `""`, ""), "\"'`") {
		return "close the quote"
	}
	for _, pair := range []string{"{}", "[]", "()"} {
		opening, closing := pair[:1], pair[1:]
		switch surplus := strings.Count(code, opening) - strings.Count(code, closing); {
		case surplus > 0:
			return "add the missing " + closing
		case surplus < 0:
			return "add the missing " + opening + ", or remove a " + closing
		}
	}
	return ""
}

// A Rule is an alerting or recording rule of a file.
type Rule struct {
	Name, Expression string
	// MayBeDialect means that its group names another kind of source than Prometheus.
	MayBeDialect bool
	node         yamlnode.Node
}

// RulesIn returns the rules of a file in the format of Prometheus, and none for any other text.
func RulesIn(text string) []Rule {
	if !strings.Contains(text, "expr") || !strings.Contains(text, "groups") || !strings.Contains(text, "rules") {
		return nil
	}
	var file struct {
		Groups []struct {
			Type  string
			Rules []struct {
				Alert, Record string
				Expr          yamlnode.Node
			}
		}
	}
	if yamlnode.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	var rules []Rule
	for _, group := range file.Groups {
		for _, r := range group.Rules {
			if name := cmp.Or(r.Alert, r.Record); name != "" && r.Expr.Kind == yamlnode.ScalarNode {
				rules = append(rules, Rule{name, r.Expr.Value, group.Type != "" && group.Type != "prometheus", r.Expr})
			}
		}
	}
	return rules
}

// InFile returns the line of the rule's file that has a span of its expression, or else the one on which that starts.
func (r Rule) InFile(text string, span manifest.Span) manifest.Span {
	if r.node.Style&yamlnode.LiteralStyle != 0 {
		return restOfLine(text, offsetOf(text, r.node.Line+span.Line, 1))
	}
	return restOfLine(text, offsetOf(text, r.node.Line, r.node.Column))
}
