package live

import (
	"net/http"
	"sync"
	"time"
)

// A serverClock learns the cluster's time from the Date of an answer. Ages are then right on a laptop whose clock is not.
type serverClock struct {
	once sync.Once
	skew time.Duration
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (c *serverClock) watch(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		if err == nil {
			c.once.Do(func() {
				// The header has whole seconds.
				if date, err := http.ParseTime(response.Header.Get("Date")); err == nil && time.Until(date).Abs() > 2*time.Second {
					c.skew = time.Until(date)
				}
			})
		}
		return response, err
	})
}

// Now implements cluster.Observed.
func (c *Cluster) Now() time.Time { return time.Now().Add(c.clock.skew) }
