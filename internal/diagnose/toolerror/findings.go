package toolerror

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// findingFor has the finding for each kind of message that names its fault whole.
var findingFor = map[message.Kind]func(message.Message) finding.Finding{
	message.WrongType: func(m message.Message) finding.Finding {
		return rule.WrongType.New("%s is given as %s, and must be of the type %s", m.Field, cmp.Or(withArticle(m.Value), "something else"), m.Detail).
			WithFix("correct its type or its indentation; a number or true needs quotes to be a string, as with the quote function of a chart")
	},
	message.FieldRequired: func(m message.Message) finding.Finding {
		return rule.MissingField.New("%s lacks the required field %s", m.Path, m.Field).
			WithFix("set it; in a chart, a value is probably empty")
	},
	message.InvalidBase64: func(message.Message) finding.Finding {
		return rule.InvalidValue.New("a value that must be base64 is not").
			WithFix("encode it, or put a Secret's plain text under stringData")
	},
	message.ApplyConflict: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the field %s is managed by %s, and server-side apply does not overwrite it", m.Field, m.User).
			WithFix("leave it out of the manifest, or take it over with --force-conflicts")
	},
	message.DiscoveryFailed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the API %s/%s is registered and does not answer, so the tool cannot list the cluster's APIs", m.Group, m.Version).
			WithFix("repair its server, or delete its APIService if that was removed: `berth why apiservice/%s.%s`", m.Version, m.Group)
	},
	message.KindNotInScheme: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool does not know %s of %s: it is older than the manifest, or that kind is not in its scheme", m.ObjectKind, m.Version).
			WithFix("use a kubectl or an operator that is within one minor release of the cluster")
	},
	message.ClientTooOld: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("kubectl cannot read the cluster's schema, since it is much older than the cluster").
			WithFix("use a kubectl that is within one minor release of the cluster")
	},
	message.NoServerSideApply: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the cluster has no server-side apply: it is older than 1.16, or has that turned off").
			WithFix("upgrade Kubernetes, or apply without --server-side")
	},
	message.NoKubeconfig: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool has no kubeconfig, and falls back on localhost:8080").
			WithFix("set KUBECONFIG; under sudo, it is another user's")
	},
	message.InvalidYAML: func(m message.Message) finding.Finding {
		return rule.InvalidYAML.New("%s is not valid YAML: %s", cmp.Or(m.Path, "a file"), m.Detail).
			WithFix("correct it; the line counts from the last ---, and `berth check` on the file points at it")
	},
	message.ClusterUnreachable: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool cannot reach the cluster: %s", m.Detail).
			WithFix("check KUBECONFIG and the context")
	},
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
			WithFix("give that value the type that the chart's values.yaml has for it; a new version of the chart may have changed its shape")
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
	message.LocalFileNotFound: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool finds no %s where it is run", m.Path).
			WithFix("correct the path, which counts from the working directory")
	},
	message.SetUnparsable: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm cannot read a --set: %s", m.Detail).
			WithFix("escape each comma and each dot of a key with a backslash, or use a file of values")
	},
	message.ExecPluginOutdated: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the kubeconfig asks for %s, which this tool no longer has", m.Version).
			WithFix("upgrade the cloud's command line, and have it write the kubeconfig again")
	},
	message.Unauthenticated: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("the API server does not accept the credentials: they have expired, or are of another cluster").
			WithFix("log in again, or get a new kubeconfig")
	},
	message.AlreadyExists: func(m message.Message) finding.Finding {
		if message.Says(m.Text, message.InHook) {
			return rule.InstallerFails.New("the hook cannot create %s \"%s\": that is left from an earlier attempt", m.Resource, m.Name).
				WithFix("delete it, and give the hook the helm.sh/hook-delete-policy before-hook-creation")
		}
		if len(m.Name) == validation.DNS1123LabelMaxLength {
			return rule.InstallerFails.New("%s \"%s\" exists already; the chart cuts names to 63 characters, which may make two of them equal", m.Resource, m.Name).
				WithFix("use a shorter release name, or a fullnameOverride")
		}
		return rule.InstallerFails.New("%s \"%s\" exists already, from an earlier install or from another that has the same name", m.Resource, m.Name).
			WithFix("delete it or turn it off in this install, or use apply in place of create")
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
	message.PatchTargetNotFound: func(m message.Message) finding.Finding {
		return rule.PatchMatchesNothing.New("a patch is for %s, and the build has no such object", m.Name).
			WithFix("give the patch the kind, name and namespace that the object has in its base")
	},
	message.DuplicateResource: func(m message.Message) finding.Finding {
		return rule.DuplicateObject.New("the kustomization holds %s twice", m.Name).
			WithFix("list it once, and change it with a patch")
	},
	message.FileOutsideRoot: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the kustomization names the file %s, which lies outside of its folder", m.Path).
			WithFix("put a kustomization beside that file, and name its folder")
	},
	message.ResourcePathNotFound: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the kustomization names %s, which does not exist", m.Path).
			WithFix("correct the path, and see that the file is committed")
	},
	message.UnknownKustomizationField: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("kustomize does not know the field %s of a kustomization", m.Field).
			WithFix("correct it; if it is right, use a newer kustomize: the one in kubectl lags behind")
	},
	message.HelmNotEnabled: func(message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the kustomization has helmCharts, which are off by default").
			WithFix("build it with --enable-helm; in Argo CD that goes into kustomize.buildOptions")
	},
	message.SourcePathNotFound: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the path %s is not in the source", m.Path).
			WithFix("correct the path, and see that the branch or the revision has that folder, and that .sourceignore leaves it in")
	},
	message.NotPermittedInProject: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the AppProject %s does not allow the %s", m.Name, m.Detail).
			WithFix("allow it in that project's sourceRepos, destinations or resource lists")
	},
	message.ChartVersionNotFound: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the repository has no chart %s of the version %s", m.Name, m.Version).
			WithFix("correct the chart's name or version")
	},
	message.CheckoutFailed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the source cannot be fetched: %s", m.Detail).
			WithFix("check its URL, its branch and the Secret with its credentials")
	},
}

// withArticle is empty for a noun that is.
func withArticle(noun string) string {
	if noun == "" {
		return ""
	}
	return "a " + noun
}
