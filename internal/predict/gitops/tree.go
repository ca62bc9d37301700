package gitops

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A tree is the files of a source.
type tree struct {
	root string
	// excludes is nil if the controller gets all of them.
	excludes exclusion
	// doubt, if set, says why the controller may see other files.
	doubt string
}

// An exclusion tells the files and folders that a source leaves out.
type exclusion func(path string, isFolder bool) bool

// fixedRevision is the form of a commit, a version or a range of them. A change to the checkout does not reach those.
var fixedRevision = regexp.MustCompile(`^[0-9a-f]{7,40}$|^refs/tags/|\bv?\d+\.\d+\.\d+|^[v~^<>= ]*\d+\.[\dx*]|^\*$`)

// gitTree returns the checkout for one of its own addresses. The name is NAMESPACE/NAME for a source of Flux.
func (r *render) gitTree(ctx context.Context, remote fetch.Git, name string, holder *manifest.Object, field manifest.Path) (tree, error) {
	checkout := r.options.Checkout()
	folder, isAtHand := checkout.folderOf(remote.URL, name)
	if !isAtHand {
		root, err := r.download(ctx, remote, holder, field)
		return tree{root: root}, err
	}
	t := tree{root: folder}
	if fixedRevision.MatchString(remote.Revision) || holder.Has(spec("ref", "tag")) {
		r.pin = remote.Revision
	}
	switch {
	case !slices.Contains([]string{"", "HEAD", "main", "master"}, remote.Revision):
		t.doubt = "the source is at " + remote.Revision + ", which may differ from this checkout"
	case checkout.isInferred(remote.URL, name):
		t.doubt = "the source is taken to be " + folder + ", since that has its other paths"
	case checkout.IsGuess && len(checkout.Sources) == 0 && !disk.Exists(filepath.Join(folder, sourceignore.IgnoreFile)):
		t.doubt = "there is no repository, and its top is taken to be " + folder
	}
	return t, nil
}

// withIgnore leaves out what Flux's source-controller does.
func (p *Plan) withIgnore(t tree, ownPatterns string) tree {
	t.excludes = p.ignored.Get(ignoreKey{t.root, t.doubt, ownPatterns}, func() exclusion { return t.ignoring(ownPatterns) })
	return t
}

type ignoreKey struct{ root, doubt, ownPatterns string }

// ignoring matches each path once, though all clusters ask.
func (t tree) ignoring(ownPatterns string) exclusion {
	patterns, _ := sourceignore.LoadIgnorePatterns(t.root, nil) // a folder that cannot be read is not in the repository
	patterns = slices.Concat(patterns, sourceignore.ReadPatterns(strings.NewReader(ownPatterns), nil))
	// Any pattern of the user's replaces the default ones, but for those of git's own files.
	matcher := sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...))
	if len(patterns) == 0 {
		matcher = sourceignore.NewDefaultMatcher(nil, nil)
	}
	type entry struct {
		file     string
		isFolder bool
	}
	var answers memo.Map[entry, bool]
	return func(file string, isFolder bool) bool {
		return answers.Get(entry{file, isFolder}, func() bool {
			relative, err := filepath.Rel(t.root, file)
			if err != nil || !filepath.IsLocal(relative) || relative == "." {
				return false
			}
			return matcher.Match(strings.Split(filepath.ToSlash(relative), "/"), isFolder) || t.losesLink(file)
		})
	}
}

