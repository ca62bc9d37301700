package appset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

type gitGenerator struct {
	GitQuery
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

// A GitQuery selects the folders of a repository or, if it names none, its files.
type GitQuery struct {
	// Field is that of the generator.
	Field       manifest.Path `json:"-"`
	RepoURL     string        `json:"repoURL"`
	Revision    string        `json:"revision"`
	Directories []GitPattern  `json:"directories"`
	Files       []GitPattern  `json:"files"`
}

// A GitPattern that excludes wins over all others.
type GitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// A GitEntry is a folder, or a file with its text. Its path counts from the top of the repository.
type GitEntry struct{ Path, Text string }

// SelectsFolder reports whether a folder becomes an Application. Here ** is no more than *.
func (q GitQuery) SelectsFolder(name string) bool {
	isHidden := strings.Contains("/"+name, "/.")
	return !isHidden && isSelected(q.Directories, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the controller passes over a malformed pattern
		return matches
	})
}

// SelectsFile reports whether a file holds parameters. By default a pattern is one of "git ls-files", where * matches a slash too.
func (q GitQuery) SelectsFile(name string, hasNewGlobbing bool) bool {
	return len(q.Directories) == 0 && isSelected(q.Files, func(pattern string) bool {
		if pattern = path.Clean(pattern); hasNewGlobbing {
			return doublestar.MatchUnvalidated(pattern, name)
		}
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(name) || strings.HasPrefix(name, pattern+"/")
	})
}

func isSelected(patterns []GitPattern, matches func(pattern string) bool) bool {
	includes := func(p GitPattern) bool { return !p.Exclude && matches(p.Path) }
	excludes := func(p GitPattern) bool { return p.Exclude && matches(p.Path) }
	return slices.ContainsFunc(patterns, includes) && !slices.ContainsFunc(patterns, excludes)
}

func (r *run) git(g *gitGenerator, at manifest.Path) ([]set, error) {
	if len(g.Directories)+len(g.Files) == 0 {
		return nil, faultAt(at, "add one of the two", "the git generator has neither directories nor files")
	}
	g.Field = at
	entries, err := r.world.Git(g.GitQuery)
	if err != nil {
		return nil, err
	}
	var sets []set
	for _, entry := range entries {
		folder, file, contents := entry.Path, "", []parameters{nil}
		if len(g.Directories) == 0 {
			folder, file = path.Dir(entry.Path), path.Base(entry.Path)
			if contents, err = parametersIn(entry.Text); err != nil {
				return nil, faultAt(at.Child("files"), "correct that file, or exclude it", "%s is neither a map nor a list of maps", entry.Path)
			}
		}
		for _, content := range contents {
			p := r.withPath(content, g.PathParamPrefix, folder, file)
			if err := r.addValues(p, g.Values); err != nil {
				return nil, templateFault(at.Child("values"), err)
			}
			// Whether the controller takes this file depends on a setting that few repositories show.
			isGuess := file != "" && g.SelectsFile(entry.Path, true) != g.SelectsFile(entry.Path, false)
			sets = append(sets, set{p, isGuess})
		}
	}
	return sets, nil
}

// parametersIn reads a file that has one map, or a list of them.
func parametersIn(text string) (all []parameters, err error) {
	var one parameters
	if yaml.Unmarshal([]byte(text), &one) == nil {
		return []parameters{one}, nil
	}
	err = yaml.Unmarshal([]byte(text), &all)
	return all, err
}

// withPath returns the content of a file with the parameters that say where it is. A folder has no file.
func (r *run) withPath(content parameters, prefix, folder, file string) parameters {
	names := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		names["filename"], names["filenameNormalized"] = file, normalize(file)
	}
	p, segments := clone(content), strings.Split(folder, "/")
	if r.GoTemplate {
		names["path"], names["segments"] = folder, segments
		if prefix == "" {
			p["path"] = names
		} else {
			p[prefix] = map[string]any{"path": names}
		}
		return p
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	p = p.flattened()
	p[key] = folder
	for name, value := range names {
		p[key+"."+name] = value
	}
	for i, segment := range segments {
		p[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return p
}
