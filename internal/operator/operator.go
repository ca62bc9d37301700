// Package operator keeps the releases that Addons and the objects of AddonKinds ask for.
// It decides when to run, and writes down how a run has ended. The runs are those of "berth apply".
package operator

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	controllerruntime "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/source/channel"
)

// name is that of the operator's Deployment, account and lease, and the author of its events.
const name = "berth-operator"

// Options are the operator's flags.
type Options struct {
	// LeaseNamespace is empty to run without leader election.
	LeaseNamespace                string
	MetricsAddress, HealthAddress string
	// ClusterDomain is by default the one that this pod searches.
	ClusterDomain string
	Allowed       AllowedSources
	Log           logr.Logger
}

// An operator is what all reconcilers share.
type operator struct {
	manager.Manager
	// api has no cache: a run starts from what is there now, and the caches hold only metadata.
	api     client.Client
	events  events.EventRecorder
	allowed AllowedSources
	facts   channel.Facts
	starts  slots
	metrics metrics
}

// Run works until the context ends.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	controllerruntime.SetLogger(options.Log)
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = -1, name // the API server's own fairness sets the pace
	facts, err := readFacts(ctx, config, options.ClusterDomain)
	if err != nil {
		return err
	}
	o := &operator{allowed: options.Allowed, facts: facts, starts: newSlots(), metrics: newMetrics()}
	o.Manager, err = manager.New(config, manager.Options{
		Cache:                  cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                metricsserver.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress: options.HealthAddress,

		LeaderElection:                options.LeaseNamespace != "",
		LeaderElectionNamespace:       options.LeaseNamespace,
		LeaderElectionID:              name,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	if o.api, err = client.New(config, client.Options{HTTPClient: o.GetHTTPClient(), Mapper: o.GetRESTMapper()}); err != nil {
		return err
	}
	o.events = o.GetEventRecorder(name)
	addons, err := o.newAddonController(nil)
	if err != nil {
		return err
	}
	if err := errors.Join(o.Add(addons), o.addKindController(), o.AddHealthzCheck("ping", healthz.Ping), o.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return o.Start(ctx)
}

var searchedDomain = regexp.MustCompile(`(?m)^search\b.* svc\.([\w.-]*\w)`)

// readFacts asks once for all accounts, which may not read where they stand.
func readFacts(ctx context.Context, config *rest.Config, domain string) (channel.Facts, error) {
	view, err := live.Connect(ctx, config)
	if err != nil {
		return channel.Facts{}, err
	}
	resolver, _ := os.ReadFile("/etc/resolv.conf") // outside a pod, it names no cluster anyway
	if match := searchedDomain.FindSubmatch(resolver); match != nil && domain == "" {
		domain = string(match[1])
	}
	facts := channel.FactsOf(view)
	facts.DNSDomain = cmp.Or(domain, facts.DNSDomain)
	return facts, view.Gaps().Err
}
