package redact

import (
	"context"
	"sync"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Redactor collects the secrets that one command or one reconcile comes across, and hides them in its output.
// It is safe for concurrent use.
type Redactor struct {
	mutex   sync.Mutex
	secrets []*manifest.Object
	names   []string
}

type contextKey struct{}

// NewContext returns a context that carries a redactor.
func NewContext(ctx context.Context, r *Redactor) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// From returns the redactor of a context, or a new one if it has none.
func From(ctx context.Context) *Redactor {
	r, isSet := ctx.Value(contextKey{}).(*Redactor)
	if !isSet {
		return &Redactor{}
	}
	return r
}

// AddObjects learns the secrets that some objects hold. The objects must not be changed afterwards.
func (r *Redactor) AddObjects(objects ...*manifest.Object) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, object := range objects {
		if object.GroupKind() == cluster.Secret {
			r.secrets = append(r.secrets, object)
		}
	}
}

// AddNames learns names that are public, such as that of a release. A Secret's value that equals one is not hidden.
func (r *Redactor) AddNames(names ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.names = append(r.names, names...)
}

// Text returns a text without secrets. It keeps the number of lines.
func (r *Redactor) Text(text string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return New(r.secrets, r.names).Text(text)
}

// Name returns the name of an object without any secret that was written into it.
func (r *Redactor) Name(name string) string { return r.Text(name) }
