package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/release"
)

// spool reads the pipes of an install, since a check and a render each read all of it. Values go to files in a scratch folder.
func spool(input *release.Input, stdin io.Reader, scratch string) error {
	values := &input.Settings.Values
	for i, path := range values.Paths() {
		name, data, isPipe, err := readPipe(path, stdin)
		if err != nil {
			return err
		}
		if !isPipe {
			continue
		}
		if len(bytes.TrimSpace(data)) == 0 {
			input.EmptyPipes = append(input.EmptyPipes, name)
		}
		file := filepath.Join(scratch, fmt.Sprintf("values-%d-from-%s", i+1, filepath.Base(path)))
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return err
		}
		if i < len(values.Files) {
			values.Files[i] = file
			continue
		}
		for j, argument := range values.SetFile {
			// Helm's parser takes a backslash for an escape.
			values.SetFile[j] = strings.TrimSuffix(strings.ReplaceAll(argument+",", "="+path+",", "="+filepath.ToSlash(file)+","), ",")
		}
	}
	_, data, isPipe, err := readPipe(input.Path, stdin)
	if isPipe {
		input.Path, input.Stdin = "-", data
	}
	return err
}

// readPipe reads a path that can be read only once, and names it for a message. The null device is a usual way to give no values.
func readPipe(path string, stdin io.Reader) (name string, data []byte, isPipe bool, err error) {
	if path == "-" {
		data, err = disk.ReadAll("standard input", stdin)
		return "standard input", data, true, err
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) == 0 || path == os.DevNull {
		return path, nil, false, nil
	}
	data, err = disk.Read(path)
	return "the pipe " + path, data, true, err
}
