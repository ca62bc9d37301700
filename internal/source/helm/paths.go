package helm

import (
	"slices"

	"helm.sh/helm/v4/pkg/strvals"
)

// Paths returns the files that the values are read from: those of -f, and then those of --set-file.
func (v Values) Paths() []string {
	paths := slices.Clone(v.Files)
	for _, argument := range v.SetFile {
		// The render reports an argument that cannot be parsed.
		_, _ = strvals.ParseFile(argument, func(path []rune) (any, error) {
			paths = append(paths, string(path))
			return "", nil
		})
	}
	return paths
}
