package manifest

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/berth-dev/berth/internal/base/limit"
)

// ReadBytes returns the content of a file or pipe, up to limit.FileSize.
func ReadBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && limit.Bytes(info.Size()) > limit.FileSize.Max() {
		return nil, fmt.Errorf("read %s: %w", path, limit.FileSize.Exceeded())
	}
	return ReadAll(path, file)
}

// ReadAll returns the content of a stream, up to limit.FileSize. The name is for errors.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	data, err := limit.ReadAll(r, limit.FileSize)
	if _, isPast := errors.AsType[*limit.ExceededError](err); isPast {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return data, err
}
