//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/release/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release/record"
)

// An upgrade is one of testdata/upgrades.yaml, which explains the fields.
type upgrade struct {
	Name                           string
	Chart, Templates, Values, CRDs string
	Before, Between                string
	Install, Upgrade, Helm4        []string
	StoredStatus                   common.Status
	StoredManifest                 string
	RefusedBy                      []int
	Rule                           string
	Unknowable                     string
}

// upgradesAtOnce keeps the runs of Helm and Berth within the memory of a small machine.
const upgradesAtOnce = 6

// TestAgreesWithHelmUpgrade checks each upgrade, and then has Helm make it.
func TestAgreesWithHelmUpgrade(t *testing.T) {
	c := connect(t)
	var upgrades []upgrade
	must(t, yaml.UnmarshalStrict([]byte(fixture(t, "upgrades.yaml", "NAMESPACE")), &upgrades))
	slots := make(chan struct{}, upgradesAtOnce)
	for major, variable := range map[int]string{3: "E2E_HELM3", 4: "E2E_HELM4"} {
		for _, u := range upgrades {
			t.Run(variable+"/"+u.Name, func(t *testing.T) {
				helm := helmProgram(t, variable)
				t.Parallel()
				slots <- struct{}{}
				defer func() { <-slots }()
				c.compareUpgrade(t, u, helm, major)
			})
		}
	}
}

func (c *cluster) compareUpgrade(t *testing.T, u upgrade, helm string, major int) {
	t.Helper()
	namespace, folder := c.newNamespace(t), t.TempDir()
	t.Cleanup(func() {
		crds := c.resource(t, parse(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: any}}")[0])
		_ = crds.Delete(context.Background(), "widgets."+namespace+".test", metav1.DeleteOptions{}) // most upgrades have none
	})
	shell := func(line string) (string, error) {
		command := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(line, "NAMESPACE", namespace))
		command.Dir = folder
		command.Env = append(os.Environ(), "KUBECONFIG="+c.kubeconfig, "HELM_NAMESPACE="+namespace,
			"PATH="+filepath.Dir(helm)+string(filepath.ListSeparator)+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		return string(output), err
	}
	prepare := func(line string) {
		if output, err := shell(line); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	u.writeChart(t, filepath.Join(folder, "old"), '>', namespace)
	u.writeChart(t, filepath.Join(folder, "new"), '<', namespace)
	prepare(u.Before + "\nhelm install shop old " + strings.Join(u.Install, " ") + "\n" + u.Between)
	c.alterRecord(t, u, namespace)

	flags := u.Upgrade
	if major == 4 {
		flags = slices.Concat(flags, u.Helm4)
	}
	checked := run(t, slices.Concat([]string{"check", filepath.Join(folder, "new"), "--release", "shop", "-n", namespace, "--cluster", "--kubeconfig", c.kubeconfig}, flags)...)
	errors := slices.DeleteFunc(slices.Clone(checked.Findings), func(found finding.Finding) bool { return found.Severity != finding.Error })
	hasRule := func(found finding.Finding) bool { return found.Rule == u.Rule }
	output, err := shell("helm upgrade shop new " + strings.Join(flags, " "))
	switch isRefused := err != nil; {
	case u.Unknowable != "":
		if !isRefused || len(errors) > 0 || !slices.ContainsFunc(checked.Findings, hasRule) {
			t.Errorf("want a refusal and only a warning, since %s. Helm says:\n%s\nBerth says:\n%s", u.Unknowable, output, checked.text)
		}
	case isRefused != (len(errors) > 0):
		t.Errorf("Berth and Helm disagree. Helm says:\n%s\nBerth says:\n%s", output, checked.text)
	case isRefused != slices.Contains(u.RefusedBy, major):
		t.Errorf("the upgrade does not end as it is meant to. Helm says:\n%s", output)
	case isRefused && !slices.ContainsFunc(errors, hasRule):
		t.Errorf("want the error %s, got:\n%s", u.Rule, checked.text)
	}
}

// writeChart leaves out the lines with one marker.
func (u upgrade) writeChart(t *testing.T, folder string, without byte, namespace string) {
	t.Helper()
	for name, text := range map[string]string{
		"Chart.yaml":         "apiVersion: v2\nname: shop\n< version: 1.0.0\n> version: 2.0.0\n" + u.Chart,
		"values.yaml":        u.Values,
		"templates/all.yaml": u.Templates,
		"crds/all.yaml":      u.CRDs,
	} {
		var kept strings.Builder
		for line := range strings.Lines(strings.ReplaceAll(text, "NAMESPACE", namespace)) {
			if line[0] != without {
				kept.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, "< "), "> "))
			}
		}
		if kept.Len() > 0 {
			write(t, filepath.Join(folder, name), []byte(kept.String()))
		}
	}
}

// alterRecord adds the revision that an interrupted Helm, or one on an earlier Kubernetes, would have left.
func (c *cluster) alterRecord(t *testing.T, u upgrade, namespace string) {
	t.Helper()
	if u.StoredStatus == "" && u.StoredManifest == "" {
		return
	}
	store := record.Store{Client: c.Interface}
	history, err := store.HelmHistory(t.Context(), record.Release{Namespace: namespace, Name: "shop"})
	must(t, err)
	next, info := *history.Last(), *history.Last().Info
	info.Status = cmp.Or(u.StoredStatus, info.Status)
	next.Info, next.Labels, next.Manifest = &info, nil, next.Manifest+"\n---\n"+u.StoredManifest
	must(t, store.AppendToHelm(history, &next))
}
