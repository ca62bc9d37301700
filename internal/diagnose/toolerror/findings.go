package toolerror

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// findingFor has the finding for each kind of message that names its fault whole, but for Helm's.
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
	message.ConversionFailed: conversionFailed,
	message.DuplicateListItem: func(m message.Message) finding.Finding {
		return rule.InvalidValue.New("a list has %s twice, so it cannot be merged", cmp.Or(strings.TrimSpace(m.Key+" "+m.Value), "one name")).
			WithFix("give it once; in a chart, an extra variable or port often repeats one that the template has")
	},
	message.NamespaceMismatch: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("an object names the namespace %s, and the command names %s", m.Namespace, m.Value).
			WithFix("leave out --namespace, or change the namespace in the manifest")
	},
	message.URLNotRead: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("there is no manifest at %s: %s", m.Path, m.Detail).
			WithFix("use the address of a release's tag: files move on a main branch")
	},
	message.RequestTooLarge: func(message.Message) finding.Finding {
		return rule.InstallerFails.New("an object is larger than the API server takes; under Helm, that is most often the record of the release").
			WithFix("keep large files out of the chart with .helmignore, or install its CRDs apart")
	},
	message.DiscoveryFailed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the API %s/%s is registered and does not answer, so the tool cannot list the cluster's APIs", m.Group, m.Version).
			WithFix("repair its server, or delete its APIService if that was removed: `berth why apiservice/%s.%s`", m.Version, m.Group)
	},
	message.KindNotInScheme: func(m message.Message) finding.Finding {
		if group, _, _ := strings.Cut(m.Version, "/"); strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			return rule.KindMissing(finding.Site{}, "an object cannot be read", m.ObjectKind, m.Version).
				WithFix("install the CRD, and an operator of a release that knows that version, before the object")
		}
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
		if strings.HasPrefix(m.Path, "https://") && strings.Contains(m.Path, "/blob/") {
			return rule.NotAManifest.New("%s is the web page of a file, and not the file", m.Path).WithFix("use its raw address")
		}
		return rule.InvalidYAML.New("%s is not valid YAML: %s", cmp.Or(m.Path, "a file"), m.Detail).
			WithFix("correct it; the line counts from the last ---, and `berth check` on the file points at it")
	},
	message.ClusterUnreachable: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool cannot reach the cluster: %s", m.Detail).
			WithFix("check KUBECONFIG and the context")
	},
	message.LocalFileNotFound: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool finds no %s where it is run", m.Path).
			WithFix("correct the path, which counts from the working directory")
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
	message.PatchTargetNotFound: func(m message.Message) finding.Finding {
		return rule.PatchMatchesNothing.New("a patch is for %s, and the build has no such object", m.Name).
			WithFix("give the patch the kind, name and namespace that the object has in its base")
	},
	message.DuplicateResource: func(m message.Message) finding.Finding {
		return rule.DuplicateObject.New("the kustomization holds %s twice", m.Name).
			WithFix("list it once, and change it with a patch")
	},
	message.KustomizeTooOld: func(message.Message) finding.Finding {
		return rule.InvalidKustomization.New("this kustomize is older than the kustomization, and takes only folders as bases").
			WithFix("use a newer kustomize: the one in kubectl lags behind")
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

func conversionFailed(m message.Message) finding.Finding {
	if unknown, isSkew := message.Find(m.Detail, message.KindNotInScheme); isSkew {
		return rule.VersionSkew.New("the CRD of %s has the version %s, which the operator that converts it does not know yet", m.ObjectKind, unknown.Version).
			WithFix("upgrade the operator, and then its CRDs and objects")
	}
	return rule.WebhookUnreachable.New("the conversion webhook of the CRD of %s does not answer: %s", m.ObjectKind, m.Detail).
		WithFix("have its operator ready before objects of that kind are applied, and see that the CRD's spec.conversion has its Service and CA")
}

// withArticle is empty for a noun that is.
func withArticle(noun string) string {
	if noun == "" {
		return ""
	}
	return "a " + noun
}
