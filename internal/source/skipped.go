package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Skipped is a file that is part of a release's input and gives the release nothing, or nothing usable.
type Skipped struct {
	// Path is as the user would write it.
	Path string
	// Name is the same in every checkout of the input.
	Name string
	// Reason follows the path in a sentence: "is empty".
	Reason string
	Risk   Risk
}

// ID is what a revision records. A file that is skipped for another reason than before has another.
func (s Skipped) ID() string { return s.Name + " " + s.Reason }

const isEmpty = "is empty"

// EmptyDefaults is the values.yaml of a chart that has no defaults.
var EmptyDefaults = Skipped{Name: chartutil.ValuesfileName, Reason: isEmpty, Risk: MayLoseValues}

// A Risk is what a release may lose by going on without a file.
type Risk int

// The risks of a skipped file.
const (
	// Unread means that the file has content for the release which could not be used.
	Unread Risk = iota
	// MayLoseObjects means that the file holds no objects now, and may have held some before.
	MayLoseObjects
	// MayLoseValues means that the file holds no values or data now, and may have held some before.
	MayLoseValues
)

// accountForFiles completes the list of skipped files with those that the installs at a root have read in vain.
func (r *Result) accountForFiles(root string) {
	for _, install := range r.Installs {
		// Only of an install that has rendered is it known that its files are within bounds.
		if !install.Incomplete {
			r.Skipped = slices.Concat(r.Skipped, skippedIn(install), skippedValues(install.Settings))
		}
	}
	r.Skipped = withNames(r.Skipped, root)
}

// skippedIn examines the files that a chart or a kustomization reads. Helm and kustomize take an
// empty or an encrypted one without a word.
func skippedIn(install *Install) []Skipped {
	var skipped []Skipped
	switch install.Kind {
	case Chart:
		skipped = skippedInChart(install.Path)
	case Kustomization:
		kustomize.Reach([]string{install.Path}, func(path string) bool {
			skipped = append(skipped, examine(path, MayLoseValues)...)
			return true
		})
	case Manifests:
	}
	return skipped
}

// skippedInChart examines a chart's folder: its defaults, its templates, what it has in files/, and its subcharts.
func skippedInChart(chart string) []Skipped {
	ignored, err := ignore.ParseFile(filepath.Join(chart, ignore.HelmIgnore))
	if err != nil {
		ignored = ignore.Empty()
	}
	var skipped []Skipped
	// An archive is no folder, and Helm's loader has reported what cannot be read.
	_ = filepath.Walk(chart, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == chart {
			return nil
		}
		name := nameIn(chart, path)
		inChart := subchartPrefix.ReplaceAllString(name, "")
		folder, _, _ := strings.Cut(inChart, "/")
		isTemplate := folder == chartutil.TemplatesDir && (info.IsDir() || plain.HasExtension(path))
		isIgnored := ignored.Ignore(name, info)
		switch {
		case isIgnored && isTemplate:
			skipped = append(skipped, Skipped{Path: path, Reason: "is listed in " + ignore.HelmIgnore, Risk: MayLoseObjects})
		case isIgnored:
		case isTemplate:
			skipped = append(skipped, examine(path, MayLoseObjects)...)
		case name == chartutil.ValuesfileName:
			skipped = append(skipped, examine(path, MayLoseValues)...)
		case folder == "files", inChart == chartutil.ValuesfileName:
			// Many of these are empty on purpose.
			skipped = append(skipped, slices.DeleteFunc(examine(path, MayLoseValues), func(file Skipped) bool { return file.Risk != Unread })...)
		}
		if info.IsDir() && (isIgnored || info.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	})
	return skipped
}

var subchartPrefix = regexp.MustCompile(`^(?:charts/[^/]+/)+`)

// skippedValues examines the values that the user has given.
func skippedValues(settings Settings) []Skipped {
	var skipped []Skipped
	for i, path := range settings.Values.Paths() {
		for _, file := range examine(path, MayLoseValues) {
			file.Name = fmt.Sprintf("values %d, %s,", i+1, filepath.Base(path))
			skipped = append(skipped, file)
		}
	}
	for _, inline := range settings.Values.Inline {
		for _, file := range examineText(inline.Name, inline.Text, MayLoseValues) {
			file.Name = inline.Name
			skipped = append(skipped, file)
		}
	}
	return skipped
}

