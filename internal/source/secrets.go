package source

import (
	"context"

	"github.com/berth-dev/berth/internal/redact"
)

// learnSecrets tells the context's redactor of the secrets of some installs.
func learnSecrets(ctx context.Context, installs []*Install) {
	for _, install := range installs {
		redact.From(ctx).AddObjects(install.Objects...)
	}
}

// loadRedacted is load for a child process, whose parent cannot know the secrets of an install that fails to render.
func loadRedacted(path string, options Options) (Result, error) {
	return load(context.Background(), []string{path}, options)
}
