package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// HelmOptions are the flags of "helm upgrade" that decide what it sends, and what it refuses.
type HelmOptions struct {
	Reuse                           helm.Reuse
	ForcesConflicts, TakesOwnership bool
}

// NeedsValues reports whether the upgrade is asked to take those of the release.
func (o HelmOptions) NeedsValues() bool { return o.Reuse != "" && o.Reuse != helm.ResetValues }

// Render returns what a cluster means to the render of a release, which may not be installed yet.
func (o HelmOptions) Render(ctx context.Context, connected *live.Cluster, of record.Release) (*helm.Live, error) {
	history, err := connected.HelmHistory(of)
	if err != nil && o.NeedsValues() {
		return nil, fmt.Errorf("--%s: %w", o.Reuse, err)
	} else if err != nil {
		return nil, nil // the gaps of the cluster say so, and it is not known whether the release exists
	}
	render := &helm.Live{
		KubeVersion: connected.Version, APIVersions: connected.APIVersions(),
		Lookup: func(question helm.Question) ([]byte, error) { return connected.Lookup(ctx, question.Object) },
	}
	deployed := history.Current()
	if deployed == nil {
		return render, nil
	}
	redact.From(ctx).AddObjects(connected.Placed(deployed.Manifest, of.Namespace)...)
	redact.From(ctx).Add(func(secrets *redact.Secrets) { secrets.AddPasswords(deployed.Config) })
	render.Upgrade, err = helm.NewUpgrade(deployed, history.Last().Version+1, o.Reuse)
	return render, err
}

// Upgrade returns how Helm goes on from a history that has a deployed revision.
func (o HelmOptions) Upgrade(connected *live.Cluster, of record.Release, history record.HelmHistory) *simulate.HelmUpgrade {
	return simulate.NewHelmUpgrade(of, connected.Placed(history.Current().Manifest, of.Namespace), history.IsServerSide(), o.ForcesConflicts)
}

// helmReleases returns what source.Options.Live takes. It is nil unless Helm installs on a running cluster.
func (s setting) helmReleases(ctx context.Context) func(namespace, name string) (*helm.Live, error) {
	if s.Live == nil || cmp.Or(s.Installer, simulate.Helm) != simulate.Helm {
		return nil
	}
	return func(namespace, name string) (*helm.Live, error) {
		render, err := s.Helm.Render(ctx, s.Live, record.Release{Namespace: cmp.Or(namespace, metav1.NamespaceDefault), Name: name})
		if render != nil && s.runsOtherVersion() {
			render.KubeVersion, render.APIVersions = "", nil
		}
		return render, err
	}
}

// runsOtherVersion reports whether the running cluster is of another Kubernetes than the one to judge by.
func (s setting) runsOtherVersion() bool {
	running, err := apiserver.ParseVersion(s.Live.Version)
	return err == nil && running.Minor() != s.Version.Minor()
}

// upgrade makes the group of a chart the upgrade of its Helm release, if the cluster has that.
func (s setting) upgrade(g *group) {
	install := g.installs[0]
	install.TakesOver = install.TakesOver || s.Helm.TakesOwnership
	of, at := record.Release{Namespace: install.TargetNamespace(), Name: install.Release}, manifest.Location{File: install.Path}
	if !install.Live.IsUpgrade() {
		if install.Live != nil && s.Helm.NeedsValues() {
			g.findings = append(g.findings, rule.NotChecked.New("there is no Helm release %s, so this is checked as its first install", of).
				InFile(at).WithFix("if it is installed, correct --release or --namespace; berth list -A shows the releases"))
		}
		return
	}
	history, _ := s.Live.HelmHistory(of) // the render has read it
	install.Upgrades(s.Helm.Upgrade(s.Live, of, history))
	g.followDeployed(install, history.Current())
	for _, found := range slices.Concat(blockedBy(history, of), s.unreadableManifest(install.Upgrade)) {
		g.findings = append(g.findings, found.InFile(at))
	}
	if install.Incomplete {
		return
	}
	pruned := install.Upgrade.Pruned(s.Live, install.Objects)
	for _, object := range pruned {
		if len(record.ProtectionsOf(object)) > 0 {
			g.findings = append(g.findings, rule.PrunesData.New("this upgrade deletes %s, and all that it holds", object).About(object, nil).InFile(at).
				WithFix("keep it in the chart, or first annotate it with %s=keep", record.PolicyAnnotation))
		}
	}
	g.env.Pruned = cluster.NewSet(pruned)
}

// blockedBy finds the state of a release from which Helm does not upgrade.
func blockedBy(history record.HelmHistory, of record.Release) []finding.Finding {
	last, current := history.Last(), history.Current()
	switch status := last.Info.Status; {
	case status.IsPending():
		way := fmt.Sprintf("helm uninstall %s -n %s", of.Name, of.Namespace)
		if current != last {
			way = fmt.Sprintf("helm rollback %s %d -n %s", of.Name, current.Version, of.Namespace)
		}
		return []finding.Finding{rule.InstallerFails.New("Helm refuses to upgrade the release %s: its revision %d is %s", of, last.Version, status).
			WithFix("wait if Helm is at work on it; if that was interrupted, run: %s", way)}
	case current == last && (status == common.StatusUninstalling || status == common.StatusUnknown):
		return []finding.Finding{rule.InstallerFails.New("Helm refuses to upgrade the release %s: it is %s, and has no deployed revision", of, status).
			WithFix("finish that with: helm uninstall %s -n %s", of.Name, of.Namespace)}
	}
	return nil
}

// unreadableManifest finds the APIs that Helm needs to read the deployed manifest, whatever the new one has.
func (s setting) unreadableManifest(upgrade *simulate.HelmUpgrade) []finding.Finding {
	var findings []finding.Finding
	isTold := map[string]bool{}
	for _, object := range upgrade.Objects {
		gvk, name := object.GroupVersionKind(), object.GetAPIVersion()+" "+object.GetKind()
		if isTold[name] {
			continue
		}
		isTold[name] = true
		api, isBuiltIn := lifetime.Lookup(gvk)
		switch {
		case s.Live.Lacks(gvk):
			found := rule.MissingCRD.New("Helm cannot upgrade the release %s: its stored manifest has %s, which the cluster does not serve", upgrade.Release, name).
				WithFix("install the CRD again with that version served, or rewrite the stored manifest with the plugin helm-mapkubeapis")
			if isBuiltIn {
				found = rule.RemovedAPI.New("%s", found.Text()).WithFix("rewrite the stored manifest with the plugin helm-mapkubeapis, and then upgrade")
			}
			findings = append(findings, found.About(object, nil))
		case isBuiltIn && api.Until != 0 && api.Until <= s.Version.Minor():
			findings = append(findings, rule.RemovedAPI.New("the stored manifest of the release %s has %s, which Kubernetes 1.%d removes", upgrade.Release, name, api.Until).
				About(object, nil).
				Doubted("from then on, Helm cannot upgrade the release").
				WithFix("upgrade the release before the cluster"))
		}
	}
	return findings
}
