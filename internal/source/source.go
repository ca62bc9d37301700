// Package source finds the installs at the paths that a user names, and turns
// each into objects: loose manifests, Helm charts, kustomizations, helmfiles and packages of channels.
package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/channel"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Kind is what an install is written as.
type Kind string

// The kinds of install.
const (
	Manifests     Kind = "manifests"
	Chart         Kind = "chart"
	Kustomization Kind = "kustomization"
)

// An Install is a set of objects that is applied as one.
type Install struct {
	Kind Kind
	// Path is that of the chart or kustomization. For the loose manifests it is the first path given.
	Path string
	// IsOfHelmfile means that it is a release of one, or stands for the faults of one.
	IsOfHelmfile bool
	// Instance is set if Path is a helmfile. It tells the environments and the clusters of one release apart.
	Instance string
	Settings
	// Result has the objects in the order in which the installer applies them, with their namespaces as written.
	plain.Result
	// Digest is that of a chart's inputs, if it was rendered for a target.
	Digest string
	helm.Rendering
	// Live is set for a chart that was rendered for a named release on a running cluster.
	Live *helm.Live
	// Renamed is set if the name of a chart's release is a guess.
	Renamed helm.Renamer
	// Inputs are set for a chart, unless it is isolated or cannot be loaded.
	Inputs *helm.Inputs
	// CRDs names the objects of a chart's crds/, also if they are skipped.
	CRDs []manifest.Ref
	// Skipped is set by Result.Only.
	Skipped []Skipped
	// Version is that of a package of a channel.
	Version string
	// TakesValues is true of a chart and of a package.
	TakesValues bool
	// Variants are the installs of the same chart with each file of values beside it.
	// Each of those has its file in Variant, and this install in Defaults.
	Variants []*Install
	Variant  Variant
	Defaults *Install
	// givenRelease is empty where Release is only the chart's name.
	givenRelease string
	// unbuilt is set while a kustomization waits for Build.
	unbuilt *kustomize.Unbuilt
	// Relocate, if set, points a finding away from files that the user cannot edit. It refuses one that rests on a guess.
	Relocate func(finding.Finding) (_ finding.Finding, isSure bool)
}

// Settings are what a user says about an install, beside its files.
type Settings struct {
	// Namespace is empty if none was given. A chart then renders with "default".
	Namespace string
	// Release defaults to the name of the chart.
	Release         string
	CreateNamespace bool
	Values          helm.Values
	// SkipCRDs leaves a chart's crds/ out.
	SkipCRDs bool
	// Choice, if it has a package, means that the path is a folder of channels. IsPackage means that it is one package.
	Choice    channel.Choice
	IsPackage bool
	// Patches are applied to what is rendered. They name no files.
	Patches []types.Patch
}

// Options say how to read installs.
type Options struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Settings returns one value for each time that the chart or kustomization
	// at a path is installed. If it is nil or returns none, that is once, with the zero value.
	Settings func(path string) []Settings

	// APIVersions, KubeMinor and IsUpgrade are what a chart's templates see.
	APIVersions []string
	KubeMinor   int
	IsUpgrade   bool
	// IsInstalled, if set, tells the charts that an earlier revision has, which are upgraded too.
	IsInstalled func(path string) bool
	// Repackaging is what a controller changes in a chart.
	Repackaging helm.Repackaging
	// Target is set for a render that is to be installed.
	Target *helm.Target
	// Live, if set, is asked about each chart whose release is named. It may return nil.
	Live func(namespace, release string) (*helm.Live, error)
	// Facts, if set, returns what a package is told of the cluster.
	Facts func() channel.Facts
	// Cache, if set, has remote bases and the dependencies of charts.
	Cache *fetch.Cache
	// Bounds are what an install may read. By default those are around the paths.
	Bounds bounds.Bounds
	// SkipsTestValues leaves out the variants that the files in a chart's ci/ make.
	SkipsTestValues bool
	// MayWait, if set, leaves a kustomization unbuilt if it holds for each of its objects. Until Build, those are as written.
	MayWait func(*manifest.Object) bool
	// IsRelease means that the one path is the input of a release, which must account for each file that it skips.
	IsRelease bool
	// IsIsolated has the one path read by a child process. Its objects then lead back to no line.
	IsIsolated bool

	// Progress, if set, is called after each chart and kustomization, one call at a time.
	Progress func(done, total int)
}

// A Result is what some paths hold.
type Result struct {
	// Installs are the loose manifests, if any, and then the others in the order of their paths.
	Installs []*Install
	// SkippedFiles counts the files that belong to no install.
	SkippedFiles int
	// Skipped lists, for a release, the files that it may miss.
	Skipped []Skipped
}

