package cluster

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// Gaps are the requests that have left something unknown, each as in "read secrets".
type Gaps struct {
	// Refused are those that the user has no right to, and Failed all others.
	Refused []string `json:"refused,omitempty"`
	Failed  []string `json:"failed,omitempty"`
	// Err is set if the cluster has stopped answering.
	Err error `json:"-"`
}

// Notes says each kind of gap once.
func (g Gaps) Notes() []finding.Finding {
	var notes []finding.Finding
	if len(g.Refused) > 0 {
		notes = append(notes, rule.NotChecked.New("the cluster does not let this user %s, so what depends on that was not checked", finding.ListOf(longestGapList, g.Refused)).
			WithFix("run it as the user who installs, to see the rest"))
	}
	if len(g.Failed) > 0 {
		notes = append(notes, rule.NotChecked.New("the requests to %s failed or took too long, so what depends on them was not checked", finding.ListOf(longestGapList, g.Failed)).
			WithFix("run it again, or allow it more time"))
	}
	return notes
}

const longestGapList = 20
