package kustomize

import (
	"errors"
	"path/filepath"

	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// addRemote returns where a remote entry is on disk, or leaves it out. kustomize itself never gets to fetch anything.
func (t *tree) addRemote(l *layer, e entry) (path string) {
	why := t.notChecked(l, e.field, "the remote "+fetch.WithoutLogin(e.path), "")
	if e.role != asResource && e.role != asComponent && e.role != asValues {
		t.leaveOut(l, e, why)
		return ""
	}
	remote, within := fetch.Base(e.path)
	if e.role == asValues {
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
	if path = filepath.Join(root, within); err == nil {
		relative, err = filepath.Rel(l.absolute, bounds.Identity(path)) // kustomize refuses an absolute folder
	}
	switch {
	case errors.Is(err, fetch.ErrNotCached):
		t.leaveOut(l, e, why.WithOtherFix("or add --fetch").Within(rule.NotFetched, fetch.WithoutLogin(e.path)))
		return ""
	case err != nil:
		t.leaveOut(l, e, rule.DownloadFails(remote, err).InFile(why.Location))
		return ""
	}
	if l.fetched == nil {
		l.fetched = map[string]string{}
	}
	t.Bounds, l.fetched[e.path] = t.Bounds.With(root), relative
	return path
}
