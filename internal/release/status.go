package release

import (
	"context"
	"errors"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// Status diagnoses the last revision of a release of Berth or Helm.
// The changes of its outcome are the drift: what an apply would put back.
func (m *Manager) Status(ctx context.Context, release record.Release) (Outcome, finding.Result, error) {
	outcome, content, err := m.compare(ctx, release)
	if errors.Is(err, ErrNoRelease) {
		return m.statusOfHelm(ctx, release)
	} else if err != nil {
		return Outcome{}, finding.Result{}, err
	}
	examined := content.Objects
	if outcome.Revision.Status != record.Deployed {
		examined = content.All()
	}
	seen, err := m.diagnose(ctx, namesOf(examined), nil, forStatus)
	for _, found := range outcome.Findings {
		if !found.Is(rule.NotChecked) {
			found = rule.NotChecked.New("drift cannot be told: %s", found.Text())
		}
		seen.Findings = append(seen.Findings, found)
	}
	return outcome, seen.Result, err
}

// compare returns the drift from the last revision, and the content of that.
func (m *Manager) compare(ctx context.Context, release record.Release) (Outcome, record.Content, error) {
	r, err := m.runOn(ctx, release, Options{})
	if err != nil {
		return Outcome{}, record.Content{}, err
	}
	last := r.history.Last()
	r.outcome.Revision = last
	r.summarize("Revision %d of %s is %s (%s).", last.Number, release, last.Status, last.Description)
	content := r.lastContent()
	if err = r.inspect(ctx, content); err == nil {
		r.carryIntoRevision(last)
		err = r.drift(ctx, last)
	}
	outcome, err := r.end(err)
	return outcome, content, err
}
