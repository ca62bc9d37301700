package toolerror

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// A findingTable words the kinds of message whose details name their fault.
type findingTable map[message.Kind]func(message.Message) finding.Finding

// applyFindings are for the errors of the API server, and of the tools that apply manifests.
var applyFindings = findingTable{
	message.WrongType:          wrongType,
	message.ValueUnquoted:      valueUnquoted,
	message.VersionNotServed:   versionNotServed,
	message.NullInMap:          nullInMap,
	message.FieldRequired:      fieldRequired,
	message.KindNotInScheme:    kindNotInScheme,
	message.ClusterUnreachable: clusterUnreachable,
	message.NoManifestsInFolder: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the folder %s has no manifests of its own", m.Path).
			WithFix("name the folder that has them, or add --recursive")
	},
	message.MergeKeyMissing: func(m message.Message) finding.Finding {
		found := rule.MissingField.New("an item of a list lacks %s, by which the list is merged", m.Key)
		if m.Key == "protocol" {
			return found.WithFix("give each port protocol: TCP, or leave out --server-side, which needs that before Kubernetes 1.20")
		}
		return found.WithFix("set it; in a chart, a value is probably empty or wrongly indented")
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
	message.DiscoveryFailed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the API %s/%s is registered and does not answer, so the tool cannot list the cluster's APIs", m.Group, m.Version).
			WithFix("repair its server, or delete its APIService if that was removed: `berth why apiservice/%s.%s`", m.Version, m.Group)
	},
	message.InvalidYAML: func(m message.Message) finding.Finding {
		if strings.HasPrefix(m.Path, "https://") && strings.Contains(m.Path, "/blob/") {
			return rule.NotAManifest.New("%s is the web page of a file, and not the file", m.Path).WithFix("use its raw address")
		}
		if message.Says(m.Text, message.TemplateAsYAML) {
			return rule.UnfilledTemplate.New("%s still has a {{ placeholder }}, which YAML reads as a map", cmp.Or(m.Path, "a file")).
				WithFix("render it first, or put that in quotes; Helm does not render a file of values")
		}
		return rule.InvalidYAML.New("%s is not valid YAML: %s", cmp.Or(m.Path, "a file"), m.Detail).
			WithFix("correct it; the line counts from the last ---, and `berth check` on the file points at it")
	},
	message.LocalFileNotFound: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the tool finds no %s where it is run", m.Path).
			WithFix("correct the path, which counts from the working directory")
	},
	message.ExecPluginOutdated: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the kubeconfig asks for %s, which this tool no longer has", m.Version).
			WithFix("upgrade the cloud's command line, and have it write the kubeconfig again")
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
