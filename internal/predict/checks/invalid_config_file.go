package checks

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/content"
	"github.com/berth-dev/berth/internal/rule"
)

func checkConfigFiles(p *pass) {
	p.findings = append(p.findings, slices.Concat(parallel.Map(p.own(kube.ConfigMap, kube.Secret), p.brokenFiles)...)...)
}

func (p *pass) brokenFiles(object *manifest.Object) []finding.Finding {
	var findings []finding.Finding
	for _, file := range entriesOf(object) {
		if broken := content.ParseFile(file.fileKey().Name, file.Text); broken != nil && !p.isMasked(file.fileKey()) {
			claim := fmt.Sprintf("%s is not valid %s", file, content.FormatOf(file.key))
			findings = append(findings, withIndentSlip(file.syntaxFinding(rule.InvalidConfigFile, broken, claim)))
		}
	}
	return findings
}

// indentSlip matches a call of indent that does not start its line, or that has trimmed the line break before it.
var indentSlip = regexp.MustCompile(`(?:.\{\{|\{\{-)[^}]*\bindent +(\d+)`)

func withIndentSlip(found finding.Finding) finding.Finding {
	for _, related := range append([]manifest.Related{{Location: found.Location}}, found.Related...) {
		if match := indentSlip.FindStringSubmatch(related.Location.Text); match != nil {
			return found.WithFix("write {{- ... | nindent %s }} at %s: indent starts no new line", match[1], related.Location)
		}
	}
	return found
}
