package helm

import (
	"fmt"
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

// TraceFlag says where the argument of a flag such as --set is written.
func (v *Values) TraceFlag(argument string, origin manifest.Origin) {
	if v.flagOrigins == nil {
		v.flagOrigins = map[string]manifest.Origin{}
	}
	v.flagOrigins[argument] = origin
}

// Under returns the values with others that count for more, whose files then follow the inline values.
func (v Values) Under(over Values) (Values, error) {
	for _, path := range over.Files {
		data, err := readFile(path)
		if err != nil {
			return Values{}, fmt.Errorf("read values: %w", err)
		}
		file := manifest.NewFile(path, data)
		v.Inline = append(slices.Clip(v.Inline), InlineAt(OriginIn(file), path, file.Text))
	}
	v.Inline, v.SetJSON, v.Set = slices.Concat(v.Inline, over.Inline), slices.Concat(v.SetJSON, over.SetJSON), slices.Concat(v.Set, over.Set)
	v.SetString, v.SetFile = slices.Concat(v.SetString, over.SetString), slices.Concat(v.SetFile, over.SetFile)
	v.SetLiteral = slices.Concat(v.SetLiteral, over.SetLiteral)
	return v, nil
}
