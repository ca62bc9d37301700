package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// PointAway leads findings from the files of a chart that was downloaded to a path, which the user cannot edit,
// to the line that asks for the chart. A remark keeps the template, below the chart's name.
// If no line asks for the chart, findings stay at their templates, under that name.
func (r *Result) PointAway(path, name string, asked manifest.Location) {
	rename := func(at manifest.Location) (manifest.Location, bool) {
		within, isInChart := strings.CutPrefix(at.File, path)
		if isInChart {
			at.File = filepath.Join(name, within)
		}
		return at, isInChart
	}
	move := func(place manifest.Place) manifest.Place {
		place.Related = slices.Clone(place.Related)
		for i, related := range place.Related {
			if at, isInChart := rename(related.Location); isInChart {
				place.Related[i] = manifest.Related{Message: related.Message + " (" + at.String() + ")"}
			}
		}
		if at, isInChart := rename(place.Location); isInChart && asked.File == "" {
			place.Location = at
		} else if isInChart {
			if !at.Sensitive {
				place.Rendered = cmp.Or(place.Rendered, strings.TrimSpace(at.Text))
			}
			place.Location, place.Related = asked, append(place.Related, manifest.Related{Message: "it comes from " + at.String()})
		}
		return place
	}
	for i, found := range r.Findings {
		moved := move(manifest.Place{Location: found.Location, Related: found.Related})
		r.Findings[i].Location, r.Findings[i].Related = moved.Location, moved.Related
	}
	for _, object := range r.Objects {
		origin := object.Origin
		object.Origin = manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
			return move(origin.Locate(field, part))
		})
	}
}
