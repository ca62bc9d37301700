package rule

import "github.com/berth-dev/berth/internal/finding"

// The reasons that notes of NotChecked and UnfilledTemplate are folded by.
var (
	NotFetched = finding.Gap{
		Noun:   "remote part",
		Reason: "they are not in the cache",
		Fix:    "add --fetch",
	}
	NotDeployed = finding.Gap{
		Noun:   "path",
		Reason: "nothing in the repository deploys them",
		Fix:    "to check one, name it: berth check PATH",
	}
	NotAtHand = finding.Gap{
		Noun:   "input",
		Reason: "they are secret, or not in the repository",
		Fix:    "to check with those that a cluster has, add --cluster",
	}
	NotRendered = finding.Gap{
		Noun:   "source",
		Reason: "they need a plugin, a template tool or a generator that Berth does not run",
		Fix:    `pipe that tool's output into "berth check -"`,
	}
	NeedsValues = finding.Gap{
		Noun:   "chart",
		Reason: "they ask for values, and nothing gives any",
		Fix:    "give them with -f, or under installs in .berth.yaml",
	}
)
