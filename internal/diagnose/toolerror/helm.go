package toolerror

import (
	"cmp"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// helmFindingFor has the finding for each of Helm's own errors.
var helmFindingFor = map[message.Kind]func(message.Message) finding.Finding{
	message.NotOwnedByRelease: func(m message.Message) finding.Finding {
		owner := "another release or to none"
		if m.Value != "" {
			owner = "the release " + m.Value
		}
		return rule.NotOwnedByRelease.New("%s \"%s\" exists already, and belongs to %s", m.ObjectKind, m.Name, owner).
			WithFix("turn it off in the chart's values, delete it, or adopt it with --take-ownership")
	},
	message.TemplateNilPointer: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("%s reads %s, and the value above that is not set", m.Path, m.Field).
			WithFix("set that value; after helm upgrade --reuse-values, the new chart's defaults are missing, which --reset-then-reuse-values avoids")
	},
	message.ChartRefusesValues: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the chart refuses its values at %s: %s", m.Path, m.Detail).
			WithFix("change the values as the message asks")
	},
	message.TemplateUnparsable: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the template %s cannot be read: %s", m.Path, m.Detail).
			WithFix("correct it; if the chart works for others, it needs a newer Helm")
	},
	message.TemplateFailed: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("%s fails at %s: %s", m.Path, m.Field, m.Detail).
			WithFix("give that value the type that the chart's values.yaml has for it; a new version of the chart may have changed its shape; " +
				"if the values are right, the template has lost its scope in a range, a with or an include")
	},
	message.RenderedInvalidYAML: func(m message.Message) finding.Finding {
		return rule.InvalidYAML.New("%s renders broken YAML: %s", m.Path, m.Detail).
			WithFix("that line is one of the rendered text: `berth check` on the chart, with the same values, points at the template's")
	},
	message.ValuesBreakSchema: func(m message.Message) finding.Finding {
		return rule.ValueBreaksSchema.New("the values do not fit the chart's schema: %s", m.Detail).
			WithFix("correct those values")
	},
	message.KubeVersionMismatch: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("the chart needs Kubernetes %s, and is given %s", m.Limit, m.Version).
			WithFix("use a chart for that version; a constraint needs -0 at its end to admit a version with a suffix, and helm template needs --kube-version")
	},
	message.ChartDependencyMissing: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("the chart's dependencies are not downloaded: %s", m.Detail).
			WithFix("run helm dependency build")
	},
	message.HelmTooOld: func(m message.Message) finding.Finding {
		lacked := "what its templates use"
		if m.Name != "" {
			lacked = "the function " + m.Name
		}
		return rule.TemplateFails.New("this Helm is probably older than the chart needs: it does not know %s", lacked).
			WithFix("upgrade Helm, or the tool that embeds it; in a chart of your own, look for a slip at that line")
	},
	message.ChartNotDownloaded: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("no repository that Helm knows has the chart %s", strings.TrimSpace(m.Name+" "+m.Version)).
			WithFix("compare the name and the version with `helm repo update && helm search repo --versions`; the chart may have moved")
	},
	message.RepositoryNotAdded: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm does not have the repository %s", cmp.Or(m.Name, "in its cache")).
			WithFix("run helm repo add and helm repo update; for a local chart, start its path with ./")
	},
	message.RepositoryInvalid: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm gets no index of charts from %s: %s", m.Path, m.Detail).
			WithFix("check the address, which may have moved or need oci://, and the proxy, the CA and the login")
	},
	message.SetUnparsable: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm cannot read a --set: %s", m.Detail).
			WithFix("escape each comma and each dot of a key with a backslash, or use a file of values")
	},
	message.ReleasePending: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the release is still marked as pending: another Helm is at work on it, or one was interrupted").
			WithFix("if none is at work, roll it back; uninstall it if that is its first revision")
	},
	message.ReleaseNameInUse: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("a release of that name exists already, perhaps a failed one").
			WithFix("use helm upgrade --install, or uninstall it; helm list --all shows it")
	},
	message.ReleaseNeverDeployed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the release %s has never been installed successfully, so there is nothing to upgrade", m.Name).
			WithFix("uninstall it, and install it again")
	},
	message.DefineMissing: func(m message.Message) finding.Finding {
		return rule.TemplateFails.New("the chart includes the template %q, which nothing defines", m.Name).
			WithFix("run helm dependency update; two subcharts may bring different versions of one library chart, of which Helm uses one")
	},
	message.RenderedKeyTwice: func(m message.Message) finding.Finding {
		return rule.InvalidYAML.New("the chart renders the key %q twice in one map, which a post-renderer such as Flux's refuses", m.Key).
			WithFix("take that label or annotation out of the values if the template sets it too")
	},
	message.ChartReferenceInvalid: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm cannot tell where the chart is from").
			WithFix("name it as REPOSITORY/CHART, as oci://… or by a path that starts with ./, after the name of the release")
	},
	message.OtherHelmSyntax: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the command or the Helm is that of Helm 2, and the other is newer").
			WithFix("use Helm 3 or later, with the release's name before the chart: helm install NAME CHART")
	},
	message.NotAChart: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("what Helm has fetched is no chart: it may be a container image, or a page of a repository that has moved").
			WithFix("use the address of the chart itself")
	},
	message.ChartMetadataInvalid: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("Chart.yaml is refused: %s", strings.TrimSpace(m.Field+" "+m.Detail)).
			WithFix("correct it, or install the published chart: one in a source tree often has placeholders")
	},
	message.RegistryRefusesChart: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the registry does not give Helm the chart (%s): it has no such name or version, or wants another login", m.Reason).
			WithFix("correct those; run helm registry login or, for a public chart, helm registry logout to drop a login that has expired")
	},
	message.ReleaseNameInvalid: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the name of the release is not valid").
			WithFix("use at most 53 lower-case letters, digits and hyphens")
	},
}
