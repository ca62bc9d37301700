package helm

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/berth-dev/berth/internal/base/disk"
)

// loadWithDrafts is Helm's loader for a chart that may have files which are not saved. Helm's own reads only the disk.
func loadWithDrafts(folder string, drafts disk.Drafts) (*chart.Chart, error) {
	own := draftsBelow(folder, drafts)
	if len(own) == 0 {
		return loader.Load(folder)
	}
	rules, err := ignore.ParseFile(filepath.Join(folder, ignore.HelmIgnore))
	if errors.Is(err, fs.ErrNotExist) {
		rules = ignore.Empty()
	} else if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	contents := map[string][]byte{}
	if err := readFolder(folder, ".", rules, contents); err != nil {
		return nil, err
	}
	for name, data := range own {
		if _, isLoaded := contents[name]; isLoaded || !disk.Exists(filepath.Join(folder, name)) {
			contents[name] = data
		}
	}
	var files []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(contents[name], []byte("\uFEFF"))})
	}
	return loader.LoadFiles(files)
}

// draftsBelow returns those of a chart, by their names in it.
func draftsBelow(folder string, drafts disk.Drafts) map[string][]byte {
	own := map[string][]byte{}
	for file, data := range drafts {
		if name, err := filepath.Rel(disk.Identity(folder), file); err == nil && filepath.IsLocal(name) {
			own[filepath.ToSlash(name)] = data
		}
	}
	return own
}

// readFolder follows links as Helm does. strayLink has seen that none leads out or goes round.
func readFolder(top, folder string, rules *ignore.Rules, contents map[string][]byte) error {
	entries, err := os.ReadDir(filepath.Join(top, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(top, name))
		switch {
		case err != nil, name == ".git", rules.Ignore(name, info):
		case info.IsDir():
			err = readFolder(top, name, rules, contents)
		case info.Mode().IsRegular():
			contents[name], err = disk.Read(filepath.Join(top, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
