package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/berth-dev/berth/internal/base/limit"
)

// saveChart leaves a chart packed, since Helm's loader has its own limits.
func saveChart(data []byte, folder string) (string, error) {
	path := filepath.Join(folder, "chart.tgz")
	return path, os.WriteFile(path, data, 0o600)
}

// unpack writes the files of a gzipped tar archive. It refuses links, which could lead out of the folder.
func unpack(data []byte, folder string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is no gzipped tar archive: %w", err)
	}
	limited := &io.LimitedReader{R: unzipped, N: int64(limit.Archive.Max())}
	archive := tar.NewReader(limited)
	for range limit.Files.Max() + 1 {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && limited.N > 0 {
			return nil
		} else if err == nil {
			err = unpackFile(header, archive, folder)
		}
		if limited.N == 0 {
			return limit.Archive.Exceeded()
		} else if err != nil {
			return err
		}
	}
	return limit.Files.Exceeded()
}

func unpackFile(header *tar.Header, content io.Reader, folder string) error {
	switch {
	case header.Typeflag == tar.TypeDir, header.Typeflag == tar.TypeXGlobalHeader:
		return nil
	case header.Typeflag != tar.TypeReg, !filepath.IsLocal(header.Name):
		return fmt.Errorf("its entry %q is not a plain file within the archive", header.Name)
	case limit.Bytes(header.Size) > limit.Archive.Max():
		return limit.Archive.Exceeded()
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return WriteFile(folder, header.Name, data)
}

// WriteFile writes a file below a folder, with the folders on the way to it.
func WriteFile(folder, name string, data []byte) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o600)
}

// CopyOf returns a chart or a folder that a cache has.
func CopyOf(path string) Download {
	return Download{Save: func(_ context.Context, folder string) (string, error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return folder, os.CopyFS(folder, os.DirFS(path))
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		return saveChart(data, folder)
	}}
}
