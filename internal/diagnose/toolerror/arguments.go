package toolerror

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// valueFlags are those of Helm and kubectl that take the next word, whatever that is.
var valueFlags = []string{
	"--kubeconfig", "--kube-context", "--context", "-n", "--namespace", "--values", "--version", "--set", "--set-string", "--repo", "--timeout",
}

// SwallowedFlag returns the finding for a flag that lacks its value, and so takes the next flag for it. There is one at most.
func SwallowedFlag(arguments []string) []finding.Finding {
	for i := 1; i < len(arguments); i++ {
		next, _, _ := strings.Cut(arguments[i], "=")
		if slices.Contains(valueFlags, arguments[i-1]) && strings.HasPrefix(next, "--") {
			return []finding.Finding{rule.InstallerFails.New("the flag %s has no value, so the tool takes %s for it and misreads the rest", arguments[i-1], next).
				WithFix("give it its value or remove it; a variable of the shell may be empty")}
		}
	}
	return nil
}

// WithReusedValues blames --reuse-values for a template that fails, if the command has that.
func WithReusedValues(found finding.Finding, arguments []string) finding.Finding {
	if !found.Is(rule.TemplateFails) || !slices.Contains(arguments, "--reuse-values") {
		return found
	}
	return found.WithFix("--reuse-values leaves out the defaults of the new chart: use --reset-then-reuse-values, or pass your values with -f")
}
