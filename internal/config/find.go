package config

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/berth-dev/berth/internal/base/disk"
)

// Name is the name of the file that Find looks for.
const Name = ".berth.yaml"

// misnamed is the name that people most often give the file instead.
const misnamed = ".berth.yml"

// Find returns the nearest file at or above the paths, up to the root of their
// repository, or "" if there is none. One run has one configuration, so paths
// that lead to different files are an error.
func Find(paths []string) (string, error) {
	var found string
	for _, path := range paths {
		file, err := nearest(path)
		switch {
		case err != nil:
			return "", err
		case found == "":
			found = file
		case file != "" && !sameFile(file, found):
			return "", fmt.Errorf("both %s and %s apply: check the paths one at a time, or choose a file with --config", found, file)
		}
	}
	return found, nil
}

func nearest(path string) (string, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for {
		if file := filepath.Join(dir, Name); exists(file) {
			return speltLike(path, file), nil
		}
		if file := filepath.Join(dir, misnamed); exists(file) {
			return "", fmt.Errorf("%s would not be read: rename it to %s", speltLike(path, file), Name)
		}
		parent := filepath.Dir(dir)
		if parent == dir || exists(filepath.Join(dir, ".git")) || !disk.MayRead(parent) {
			return "", nil
		}
		dir = parent
	}
}

// speltLike makes an absolute path relative if the user's own was, since it ends up in reports.
func speltLike(given, path string) string {
	workDir, err := os.Getwd()
	if err != nil || filepath.IsAbs(given) {
		return path
	}
	if relative, err := filepath.Rel(workDir, path); err == nil {
		return relative
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
