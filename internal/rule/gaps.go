package rule

import "github.com/berth-dev/berth/internal/finding"

// The reasons by which notes are folded.
var (
	NotFetched = finding.Gap{
		Noun:      "remote source",
		Predicate: "not checked: not in the cache",
		Fix:       "add --fetch",
	}
	NotVendored = finding.Gap{
		Noun:      "subchart",
		Predicate: "not checked: not on disk",
		Fix:       `run "helm dependency update" on each chart that lacks one`,
	}
	NotDeployed = finding.Gap{
		Noun:      "path",
		Predicate: "not checked: not deployed, as far as the repository shows",
		Fix:       "to check one, name it: berth check PATH",
	}
	OffByDefault = finding.Gap{
		Noun:      "object",
		Predicate: "not checked: of an API that is off by default",
		Fix:       "to have the API server judge them, add --cluster",
	}
	NotAtHand = finding.Gap{
		Noun:      "input",
		Predicate: "not checked: secret, or not in the repository",
		Fix:       "to take what a cluster has, add --cluster",
	}
	NotRendered = finding.Gap{
		Noun:      "input",
		Predicate: "not checked: filled in by a plugin, a generator or a tool that Berth does not run",
		Fix:       `pipe that tool's output into "berth check -"`,
	}
	NeedsValues = finding.Gap{
		Noun:      "chart",
		Predicate: "not checked: in need of values that nothing gives",
		Fix:       "give them with -f, or under installs in .berth.yaml",
	}
	NoSchema = finding.Gap{
		Noun:      "custom kind",
		Predicate: "not checked: no CRD or schema is at hand",
		Fix:       "add --fetch",
	}
	NoPublicSchema = finding.Gap{
		Noun:      NoSchema.Noun,
		Predicate: NoSchema.Predicate,
		Fix:       "say where the schemas are with --schema-location",
	}
	NotCompared = finding.Gap{
		Noun:      "install",
		Predicate: "not compared in full: not rendered in the base",
		Fix:       `run "berth render" on the base to see why`,
	}
	NotWhole = finding.Gap{
		Noun:      "install",
		Predicate: "not rendered in full",
		Fix:       `run "berth check" to see why`,
	}
	Expected = finding.Gap{
		Noun:      "object",
		Predicate: "expected on the cluster, and in no install that was read",
		Fix:       "to look for them, add --cluster",
	}
)
