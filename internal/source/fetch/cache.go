package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/berth-dev/berth/internal/base/memo"
)

// ErrNotCached is the answer of a cache that is offline and lacks something.
var ErrNotCached = errors.New("it is not in the cache")

// A Remote is something that can be downloaded.
type Remote interface {
	Find(ctx context.Context) (Download, error)
	// String names it, and the version that is asked for, without a login.
	String() string
	// key is equal for two remotes that give the same files.
	key() string
}

// A Cache keeps downloads between runs. The nil one is offline and empty.
//
// Content comes into it only by a rename, so a download that breaks off leaves it as it was.
type Cache struct {
	Folder   string
	IsOnline bool

	answers memo.Map[string, answer]
}

type answer struct {
	path string
	err  error
}

// UserCache returns the cache in the folder that the system has for such files, or nil if it has none.
func UserCache(isOnline bool) *Cache {
	home, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	return &Cache{Folder: filepath.Join(home, "berth"), IsOnline: isOnline}
}

// Get returns the file or folder of a remote. Offline, that is what it was the last time.
func (c *Cache) Get(ctx context.Context, remote Remote) (string, error) {
	if c == nil {
		return "", ErrNotCached
	}
	got := c.answers.Get(remote.key(), func() answer {
		pointer := filepath.Join(c.Folder, "asked", fmt.Sprintf("%.16x", sha256.Sum256([]byte(remote.key()))))
		if c.IsOnline {
			if err := c.refresh(ctx, remote, pointer); err != nil {
				return answer{err: redactedError{err}}
			}
		}
		name, err := os.ReadFile(pointer)
		path := filepath.Join(c.Folder, string(name))
		if _, statErr := os.Stat(path); err != nil || statErr != nil {
			return answer{err: ErrNotCached}
		}
		return answer{path: path}
	})
	return got.path, got.err
}

func (c *Cache) refresh(ctx context.Context, remote Remote, pointer string) error {
	found, err := remote.Find(ctx)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(pointer), 0o700)
	}
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(c.Folder, "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	name := fmt.Sprintf("%.12x", sha256.Sum256([]byte(remote.key()+found.Version+found.Digest)))
	if _, err := os.Stat(filepath.Join(c.Folder, name)); err != nil || found.Digest == "" {
		if err := c.save(ctx, found, filepath.Join(scratch, "content"), name); err != nil {
			return err
		}
	}
	next := filepath.Join(scratch, "pointer")
	return errors.Join(os.WriteFile(next, []byte(name), 0o600), os.Rename(next, pointer))
}

func (c *Cache) save(ctx context.Context, found Download, folder, name string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	path, err := found.Save(ctx, folder)
	if err != nil {
		return err
	}
	if err = os.Rename(path, filepath.Join(c.Folder, name)); errors.Is(err, os.ErrExist) {
		return nil // another run was quicker
	}
	return err
}

// A redactedError shows no login, whatever its cause says.
type redactedError struct{ error }

func (e redactedError) Error() string { return WithoutLogin(e.error.Error()) }
func (e redactedError) Unwrap() error { return e.error }

var loginInURL = regexp.MustCompile(`(https?://)[^/@\s]+@|(?i)([?&][\w-]*(?:token|sig|signature|key|password|secret)=)[^&\s"]+`)

// WithoutLogin takes users, passwords and tokens out of the URLs in a text.
func WithoutLogin(text string) string { return loginInURL.ReplaceAllString(text, "$1$2") }
