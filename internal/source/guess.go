package source

import "context"

// UnderOtherName returns a chart's install under another release name than the one that Berth has guessed.
// It returns nil if the name is no guess, or if the two do not compare.
func (i *Install) UnderOtherName(ctx context.Context) *Install {
	if i.Renamed == nil || i.Relocate != nil || len(i.Patches) > 0 {
		return nil
	}
	rendered, err := i.Renamed(ctx)
	if err != nil || len(rendered.Objects) != len(i.Objects) {
		return nil
	}
	other := *i
	other.Result, other.Release, other.Renamed = rendered.Result, rendered.Release, nil
	return &other
}
