package report

import (
	"bufio"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rendered"
)

// The formats that only objects are written in.
const (
	YAML  Format = "yaml"
	Names Format = "name"
)

// ObjectFormats lists the formats of objects, the default first.
var ObjectFormats = []Format{YAML, JSON, Names}

// WriteObjects writes the objects of some installs. kubectl reads both YAML and JSON.
func WriteObjects(w io.Writer, installs []*rendered.Install, format Format) error {
	out := bufio.NewWriter(w) // it keeps the first error
	switch format {
	case JSON:
		items := []any{}
		for _, install := range installs {
			for _, object := range install.Objects {
				items = append(items, object.Object)
			}
		}
		return WriteJSON(w, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	case Names:
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "CLUSTER\tINSTALL\tOBJECT")
		for _, install := range installs {
			for _, object := range install.Objects {
				fmt.Fprintf(table, "%s\t%s\t%s\n", Printable(orDash(install.Cluster)), Printable(install.Install), Printable(object.String()))
			}
		}
		_ = table.Flush()
	default:
		for _, install := range installs {
			texts := parallel.Map(install.Objects, func(object *manifest.Object) []byte { return rendered.YAML(object.Object) })
			for i, object := range install.Objects {
				fmt.Fprintf(out, "---\n# Source: %s%s\n%s", Printable(install.String()), phaseRemarks[object.Phase], texts[i])
			}
		}
	}
	return out.Flush()
}

var phaseRemarks = map[manifest.Phase]string{
	manifest.PhasePreHook:  ", a hook that runs first",
	manifest.PhasePostHook: ", a hook that runs last",
	manifest.PhaseOnDemand: ", a hook that this run does not apply",
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

// WriteFindings writes findings as text, with no verdict after them.
func WriteFindings(w io.Writer, findings []finding.Finding, options Options) error {
	_, err := io.WriteString(w, textReport(finding.Result{Findings: findings}, &Ledger{}, options.Palette, options.Width))
	return err
}
