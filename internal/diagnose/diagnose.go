// Package diagnose walks from a symptom to its cause.
//
// Each kind of object has a function that examines it. That reads the object's
// state, events and logs, and either names a cause or examines what the object
// waits for. Where a rule of "berth check" predicts the failure that is seen,
// its finding is the explanation.
package diagnose

import (
	"context"
	"runtime"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
)

// Options say what a diagnosis has to go by.
type Options struct {
	Observed cluster.Observed
	Server   *apiserver.Server
	// DryRunner is nil without a running cluster, and Caller also if webhooks are not to be replayed.
	DryRunner simulate.DryRunner
	Caller    webhook.Caller
	// SkipsReadyPods leaves the logs of ready pods unread, unless a fault leads to them.
	SkipsReadyPods bool
}

// A Doctor diagnoses one moment of a cluster. It is safe for concurrent use.
type Doctor struct {
	Options
	memos
	secrets *redact.Cluster
}

// New returns a doctor for objects of one namespace, or of all if that is empty.
func New(options Options, namespace string) *Doctor {
	definitions, _ := options.Observed.List(kube.CRD, "")
	options.Server = options.Server.With(definitions)
	return &Doctor{Options: options, secrets: redact.NewCluster(options.Observed, namespace)}
}

// Diagnose examines some objects. Its findings have one cause each, the deepest and surest first.
func (d *Doctor) Diagnose(ctx context.Context, subjects []*manifest.Object) finding.Result {
	q := inquiry{Doctor: d, ctx: ctx, isAsked: len(subjects) == 1}
	return d.conclude(subjects, each(subjects, q.examine))
}

// each works on items side by side, since most of the work is waiting for the cluster.
func each[Item, Result any](items []Item, work func(Item) Result) []Result {
	return parallel.MapN(max(16, runtime.GOMAXPROCS(0)), items, work)
}
