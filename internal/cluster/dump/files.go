// Package dump reads what was saved of a cluster: a folder, an archive or a snapshot.
package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Collection is the text of some files.
type Collection struct {
	Files []*manifest.File
	// Skipped counts the files that are no text.
	Skipped int
	size    limit.Bytes
}

// Read reads a file, a folder or an archive, or standard input for "-". An archive is never unpacked to disk.
func Read(name string, stdin io.Reader) (*Collection, error) {
	c := &Collection{}
	if name == "-" {
		return c, c.add("stdin", stdin, true)
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return c, c.addFolder(os.DirFS(name), filepath.ToSlash(name))
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return c, c.add(name, file, true)
}

// addFolder passes over links, which may lead out of it.
func (c *Collection) addFolder(folder fs.FS, prefix string) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			if err == nil && entry.Name() == ".git" {
				return fs.SkipDir
			}
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return c.add(path.Join(prefix, name), file, false)
	})
}

// add takes a file that may be compressed. Only the outermost may be an archive.
func (c *Collection) add(name string, source io.Reader, mayBeArchive bool) error {
	if limit.Count(len(c.Files)+c.Skipped) >= limit.Files.Max() {
		return fmt.Errorf("read %s: %w", name, limit.Files.Exceeded())
	}
	r := bufio.NewReader(source)
	if head, _ := r.Peek(sniffed); http.DetectContentType(head) == "application/x-gzip" { // a short file has a short head
		inflated, err := gzip.NewReader(r)
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		r, name = bufio.NewReader(inflated), strings.TrimSuffix(name, ".gz")
	}
	head, _ := r.Peek(sniffed)
	contentType := http.DetectContentType(head)
	if contentType == "application/octet-stream" {
		contentType = http.DetectContentType(terminalControls.ReplaceAll(head, nil))
	}
	if isTar := len(head) == sniffed && string(head[257:262]) == "ustar"; isTar && mayBeArchive {
		return c.addTar(name, r)
	}
	if contentType != "application/zip" || !mayBeArchive {
		if !strings.HasPrefix(contentType, "text/") {
			c.Skipped++
			return nil
		}
	}
	data, err := disk.ReadAll(name, r)
	if c.size += limit.Bytes(len(data)); err == nil && c.size > limit.Input.Max() {
		err = errTooMuch(name)
	}
	if err != nil {
		return err
	}
	if contentType == "application/zip" {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		return c.addFolder(archive, name)
	}
	c.Files = append(c.Files, manifest.NewFile(name, data))
	return nil
}

// terminalControls are the bell, the backspace and the shifts, which the record of a terminal session has.
var terminalControls = regexp.MustCompile(`[\a\x08\x0e\x0f]`)

// sniffed is how much of a file tells its type.
const sniffed = 512

func errTooMuch(name string) error {
	return fmt.Errorf("read %s: %w", name, limit.Input.Exceeded())
}

func (c *Collection) addTar(name string, r io.Reader) error {
	// What is passed over is inflated too.
	bounded := &io.LimitedReader{R: r, N: 2 * int64(limit.Input.Max())}
	for archive := tar.NewReader(bounded); ; {
		header, err := archive.Next()
		switch {
		case bounded.N == 0:
			return errTooMuch(name)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("read %s: %w", name, err)
		case header.Typeflag == tar.TypeReg:
			if err := c.add(path.Join(name, path.Clean("/"+header.Name)), archive, false); err != nil {
				return err
			}
		}
	}
}
