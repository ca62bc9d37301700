package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show when something is deleted.
var (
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
