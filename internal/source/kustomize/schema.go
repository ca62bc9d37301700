package kustomize

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// kustomize keeps its OpenAPI schema in a global, which a kustomization may replace.
// It also loads that when a patch first needs it, into maps that other builds read without a lock.
var (
	schemaLock sync.RWMutex
	// loadSchema is made anew whenever the schema is reset.
	loadSchema = sync.OnceValue(openapi.Schema)
)

// shareSchema lets a build use the built-in schema beside others, until the result is called.
func shareSchema() (release func()) {
	schemaLock.RLock()
	loadSchema()
	return schemaLock.RUnlock
}

// ownSchema lets a build replace the schema, until the result is called.
func ownSchema() (release func()) {
	schemaLock.Lock()
	openapi.ResetOpenAPI()
	return func() {
		openapi.ResetOpenAPI()
		loadSchema = sync.OnceValue(openapi.Schema)
		schemaLock.Unlock()
	}
}
