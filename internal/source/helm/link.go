package helm

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
)

// strayLink looks at the links in a chart's folder before Helm does, which follows them wherever they lead.
func (l *loaded) strayLink(chart string) *finding.Finding {
	if !IsChart(chart) {
		return nil // Helm takes no links from an archive
	}
	ignored, ignoreFile := ignore.Empty(), filepath.Join(chart, ignore.HelmIgnore)
	if !l.bounds.Holds(ignoreFile) && isLink(ignoreFile) {
		return new(l.bounds.Unread("the chart", ignoreFile))
	} else if rules, err := ignore.ParseFile(ignoreFile); err == nil {
		ignored = rules
	}
	return l.strayLinkBelow(chart, "", ignored, nil)
}

func (l *loaded) strayLinkBelow(chart, folder string, ignored *ignore.Rules, above []string) *finding.Finding {
	path := filepath.Join(chart, folder)
	id := disk.Identity(path)
	if slices.Contains(above, id) {
		return new(unloadable(path, fmt.Errorf("the symbolic link %s leads back to a folder that it is in", folder)))
	}
	above = append(above, id)
	entries, _ := os.ReadDir(path) // Helm reports what cannot be read
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		name, file := filepath.Join(folder, entry.Name()), filepath.Join(path, entry.Name())
		switch info, err := os.Stat(file); {
		case err != nil || ignored.Ignore(filepath.ToSlash(name), info):
		case entry.Type()&fs.ModeSymlink != 0 && !l.bounds.Holds(file):
			return new(l.bounds.Unread("the chart", file))
		case info.IsDir():
			if fault := l.strayLinkBelow(chart, name, ignored, above); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
