// Package diagnose finds the causes of what has failed on a cluster.
//
// Each kind of object has an examiner. It reads the object's status, events and logs, and returns its state, its own causes,
// and edges to what it fails for. The package graph runs each examiner once, and makes one finding of each cause.
// Where a rule of "berth check" predicts the failure that is seen, its finding is the explanation.
package diagnose

import (
	"context"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
)

// Options say what a diagnosis has to go by.
type Options struct {
	Observed cluster.Observed
	Server   *apiserver.Server
	// DryRunner is nil without a running cluster, and Caller also if webhooks are not to be replayed.
	DryRunner simulate.DryRunner
	Caller    webhook.Caller
	// Releases is nil where no records can be read.
	Releases cluster.Releases

	// SkipsReadyPods leaves the logs of ready pods unread, unless a fault leads to them.
	SkipsReadyPods bool
	// IsSuspected means that the user has picked the subjects, so that one which looks healthy gets a closer look.
	IsSuspected bool
	// IsExcerpt means that someone has picked what to show, as in a bug report. An error that is shown once may then go on.
	IsExcerpt bool
	// PodsMayGo means that a rollback may follow, so a finding must not send the user to a pod.
	PodsMayGo bool
}

// A Diagnoser diagnoses one moment of a cluster. It is safe for concurrent use.
type Diagnoser struct {
	Options
	caches
	secrets *redact.Cluster
}

// New returns a diagnoser for objects of one namespace, or of all if that is empty.
func New(options Options, namespace string) *Diagnoser {
	definitions, _ := options.Observed.List(kube.CRD, "")
	options.Server = options.Server.With(definitions)
	return &Diagnoser{Options: options, secrets: redact.NewCluster(options.Observed, namespace)}
}

// Diagnose examines some objects. It returns one finding for each cause, the likeliest root cause first.
func (d *Diagnoser) Diagnose(ctx context.Context, objects []*manifest.Object) finding.Result {
	subjects := d.examiner(ctx).subjectsOf(objects)
	return d.conclude(examineAll(ctx, subjects), subjects)
}

// A subject is a node to report on. One that stands for a text, such as a lone log, has no reference.
type subject struct {
	graph.Node
	ref manifest.Ref
}

func (e examiner) subjectsOf(objects []*manifest.Object) []subject {
	subjects := make([]subject, len(objects))
	for i, object := range objects {
		subjects[i] = subject{e.nodeOf(object), object.Ref()}
	}
	return subjects
}

func examineAll(ctx context.Context, subjects []subject) *graph.Graph {
	nodes := make([]graph.Node, len(subjects))
	for i, s := range subjects {
		nodes[i] = s.Node
	}
	return graph.Examine(ctx, nodes)
}

func (d *Diagnoser) conclude(examined *graph.Graph, subjects []subject) finding.Result {
	reported := make([]graph.Subject, len(subjects))
	for i, s := range subjects {
		reported[i] = graph.Subject{ID: s.ID, Ref: s.ref}
	}
	result := examined.Conclude(reported, deadlock)
	result.Findings = each(result.Findings, d.withWhatToEdit)
	result.Counts.Objects = len(result.Subjects)
	return result
}

// deadlock words objects that wait for each other.
func deadlock(sites []finding.Site) finding.Finding {
	var names []string
	isNamed := map[manifest.Key]bool{}
	for _, site := range sites {
		if key := site.Object.Key(); !isNamed[key] {
			isNamed[key], names = true, append(names, key.Name)
		}
	}
	first := slices.MinFunc(sites, func(a, b finding.Site) int { return strings.Compare(a.Owner(), b.Owner()) })
	found := rule.Cycle(sites[0], names).Confirmed().For(finding.Target{Object: first.Object.Key()})
	if !kube.IsWorkload(sites[0].Object.GroupKind()) && sites[0].Object.GroupKind() != kube.Pod {
		return found
	}
	if len(names) == 1 {
		return found.During(finding.Start).Doubted("its pods may fail for another reason, and only then miss each other").
			WithFix("if its pods must find each other before they are ready, set publishNotReadyAddresses: true on their Service")
	}
	return found.During(finding.Start).WithFix("let one of them start without the other, and try again in the background")
}

// maxRequests is how many look-ups of one examiner run side by side.
const maxRequests = 16

// each works on items side by side, since most of the work is waiting for the cluster.
func each[Item, Result any](items []Item, work func(Item) Result) []Result {
	return parallel.MapN(maxRequests, items, work)
}

// where returns the items for which something holds, in a new slice.
func where[S ~[]Item, Item any](items S, holds func(Item) bool) S {
	var kept S
	for _, item := range items {
		if holds(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
