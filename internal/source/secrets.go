package source

import (
	"context"
	"errors"

	"github.com/berth-dev/berth/internal/redact"
)

// learnSecrets tells the context's redactor of the secrets of some installs.
func learnSecrets(ctx context.Context, installs []*Install) {
	for _, install := range installs {
		install.LearnSecrets(ctx)
		install.Values.LearnInlineSecrets(ctx)
	}
}

// loadRedacted is load for a child process, whose parent cannot know the secrets of an install that fails to render.
func loadRedacted(path string, options Options) (Result, error) {
	redactor := &redact.Redactor{}
	ctx := redact.NewContext(context.Background(), redactor)
	result, err := load(ctx, []string{path}, options)
	learnSecrets(ctx, result.Installs)
	if err != nil {
		return Result{}, errors.New(redactor.Text(err.Error()))
	}
	for _, install := range result.Installs {
		install.Findings = redact.Value(redactor, install.Findings)
	}
	return result, nil
}
