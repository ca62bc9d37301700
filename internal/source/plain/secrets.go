package plain

import (
	"context"

	"github.com/berth-dev/berth/internal/redact"
)

// LearnSecrets tells the context's redactor of the secrets in the objects, and in the Secrets that could not be read.
func (r Result) LearnSecrets(ctx context.Context) {
	redactor := redact.From(ctx)
	redactor.AddObjects(r.Objects...)
	for _, text := range r.unreadSecrets {
		redactor.Add(func(secrets *redact.Secrets) { secrets.AddBrokenSecret(text) })
	}
}
