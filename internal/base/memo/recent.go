package memo

import "sync"

// A Recent is a Map that forgets what has not been asked for of late, so it can last as long as the process.
// Its keys must hold all that a value depends on.
type Recent[K comparable, V any] struct {
	// Capacity is the weight of a generation. Up to two are kept.
	Capacity int

	mutex      sync.Mutex
	young, old map[K]func() V
	weight     int
}

// Get returns the value of a key. The weight is in the unit of Capacity.
func (r *Recent[K, V]) Get(key K, weight int, compute func() V) V {
	r.mutex.Lock()
	value := r.young[key]
	if value == nil {
		if value = r.old[key]; value == nil {
			value = sync.OnceValue(compute)
		}
		if r.weight += weight; r.young == nil || r.weight > r.Capacity {
			r.young, r.old, r.weight = map[K]func() V{}, r.young, weight
		}
		r.young[key] = value
	}
	r.mutex.Unlock()
	return value()
}
