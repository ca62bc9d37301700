package apiserver

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// chargesMatchesFunction is the first release that is known to charge for matches(text, pattern) as for text.matches(pattern).
// That comes with its version of cel-go, so emulation does not undo it.
const chargesMatchesFunction = 37

var matchesFunction = regexp.MustCompile(`(^|[^.\w])matches\(`)

// weighCosts takes back the costs of a CRD's rules that an older release estimates lower.
func (v Version) weighCosts(crd *manifest.Object, faults []Fault) []Fault {
	isCost := func(fault Fault) bool { return strings.Contains(fault.Upstream, "estimated rule cost") }
	if !slices.ContainsFunc(faults, isCost) || crd.Find(manifest.Field("spec", "versions"), matchesFunction.MatchString) == nil {
		return faults
	}
	// A fault of the total is at no rule.
	mayDiffer := func(fault Fault) bool {
		return isCost(fault) && (fault.Field.LastKey() != "rule" || matchesFunction.MatchString(crd.Text(fault.Field)))
	}
	if v.Minor() < chargesMatchesFunction {
		return slices.DeleteFunc(faults, mayDiffer)
	}
	for i, fault := range faults {
		if mayDiffer(fault) && v.minor == 0 {
			faults[i].Doubt = "older releases charge nothing for matches(text, pattern); name yours with --kubernetes-version"
		}
	}
	return faults
}
