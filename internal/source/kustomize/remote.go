package kustomize

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// addRemote returns where a remote entry is on disk, or leaves it out. kustomize itself never gets to fetch anything.
func (t *tree) addRemote(l *layer, e entry) (local string) {
	why := t.notChecked(l, e.field, "the remote "+fetch.WithoutLogin(e.path), "")
	if e.role != asResource && e.role != asComponent && e.role != asValues && e.role != asContent {
		t.leaveOut(l, e, why)
		return ""
	}
	remote, within := fetch.Base(e.path)
	if e.role == asValues || e.role == asContent {
		remote, within = fetch.File(e.path), ""
	}
	// Whatever an address looks like, kustomize first tries it as a file.
	if _, isGit := remote.(fetch.Git); isGit && e.role == asResource && fetch.IsHTTP(e.path) {
		file := fetch.Manifests{File: fetch.File(e.path)}
		if _, err := t.download(file); err == nil {
			remote, within = file, ""
		}
	}
	root, err := t.download(remote)
	var relative string
	if local = filepath.Join(root, within); err == nil {
		relative, err = filepath.Rel(l.absolute, disk.Identity(local)) // kustomize refuses an absolute folder
	}
	switch {
	case errors.Is(err, fetch.ErrNotCached):
		t.leaveOut(l, e, why.WithOtherFix("or add --fetch").Within(rule.NotFetched, fetch.WithoutLogin(e.path)))
		return ""
	case err != nil:
		t.leaveOut(l, e, rule.DownloadFails(remote, err).InFile(why.Location))
		return ""
	}
	t.Bounds, l.fetched[e.path] = t.Bounds.With(root), relative
	return local
}

// standIn gives a generator an empty file in place of a remote one, so that it makes the same keys.
func (t *tree) standIn(l *layer, e entry, why finding.Finding) {
	const name = ".berth-not-fetched"
	t.findings = append(t.findings, why)
	l.fetched[e.path], t.texts[filepath.Join(l.absolute, name)] = name, ""
}

// localized returns the arguments of a generator with a file on disk for each remote one.
func (l *layer) localized(generator types.GeneratorArgs) types.GeneratorArgs {
	generator.FileSources = slices.Clone(generator.FileSources)
	for i, source := range generator.FileSources {
		key, address, hasKey := strings.Cut(source, "=")
		if !hasKey {
			key, address = path.Base(source), source
		}
		if local, isRemote := l.fetched[address]; isRemote {
			generator.FileSources[i] = key + "=" + local
		}
	}
	return generator
}
