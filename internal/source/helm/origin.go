package helm

import (
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// OriginIn returns the origin of the values in a file, for one that is passed inline. A value that it lacks has no line.
func OriginIn(file *manifest.File) manifest.Origin {
	return manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		for _, document := range slices.Backward(file.Documents()) {
			if at, exact := document.Find(field, part); exact {
				return file.Place(at, field)
			}
		}
		return manifest.Place{Location: manifest.Location{File: file.Name}}
	})
}
