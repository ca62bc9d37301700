package check

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/source/fetch"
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

// sparedCharts returns a test for the charts, of the head or the base, whose variants the change cannot touch.
func (c change) sparedCharts(m move) func(chart string) bool {
	// A CRD judges the objects of all installs.
	mayDefineKind := func(file string) bool {
		if info, err := os.Stat(filepath.Join(m.head, file)); err == nil && info.IsDir() {
			return true
		}
		head, _ := disk.Read(filepath.Join(m.head, file)) // one revision may lack it
		base, _ := disk.Read(filepath.Join(m.base, file))
		return strings.HasSuffix(file, ".tgz") || strings.Contains(string(head)+string(base), kube.CRD.Kind)
	}
	if !c.isKnown || slices.ContainsFunc(c.files, mayDefineKind) {
		return nil
	}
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
