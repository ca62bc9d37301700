// Package redact keeps secrets out of Berth's output.
//
// Each command and each reconcile has one Redactor, in its context. Code that reads objects or values tells the
// redactor of them, and every output passes it: Text for a text, Value for a report, and Object for an object.
package redact

import (
	"context"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/manifest"
)

// Mask stands for what was taken out.
const Mask = "(hidden)"

// A Redactor hides the secrets that it has been told of, and whatever a name or a form marks as a credential.
// It reads its sources only once there is something to redact. The zero value is ready, and safe for concurrent use.
type Redactor struct {
	mutex  sync.RWMutex
	unread []func(*Secrets)
	index  index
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

// Add registers a source of secrets. It is called at most once, from any goroutine, and must not use the redactor.
func (r *Redactor) Add(source func(*Secrets)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unread = append(r.unread, source)
}

// objectsPerSource is how many objects one core reads in a row.
const objectsPerSource = 512

// AddObjects registers the secrets and the names of some objects, which must not be changed while the redactor is in use.
func (r *Redactor) AddObjects(objects ...*manifest.Object) {
	for some := range slices.Chunk(slices.Clone(objects), objectsPerSource) {
		r.Add(func(s *Secrets) {
			for _, object := range some {
				s.addObject(object)
			}
		})
	}
}

// AddArguments registers the credentials in a command line, such as the password in a URL.
func (r *Redactor) AddArguments(arguments []string) {
	r.Add(func(s *Secrets) {
		for _, argument := range arguments {
			s.addCredentials(argument)
		}
	})
}

// AddNames registers names that are public, such as that of a release. Only a password is hidden within one.
func (r *Redactor) AddNames(names ...string) {
	r.Add(func(s *Secrets) { s.addNames(names...) })
}

// readSources brings the index up to date.
func (r *Redactor) readSources() {
	r.mutex.RLock()
	isCurrent := len(r.unread) == 0
	r.mutex.RUnlock()
	if isCurrent {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	found := parallel.Map(r.unread, func(source func(*Secrets)) *Secrets {
		secrets := &Secrets{}
		source(secrets)
		return secrets
	})
	r.unread = nil
	for _, secrets := range found {
		r.index.add(secrets)
	}
}

// findKnown returns where a text has known secrets of at least some rank.
func (r *Redactor) findKnown(text string, least rank) []span {
	if len(text) < shortestSecret {
		return nil
	}
	r.readSources()
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.index.find(text, least)
}