// ErrNoObject is the error for an input that gives nothing to apply.
var ErrNoObject = errors.New("holds no object")

// NoObject returns an ErrNoObject that names the skipped files, which are the likely cause.
func NoObject(label string, skipped []Skipped) error {
	var reasons []string
	for _, file := range skipped {
		reasons = append(reasons, file.Path+" "+file.Reason)
	}
	if len(reasons) > 0 {
		return fmt.Errorf("%s %w: %s", label, ErrNoObject, finding.List(reasons))
	}
	return fmt.Errorf("%s %w; to remove a release, use berth delete", label, ErrNoObject)
}

// Only returns the one install that a release is made from. The label names the source in an error.
func (r Result) Only(label string, values helm.Values) (*Install, error) {
	if len(r.Installs) == 0 {
		return nil, NoObject(label, r.Skipped)
	}
	if len(r.Installs) > 1 {
		var parts []string
		for _, install := range r.Installs {
			parts = append(parts, fmt.Sprintf("the %s in %s", install.Kind, install.Path))
		}
		return nil, fmt.Errorf("a release is one chart, one kustomization or one set of manifests, and %s holds %s", label, finding.List(parts))
	}
	if !r.Installs[0].TakesValues && !values.IsZero() {
		return nil, fmt.Errorf("values are for a chart or a package, and %s is neither", label)
	}
	r.Installs[0].Skipped = r.Skipped
	return r.Installs[0], nil
}

// Load reads the installs at some paths. A fault in an install is one of its
// findings: the error is for what keeps Berth from its job, such as a missing path.
func Load(ctx context.Context, paths []string, options Options) (result Result, err error) {
	if len(paths) == 0 {
		return Result{}, nil
	}
	if len(options.Bounds.Roots) == 0 {
		options.Bounds = BoundsAround(paths)
	}
	if options.IsIsolated {
		result, err = loadIsolated(ctx, paths[0], options)
	} else {
		result, err = load(ctx, paths, options)
	}
	learnSecrets(ctx, result.Installs)
	return result, err
}

func load(ctx context.Context, paths []string, options Options) (result Result, err error) {
	if settings := options.settingsAt(paths[0])[0]; settings.IsPackage || settings.Choice.Package != "" {
		result.Installs = make([]*Install, len(paths))
		err = parallel.UntilError(ctx, paths, func(i int, path string) (err error) {
			result.Installs[i], err = loadPackage(ctx, path, options.settingsAt(path)[0], options)
			return err
		})
	} else {
		result, err = loadFound(ctx, paths, options)
	}
	if err != nil {
		return Result{}, err
	}
	if options.IsRelease {
		result.accountForFiles(paths[0])
	}
	return result, parallel.UntilError(ctx, result.Installs, func(_ int, install *Install) error {
		install.separateCRDs()
		return install.patch()
	})
}

// separateCRDs names the objects of a chart's crds/, and takes them out if they are to be skipped.
func (i *Install) separateCRDs() {
	isCRD := func(object *manifest.Object) bool { return object.Phase == manifest.PhaseCRDs }
	for _, object := range i.Objects {
		if isCRD(object) {
			i.CRDs = append(i.CRDs, object.Ref())
		}
	}
	if !i.SkipCRDs || len(i.CRDs) == 0 {
		return
	}
	i.Objects = slices.DeleteFunc(i.Objects, isCRD)
	if i.Digest != "" {
		i.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(i.Digest+" without crds/")))
	}
}

func loadFound(ctx context.Context, paths []string, options Options) (Result, error) {
	found, err := discover(ctx, paths, options.IsRelease)
	if err != nil {
		return Result{}, err
	}
	releases, err := loadHelmfiles(ctx, &found, options)
	if err != nil {
		return Result{}, err
	}
	loose, err := readLoose(ctx, paths[0], found.files, options)
	if err != nil {
		return Result{}, err
	}
	rendered, err := loadRendered(ctx, found.rendered, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{SkippedFiles: loose.skippedCount, Skipped: slices.Concat(found.skipped, loose.skipped)}
	if len(loose.Objects) > 0 || len(loose.Findings) > 0 {
		result.Installs = []*Install{{Kind: Manifests, Path: paths[0], Settings: options.settingsAt(paths[0])[0], Result: loose.Result}}
	}
	result.Installs = slices.Concat(result.Installs, rendered, releases)
	return result, nil
}

func (o Options) settingsAt(path string) []Settings {
	if o.Settings != nil {
		if settings := o.Settings(path); len(settings) > 0 {
			return settings
		}
	}
	return []Settings{{}}
}
