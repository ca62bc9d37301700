package channel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
)

// DefaultsFile has the default values of a package.
const DefaultsFile = "values.yaml"

// Options say what is filled into a package.
type Options struct {
	Release, Namespace string
	Values             helm.Values
	Facts              Facts
	Bounds             bounds.Bounds
}

// A filled package implements kustomize.Overlay.
type filled struct {
	drafts
	folder string
	// sources are its files of YAML and its Corefile, by their paths in it.
	sources map[string]*manifest.File
}

// Build fills values into the manifests or the kustomization in a folder, and reads them. A fault in them is a finding.
func Build(ctx context.Context, folder string, options Options) (plain.Result, error) {
	p := &filled{folder: folder, sources: map[string]*manifest.File{}}
	if err := p.readSources(options.Bounds); err != nil {
		return plain.Result{}, err
	}
	values, findings, err := p.values(options)
	redact.From(ctx).Add(func(secrets *redact.Secrets) { secrets.AddPasswords(values) })
	if err != nil || values == nil {
		return plain.Result{Findings: findings, Incomplete: true}, err
	}
	if faults, err := p.fill(ctx, values); err != nil || len(faults) > 0 {
		return plain.Result{Findings: append(findings, faults...), Incomplete: true}, err
	}
	var result plain.Result
	if kustomize.IsFolder(folder) {
		result, err = kustomize.Build(ctx, folder, kustomize.Options{Overlay: p, Bounds: options.Bounds})
	} else {
		result = p.readManifests()
	}
	result.Findings = append(result.Findings, findings...)
	return result, err
}

func (p *filled) readSources(within bounds.Bounds) error {
	return fs.WalkDir(os.DirFS(p.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		isYAML := plain.HasExtension(name) || kustomize.IsFile(name)
		if err != nil || entry.IsDir() || !isYAML && name != corefileName {
			return err
		}
		path := filepath.Join(p.folder, name)
		if !within.Holds(path) {
			return fmt.Errorf("read %s: %w", path, bounds.ErrOutside)
		} else if name == DefaultsFile {
			return nil
		}
		data, err := disk.Read(path)
		p.sources[name] = manifest.NewFile(path, data)
		return err
	})
}

func (p *filled) fill(ctx context.Context, values map[string]any) ([]finding.Finding, error) {
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	work := job{Templates: map[string]string{}, Values: encoded}
	for name, file := range p.sources {
		if name == corefileName || strings.Contains(file.Text, "{{") {
			work.Templates[name] = file.Text
		}
	}
	p.drafts, err = fillTask.Run(ctx, work, nil)
	if overrun, isOverrun := errors.AsType[*sandbox.OverrunError](err); isOverrun {
		return []finding.Finding{rule.TemplateFails.New("the package does not finish rendering: %s", overrun).
			InFile(manifest.Location{File: p.folder}).WithFix("look for a loop over a very large number")}, nil
	}
	var faults []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if failure := p.Files[name].Failure; failure != "" {
			faults = append(faults, explain(p.sources[name], failure))
		}
	}
	return faults, err
}

var (
	templateError = regexp.MustCompile(`(?s)^template: .*?:(\d+):(?:(\d+):)? (?:executing ".*?" )?(.*)`)
	unsetValue    = regexp.MustCompile(`^at <(.*?)>: (?:map has no entry|nil pointer)`)
)

func explain(source *manifest.File, failure string) finding.Finding {
	match := templateError.FindStringSubmatch(failure)
	if match == nil {
		match = []string{"", "", "", failure}
	}
	line, _ := strconv.Atoi(match[1]) // 0 stands for none
	column, _ := strconv.Atoi(match[2])
	at := source.At(line, column+1, 1)
	at.Sensitive = plain.MayBeSecret(source.Text)
	if unset := unsetValue.FindStringSubmatch(match[3]); unset != nil {
		return rule.TemplateFails.New("the package uses %s, which has no value", unset[1]).InFile(at).WithFix("give that value, or a default in the package's %s", DefaultsFile)
	}
	return rule.TemplateFails.New("a template of the package fails: %s", finding.Brief(match[3])).InFile(at).
		WithFix(`correct it; braces that are meant for another program are written {{ "{{" }}`)
}

// Draft implements kustomize.Overlay.
func (p *filled) Draft(path string) *manifest.File {
	name, _ := filepath.Rel(p.folder, path) // one that is not below the folder has no draft
	d, isFilled := p.Files[filepath.ToSlash(name)]
	if !isFilled {
		return nil
	}
	source, file := p.sources[filepath.ToSlash(name)], &manifest.File{Name: path, Text: d.Text}
	file.Trace = func(at manifest.Location, _ manifest.Path) manifest.Place {
		offset := file.OffsetOf(at)
		i, _ := slices.BinarySearchFunc(d.Marks, offset+1, func(m mark, offset int) int { return cmp.Compare(m.At, offset) })
		if i == 0 || at.Line == 0 {
			return manifest.Place{Location: manifest.Location{File: path}}
		}
		return manifest.Place{Location: source.AtOffset(d.Marks[i-1].Source+offset-d.Marks[i-1].At, at.Width)}
	}
	return file
}

// Complete implements kustomize.Overlay.
func (p *filled) Complete(path, text string) string {
	if filepath.Base(path) == corefileName {
		return text
	}
	return p.inYAML(text, kustomize.IsFile(path))
}

func (p *filled) readManifests() plain.Result {
	var result plain.Result
	for _, name := range slices.Sorted(maps.Keys(p.sources)) {
		file := cmp.Or(p.Draft(p.sources[name].Name), p.sources[name])
		if _, isOther := plain.Describe(file); !isOther && name != corefileName {
			result.Add(plain.Read(file.Documents()))
		}
	}
	for _, object := range result.Objects {
		object.Object, _ = p.inContent(object.Object, false, "").(map[string]any)
	}
	return result
}
