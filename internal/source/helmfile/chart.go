package helmfile

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A chart is that of a release. At most one of path and remote is set.
type chart struct {
	name   string
	at     manifest.Location
	path   string
	remote fetch.Remote
}

func (c chart) isAbsent() bool { return c.path == "" && c.remote == nil }

func (c chart) String() string {
	if c.remote != nil {
		return c.remote.String()
	}
	return cmp.Or(c.path, c.name)
}

// findChart tells a path from REPOSITORY/NAME as helmfile does: by what exists.
func (d *draft) findChart() chart {
	written, field := d.data.Chart, d.chartField()
	c := chart{name: fetch.WithoutLogin(written), at: d.at(cmp.Or(field, d.own.Name))}
	local := pathIn(d.folder, written)
	switch {
	case written == "":
		d.refuse(d.own.Name, rule.InvalidHelmfile.New("the release %s has no chart", d.data.Name).WithFix("give it one, or inherit a template that has one"))
	case hasStandIn(written):
		d.gap.add(onBranch)
	case helm.IsChart(local) || strings.HasSuffix(local, ".tgz") && disk.Exists(local):
		if d.uses[local] = true; d.Bounds.WithSibling(d.folder, written).Holds(local) {
			c.path = local
		}
	case disk.Exists(local):
		d.gap.add(doubt{on: "a chart that helmfile makes from a folder", shapes: true})
	case strings.HasPrefix(written, ".") || filepath.IsAbs(written) || !strings.Contains(written, "/"):
		d.find(wanted{what: "chart", pattern: written, at: field, isAfterHook: d.hasHooks()}, &d.gap)
	default:
		c.remote = d.remoteChart(written)
	}
	return c
}

// remoteChart returns nil if Berth cannot know where the chart is.
func (d *draft) remoteChart(written string) fetch.Remote {
	version := d.data.ChartVersion
	repository, name, _ := strings.Cut(written, "/")
	switch {
	case hasStandIn(version):
		d.gap.add(onBranch)
		return nil
	case strings.HasPrefix(written, "oci://"):
		address, last := path.Split(written)
		name, tag, _ := strings.Cut(last, ":")
		return fetch.ChartIn(address, name, cmp.Or(tag, version))
	case strings.HasPrefix(written, "http") && strings.HasSuffix(written, ".tgz"):
		return fetch.File(written)
	case remote.MatchString(written):
		return nil
	}
	for _, known := range slices.Backward(d.spec.Repositories) {
		switch {
		case known.Name != repository:
		case hasStandIn(known.URL):
			d.gap.add(onBranch)
			return nil
		case known.OCI.isTrue():
			return fetch.ChartIn("oci://"+strings.TrimPrefix(known.URL, "oci://"), name, d.locked(name, version))
		case strings.HasPrefix(known.URL, "http"), strings.HasPrefix(known.URL, "oci://"):
			return fetch.ChartIn(known.URL, name, d.locked(name, version))
		default:
			return nil // a plugin of Helm serves it
		}
	}
	if (fetch.Chart{Reference: written}).IsRemote() {
		return fetch.ChartIn("@"+repository, name, version)
	}
	return nil
}

// locked returns the version that "helmfile deps" has chosen from a range, or else the range.
func (d *draft) locked(name, version string) string {
	stem := strings.TrimSuffix(filepath.Base(d.path), templateExtension)
	file, err := d.open(pathIn(d.folder, cmp.Or(d.spec.LockFilePath.text(), strings.TrimSuffix(stem, filepath.Ext(stem))+".lock")))
	var lock struct {
		Dependencies []struct{ Name, Version string }
	}
	if err != nil || yaml.Unmarshal([]byte(file.Text), &lock) != nil {
		return version
	}
	for _, entry := range lock.Dependencies {
		if entry.Name == name && chartutil.IsCompatibleRange(cmp.Or(version, "*"), entry.Version) {
			return entry.Version
		}
	}
	return version
}

func (r *Release) isInChart(file string) bool {
	return r.chart.path != "" && disk.IsWithin(r.chart.path, file)
}

// Render renders the release. The options have its name, its namespace and its values, to which a user may have added.
func (r *Release) Render(ctx context.Context, cache *fetch.Cache, options helm.Options) (helm.Result, error) {
	at, why := r.locateChart(ctx, cache)
	if why != nil {
		return helm.Result{Release: r.Name, Result: plain.Result{Findings: []finding.Finding{*why}, Incomplete: true}}, nil
	}
	options.APIVersions, options.Bounds = slices.Concat(options.APIVersions, r.apiVersions), options.Bounds.With(at)
	var failures []finding.Finding
	options.Fetched, failures = helm.FetchDependencies(ctx, at, cache)
	options.Cache = cache
	rendered, err := helm.Render(ctx, at, options)
	if r.chart.remote != nil {
		rendered.PointAway(at, r.chart.name, r.chart.at)
	}
	rendered.Findings = append(rendered.Findings, failures...)
	rendered.Incomplete = rendered.Incomplete || r.doubt != doubt{}
	if r.doubt != (doubt{}) && r.doubt != onFault {
		rendered.Findings = append(rendered.Findings, r.notChecked(r.doubt))
	}
	return rendered, err
}

func (r *Release) part() string { return "the release " + cmp.Or(r.Name, "of "+r.chart.name) }

func (r *Release) notChecked(d doubt) finding.Finding {
	return notChecked(r.chart.at, r.part(), d, r.command)
}

func (r *Release) locateChart(ctx context.Context, cache *fetch.Cache) (string, *finding.Finding) {
	switch {
	case r.chart.path != "":
		return r.chart.path, nil
	case r.chart.remote == nil && r.doubt.shapes:
		return "", new(r.notChecked(r.doubt))
	case r.chart.remote == nil:
		return "", new(r.notChecked(doubt{on: "a chart that Berth cannot get"}))
	}
	at, err := cache.Get(ctx, r.chart.remote)
	switch {
	case errors.Is(err, fetch.ErrNotCached):
		return "", new(rule.NotChecked.New("%s was not checked: it needs %s", r.part(), r.chart.remote).
			InFile(r.chart.at).Within(rule.NotFetched, r.chart.remote.String()))
	case err != nil:
		return "", new(rule.DownloadFails(r.chart.remote, err).InFile(r.chart.at))
	}
	return at, nil
}
