package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/why"
)

// scopeFlags say which objects of which cluster a diagnosis starts from.
type scopeFlags struct {
	cluster       clusterFlags
	namespace     string
	allNamespaces bool
	selector      string
	release       string
	timeout       time.Duration
}

func (f *scopeFlags) addTo(command *cobra.Command) {
	f.addWithTimeout(command, time.Minute, "`time` after which Berth reports what it has; one request may take a third of it")
}

func (f *scopeFlags) addWithTimeout(command *cobra.Command, timeout time.Duration, usage string) {
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "namespace to look in (default: that of the context)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look at the whole cluster")
	flags.StringVarP(&f.selector, "selector", "l", "", "look only at objects with these `labels`")
	flags.StringVar(&f.release, "release", "", "look only at the objects of the release of Helm or Berth with this `name`")
	flags.DurationVar(&f.timeout, "timeout", timeout, usage)
	f.cluster.addTo(command)
	command.MarkFlagsMutuallyExclusive("release", "all-namespaces")
	command.MarkFlagsMutuallyExclusive("release", "selector")
}

// parse leaves the namespace empty unless a flag names one.
func (f *scopeFlags) parse(args []string) (why.Scope, error) {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return why.Scope{}, fmt.Errorf("--selector: %w", err)
	}
	targets, err := why.ParseTargets(args)
	return why.Scope{Namespace: f.namespace, Targets: targets, Selector: selector, Release: f.release}, err
}

// connect returns the cluster, and the scope in it.
func (f *scopeFlags) connect(ctx context.Context, args []string) (why.Cluster, why.Scope, error) {
	scope, err := f.parse(args)
	switch {
	case err != nil:
		return why.Cluster{}, scope, err
	case f.timeout <= 0:
		return why.Cluster{}, scope, errors.New("--timeout must be above 0")
	case f.release != "" && len(scope.Targets) > 0:
		return why.Cluster{}, scope, errors.New("name objects or a release, not both")
	}
	f.cluster.overrides.Timeout = cmp.Or(f.cluster.overrides.Timeout, (f.timeout / 3).String())
	connected, namespace, err := f.cluster.connect(ctx)
	scope.Namespace = cmp.Or(f.namespace, namespace)
	if f.allNamespaces {
		scope.Namespace = ""
	}
	return why.Cluster{Cluster: connected, NoReplay: f.cluster.noReplay}, scope, err
}
