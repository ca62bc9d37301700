package check

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A change is the files in which a checkout differs from its base. The zero value may be any change.
type change struct {
	isKnown bool
	// files, and folders that are new, are paths from the top of the repository.
	files []string
}

// changeSinceBase knows the change only for a revision of git.
func (s setting) changeSinceBase(ctx context.Context, checkout gitops.Checkout) change {
	isThere := !slices.ContainsFunc(s.Paths, func(path string) bool { return !disk.Exists(path) })
	if !isThere || checkout.IsGuess || disk.Exists(s.Base) {
		return change{}
	}
	files, err := fetch.ChangedSince(ctx, checkout.Root, s.Base)
	for draft := range disk.CurrentDrafts() {
		files = append(files, relative(checkout.Root, draft))
	}
	return change{isKnown: err == nil, files: files} // the export reports a wrong revision
}

func (c change) isEmpty() bool { return c.isKnown && len(c.files) == 0 }

// textsOf returns both versions of a file, one after the other.
func (m move) textsOf(file string) string {
	head, _ := disk.Read(filepath.Join(m.head, file)) // one revision may lack it
	base, _ := disk.Read(filepath.Join(m.base, file))
	return string(head) + "\n" + string(base)
}

// mayReachAll reports whether the change may matter to any install, as a CRD judges the objects of all.
func (c change) mayReachAll(m move) bool {
	return !c.isKnown || slices.ContainsFunc(c.files, func(file string) bool {
		if info, err := os.Stat(filepath.Join(m.head, file)); err == nil && info.IsDir() {
			return true
		}
		return strings.HasSuffix(file, ".tgz") || strings.Contains(m.textsOf(file), kube.CRD.Kind)
	})
}

// apiVersionKey tells a manifest from values, which may well have a kind.
var apiVersionKey = regexp.MustCompile(`(?m)^apiVersion:`)

// isOfManifests reports whether only a kustomization can read the files: none is a link, a part of a chart, or values for one.
func (c change) isOfManifests(m move) bool {
	isForOthers := func(file string) bool {
		mayBeValues := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file)) && !kustomize.IsFile(file)
		return filepath.Base(file) == sourceignore.IgnoreFile || mayBeValues && !apiVersionKey.MatchString(m.textsOf(file)) ||
			isLinkOrInChart(m.head, file) || isLinkOrInChart(m.base, file)
	}
	return !slices.ContainsFunc(c.files, isForOthers)
}

func isLinkOrInChart(top, file string) bool {
	if info, err := os.Lstat(filepath.Join(top, file)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return true
	}
	return slices.ContainsFunc(foldersOver(file), func(folder string) bool { return helm.IsChart(filepath.Join(top, folder)) })
}

// foldersOver ends with ".".
func foldersOver(file string) (folders []string) {
	for file != filepath.Dir(file) {
		file = filepath.Dir(file)
		folders = append(folders, file)
	}
	return folders
}

// below returns the change in the revision at some top. A chart that may read beyond its folder counts as touched.
func (c change) below(top string) *gitops.Change {
	var files []string
	isChanged := map[string]bool{}
	for _, file := range c.files {
		if filepath.Ext(file) != ".md" {
			files = append(files, filepath.Join(disk.Identity(top), file))
		}
		for _, path := range append(foldersOver(file), file) {
			isChanged[filepath.Join(disk.Identity(top), path)] = true
		}
	}
	return &gitops.Change{Files: files, Touches: func(path string) bool {
		return isChanged[disk.Identity(path)] || helm.IsChart(path) && !isSelfContained(path)
	}}
}

// sparedCharts returns a test for the charts, of the head or the base, whose variants the change cannot touch.
func (c change) sparedCharts(m move) func(chart string) bool {
	return func(chart string) bool {
		chart = m.toHead(chart)
		within := relative(m.head, chart)
		overlaps := func(file string) bool { return disk.IsWithin(within, file) || disk.IsWithin(file, within) }
		return !slices.ContainsFunc(c.files, overlaps) && isSelfContained(chart)
	}
}

// isSelfContained is true of a chart that has neither a link nor a dependency in another folder.
func isSelfContained(chart string) bool {
	return filepath.WalkDir(chart, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return fs.ErrInvalid
		}
		if name := entry.Name(); name == chartutil.ChartfileName || name == "requirements.yaml" {
			if data, err := disk.Read(path); err != nil || strings.Contains(string(data), "file:") {
				return fs.ErrInvalid
			}
		}
		return nil
	}) == nil
}
