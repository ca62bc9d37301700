package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/berth-dev/berth/internal/base/disk"
)

// mostSchemaFiles ends a chain of references that has no end.
const mostSchemaFiles = 500

// SchemaLoader returns what one compiler of JSON Schema needs to follow references to web addresses. It refuses all others.
func (c *Cache) SchemaLoader(ctx context.Context) jsonschema.URLLoader {
	return &schemaLoader{get: func(url string) (string, error) { return c.Get(ctx, File(url)) }}
}

type schemaLoader struct {
	get    func(url string) (path string, err error)
	loaded int
}

func (l *schemaLoader) Load(url string) (any, error) {
	if !IsHTTP(url) {
		return nil, errors.New("it is no web address")
	}
	if l.loaded++; l.loaded > mostSchemaFiles {
		return nil, fmt.Errorf("the schema is made of more than %d files", mostSchemaFiles)
	}
	path, err := l.get(url)
	if err != nil {
		return nil, err
	}
	return ReadSchema(path)
}

// ErrNotJSON is the error for a file that cannot be a schema.
var ErrNotJSON = errors.New("it is not JSON")

// ReadSchema decodes a file of JSON Schema.
func ReadSchema(path string) (any, error) {
	data, err := disk.Read(path)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, ErrNotJSON // the parser's error would quote it
	}
	return document, nil
}
