// Package lifetime says in which Kubernetes releases each built-in API and field exists.
//
// Releases are named by their minor version: 34 is Kubernetes 1.34. The tables
// come from the OpenAPI document of each release, and "make lifetimes" rewrites
// them. They are sorted, static data, and cost nothing at start-up.
package lifetime

// The releases that the tables cover.
const (
	Oldest = 16
	Newest = 37
)

// A Span is a run of releases. The zero Span is all of them.
type Span struct {
	// Since is the first release in the span, or 0 if that is Oldest or earlier.
	Since int
	// Until is the first release after the span, or 0 if Newest is in it.
	Until int
}

// Has reports whether a release is in the span.
func (s Span) Has(minor int) bool {
	return minor >= s.Since && (s.Until == 0 || minor < s.Until)
}
