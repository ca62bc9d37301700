package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Git is one revision of a repository. The user's git fetches it, with the user's logins.
type Git struct {
	// Revision is a branch, a tag, a range of tags or a commit. It is HEAD by default.
	URL, Revision  string
	WithSubmodules bool
}

func (g Git) String() string { return WithoutLogin(g.URL) + " at " + cmp.Or(g.Revision, "HEAD") }

func (g Git) key() string { return fmt.Sprintln(g, g.WithSubmodules) }

var (
	wholeCommit = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	shortCommit = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)
)

// Find implements Remote.
func (g Git) Find(ctx context.Context) (Download, error) {
	wanted, commit := g.Revision, g.Revision
	if !wholeCommit.MatchString(commit) {
		var err error
		if wanted, commit, err = g.resolve(ctx); err != nil {
			return Download{}, err
		}
	}
	return Download{Version: wanted, Digest: commit, Save: func(ctx context.Context, folder string) (string, error) {
		for _, args := range g.commands(wanted) {
			if _, err := git(ctx, folder, nil, args...); err != nil {
				return "", err
			}
		}
		return folder, cmp.Or(removeGitFiles(folder), removeStrayLinks(folder))
	}}, nil
}

// commands check out a reference or a commit in an empty folder.
func (g Git) commands(wanted string) [][]string {
	// The address of a submodule may be relative to origin.
	commands := [][]string{{"init", "--quiet"}, {"remote", "add", "--", "origin", g.URL}}
	if shortCommit.MatchString(wanted) {
		// A server takes only whole commits, so this one must be looked for in the history.
		commands = append(commands, []string{"fetch", "--tags", "origin"}, []string{"checkout", "--quiet", wanted + "^{commit}", "--"})
	} else {
		commands = append(commands, []string{"fetch", "--depth=1", "--", "origin", wanted}, []string{"checkout", "--quiet", "FETCH_HEAD"})
	}
	if g.WithSubmodules {
		commands = append(commands, []string{"submodule", "update", "--quiet", "--init", "--recursive"})
	}
	return commands
}

func (g Git) resolve(ctx context.Context) (reference, commit string, err error) {
	listing, err := git(ctx, os.TempDir(), nil, "ls-remote", "--", g.URL)
	if err != nil {
		return "", "", err
	}
	commits, tags := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(listing) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[name] = commit
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			tags[tag] = true
		}
	}
	for _, name := range []string{cmp.Or(g.Revision, "HEAD"), "refs/tags/" + g.Revision, "refs/heads/" + g.Revision} {
		if commits[name] != "" {
			return name, commits[name], nil
		}
	}
	versions := slices.Sorted(maps.Keys(tags))
	i, err := choose(versions, g.Revision)
	if err != nil && shortCommit.MatchString(g.Revision) {
		return g.Revision, g.Revision, nil
	} else if err != nil {
		return "", "", err
	}
	return "refs/tags/" + versions[i], commits["refs/tags/"+versions[i]], nil
}

// removeGitFiles removes the .git of a checkout, and of each of its submodules.
func removeGitFiles(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != ".git" {
			return err
		}
		if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

// removeStrayLinks keeps a stranger's repository from leading to the user's files.
func removeStrayLinks(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		if _, err := root.Stat(name); err != nil {
			return root.Remove(name)
		}
		return nil
	})
}

// Export writes the files of a revision of a local repository into a folder, and changes nothing in the repository.
func Export(ctx context.Context, repository, revision, folder string) error {
	_, err := gitAt(ctx, repository, revision, "checkout-index", "--all", "--prefix="+folder+string(filepath.Separator))
	return err
}

// ChangedSince returns the files in which the work tree of a repository differs from a revision, with all new ones, ignored or not.
// A folder that is new as a whole stands for its files.
func ChangedSince(ctx context.Context, repository, revision string) (files []string, err error) {
	listing, err := gitAt(ctx, repository, revision, "ls-files", "-z", "--modified", "--others", "--directory", "--no-empty-directory")
	for file := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		files = append(files, filepath.Clean(file))
	}
	return files, err
}

// gitAt runs git with an index that holds a revision. The user's own stays as it is, and its marks hide no change.
func gitAt(ctx context.Context, repository, revision string, args ...string) (string, error) {
	scratch, err := os.MkdirTemp("", "berth-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	if _, err := git(ctx, repository, index, "read-tree", "--no-sparse-checkout", "--end-of-options", revision); err != nil {
		return "", err
	}
	return git(ctx, repository, index, args...)
}

// git asks for no password, and follows no URL that names a file or a program.
func git(ctx context.Context, folder string, environment []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	// In a commit hook, these name the user's own repository.
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE"
	})
	var complaint bytes.Buffer
	command.Env = slices.Concat(inherited, environment, []string{"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git"})
	command.Dir, command.Stderr = folder, &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return string(output), nil
}

// RemotesOf returns the URLs of the remotes of a local repository. Without git, it has none.
func RemotesOf(ctx context.Context, repository string) []string {
	listing, _ := git(ctx, repository, nil, "config", "--get-regexp", `^remote\..*\.url$`)
	var urls []string
	for line := range strings.Lines(listing) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, url)
	}
	return urls
}
