package memo

import (
	"slices"
	"testing"
)

func TestRecentKeepsWhatIsInUse(t *testing.T) {
	recent := Recent[string, string]{Capacity: 2}
	var computed []string
	for _, key := range []string{"hot", "a", "hot", "b", "hot", "c", "hot", "d", "hot", "a"} {
		value := recent.Get(key, 1, func() string {
			computed = append(computed, key)
			return key + "!"
		})
		if value != key+"!" {
			t.Errorf("got %q for %q", value, key)
		}
	}
	if want := []string{"hot", "a", "b", "c", "d", "a"}; !slices.Equal(computed, want) {
		t.Errorf("computed %v, want %v", computed, want)
	}
}
