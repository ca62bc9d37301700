package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show when something is deleted.
var (
	DataLeftBehind = declare(finding.Rule{
		Name:     "data-left-behind",
		Severity: finding.Warning,
		Stage:    finding.Delete,
		Summary:  "A new version of a chart renames or drops a claim, a StatefulSet or a Secret",
		Doc: `To Kubernetes a new name is a new object: its volumes start empty, and its passwords are generated again. The rule
is silent where a change of the values asks for the new name, and where the pods still mount the old claim.`,
	})

	PrunesData = declare(finding.Rule{
		Name:     "prunes-data",
		Severity: finding.Warning,
		Stage:    finding.Delete,
		Summary:  "A change prunes a namespace, a CRD or a claim",
		Doc: `A namespace takes all that is in it along, a CRD all its resources, and a claim its data. The rule needs --base,
and is silent for an object that another install takes over, or that has the mark by which its own controller keeps it.`,
	})

	StuckOnFinalizer = declare(finding.Rule{
		Name:     "stuck-on-finalizer",
		Severity: finding.Error,
		Stage:    finding.Delete,
		Summary:  "A deleted object waits for a finalizer that is not being removed",
		Doc: `The finding says who should remove it. Where that operator logs an error or does not run, that is the finding
instead.`,
	})
)
