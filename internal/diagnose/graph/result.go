package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Result is how a node fares, and why. The zero value is silent: it says nothing, and gives way to any other.
//
// The methods return a changed copy, so that they chain.
type Result struct {
	State finding.State
	// Summary follows the name of the object in a sentence. WaitsFor is a sentence of its own, for a node that is starting.
	Summary, WaitsFor string

	// causes are the node's own. Those of other nodes are behind the edges.
	causes []finding.Finding
	edges  []edge
	// best is the surest of all those causes, or nil.
	best *finding.Finding
	// isCyclic means that one of the edges may lead back to the node.
	isCyclic bool
}

// An edge leads to a node for whose causes another fails.
type edge struct {
	to       ID
	relation Relation
	site     finding.Site
	// via are the links of a chain that lie between the two.
	via []finding.Link
	// remarks go onto each cause behind the edge.
	remarks []string
	// isDoubted makes those causes warnings.
	isDoubted bool
}

// Healthy returns the result for a node that works. The text is its summary.
func Healthy(format string, args ...any) Result {
	return Result{State: finding.Healthy}.Saying(format, args...)
}

// Starting returns the result for a node that waits for something which should come. The text is a sentence that says for what.
func Starting(format string, args ...any) Result {
	return Result{State: finding.Starting, WaitsFor: fmt.Sprintf(format, args...)}
}

// Unknown is the result for a node of which too little can be seen.
func Unknown() Result { return Result{State: finding.Unknown} }

// Because returns a node that fails for some causes. It is only unknown if none is an error, and silent without any.
func Because(causes ...finding.Finding) Result {
	results := make([]Result, len(causes))
	for i, cause := range causes {
		results[i] = Result{State: finding.Unknown, causes: []finding.Finding{cause}, best: &cause}
		if cause.Severity == finding.Error {
			results[i].State = finding.Failing
		}
	}
	return All(results)
}

func (d Dependency) edge() []edge { return []edge{{to: d.ID, relation: d.Relation, site: d.Site}} }

// reachedBy returns a result as another node sees it.
func (r Result) reachedBy(dependency Dependency) Result {
	seen := Result{State: r.State, WaitsFor: r.WaitsFor, best: r.best, isCyclic: r.isCyclic}
	if r.HasCause() {
		seen.edges = dependency.edge()
	}
	return seen
}

// inCycle returns the result for a dependency that waits for its dependent. If that blocks both, the edge stays,
// and the node fails either for the cycle or for whatever the other turns out to fail for.
func inCycle(dependency Dependency) Result {
	if !dependency.Relation.blocks() {
		return Unknown()
	}
	return Result{State: finding.Failing, edges: dependency.edge(), isCyclic: true}
}

// IsSilent reports whether the result says nothing.
func (r Result) IsSilent() bool { return r.State == "" }

// IsFailing reports whether an error is among the causes.
func (r Result) IsFailing() bool { return r.State == finding.Failing }

// IsFine reports whether nothing speaks against the node.
func (r Result) IsFine() bool { return r.State == finding.Healthy || r.IsSilent() }

// HasCause reports whether the result leads to a finding.
func (r Result) HasCause() bool { return r.best != nil || r.isCyclic }

// OnlyCycles reports whether the node fails for nothing but a dependency that leads back to it.
func (r Result) OnlyCycles() bool { return r.best == nil && r.isCyclic }

// Best returns the surest cause that the result leads to.
func (r Result) Best() (finding.Finding, bool) {
	if r.best == nil {
		return finding.Finding{}, false
	}
	return *r.best, true
}

// IsNamed reports whether the node fails for a cause that is more than a symptom.
func (r Result) IsNamed() bool {
	return r.IsFailing() && r.best != nil && r.best.Confidence > finding.SymptomOnly
}

// FailsForAnother reports whether the node fails for the cause of a dependency.
func (r Result) FailsForAnother() bool { return r.IsFailing() && r.best != nil && len(r.edges) > 0 }

// IsConfirmed reports whether the cluster shows the cause too: as an object that fails, or as one that is not as it should be.
func (r Result) IsConfirmed() bool {
	return r.FailsForAnother() || r.IsFailing() && r.best != nil && r.best.Confidence == finding.Confirmed
}

