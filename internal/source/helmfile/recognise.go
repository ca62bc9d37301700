package helmfile

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
)

const templateExtension = ".gotmpl"

// defaultFolder holds the state files that helmfile reads if there is no helmfile.yaml.
const defaultFolder = "helmfile.d"

func isYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(strings.TrimSuffix(path, templateExtension)))
}

// hasDefaultName reports whether helmfile finds a file without being told of it.
func hasDefaultName(path string) bool {
	stem := strings.TrimSuffix(filepath.Base(path), templateExtension)
	return stem == "helmfile"+filepath.Ext(stem) || filepath.Base(filepath.Dir(path)) == defaultFolder
}

var (
	topKey = regexp.MustCompile(`(?m)^([A-Za-z]\w*):`)
	// chartOrPart is what a release or a nested helmfile cannot do without.
	chartOrPart = regexp.MustCompile(`(?m)[\s{]chart: +[^\s{]|[\s{]chart: +\{\{|\sinherit:|^helmfiles:`)
	partsKey    = regexp.MustCompile(`(?m)^(?:releases|helmfiles|bases):`)
)

// IsFile reports whether a file is a helmfile. Since helmfile takes any name with -f, the keys of the file decide too.
func IsFile(path string) bool {
	// helmwave's files have some of the same keys.
	if !isYAML(path) || strings.HasPrefix(filepath.Base(path), "helmwave") {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	data, err := disk.Read(path)
	if err != nil {
		return false
	}
	text := manifest.NewFile(path, data).Text
	if hasDefaultName(path) {
		return partsKey.MatchString(text) || strings.HasSuffix(path, templateExtension)
	}
	if !strings.Contains(text, "releases:") && !strings.Contains(text, "helmfiles:") {
		return false
	}
	keys := keysIn(text)
	isForeign := func(key string) bool { return !slices.Contains(stateKeys(), key) }
	return partsKey.MatchString(text) && chartOrPart.MatchString(text) && !slices.ContainsFunc(keys, isForeign)
}

// keysIn returns the top-level keys of a text that may be a template.
func keysIn(text string) []string {
	var keys []string
	for _, match := range topKey.FindAllStringSubmatch(text, -1) {
		keys = append(keys, match[1])
	}
	return keys
}

// mayBeOther reports whether only a list of releases speaks for a file being a helmfile.
func mayBeOther(file *manifest.File) bool {
	return !strings.Contains(file.Name, "helmfile") && slices.Equal(keysIn(file.Text), []string{"releases"})
}
