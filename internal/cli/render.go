package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rendered"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/source/helm"
)

type renderFlags struct {
	checkFlags
	selection    rendered.Selection
	format       report.Format
	showsSecrets bool
	skipsHooks   bool
	writesCI     bool
}

func newRender() *cobra.Command {
	f := renderFlags{format: report.YAML}
	command := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print the objects that would be applied",
		Long: `Print the objects of all that "berth check" reads: manifests, Helm charts, kustomizations, helmfiles, and what Flux and
Argo CD would deploy. Secrets are hidden, so output that is to be applied needs --show-secrets.

The exit status is 0 if all was rendered, 1 if something could not be, and 2 if Berth could not do its job.`,
		Example: `  berth render ./chart -f production.yaml -n edge
  berth render -o name
  berth render ./chart --explore --write-ci
  berth render --only-cluster clusters/production --only-install HelmRelease/web
  berth render --only-object deployment/web`,
		RunE: f.run,
	}
	f.addInputTo(command)
	f.helm.addTo(command)
	addSelection(command, &f.selection)
	command.Flags().BoolVar(&f.showsSecrets, "show-secrets", false, "print secrets, and let charts make real random values")
	command.Flags().BoolVar(&f.skipsHooks, "no-hooks", false, "leave out hooks and tests")
	f.explore.addTo(command, "in place of the objects, print the values that show each bug of a chart")
	command.Flags().BoolVar(&f.writesCI, "write-ci", false, "with --explore, write those values into the chart's ci/")
	addChoice(command, &f.format, report.ObjectFormats, "output", "o", "format of the objects")
	return command
}

func addSelection(command *cobra.Command, selection *rendered.Selection) {
	flags := command.Flags()
	flags.StringSliceVar(&selection.Clusters, "only-cluster", nil, "take only the cluster with this `name`; * matches any text")
	flags.StringSliceVar(&selection.Installs, "only-install", nil, "take only the install with this `name` or path, such as web or HelmRelease/shop/web")
	flags.StringSliceVar(&selection.Objects, "only-object", nil, "take only these objects: `KIND`, KIND/NAME or KIND/NAMESPACE/NAME")
}

func (f *renderFlags) run(command *cobra.Command, arguments []string) error {
	if f.explore.isOn {
		return f.runExplore(command, arguments)
	} else if f.writesCI {
		return errors.New("--write-ci needs --explore")
	}
	ctx := command.Context()
	if f.showsSecrets {
		ctx = helm.WithRandomness(ctx, helm.Real)
	}
	var installs []*rendered.Install
	var result finding.Result
	err := f.withOptions(command, arguments, func(options check.Options) (err error) {
		installs, result, err = check.Render(ctx, options, f.selection)
		return err
	})
	if err != nil {
		return err
	}
	remarks := f.prepare(ctx, installs)
	if err := report.WriteObjects(command.OutOrStdout(), installs, f.format); err != nil {
		return err
	}
	if err := report.WriteFindings(command.ErrOrStderr(), redact.Value(redact.From(ctx), result.Findings), styleFor(command.ErrOrStderr())); err != nil {
		return err
	}
	for _, remark := range remarks {
		command.PrintErrln(remark)
	}
	if result.Reaches(finding.Error) || slices.ContainsFunc(installs, func(install *rendered.Install) bool { return install.Incomplete }) {
		return errFindings
	}
	return nil
}

// prepare takes out of the installs what is not to be printed, and says where the output is not what would be applied.
func (f *renderFlags) prepare(ctx context.Context, installs []*rendered.Install) (remarks []string) {
	hidden, unknown, redactor := 0, 0, redact.From(ctx)
	for _, install := range installs {
		if f.skipsHooks {
			install.Objects = slices.DeleteFunc(install.Objects, func(object *manifest.Object) bool {
				return object.Phase != manifest.PhaseMain && object.Phase != manifest.PhaseCRDs
			})
		}
		contents := parallel.Map(install.Objects, func(object *manifest.Object) map[string]any {
			if f.showsSecrets {
				return object.Object
			}
			return redactor.Manifest(object)
		})
		for i, object := range install.Objects {
			if object.Find(nil, func(text string) bool { return strings.Contains(text, rendered.Unknown) }) != nil {
				unknown++
			}
			if !reflect.DeepEqual(object.Object, contents[i]) {
				hidden++
			}
			object.Object = contents[i]
		}
	}
	if hidden > 0 && f.format != report.Names {
		remarks = append(remarks, "Secrets are hidden in "+finding.Plural(hidden, "object")+". To apply the output, add --show-secrets.")
	}
	if unknown > 0 && f.format != report.Names {
		remarks = append(remarks, "In "+finding.Plural(unknown, "object")+", "+rendered.Unknown+" stands for a variable that is secret or not set.")
	}
	return remarks
}

func styleFor(out io.Writer) report.Options {
	return report.Options{Palette: report.Palette{Enabled: isTerminal(out) && os.Getenv("NO_COLOR") == ""}, Width: widthOf(out)}
}
