// Package schemas finds the JSON Schemas of custom kinds, in the places and the forms that kubeconform reads.
package schemas

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// A Finder reads each schema once, when it is first asked for. It is safe for concurrent use.
type Finder struct {
	named, public []*store
}

// A store has the schemas of one location.
type store struct {
	Location
	kubeMinor int
	isPublic  bool
	// newLoader returns what reads the files of one schema.
	newLoader func() jsonschema.URLLoader
	schemas   memo.Map[schema.GroupVersionKind, *jsonschema.Schema]

	mutex sync.Mutex
	// isDown keeps a server that has failed from being waited for once for each kind.
	isDown   bool
	findings []finding.Finding
}

// NewFinder returns a finder that downloads within a context. Without locations it has the Default one.
func NewFinder(ctx context.Context, locations []string, cache *fetch.Cache, kubeMinor int) (*Finder, error) {
	if len(locations) == 0 {
		locations = []string{Default}
	}
	finder := &Finder{}
	for _, text := range locations {
		s, stores := &store{kubeMinor: kubeMinor, isPublic: text == Default}, &finder.named
		if s.isPublic {
			text, stores = Catalog, &finder.public
		}
		var err error
		if s.Location, err = ParseLocation(text); err != nil {
			return nil, fmt.Errorf("the schema location %s: %w", fetch.WithoutLogin(text), err)
		}
		s.newLoader = func() jsonschema.URLLoader { return loader{s.Location, cache.SchemaLoader(ctx)} }
		*stores = append(*stores, s)
	}
	return finder, nil
}

// Named returns the schema of a kind at the first of the user's locations that has one, or nil.
func (f *Finder) Named(gvk schema.GroupVersionKind) *jsonschema.Schema { return first(f.named, gvk) }

// Public returns the schema of a kind in the catalog, or nil.
func (f *Finder) Public(gvk schema.GroupVersionKind) *jsonschema.Schema { return first(f.public, gvk) }

// Findings are about the schemas that were asked for, and could not be read.
func (f *Finder) Findings() (findings []finding.Finding) {
	for _, s := range slices.Concat(f.named, f.public) {
		s.mutex.Lock()
		findings = append(findings, s.findings...)
		s.mutex.Unlock()
	}
	return findings
}

func first(stores []*store, gvk schema.GroupVersionKind) *jsonschema.Schema {
	for _, s := range stores {
		if found := s.schemas.Get(gvk, func() *jsonschema.Schema { return s.read(gvk) }); found != nil {
			return found
		}
	}
	return nil
}

func (s *store) read(gvk schema.GroupVersionKind) *jsonschema.Schema {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, file := range s.files(gvk, s.kubeMinor) {
		if s.isDown {
			break
		}
		loader, url := s.newLoader(), s.url(file)
		document, err := loader.Load(url)
		switch {
		case errors.Is(err, fetch.ErrNotCached), errors.Is(err, fetch.ErrNotFound), errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil && s.IsRemote() && !errors.Is(err, fetch.ErrNotJSON):
			s.isDown = true
			s.report("the schemas at %s cannot be fetched: %s", s.Root, err)
			continue
		case err == nil:
			var compiled *jsonschema.Schema
			if compiled, err = compile(url, document, loader); err == nil {
				return compiled
			}
		}
		s.report("the schema %s cannot be used: %s", file, err)
	}
	return nil
}

// report warns only of what the user has named, and so can correct.
func (s *store) report(format, place string, cause error) {
	place = fetch.WithoutLogin(place)
	reason := strings.Join(strings.Fields(fetch.WithoutLogin(cause.Error())), " ")
	found := rule.SourceUnavailable.New(format, place, finding.Brief(reason)).
		For(finding.Target{Name: place}).
		As(finding.Warning).
		WithFix("correct it, or the schema location")
	if s.isPublic {
		found = found.As(finding.Note).WithFix("name another place with --schema-location")
	}
	s.findings = append(s.findings, found)
}

// A loader reads the files of a location, and those that they refer to. Only a local schema may refer to a file, near its own.
type loader struct {
	location Location
	web      jsonschema.URLLoader
}

func (l loader) Load(url string) (any, error) {
	document, err := l.read(url)
	restore(document, false)
	return document, err
}

func (l loader) read(url string) (any, error) {
	if fetch.IsHTTP(url) || l.location.IsRemote() {
		return l.web.Load(url)
	}
	path, err := jsonschema.FileLoader{}.ToFile(url)
	if err != nil {
		return nil, err
	}
	if disk.Exists(path) && !bounds.Around(l.location.Root).Holds(path) {
		return nil, bounds.ErrOutside
	}
	return fetch.ReadSchema(path)
}
