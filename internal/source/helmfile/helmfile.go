// Package helmfile reads the releases of a helmfile, in each of its environments, as helmfile does.
// It runs no program, and reads no secret and no environment variable: what rests on those is unknown.
package helmfile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/source/bounds"
)

// Options say how a helmfile is read.
type Options struct {
	Bounds bounds.Bounds
	// IsIgnored, if set, tells the paths that git leaves out, which may exist where helmfile runs.
	IsIgnored func(path string) bool
}

// A Helmfile is one state file and all that it includes.
type Helmfile struct {
	Path string
	// Releases has each once, however many environments have it alike.
	Releases []*Release
	Findings []finding.Finding
	// Uses are the files and charts that it names, in any environment, also for a release that is switched off.
	Uses []string
	// Nests means that it has other helmfiles as its parts.
	Nests bool
}

// A reader holds what the environments of one helmfile share.
type reader struct {
	Options
	top      string
	redactor *redact.Redactor
	// origins leads from each node that was parsed to its line.
	origins      map[*yaml.Node]manifest.Origin
	uses         map[string]bool
	environments map[string]bool
	nests        bool
}

// An outcome is what a helmfile gives in one environment.
type outcome struct {
	releases []*Release
	faults   []fault
}

const defaultEnvironment = "default"

// Read reads a helmfile. A fault in it is a finding: the error is for a template that goes past a limit.
func Read(ctx context.Context, path string, options Options) (*Helmfile, error) {
	r := &reader{
		Options: options, top: path, redactor: redact.From(ctx),
		origins: map[*yaml.Node]manifest.Origin{}, uses: map[string]bool{}, environments: map[string]bool{defaultEnvironment: true},
	}
	outcomes := map[string]outcome{}
	err := sandbox.Watch(ctx, func() {
		// Reading one environment may bring up others, in the files that only it includes.
		for len(outcomes) < len(r.environments) && len(outcomes) < mostEnvironments {
			for _, name := range slices.Sorted(maps.Keys(r.environments)) {
				if _, isRead := outcomes[name]; !isRead {
					outcomes[name] = r.visit(path, inheritance{environment: name})
				}
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	maps.DeleteFunc(outcomes, func(_ string, o outcome) bool { return len(o.releases)+len(o.faults) == 0 })
	read := &Helmfile{Path: path, Findings: findingsOf(outcomes), Uses: slices.Sorted(maps.Keys(r.uses)), Nests: r.nests}
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		for _, release := range outcomes[name].releases {
			read.add(release, len(outcomes))
		}
	}
	return read, nil
}

// mostEnvironments ends a template that makes up a new one each time that it is read.
const mostEnvironments = 1000

func (h *Helmfile) add(release *Release, environments int) {
	if i := slices.IndexFunc(h.Releases, release.isAlike); i >= 0 {
		h.Releases[i].Environments = append(h.Releases[i].Environments, release.Environments...)
		return
	}
	release.allEnvironments = environments
	h.Releases = append(h.Releases, release)
}
