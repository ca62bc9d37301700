package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm"
)

// IsFile reports whether a path has the name of a kustomization file.
func IsFile(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// IsFolder reports whether a folder holds a kustomization.
func IsFolder(folder string) bool { return fileIn(folder) != "" }

func fileIn(folder string) string {
	if info, err := disk.Stat(cmp.Or(folder, ".")); err != nil || !info.IsDir() {
		return ""
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := disk.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// An Outline is what a kustomization is made of, without building it.
type Outline struct {
	File string
	// Uses are the files and folders that it names.
	Uses        []string
	IsComponent bool
}

// ReadOutline reads as much as it can of the kustomization in a folder.
func ReadOutline(folder string) Outline {
	outline, _ := outlines.Get(folder, func(string) (Outline, error) { return readOutline(folder), nil })
	return outline
}

var outlines disk.Memo[Outline]

func readOutline(folder string) Outline {
	l, _ := Options{}.readLayer(folder)
	outline := Outline{File: fileIn(folder), IsComponent: l.Kind == types.ComponentKind}
	for _, entry := range l.listed {
		if !entry.isRemote() {
			outline.Uses = append(outline.Uses, l.resolve(entry.path))
		}
	}
	for _, chart := range l.inflations() {
		if helm.IsChart(chart.folder()) {
			outline.Uses = append(outline.Uses, chart.folder())
		}
	}
	return outline
}

// A role is what a kustomization names a path as.
type role int

const (
	asResource role = iota
	asComponent
	asPatch
	// asPlugin is the configuration of a generator, transformer or validator.
	asPlugin
	asData
	// asContent is a file that a generator takes whole, as one key.
	asContent
	// asValues is a file of values for a chart.
	asValues
)

func (r role) mayBeFolder() bool { return r == asResource || r == asComponent || r == asPlugin }

// An entry is one path that a kustomization names.
type entry struct {
	field manifest.Path
	path  string
	role  role
}

// remote is what kustomize would fetch with HTTP or git, even if a file has that name.
var remote = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*://|git::|github\.com[/:]|[a-z][a-z0-9-]*@)`)

func (e entry) isRemote() bool { return remote.MatchString(e.path) }

// pathFields has every place where a kustomization may name a path. A * stands for each item of a list.
var pathFields = []struct {
	pattern string
	role    role
}{
	{"resources.*", asResource}, {"bases.*", asResource}, {"components.*", asComponent},
	{"patchesStrategicMerge.*", asPatch}, {"patches.*", asPatch}, {"patches.*.path", asPatch}, {"patchesJson6902.*.path", asPatch},
	{"generators.*", asPlugin}, {"transformers.*", asPlugin}, {"validators.*", asPlugin},
	{"crds.*", asData}, {"configurations.*", asData}, {"openapi.path", asData}, {"replacements.*.path", asData},
	{"configMapGenerator.*.files.*", asContent}, {"configMapGenerator.*.envs.*", asData}, {"configMapGenerator.*.env", asData},
	{"secretGenerator.*.files.*", asContent}, {"secretGenerator.*.envs.*", asData}, {"secretGenerator.*.env", asData},
	{"helmCharts.*.valuesFile", asValues}, {"helmCharts.*.additionalValuesFiles.*", asValues},
}

func entriesOf(written *manifest.Object) []entry {
	var entries []entry
	for _, known := range pathFields {
		for _, field := range written.Expand(known.pattern) {
			path := written.Text(field)
			if _, file, hasKey := strings.Cut(path, "="); hasKey && field.LastKey() == "files" {
				path = file
			}
			if path != "" && !isInline(path) {
				entries = append(entries, entry{field: field, path: path, role: known.role})
			}
		}
	}
	return entries
}

// isInline tells the text of a patch or plugin from the name of its file.
func isInline(text string) bool { return strings.Contains(text, "\n") || strings.HasPrefix(text, "{") }

// Reach visits some paths, and all that the kustomizations among them use, directly or not. Each is visited once,
// even where links go round. It goes on from a kustomization only if the visit says so.
func Reach(paths []string, visit func(path string) (goesOn bool)) {
	isSeen := map[string]bool{}
	var reach func(paths []string)
	reach = func(paths []string) {
		for _, path := range paths {
			id := disk.Identity(path)
			if isSeen[id] {
				continue
			}
			isSeen[id] = true
			if visit(path) && IsFolder(path) {
				reach(ReadOutline(path).Uses)
			}
		}
	}
	reach(paths)
}
