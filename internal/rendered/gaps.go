package rendered

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// noteGaps says what could not be compared of an install. Its base is nil if it is new.
func (d *Diff) noteGaps(base, head *Install) {
	hadFailed := base != nil && base.HasFailed()
	switch {
	case head.HasFailed() && hadFailed:
		d.Findings = append(d.Findings, notCompared(head, "in either revision"))
	case head.HasFailed():
		d.Findings, d.HasFailed = append(d.Findings, head.Findings...), true
	case head.Incomplete && (base == nil || base.Inputs != head.Inputs):
		cause := head.Findings[0]
		d.Findings = append(d.Findings, rule.NotChecked.New("the change touches %s, which is not rendered in full", head.Place).
			As(finding.Warning).
			WithRemark("%s", cause.Text()).
			WithFix("%s", cause.Advice()))
	case head.Incomplete:
		d.Findings = append(d.Findings, head.Findings...)
	case base != nil && base.Incomplete:
		d.Findings = append(d.Findings, notCompared(head, "in the base"))
	}
}

func notCompared(install *Install, where string) finding.Finding {
	return rule.NotChecked.New("%s is not compared in full: it does not render %s", install.Place, where).
		Within(rule.NotCompared, install.String())
}
