package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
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
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "namespace to look in (default: that of the context)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look at the whole cluster")
	flags.StringVarP(&f.selector, "selector", "l", "", "look only at objects with these `labels`")
	flags.StringVar(&f.release, "release", "", "look only at the objects of the Helm release with this `name`")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "`time` after which Berth reports what it has; one request may take a third of it")
	f.cluster.addTo(command)
	command.MarkFlagsMutuallyExclusive("release", "all-namespaces")
	command.MarkFlagsMutuallyExclusive("release", "selector")
}

// A visit is one diagnosis of a running cluster.
type visit struct {
	*live.Cluster
	diagnose.Question
	server *apiserver.Server
	replay bool
}

func (f *scopeFlags) parse(args []string) (labels.Selector, []target, error) {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return nil, nil, fmt.Errorf("--selector: %w", err)
	}
	targets, err := parseTargets(args)
	return selector, targets, err
}

func (f *scopeFlags) visit(ctx context.Context, args []string) (*visit, error) {
	selector, targets, err := f.parse(args)
	switch {
	case err != nil:
		return nil, err
	case f.timeout <= 0:
		return nil, errors.New("--timeout must be above 0")
	case f.release != "" && len(targets) > 0:
		return nil, errors.New("name objects or a release, not both")
	}
	f.cluster.overrides.Timeout = cmp.Or(f.cluster.overrides.Timeout, (f.timeout / 3).String())
	connected, namespace, err := f.cluster.connect(ctx)
	if err != nil {
		return nil, err
	}
	v := &visit{Cluster: connected, replay: !f.cluster.noReplay, Question: diagnose.Question{Namespace: cmp.Or(f.namespace, namespace), Selector: selector, Release: f.release}}
	if f.allNamespaces {
		v.Namespace = ""
	}
	for _, t := range targets {
		kind, isNamespaced, err := connected.KindNamed(t.kind)
		if err != nil {
			return nil, err
		}
		if isNamespaced && t.name != "" && f.allNamespaces {
			return nil, errors.New("an object is named within its namespace: use -n in place of -A")
		}
		key := kube.Key(kind, v.Namespace, t.name)
		if !isNamespaced {
			key.Namespace = ""
		}
		v.Targets = append(v.Targets, key)
	}
	if f.release != "" {
		v.Record = connected.HelmRelease(v.Namespace, f.release)
	}
	version, _ := apiserver.ParseVersion(connected.Version) // for one that Berth does not know, the newest serves
	v.server, err = apiserver.New(version)
	return v, err
}

// A clusterSource is the cluster, or something in front of it.
type clusterSource interface {
	cluster.Observed
	simulate.DryRunner
	webhook.Caller
}

func (v *visit) diagnose(ctx context.Context, from clusterSource) (finding.Result, error) {
	options := diagnose.Options{Observed: from, Server: v.server, DryRunner: from}
	if v.replay {
		options.Caller = from
	}
	result, err := diagnose.Answer(ctx, v.Question, options)
	if gaps := v.Gaps(); errors.Is(err, diagnose.ErrUnseen) && gaps.Err != nil {
		return result, gaps.Err
	} else if errors.Is(err, diagnose.ErrUnseen) && len(gaps.Refused) > 0 {
		return result, fmt.Errorf("%w: this user may not %s", err, finding.List(gaps.Refused))
	}
	return result, err
}

// A target is a kind as the user writes it, and a name unless all of that kind are meant.
type target struct{ kind, name string }

// parseTargets takes kubectl's two forms: "KIND/NAME..." and "KIND NAME...".
func parseTargets(args []string) ([]target, error) {
	var targets []target
	for i, arg := range args {
		kind, name, hasSlash := strings.Cut(arg, "/")
		switch isFirstBare := !strings.Contains(args[0], "/"); {
		case hasSlash == isFirstBare, hasSlash && (kind == "" || name == "" || strings.Contains(name, "/")):
			return nil, fmt.Errorf("%q is not of the form KIND/NAME; give the namespace with -n", arg)
		case hasSlash:
			targets = append(targets, target{kind, name})
		case i > 0:
			targets = append(targets, target{args[0], arg})
		case len(args) == 1:
			targets = append(targets, target{kind: arg})
		}
	}
	return targets, nil
}
