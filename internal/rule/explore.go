package rule

import "github.com/berth-dev/berth/internal/finding"

// The rules that only --explore runs. They are about a chart, and not about one install of it.
var (
	UnreadValue = declare(finding.Rule{
		Name:     "unread-value",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A chart declares a value that no template reads",
		Doc: `Whoever sets it gets no error and no effect. Often a template reads it under another spelling or at another depth, and
the finding names that. Berth stays silent under maps that are passed on whole, about the values of subcharts, globals and
YAML anchors, and while a library chart is not on disk. Without --explore, it reports only those that the user has changed.`,
	})

	UndeclaredValue = declare(finding.Rule{
		Name:     "undeclared-value",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A template misspells a value that the chart declares",
		Doc: `The key is one keystroke from a declared one, and neither values.yaml nor the schema has it. Berth stays silent about a
singular beside a plural, and about a former spelling that the chart knowingly takes or refuses. Only --explore runs this rule.`,
	})

	DroppedValue = declare(finding.Rule{
		Name:     "dropped-value",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A template drops a 0, a false or a percentage that means something",
		Doc: `To if, with and default, 0 and false are the same as not set. Berth reports "default true", and the fields that mean
something else when they are left out, such as replicas or automountServiceAccountToken. It renders both values to be sure.
Only --explore runs this rule.`,
	})

	SwappedDefault = declare(finding.Rule{
		Name:     "swapped-default",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "The arguments of default are swapped, so the value never counts",
		Doc: `default takes the fallback first and the value last. Berth reports a call whose last argument is never empty: a
constant, or the name of the release or the chart. Only --explore runs this rule.`,
	})

	FixedName = declare(finding.Rule{
		Name:     "fixed-name",
		Severity: finding.Warning,
		Stage:    finding.Apply,
		Summary:  "A cluster-wide object has the same name in every release",
		Doc: `Helm refuses a release whose object belongs to another. Berth reports a ClusterRole or its binding whose name is
written into a chart that names its other objects after the release. It stays silent about a chart that can only be installed once
anyway, such as one with CRDs or an APIService among its templates. Only --explore runs this rule.`,
	})
)
