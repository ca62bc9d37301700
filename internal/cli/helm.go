package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/source/helm"
)

// helmFlags say how a Helm release is upgraded. They have the names that "helm upgrade" gives them.
type helmFlags struct {
	reset, reuse, resetThenReuse    bool
	forcesConflicts, takesOwnership bool
}

const forceConflictsFlag = "force-conflicts"

func (f *helmFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.reuse, string(helm.ReuseValues), false, "as for helm upgrade: keep the values of the release, and the defaults of its chart")
	flags.BoolVar(&f.resetThenReuse, string(helm.ResetThenReuseValues), false, "as for helm upgrade: keep the values of the release, over the new defaults")
	flags.BoolVar(&f.reset, string(helm.ResetValues), false, "as for helm upgrade: drop the values of the release, also if none are given")
	flags.BoolVar(&f.forcesConflicts, forceConflictsFlag, false, "as for helm upgrade: take fields from other managers")
}

// given returns the name of a flag that is about an upgrade, or "".
func (*helmFlags) given(command *cobra.Command) string {
	names := []string{string(helm.ReuseValues), string(helm.ResetThenReuseValues), string(helm.ResetValues), forceConflictsFlag}
	if i := slices.IndexFunc(names, command.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}

// options follows Helm's order of precedence.
func (f *helmFlags) options() check.HelmOptions {
	options := check.HelmOptions{ForcesConflicts: f.forcesConflicts, TakesOwnership: f.takesOwnership}
	switch {
	case f.reset:
		options.Reuse = helm.ResetValues
	case f.reuse:
		options.Reuse = helm.ReuseValues
	case f.resetThenReuse:
		options.Reuse = helm.ResetThenReuseValues
	}
	return options
}
