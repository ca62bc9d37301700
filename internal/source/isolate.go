package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/channel"
	"github.com/berth-dev/berth/internal/source/helm"
)

// An isolatedJob is a Load of one path. Of the options, gob leaves out the functions.
type isolatedJob struct {
	Path     string
	Settings Settings
	Options  Options
	Facts    channel.Facts
}

// A loaded install has its objects as JSON, and so without their lines.
type loaded struct {
	Kind                           Kind
	Path, Release, Version, Digest string
	TakesValues, Incomplete        bool
	Objects                        [][]byte
	Phases                         []manifest.Phase
	Findings                       []finding.Finding
	Rendering                      helm.Rendering
	CRDs                           []manifest.Ref
}

// An isolatedResult is the Result of a child.
type isolatedResult struct {
	Installs []loaded
	Skipped  []Skipped
}

var loadTask = sandbox.Task[isolatedJob, helm.Question, isolatedResult]{Name: "install"}

// ServeIfChild does a part of a Load and exits, if this process was started to do so.
// A program that calls Load must call it first, and so must its tests.
func ServeIfChild() {
	helm.ServeIfChild()
	channel.ServeIfChild()
	task := loadTask
	task.Work = isolatedJob.run
	task.Serve()
}

func (j isolatedJob) run(oracle sandbox.Oracle[helm.Question]) (isolatedResult, error) {
	j.Options.Settings, j.Options.Facts = func(string) []Settings { return []Settings{j.Settings} }, func() channel.Facts { return j.Facts }
	if j.Options.Target != nil {
		j.Options.Target.Lookup = oracle
	}
	read, err := loadRedacted(j.Path, j.Options)
	all := isolatedResult{Skipped: read.Skipped}
	for _, i := range read.Installs {
		next := loaded{Kind: i.Kind, Path: i.Path, Release: i.Release, Version: i.Version, Digest: i.Digest, TakesValues: i.TakesValues, Incomplete: i.Incomplete, Findings: i.Findings}
		next.Rendering, next.CRDs = i.Rendering, i.CRDs
		for _, object := range i.Objects {
			data, err := object.MarshalJSON()
			if err != nil {
				return isolatedResult{}, err
			}
			next.Objects, next.Phases = append(next.Objects, data), append(next.Phases, object.Phase)
		}
		all.Installs = append(all.Installs, next)
	}
	return all, err
}

func loadIsolated(ctx context.Context, path string, options Options) (Result, error) {
	job := isolatedJob{Path: path, Settings: options.settingsAt(path)[0], Options: options}
	if job.Options.Stdin = nil; options.Facts != nil {
		job.Facts = options.Facts()
	}
	var oracle sandbox.Oracle[helm.Question]
	if options.Target != nil {
		oracle = options.Target.Lookup
	}
	all, err := loadTask.Run(ctx, job, oracle)
	if overrun, isOverrun := errors.AsType[*sandbox.OverrunError](err); isOverrun {
		found := rule.TemplateFails.New("the install does not finish rendering: %s", overrun).WithFix("look for a template that calls itself, and for a loop over a very large number")
		all.Installs, err = []loaded{{Kind: Manifests, Path: path, TakesValues: true, Incomplete: true, Findings: []finding.Finding{found}}}, nil
	}
	result := Result{Skipped: all.Skipped}
	for _, l := range all.Installs {
		install := &Install{Kind: l.Kind, Path: l.Path, Settings: job.Settings, Version: l.Version, Digest: l.Digest, TakesValues: l.TakesValues}
		install.Release, install.Incomplete, install.Findings = cmp.Or(l.Release, install.Release), l.Incomplete, l.Findings
		install.Rendering, install.CRDs = l.Rendering, l.CRDs
		for i, data := range l.Objects {
			object := &manifest.Object{Phase: l.Phases[i]}
			if err := utiljson.Unmarshal(data, &object.Object); err != nil {
				return Result{}, err
			}
			install.Objects = append(install.Objects, object)
		}
		result.Installs = append(result.Installs, install)
	}
	return result, err
}

// NewRoot makes a temporary folder that can be the source of an install.
func NewRoot() (string, error) {
	folder, err := os.MkdirTemp("", "berth-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}
