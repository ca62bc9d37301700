package toolerror

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// helmFindings are for Helm's errors about its command, a chart or a release.
var helmFindings = findingTable{
	message.NotOwnedByRelease: func(m message.Message) finding.Finding {
		owner := "another release or to none"
		if m.Value != "" {
			owner = "the release " + m.Value
		}
		return rule.NotOwnedByRelease.New("%s \"%s\" exists already, and belongs to %s", m.ObjectKind, m.Name, owner).
			WithFix("turn it off in the chart's values, delete it, or adopt it with --take-ownership")
	},
	message.KubeVersionMismatch: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("the chart needs Kubernetes %s, and is given %s", m.Limit, m.Version).
			WithFix("use a chart for that version; a constraint needs -0 at its end to admit a version with a suffix, and helm template needs --kube-version")
	},
	message.ChartDependencyMissing: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("the chart's dependencies are not downloaded: %s", m.Detail).
			WithFix("run helm dependency build")
	},
	message.ChartNotDownloaded: func(m message.Message) finding.Finding {
		chart := strings.TrimSpace(cmp.Or(m.Name, "in the version") + " " + m.Version)
		return rule.InstallerFails.New("no repository that Helm knows has the chart %s", chart).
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
	message.ReleaseNeverDeployed: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the release %s has never been installed successfully, so there is nothing to upgrade", m.Name).
			WithFix("uninstall it, and install it again")
	},
	message.ChartMetadataInvalid: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("Chart.yaml is refused: %s", strings.TrimSpace(m.Field+" "+m.Detail)).
			WithFix("correct it, or install the published chart: one in a source tree often has placeholders")
	},
	message.RegistryRefusesChart: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the registry does not give Helm the chart (%s): it has no such name or version, or wants another login", m.Reason).
			WithFix("correct those; run helm registry login or, for a public chart, helm registry logout to drop a login that has expired")
	},
	message.SubchartBroken: func(m message.Message) finding.Finding {
		return rule.InvalidChart.New("the subchart %s of %s is broken: %s", m.Name, m.Value, m.Detail).
			WithFix("put the whole subchart under charts/, as helm dependency build does; a link or a submodule there may lead nowhere")
	},
	message.RepositoryRetired: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("the repository %s has moved", m.Path).
			WithFix("use %s", m.Value)
	},
	message.RepositoryNameTaken: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm has a repository named %s already, with another address", m.Name).
			WithFix("replace it with helm repo add --force-update, or choose another name")
	},
	message.HelmFlagUnknown: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("this Helm is older than the command needs: it does not know %s", m.Name).
			WithFix("upgrade Helm")
	},
	message.TillerOfOtherVersion: func(m message.Message) finding.Finding {
		return rule.InstallerFails.New("Helm is %s, and its Tiller in the cluster is %s", m.Version, m.Used).
			WithFix("run helm init --upgrade, or use a client of the same version")
	},
	message.ChartArchiveMissing: chartArchiveMissing,
}

func chartArchiveMissing(m message.Message) finding.Finding {
	if m.Code != http.StatusNotFound {
		return rule.InstallerFails.New("the server refuses Helm the chart archive %s, with the status %d", m.Path, m.Code).
			WithFix("if it is private, log in, with --pass-credentials if the index is on another host; a public one has probably moved")
	}
	return rule.InstallerFails.New("the chart archive %s is not published there, though an index or the command names it", m.Path).
		WithFix("run helm repo update; if the index still names it, take another version until the publisher has repaired that")
}