// Likeliest picks among explanations of one failure: the first that leads to a failing dependency,
// or else the first that is confirmed in another way, or else the first that is an error, or else the first of all.
func Likeliest(results []Result) Result {
	if len(results) == 0 {
		return Result{}
	}
	return slices.MinFunc(results, func(a, b Result) int {
		return cmp.Or(
			trueFirst(a.FailsForAnother(), b.FailsForAnother()),
			trueFirst(a.IsConfirmed(), b.IsConfirmed()),
			trueFirst(a.hasError(), b.hasError()),
		)
	})
}

func (r Result) hasError() bool {
	best, hasCause := r.Best()
	return hasCause && best.Severity == finding.Error
}

// Saying sets the summary.
func (r Result) Saying(format string, args ...any) Result {
	r.Summary = fmt.Sprintf(format, args...)
	return r
}

// OrSaying sets the summary, unless there is one.
func (r Result) OrSaying(format string, args ...any) Result {
	r.Summary = cmp.Or(r.Summary, fmt.Sprintf(format, args...))
	return r
}

// And has the worse of two states, and the causes of both.
func (r Result) And(other Result) Result { return All([]Result{r, other}) }

// All is And for any number of results.
func All(results []Result) Result {
	var sum Result
	for i, r := range results {
		if i == 0 || slices.Index(finding.States, r.State) > slices.Index(finding.States, sum.State) {
			sum.State, sum.Summary = r.State, cmp.Or(r.Summary, sum.Summary)
		}
		if sum.best == nil || r.best != nil && bySureness(*r.best, *sum.best) < 0 {
			sum.best = r.best
		}
		sum.WaitsFor = cmp.Or(sum.WaitsFor, r.WaitsFor)
		sum.causes = append(sum.causes, r.causes...)
		sum.edges = append(sum.edges, r.edges...)
		sum.isCyclic = sum.isCyclic || r.isCyclic
	}
	return sum
}

// Or asks for the next explanation only if this one is silent.
func (r Result) Or(next func() Result) Result {
	if r.IsSilent() {
		return next()
	}
	return r
}

// Via puts an object at the head of the chain to each cause. The summary follows its name.
func (r Result) Via(object manifest.Ref, summary string) Result {
	link := finding.Link{Object: object, Message: summary}
	r.causes, r.edges = slices.Clone(r.causes), slices.Clone(r.edges)
	for i := range r.causes {
		r.causes[i].Chain = append([]finding.Link{link}, r.causes[i].Chain...)
	}
	for i := range r.edges {
		r.edges[i].via = append([]finding.Link{link}, r.edges[i].via...)
	}
	return r
}

// Of is Via with the result's own summary, if it has one.
func (r Result) Of(object manifest.Ref) Result {
	if r.Summary == "" {
		return r
	}
	return r.Via(object, r.Summary)
}

// WithOwn changes the causes that the node itself has, and none that are further down a chain.
func (r Result) WithOwn(change func(finding.Finding) finding.Finding) Result {
	r.causes = slices.Clone(r.causes)
	for i, cause := range r.causes {
		if len(cause.Chain) == 0 {
			r.causes[i] = change(cause)
		}
	}
	return r
}

// WithRemark adds a remark to every cause.
func (r Result) WithRemark(format string, args ...any) Result {
	remark := fmt.Sprintf(format, args...)
	r.causes, r.edges = slices.Clone(r.causes), slices.Clone(r.edges)
	for i := range r.causes {
		r.causes[i] = r.causes[i].WithRemark("%s", remark)
	}
	for i := range r.edges {
		r.edges[i].remarks = append(slices.Clip(r.edges[i].remarks), remark)
	}
	return r
}

// Doubted makes each error a warning, and says why.
func (r Result) Doubted(reason string) Result {
	if !r.IsFailing() {
		return r
	}
	r = r.WithRemark("%s", reason)
	r.State = finding.Unknown
	for i := range r.causes {
		r.causes[i].Severity = finding.Warning
	}
	for i := range r.edges {
		r.edges[i].isDoubted = true
	}
	if r.best != nil {
		r.best = new(r.best.As(finding.Warning))
	}
	return r
}