// losesLink reports whether a path leads through a symbolic link, of which Flux's artifact has none.
// Where the artifact is made in a way that Berth does not know, they may have been resolved.
func (t tree) losesLink(file string) bool {
	for at := file; t.doubt == "" && at != filepath.Clean(t.root) && at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := disk.Lstat(at); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

func (t tree) isExcluded(file string) bool { return t.excludes != nil && t.excludes(file, false) }

// join cannot lead above the root by its names.
func (t tree) join(names ...string) string {
	return filepath.Join(t.root, filepath.FromSlash(path.Join("/", path.Join(names...))))
}

// holds is false for a link that leads out.
func (t tree) holds(file string) bool {
	_, err := disk.Stat(file)
	return err == nil && bounds.Source(t.root).Holds(file)
}

// walk calls a function with each file that the controller gets, and with each folder, which it may skip.
func (t tree) walk(folder string, visit func(file string, isFolder bool) error) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch file := filepath.Join(folder, name); {
		case err != nil || name == ".":
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return visit(file, true)
		case t.isExcluded(file) || !entry.Type().IsRegular() && (!t.holds(file) || !isFile(file)):
			return nil
		default:
			return visit(file, false)
		}
	})
}

func isFile(file string) bool {
	info, err := disk.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// locate returns the file or folder that a field names, below a folder of the tree.
func (r *render) locate(t tree, holder *manifest.Object, field manifest.Path, names ...string) (string, error) {
	file := t.join(names...)
	r.noteUse(file)
	if t.holds(file) && !t.isEmptied(file) {
		return file, nil
	}
	found := rule.SourceUnavailable.At(holder, field, "%s names %s, which its source does not have", holder, holder.Text(field)).WithFix("correct the path, or add what it names")
	if t.holds(file) && t.losesLink(file) {
		found = found.WithFix("name the target of the symbolic link: Flux leaves links out")
	} else if t.holds(file) {
		found = found.WithFix("let .sourceignore, or the source's spec.ignore, include it")
	} else if likely, isNear := nearPath(file); isNear {
		written := holder.Text(field)
		found = found.WithFix("did you mean %s?", likely).
			ReplacingIf(suggest.IsCertainFile(file, likely), written, strings.TrimSuffix(written, filepath.Base(file))+likely)
	}
	if t.doubt != "" && r.pin == "" {
		found = found.Doubted("%s", t.doubt)
	}
	return "", r.stop(found)
}

// isEmptied reports whether all files at a path are left out.
func (t tree) isEmptied(file string) bool {
	if t.excludes == nil || isFile(file) || t.losesLink(file) {
		return t.isExcluded(file)
	}
	isEmpty := true
	_ = t.walk(file, func(_ string, isFolder bool) error { // what cannot be read is reported by the build
		if isEmpty = isFolder; isEmpty {
			return nil
		}
		return fs.SkipAll
	})
	return isEmpty && t.excludes(file, true)
}

// nearPath suggests another spelling of the first name in a path that does not exist.
func nearPath(file string) (string, bool) {
	for !disk.Exists(filepath.Dir(file)) {
		file = filepath.Dir(file)
	}
	return suggest.File(file)
}

// build runs kustomize on a folder, and notes the files that it uses.
func (r *render) build(ctx context.Context, t tree, folder string, e edit, isUnrestricted bool) (err error) {
	options := kustomize.Options{Bounds: bounds.Source(t.root), Cache: r.options.Source.Cache, Edit: e.Object, IsExcluded: t.isExcluded, IsUnrestricted: isUnrestricted}
	options.IsFlux = r.GitOpsObject.GroupKind() == kube.Kustomization
	options.Charts = &kustomize.Capabilities{KubeMinor: r.options.Source.KubeMinor, APIVersions: slices.Concat(r.options.Source.APIVersions, r.apis)}
	unbuilt := kustomize.Read(ctx, folder, options)
	if r.isProbe {
		r.probeKustomization(unbuilt)
	}
	if !r.isUnbuilt {
		var built plain.Result
		built, err = unbuilt.Build(ctx)
		built.LearnSecrets(ctx)
		r.Add(built)
	}
	var listed []string
	for _, name := range slices.Concat([]string{"."}, e.Texts("resources.*"), e.Texts("components.*")) {
		listed = append(listed, filepath.Join(folder, name))
	}
	kustomize.Reach(listed, func(file string) bool {
		r.noteUse(file)
		if !t.holds(file) {
			return false
		}
		r.files = append(r.files, ownFile(file))
		return true
	})
	return err
}
