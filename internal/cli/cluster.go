package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	// Kubeconfigs of OIDC users name this provider.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"

	"github.com/berth-dev/berth/internal/cluster/live"
)

// clusterFlags choose a cluster and a user. They have the names that kubectl gives them.
type clusterFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	noReplay   bool
	// loaded, if set, is used in place of the files.
	loaded *kubeContext
}

func (f *clusterFlags) addChoiceTo(command *cobra.Command) {
	command.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` to use")
	command.Flags().StringVar(&f.overrides.CurrentContext, "context", "", "`name` of the kubeconfig context to use")
}

func (f *clusterFlags) addTo(command *cobra.Command) {
	f.addChoiceTo(command)
	flags := command.Flags()
	flags.StringVar(&f.overrides.AuthInfo.Impersonate, "as", "", "`user` to impersonate")
	flags.StringArrayVar(&f.overrides.AuthInfo.ImpersonateGroups, "as-group", nil, "`group` to impersonate; may be repeated")
	flags.StringVar(&f.overrides.Timeout, "request-timeout", "", "`time` to wait for each answer of the cluster")
	flags.BoolVar(&f.noReplay, "no-replay", false, "do not call webhooks to learn which one changes a pod")
}

func (*clusterFlags) isGiven(command *cobra.Command) bool {
	return slices.ContainsFunc([]string{"kubeconfig", "context", "as", "as-group"}, command.Flags().Changed)
}

// A kubeContext is what the kubeconfig and the flags choose.
type kubeContext struct {
	*rest.Config
	name, namespace string
}

func (f *clusterFlags) load() (kubeContext, error) {
	if f.loaded != nil {
		return kubeContext{rest.CopyConfig(f.loaded.Config), f.loaded.name, f.loaded.namespace}, nil
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = f.kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return kubeContext{}, errors.New("there is no kubeconfig: set KUBECONFIG, or name one with --kubeconfig")
	}
	namespace, _, namespaceErr := loader.Namespace()
	raw, rawErr := loader.RawConfig()
	if err = cmp.Or(err, namespaceErr, rawErr); err != nil {
		return kubeContext{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return kubeContext{config, cmp.Or(f.overrides.CurrentContext, raw.CurrentContext, "of this pod"), namespace}, nil
}

// connect also returns the namespace of the context.
func (f *clusterFlags) connect(ctx context.Context) (*live.Cluster, string, error) {
	chosen, err := f.load()
	if err != nil {
		return nil, "", err
	}
	connected, err := live.Connect(ctx, chosen.Config)
	return connected, chosen.namespace, err
}
