package source

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Variant is a file of values that lies beside a chart, and so shows one way in which it is installed.
type Variant struct {
	File string
	// IsTest means that it is one of chart-testing's, in ci/. The others are as a rule those of an environment.
	IsTest bool
}

var (
	environmentValues = regexp.MustCompile(`^values[-._].+\.ya?ml$`)
	// notForHelm are the names of values that another tool must decrypt or fill in first, of schemas and of examples.
	notForHelm = regexp.MustCompile(`(?i)[-._](sops|enc|encrypted|tmpl|tpl|template|schema|example|sample|dist)[-._]`)
	testValues = regexp.MustCompile(`-values\.ya?ml$`)
)

var layerName = regexp.MustCompile(`(?i)^values[-._](?:common|base|global|shared|defaults?|secrets?)\.`)

// MayBeLayer reports whether its name says that it is used together with other files.
func (v Variant) MayBeLayer() bool { return layerName.MatchString(filepath.Base(v.File)) }

// IsVariantOf reports whether the name of a file says that it holds values for a chart.
func IsVariantOf(chart, file string) bool {
	folder, name := filepath.Dir(file), filepath.Base(file)
	isNamedSo := folder == chart && environmentValues.MatchString(name) || folder == filepath.Join(chart, "ci") && testValues.MatchString(name)
	return isNamedSo && !notForHelm.MatchString(name)
}

// takesVariants is false of a chart that has been given values, or that upgrades a release with its own.
func (i *Install) takesVariants() bool {
	return i.Kind == Chart && i.Values.IsZero() && !i.Live.IsUpgrade()
}

func (i *Install) variants(options Options) []Variant {
	var all []Variant
	list := func(folder string, pattern *regexp.Regexp, isTest bool) {
		entries, _ := os.ReadDir(folder) // an archive has none, and most charts have no ci/
		for _, entry := range entries {
			file := filepath.Join(folder, entry.Name())
			if pattern.MatchString(entry.Name()) && !notForHelm.MatchString(entry.Name()) && options.Bounds.Holds(file) && isValues(file) {
				all = append(all, Variant{File: file, IsTest: isTest})
			}
		}
	}
	list(i.Path, environmentValues, false)
	if !options.SkipsTestValues {
		list(filepath.Join(i.Path, "ci"), testValues, true)
	}
	return all
}

// isValues is false of a file that only stands in for the values, such as an encrypted one.
func isValues(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := disk.Read(path)
	_, isStandIn := plain.StandsIn(manifest.NewFile(path, data).Text)
	return err == nil && !isStandIn
}

// WithVariants renders each wanted chart that has no values again, once with each file of values beside it.
// Those installs follow their chart's.
func WithVariants(ctx context.Context, installs []*Install, options Options, isWanted func(*Install) bool) ([]*Install, error) {
	var all, added []*Install
	for _, install := range installs {
		all = append(all, install)
		if len(install.Variants) > 0 || !install.takesVariants() || !isWanted(install) {
			continue
		}
		for _, variant := range install.variants(options) {
			next := &Install{Kind: Chart, Path: install.Path, Settings: install.Settings, Variant: variant, Defaults: install}
			next.Release, next.Values.Files = install.givenRelease, []string{variant.File}
			install.Variants, all, added = append(install.Variants, next), append(all, next), append(added, next)
		}
	}
	return all, parallel.UntilError(ctx, added, func(_ int, install *Install) error {
		defer install.LearnSecrets(ctx)
		return (&job{entry: entry{path: install.Path}, install: install}).render(ctx, options)
	})
}

// LeavesValuesBlank reports whether a chart was rendered with no values, though its defaults leave some for others to fill in.
func (i *Install) LeavesValuesBlank() bool {
	if i.Kind != Chart || !i.Values.IsZero() {
		return false
	}
	data, _ := disk.Read(filepath.Join(i.Path, chartutil.ValuesfileName)) // the render reports a broken one
	defaults, _ := common.ReadValues(data)
	for _, value := range defaults {
		if value == nil || value == "" {
			return true
		}
	}
	return len(defaults) == 0 && i.TemplatesMatch(readsValues)
}

var readsValues = regexp.MustCompile(`\.Values\b`)

// TemplatesMatch reports whether a chart in a folder has a template with some text. Each of its lines follows a line feed.
func (i *Install) TemplatesMatch(pattern *regexp.Regexp) bool {
	var files []string
	// What cannot be read has been reported by the render.
	_ = filepath.WalkDir(filepath.Join(i.Path, chartutil.TemplatesDir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return nil
	})
	return slices.ContainsFunc(files, func(file string) bool {
		data, _ := disk.Read(file)
		return pattern.MatchString("\n" + string(data))
	})
}
