// Package fix makes the edits of findings, and keeps those that a new check bears out.
package fix

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
)

// A Plan is what can be fixed. No file has changed yet.
type Plan struct {
	// Files are in the order of their names.
	Files []File
	Made  []finding.Finding
	// Held are the findings whose edits are not made, each with its caution.
	Held []finding.Finding

	drafts disk.Drafts
}

// A state is the input with some edits made, and what a check says of it.
type state struct {
	check.Examination
	drafts disk.Drafts
	// made are the findings whose edits have led to it.
	made []finding.Finding
}

type planner struct {
	options check.Options
	current state
	// saved has what the files held when they were first read.
	saved map[string]File
	// cautions has the reason for each finding that has been tried in vain.
	cautions map[identity]string
}

// Make tries the edits of all findings. Nothing else in the process may read files meanwhile.
func Make(ctx context.Context, options check.Options) (Plan, error) {
	defer disk.UseDrafts(disk.CurrentDrafts())
	p := &planner{options: options, saved: map[string]File{}}
	var err error
	if p.current.Examination, err = check.Examine(ctx, options); err != nil {
		return Plan{}, err
	}
	// What was refused may hold once other edits are made, and a second run must find nothing to do.
	for made := -1; made < len(p.current.made); {
		made, p.cautions = len(p.current.made), map[identity]string{}
		for batch := p.candidates(); len(batch) > 0; batch = p.candidates() {
			if _, err := p.tryAny(ctx, batch); err != nil {
				return Plan{}, err
			}
		}
	}
	plan := Plan{Made: p.current.made, drafts: p.current.drafts}
	for _, found := range p.current.Findings {
		found.Caution = cmp.Or(found.Caution, p.cautions[identityOf(found)])
		if found.Caution != "" && !slices.ContainsFunc(plan.Held, hasSameEdits(found)) {
			plan.Held = append(plan.Held, found)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.current.drafts)) {
		file := p.saved[path]
		file.After = p.current.drafts[path]
		plan.Files = append(plan.Files, file)
	}
	return plan, nil
}

func hasSameEdits(found finding.Finding) func(finding.Finding) bool {
	return func(other finding.Finding) bool { return slices.Equal(found.Edits, other.Edits) }
}

func isFixable(found finding.Finding) bool { return found.Edits != nil && found.Caution == "" }

func (p *planner) candidates() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(p.current.Findings), func(found finding.Finding) bool {
		return !isFixable(found) || p.cautions[identityOf(found)] != ""
	})
}

// tryAny keeps the edits of all findings, or else those of the first half that holds. After that, the positions of the others are stale.
func (p *planner) tryAny(ctx context.Context, batch []finding.Finding) (isKept bool, err error) {
	next, caution, err := p.try(ctx, batch)
	switch {
	case err != nil:
		return false, err
	case caution == "":
		p.current = next
		return true, nil
	case len(batch) == 1:
		p.cautions[identityOf(batch[0])] = caution
		return false, nil
	}
	if isKept, err = p.tryAny(ctx, batch[:len(batch)/2]); isKept || err != nil {
		return isKept, err
	}
	return p.tryAny(ctx, batch[len(batch)/2:])
}

// longestChain is how often a trial goes on to the faults that its edits have brought up, where those have edits too.
const longestChain = 8

// try returns the state after the edits of some findings, or why they are not to be made.
func (p *planner) try(ctx context.Context, batch []finding.Finding) (next state, caution string, err error) {
	next = p.current
	for range longestChain {
		if next.drafts, err = p.edited(next.drafts, batch); errors.Is(err, edit.ErrOverlap) {
			return next, "its edits overlap", nil
		} else if err != nil {
			return next, "", err
		}
		disk.UseDrafts(next.drafts)
		if next.Examination, err = check.Examine(ctx, p.options); err != nil {
			return next, "the check then fails: " + err.Error(), ctx.Err()
		}
		next.made = slices.Clip(next.made)
		for _, found := range batch {
			if !slices.ContainsFunc(next.made[len(p.current.made):], hasSameEdits(found)) {
				next.made = append(next.made, found)
			}
		}
		t := trial{before: p.current.Examination, after: next.Examination, fixed: next.made[len(p.current.made):]}
		caused := t.caused()
		if caution = t.caution(caused); len(caused) == 0 || slices.ContainsFunc(caused, func(found finding.Finding) bool { return !isFixable(found) }) {
			break
		}
		batch = caused
	}
	return next, caution, nil
}

// edited returns some drafts with the edits of more findings.
func (p *planner) edited(drafts disk.Drafts, batch []finding.Finding) (disk.Drafts, error) {
	disk.UseDrafts(nil)
	edits := map[string]finding.Edits{}
	for _, found := range batch {
		for _, e := range found.Edits {
			path := disk.Identity(e.File)
			if _, isRead := p.saved[path]; !isRead {
				data, err := disk.Read(path)
				if err != nil {
					return nil, err
				}
				p.saved[path] = File{Name: e.File, Before: data}
			}
			e.File = path
			edits[path] = edits[path].With(finding.Edits{e})
		}
	}
	edited := disk.Drafts{}
	maps.Copy(edited, drafts)
	for path, own := range edits {
		data, isDraft := drafts[path]
		if !isDraft {
			data = p.saved[path].Before
		}
		var err error
		if edited[path], err = edit.NewText(data).Apply(own); err != nil {
			return nil, err
		}
	}
	return edited, nil
}
