package checks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/content"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	prometheusRule = schema.GroupKind{Group: "monitoring.coreos.com", Kind: "PrometheusRule"}
	// vmAlert also evaluates PrometheusRules, as MetricsQL.
	vmAlert     = schema.GroupKind{Group: "operator.victoriametrics.com", Kind: "VMAlert"}
	otherEngine = regexp.MustCompile(`(?i)victoria|vmalert`)
)

func checkRuleExpressions(p *pass) {
	holders := p.own(prometheusRule, kube.ConfigMap, kube.Secret)
	// Looking for another engine may cost a request, so only a fault pays for it.
	for i, findings := range parallel.Map(holders, func(object *manifest.Object) []finding.Finding { return brokenRules(object, false) }) {
		if len(findings) > 0 && p.mayRunOnOtherEngine(holders[i]) {
			findings = brokenRules(holders[i], true)
		}
		p.findings = append(p.findings, findings...)
	}
}

func (p *pass) mayRunOnOtherEngine(holder *manifest.Object) bool {
	for _, w := range p.workloads {
		for container := range w.Containers() {
			if otherEngine.MatchString(container.Image) {
				return true
			}
		}
	}
	return otherEngine.MatchString(holder.GetName()+fmt.Sprint(holder.GetLabels())) || p.Meets(vmAlert)
}

func brokenRules(object *manifest.Object, mayBeDialect bool) []finding.Finding {
	if object.GroupKind() != prometheusRule {
		return brokenRuleFiles(object, mayBeDialect)
	}
	var findings []finding.Finding
	for _, field := range object.Existing(nil, "spec.groups.*.rules.*.expr") {
		text := embedded{object: object, Entry: manifest.Entry{Field: field, Text: object.Text(field)}}
		if broken := content.ParsePromQL(text.Text, mayBeDialect); broken != nil && text.Text != "" {
			name := cmp.Or(object.Text(field.Parent().Child("alert")), object.Text(field.Parent().Child("record")))
			claim := fmt.Sprintf("the rule %q of %s is not valid PromQL", name, object)
			findings = append(findings, text.syntaxFinding(rule.InvalidPromQL, broken, claim))
		}
	}
	return findings
}

func brokenRuleFiles(object *manifest.Object, mayBeDialect bool) []finding.Finding {
	var findings []finding.Finding
	// The largest files are dashboards, which have the same words.
	isDashboard := func(file embedded) bool { return content.FormatOf(file.key) == content.JSON }
	for _, file := range slices.DeleteFunc(entriesOf(object), isDashboard) {
		for i, r := range content.RulesIn(file.Text) {
			broken := content.ParsePromQL(r.Expression, mayBeDialect || r.MayBeDialect)
			if broken == nil || content.IsExample(file.key) {
				continue
			}
			claim := fmt.Sprintf("the rule %q in %s is not valid PromQL", r.Name, file)
			if file.isSecret() {
				claim = fmt.Sprintf("a rule in %s is not valid PromQL", file)
			}
			broken.Span = r.InFile(file.Text, broken.Span)
			target := finding.Target{Object: object.Key(), Name: fmt.Sprintf("%s[%d]", file.key, i)}
			findings = append(findings, file.syntaxFinding(rule.InvalidPromQL, broken, claim).For(target))
		}
	}
	return findings
}
