package checks

import (
	"testing"

	"github.com/berth-dev/berth/internal/finding"
)

func TestEachCheckComesAfterThoseThatMaskIt(t *testing.T) {
	hasRun := map[*finding.Rule]bool{}
	for _, c := range checks {
		for _, mask := range c.MaskedBy {
			if !hasRun[mask] {
				t.Errorf("%s runs before %s, which masks it", c.Name, mask.Name)
			}
		}
		hasRun[c.Rule] = true
	}
}
