// Package generated tracks the values of a chart that no input holds, such as a password made at
// random, and finds what stands in their place in another state of the same Secret or ConfigMap.
package generated

import (
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Value is a key of a Secret or a ConfigMap, or a part of one, that cannot be made again from the input.
// Its JSON form is stored in the records of releases.
type Value struct {
	Object manifest.Ref `json:"object"`
	Key    string       `json:"key"`
	Data   []byte       `json:"data"`
	Origin Origin       `json:"origin"`
}

// An Origin is how a chart has come by a value.
type Origin string

// The origins of a value.
const (
	// Random values come from functions such as randAlphaNum.
	Random Origin = "random"
	// LookedUp values were read from the cluster, or would be at the next render.
	LookedUp Origin = "lookup"
	// Issued values are certificates and their keys that a render has made, since those before no longer served.
	Issued Origin = "issued"
)

// Values are those of one render.
type Values []Value

// In returns the values of one key.
func (all Values) In(object manifest.Key, key string) Values {
	return slices.DeleteFunc(slices.Clone(all), func(value Value) bool { return value.Key != key || value.Object.Key() != object })
}

// AreIn reports whether an object holds any of the values.
func (all Values) AreIn(object manifest.Key) bool {
	return slices.ContainsFunc(all, func(value Value) bool { return value.Object.Key() == object })
}

// Texts returns the data of each value.
func (all Values) Texts() []string {
	texts := make([]string, len(all))
	for i, value := range all {
		texts[i] = string(value.Data)
	}
	return texts
}