// examine returns nothing for a file that has usable content, and for all that is no regular file.
func examine(path string, ifEmpty Risk) []Skipped {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := disk.Read(path)
	if err != nil {
		return nil // the render reports it
	}
	return examineText(path, manifest.NewFile(path, data).Text, ifEmpty)
}

func examineText(path, text string, ifEmpty Risk) []Skipped {
	if what, isStandIn := plain.StandsIn(text); isStandIn {
		return []Skipped{{Path: path, Reason: "is " + what, Risk: Unread}}
	}
	if strings.TrimSpace(text) == "" {
		return []Skipped{{Path: path, Reason: isEmpty, Risk: ifEmpty}}
	}
	return nil
}

// skippedIgnored returns the first manifest at or below a path that .gitignore lists.
func skippedIgnored(ignored string) []Skipped {
	var skipped []Skipped
	// What cannot be listed cannot be shown to hold a manifest.
	_ = filepath.WalkDir(ignored, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !plain.HasExtension(path) {
			return nil
		}
		data, err := disk.Read(path)
		file := manifest.NewFile(path, data)
		if _, isOther := plain.Describe(file); err == nil && !isOther && len(plain.ReadFile(file).Objects) > 0 {
			skipped = []Skipped{{Path: path, Reason: "is listed in .gitignore", Risk: Unread}}
			return fs.SkipAll
		}
		return nil
	})
	if skipped == nil && plain.HasExtension(ignored) {
		return []Skipped{{Path: ignored, Reason: "is listed in .gitignore", Risk: MayLoseObjects}}
	}
	return skipped
}

// skippedLink explains a link that leads to no regular file. One to a folder that is read anyway hides nothing.
func skippedLink(path, root string) []Skipped {
	target, err := os.Stat(path)
	switch {
	case err != nil && plain.HasExtension(path):
		return []Skipped{{Path: path, Reason: "is a link to nothing", Risk: Unread}}
	case err != nil:
		return []Skipped{{Path: path, Reason: "is a link to nothing", Risk: MayLoseObjects}}
	case !target.IsDir():
		return skippedSpecial(path)
	case (bounds.Bounds{Roots: []string{disk.Identity(root)}}).Holds(path):
		return nil
	}
	return []Skipped{{Path: path, Reason: "is a link to a folder, which is not entered", Risk: Unread}}
}

// skippedSpecial explains a pipe or a device that has the name of a manifest.
func skippedSpecial(path string) []Skipped {
	if !plain.HasExtension(path) {
		return nil
	}
	return []Skipped{{Path: path, Reason: "is no regular file", Risk: Unread}}
}

// skippedByName explains a file whose name is only nearly that of a manifest, such as db.YAML, or
// db.yaml.enc without the db.yaml that is made from it.
func skippedByName(path string) []Skipped {
	original := strings.TrimSuffix(path, filepath.Ext(path))
	_, err := os.Lstat(original)
	if plain.HasExtension(strings.ToLower(path)) || plain.HasExtension(original) && errors.Is(err, fs.ErrNotExist) {
		return []Skipped{{Path: path, Reason: "does not end in .yaml, .yml or .json", Risk: MayLoseObjects}}
	}
	return nil
}

// skippedOther explains a file that has the name of a manifest and is something else.
// One of a known kind, or a tool's hidden file, may well belong there.
func skippedOther(file *manifest.File, what, root string) Skipped {
	if standIn, isStandIn := plain.StandsIn(file.Text); isStandIn {
		return Skipped{Path: file.Name, Reason: "is " + standIn, Risk: Unread}
	}
	isHidden := strings.Contains("/"+nameIn(root, file.Name), "/.")
	if !isHidden && (what == plain.Untyped || what == plain.Binary) {
		return Skipped{Path: file.Name, Reason: "is " + what, Risk: Unread}
	}
	return Skipped{Path: file.Name, Reason: "is " + what, Risk: MayLoseObjects}
}

// withNames names each file that has no name yet by its path below the input, and sorts them.
func withNames(skipped []Skipped, root string) []Skipped {
	for i, file := range skipped {
		skipped[i].Name = cmp.Or(file.Name, nameIn(root, file.Path))
	}
	slices.SortFunc(skipped, func(a, b Skipped) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(skipped)
}

func nameIn(root, path string) string {
	name, err := filepath.Rel(root, path)
	if err != nil || name == "." {
		return filepath.Base(path)
	}
	return filepath.ToSlash(name)
}
