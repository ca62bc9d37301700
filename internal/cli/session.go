package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/source/addon"
)

// releaseFlags are those of the commands on releases. Each command adds the ones that it takes.
type releaseFlags struct {
	cluster    clusterFlags
	output     outputFlags
	namespace  string
	options    release.Options
	alsoDelete []string
}

func (f *releaseFlags) addTo(command *cobra.Command) {
	command.Flags().SortFlags = false
	command.Flags().StringVarP(&f.namespace, "namespace", "n", "", "namespace of the release (default: that of the context)")
	f.cluster.addTo(command)
}

const defaultTimeout = 5 * time.Minute

func (f *releaseFlags) addWait(command *cobra.Command) {
	command.Flags().BoolVar(&f.options.Wait, "wait", true, "wait for the objects; hooks are always waited for")
	command.Flags().DurationVar(&f.options.Timeout, "timeout", defaultTimeout, "`time` for each hook, for the rollout, and for a rollback after it")
}

func (f *releaseFlags) addAlsoDelete(command *cobra.Command) {
	command.Flags().StringSliceVar(&f.alsoDelete, "also-delete", nil, "`sorts` of objects to delete that are otherwise kept: namespaces, crds, claims, adopted, secrets")
}

func (f *releaseFlags) addTakeOwnership(command *cobra.Command) {
	command.Flags().BoolVar(&f.options.TakeOwnership, "take-ownership", false, "take over a release, or objects, that belong to someone else")
}

// A session is one command's connection to a cluster, for one release.
type session struct {
	*release.Manager
	release  record.Release
	narrator *narrator
	context  string
}

// open connects for the release that the first argument names, if there is one.
func (f *releaseFlags) open(command *cobra.Command, args []string) (*session, error) {
	if err := f.validate(command, args); err != nil {
		return nil, err
	}
	chosen, err := f.cluster.load()
	if err != nil {
		return nil, err
	}
	s := &session{release: record.Release{Namespace: cmp.Or(f.namespace, chosen.namespace)}, narrator: newNarrator(command), context: chosen.name}
	if len(args) > 0 {
		s.release.Name = releaseNamed(args[0])
	}
	if s.Manager, err = release.NewManager(chosen.Config, nil, s.narrator); err != nil {
		return nil, err
	}
	s.Replay = !f.cluster.noReplay
	return s, nil
}

// releaseNamed also takes the resource that keeps a release, as KIND/NAME.
func releaseNamed(argument string) string {
	if kind, name, isResource := strings.Cut(argument, "/"); isResource && kind != "" && kind != "." && name != "" {
		return addon.ReleaseName(kind, name)
	}
	return argument
}

func (f *releaseFlags) validate(command *cobra.Command, args []string) error {
	for _, word := range f.alsoDelete {
		var sort record.Protection
		if err := (choice[record.Protection]{&sort, record.Protections}).Set(strings.TrimSpace(word)); err != nil {
			return fmt.Errorf("--also-delete: %w", err)
		}
		f.options.AlsoDelete = append(f.options.AlsoDelete, sort)
	}
	if len(args) > 0 && !record.IsName(releaseNamed(args[0])) {
		return fmt.Errorf("%q is not the name of a release: up to %d lower-case letters, digits and '-'", args[0], record.LongestName)
	}
	if command.Flags().Changed("timeout") && f.options.Timeout <= 0 {
		return errors.New("--timeout must be above 0")
	}
	return validateNamespace(f.namespace)
}

func (s *session) announce(verb string) {
	s.narrator.Step(fmt.Sprintf("%s %s in the namespace %s of the context %s", verb, s.release.Name, s.release.Namespace, s.context))
}

// conclude reports how a run has ended, also one that an error has ended.
func (f *releaseFlags) conclude(command *cobra.Command, outcome release.Outcome, failure error) error {
	var err error
	if outcome.Summary != "" || len(outcome.Findings) > 0 {
		err = f.output.writeWith(command, finding.Result{Findings: outcome.Findings}, report.LedgerOf(outcome))
	}
	if failure != nil && command.Context().Err() != nil {
		return errors.New("interrupted")
	}
	return cmp.Or(failure, err)
}
