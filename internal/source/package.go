package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/channel"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// loadPackage loads the one install at a path as a package, which takes values whatever it is written as.
func loadPackage(ctx context.Context, path string, settings Settings, options Options) (*Install, error) {
	install := &Install{Kind: Manifests, Path: path, Settings: settings}
	var err error
	if settings.Choice.Package != "" {
		if install.Path, install.Version, err = settings.Choice.Resolve(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	switch {
	case helm.IsChart(install.Path):
		chart, err := Render(ctx, install.Path, settings, options)
		chart.Version = install.Version
		return chart, err
	case kustomize.IsFolder(install.Path):
		install.Kind = Kustomization
	}
	return install, install.fill(ctx, settings.Choice.Package, options)
}

// fill builds a package that is no chart.
func (i *Install) fill(ctx context.Context, name string, options Options) (err error) {
	filling := channel.Options{Release: cmp.Or(i.Release, name), Namespace: i.Namespace, Values: i.Values, Bounds: options.Bounds}
	if options.Facts != nil {
		filling.Facts = options.Facts()
	}
	i.TakesValues = true
	i.Result, err = channel.Build(ctx, i.Path, filling)
	return err
}

// patch applies the patches of an install's settings.
func (i *Install) patch() error {
	if len(i.Patches) == 0 || i.Incomplete || len(i.Objects) == 0 {
		return nil
	}
	patched, err := kustomize.Amend(i.Objects, types.Kustomization{Patches: i.Patches})
	if err != nil {
		i.Incomplete = true
		i.Findings = append(i.Findings, rule.InvalidKustomization.New("a patch cannot be applied: %s", finding.Brief(err.Error())).WithFix("correct the patch, or its target"))
		return nil
	}
	if i.Objects = patched; i.Digest == "" {
		return nil
	}
	encoded, err := json.Marshal(i.Patches)
	i.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(append(encoded, i.Digest...)))
	return err
}
