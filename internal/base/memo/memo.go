// Package memo remembers what is costly to work out.
package memo

import (
	"maps"
	"slices"
	"sync"
)

// A Map computes the value of each key once. Its zero value is ready, and safe for concurrent use.
type Map[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() V
}

// Get returns the value of a key. Callers that come while it is computed wait for it.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mutex.Lock()
	if m.values == nil {
		m.values = map[K]func() V{}
	}
	value := m.values[key]
	if value == nil {
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mutex.Unlock()
	return value()
}

// Peek returns the value of a key only if someone has asked for it before.
func (m *Map[K, V]) Peek(key K) (value V, found bool) {
	m.mutex.Lock()
	compute := m.values[key]
	m.mutex.Unlock()
	if compute == nil {
		return value, false
	}
	return compute(), true
}

// Keys returns those that someone has asked for, in no order.
func (m *Map[K, V]) Keys() []K {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Collect(maps.Keys(m.values))
}
