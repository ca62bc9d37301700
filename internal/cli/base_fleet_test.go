package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-dev/berth/internal/finding"
)

func fluxKustomization(name, path, more string) string {
	return "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + ", namespace: flux-system}\n" +
		"spec:\n  interval: 1m\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: " + path + "\n  " + more + "\n"
}

// fleetVersions are the texts that each file of three clusters may have. The first is sound, and an empty one is no file.
func fleetVersions() map[string][]string {
	service := func(name, port string) string {
		return "apiVersion: v1\nkind: Service\nmetadata: {name: " + name + ", namespace: default}\nspec:\n  ports: [{port: " + port + "}]\n"
	}
	services := func(name string) []string { return []string{service(name, "80"), service(name, "80000"), ""} }
	settings := func(entries string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: {" + entries + "}\n"
	}
	release := func(name, chart string) string {
		return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: " + name + ", namespace: flux-system}\n" +
			"spec:\n  interval: 1m\n  chart:\n    spec:\n      sourceRef: {kind: GitRepository, name: flux-system}\n      chart: " + chart + "\n"
	}
	const claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, namespace: default}\n" +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
	const overlay = "resources: [../base%s]\npatches: [{path: port.yaml}]\n"
	const withSettings = "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}"
	files := map[string][]string{
		".sourceignore":                  {"", "apps/base/db.yaml\n"},
		"apps/base/kustomization.yaml":   {"resources: [web.yaml, db.yaml]\n", "resources: [web.yaml]\n"},
		"apps/base/web.yaml":             services("web"),
		"apps/base/db.yaml":              services("db"),
		"plain/one.yaml":                 services("one"),
		"plain/more/two.yaml":            {claim, ""},
		"plain/more/three.yaml":          {"", service("one", "81")},
		"settings/settings.yaml":         {settings("STAGE: b"), settings("STAGE: gone")},
		"nested/apps.yaml":               {fluxKustomization("staged", "./apps/${STAGE}", "")},
		"releases/tenant.yaml":           {release("tenant", "./charts/tenant")},
		"releases/cache.yaml":            {release("cache", "./charts/cache\n      valuesFiles: [./values/cache.yaml]")},
		"values/cache.yaml":              {"kind: a\nport: 80\n", "kind: a\nport: 80000\n"},
		"charts/tenant/Chart.yaml":       {"{apiVersion: v2, name: tenant, version: 1.0.0}"},
		"charts/tenant/templates/a.yaml": {fluxKustomization("tenant", "./tenant", "")},
		"charts/cache/Chart.yaml":        {"{apiVersion: v2, name: cache, version: 1.0.0}"},
		"charts/cache/templates/a.yaml":  {service("cache", "{{ .Values.port }}"), service("cache", "-{{ .Values.port }}")},
		"tenant/kustomization.yaml":      {"resources: [../common, own.yaml]\n"},
		"tenant/own.yaml":                services("own"),
		"common/kustomization.yaml":      {"resources: [mail.yaml]\n"},
		"common/mail.yaml":               services("mail"),
		"clusters/a/apps.yaml":           {fluxKustomization("apps", "./apps/a", "") + fluxKustomization("common", "./common", "")},
		"clusters/b/apps.yaml":           {fluxKustomization("settings", "./settings", "") + fluxKustomization("nested", "./nested", withSettings)},
		"clusters/c/apps.yaml":           {fluxKustomization("plain", "./plain", ""), fluxKustomization("plain", "./plane", "")},
		"clusters/c/releases.yaml":       {fluxKustomization("releases", "./releases", "")},
	}
	for folder, most := range map[string]int{"crds/old": 9, "crds/new": 1} {
		files[folder+"/widget.yaml"] = []string{fmt.Sprintf(widgetDefinition, most)}
	}
	files["clusters/a/crds.yaml"] = []string{fluxKustomization("crds", "./crds/old", ""), fluxKustomization("crds", "./crds/new", "")}
	files["plain/widget.yaml"] = []string{"apiVersion: a.example/v1\nkind: Widget\nmetadata: {name: a, namespace: default}\nsize: 5\n"}
	for _, name := range []string{"a", "b", "c"} {
		files["clusters/"+name+"/flux-system/gotk-sync.yaml"] = []string{fluxKustomization("flux-system", "./clusters/"+name, "")}
	}
	for _, name := range []string{"a", "b"} {
		files["apps/"+name+"/kustomization.yaml"] = []string{fmt.Sprintf(overlay, ""), fmt.Sprintf(overlay, ", extra.yaml")}
		files["apps/"+name+"/extra.yaml"] = []string{"", service("extra", "80000")}
		files["apps/"+name+"/port.yaml"] = services("web")
	}
	return files
}

// A folder as the base says nothing of what has changed, so both revisions are rendered whole.
func TestUntouchedClustersHideNoFinding(t *testing.T) {
	files := fleetVersions()
	names := slices.Sorted(maps.Keys(files))
	random, news, untouched := rand.New(rand.NewPCG(1, 1)), 0, 0
	for _, changed := range names {
		for _, version := range files[changed][1:] {
			earlier := commitFleet(t, files, func(name string) int {
				if name == changed || random.IntN(20) > 0 {
					return 0
				}
				return random.IntN(len(files[name]))
			})
			writeVersion(t, changed, version)
			for _, path := range []string{".", "clusters"} {
				want, _ := faultsSince(t, earlier, path)
				got, counts := faultsSince(t, "HEAD", path)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("in %s, after a change of %s to %q (-want +got):\n%s", path, changed, version, diff)
				}
				news, untouched = news+len(want), untouched+counts.UntouchedClusters
			}
		}
	}
	if news == 0 || untouched == 0 {
		t.Errorf("the changes have brought %d findings, and left %d clusters untouched", news, untouched)
	}
}

// commitFleet enters a new repository with one version of each file, and returns a folder with the same.
func commitFleet(t *testing.T, files map[string][]string, versionOf func(name string) int) (copied string) {
	t.Helper()
	copied = t.TempDir()
	t.Chdir(t.TempDir())
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := files[name][versionOf(name)]
		writeVersion(t, name, text)
		writeVersion(t, filepath.Join(copied, name), text)
	}
	commitAll(t)
	return copied
}

// faultsSince leaves out the notes.
func faultsSince(t *testing.T, base, path string) (faults []string, counts finding.Counts) {
	t.Helper()
	var out, errs bytes.Buffer
	var report struct {
		Findings []finding.Finding
		Summary  finding.Counts
	}
	if runBerth(t, &out, &errs, []string{"check", path, "-o", "json", "--base", base}) == exitTrouble || json.Unmarshal(out.Bytes(), &report) != nil {
		t.Fatal(errs.String())
	}
	for _, found := range report.Findings {
		if found.Severity != finding.Note {
			faults = append(faults, fmt.Sprintln(found.Severity, found.Rule, found.Object, found.Location, strings.Join(found.Clusters, ",")))
		}
	}
	return faults, report.Summary
}
