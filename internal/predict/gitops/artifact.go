package gitops

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

var generatorKind = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}

// An artifact is what an ArtifactGenerator has copied, or why it could not.
type artifact struct {
	tree
	fault *finding.Finding
}

// An output is the entry of an ArtifactGenerator that makes one artifact, and what it makes that from.
type output struct {
	generator *manifest.Object
	item      manifest.Path
	sources   map[string]tree
	captures  captures
}

func (r *render) artifactTree(ctx context.Context, holder *manifest.Object, block manifest.Path, key manifest.Key) (tree, error) {
	o, err := r.outputOf(ctx, key)
	switch {
	case err != nil:
		return tree{}, err
	case o == nil && r.find(holder, block, key, forSources) == nil:
		return tree{}, errStopped
	case o == nil:
		return tree{}, r.skip(r.subject, "Berth does not know what makes %s", key)
	}
	r.output = o
	made := r.artifactOf(r.home, key.Name, o)
	if made.fault != nil {
		return tree{}, r.stop(*made.fault)
	}
	return made.tree, nil
}

func (e *expansion) artifactOf(home, name string, o *output) artifact {
	return e.trees.Get(fmt.Sprint(home, o.generator, name), func() artifact { return e.generate(o) })
}

// unusedArtifacts returns the faults of the artifacts that no unit asks for. One of them stops its ArtifactGenerator from making any.
func (c *Cluster) unusedArtifacts() []finding.Finding {
	var findings []finding.Finding
	isUsed, isSeen := map[string]bool{}, map[*manifest.Object]bool{}
	users := slices.DeleteFunc(slices.Clone(c.Units), func(u *Unit) bool { return u.output == nil })
	for _, u := range users {
		isUsed[fmt.Sprint(u.output.generator, u.output.item)] = true
	}
	for _, u := range users {
		generator := u.output.generator
		if isSeen[generator] || generator.Has(spec("pathPattern")) {
			continue
		}
		isSeen[generator] = true
		for item := range generator.Items(spec("artifacts")) {
			if isUsed[fmt.Sprint(generator, item)] {
				continue
			}
			o := &output{generator: generator, item: item, sources: u.output.sources}
			if fault := c.expansion.artifactOf(u.home, generator.Text(item.Child("name")), o).fault; fault != nil && fault.Severity != finding.Note {
				findings = append(findings, c.expansion.relocate(u, fault.WithRemark("nothing uses this artifact, but the others are not updated either")))
			}
		}
	}
	return findings
}

// outputOf returns nil for an ExternalArtifact that no ArtifactGenerator makes.
func (r *render) outputOf(ctx context.Context, key manifest.Key) (_ *output, err error) {
	for _, generator := range r.list(r.home, generatorKind, key.Namespace) {
		for item := range generator.Items(spec("artifacts")) {
			if matchCaptures(generator.Text(item.Child("name")), key.Name) == nil {
				continue
			}
			o := &output{generator: generator, item: item}
			if o.sources, err = r.sourcesOf(ctx, generator, key); err != nil {
				return nil, err
			}
			if o.captures, err = capturesFor(key.Name, generator, item, o.sources); err != nil || o.captures != nil {
				return o, err
			}
		}
	}
	return nil, nil
}

// sourcesOf returns the files of an ArtifactGenerator's sources, by @ALIAS.
func (r *render) sourcesOf(ctx context.Context, generator *manifest.Object, key manifest.Key) (map[string]tree, error) {
	sources := map[string]tree{}
	for entry := range generator.Items(spec("sources")) {
		if generator.Text(entry.Child("kind")) == key.Kind {
			return nil, r.skip(r.subject, "%s is made from another artifact", key)
		}
		t, err := r.fluxTree(ctx, generator, entry)
		if err != nil {
			return nil, err
		} else if isFile(t.root) {
			return nil, r.skip(r.subject, "%s is made from a packed chart", key)
		}
		sources["@"+generator.Text(entry.Child("alias"))] = t
	}
	return sources, nil
}

func (p *Plan) generate(o *output) artifact {
	generator, item := o.generator, o.item
	root, err := p.newFolder()
	made := artifact{tree: tree{root: root}}
	for operation := range generator.Items(item.Child("copy")) {
		alias, pattern, _ := strings.Cut(o.captures.fill(generator.Text(operation.Child("from"))), "/")
		from, isKnown := o.sources[alias]
		c := copier{Plan: p, from: from, root: root, start: fixedStart(pattern), merges: generator.Text(operation.Child("strategy")) == "Merge"}
		c.to = strings.TrimPrefix(o.captures.fill(generator.Text(operation.Child("to"))), "@artifact")
		for excluded := range generator.Items(operation.Child("exclude")) {
			c.excluded = append(c.excluded, generator.Text(excluded))
		}
		switch made.doubt = cmp.Or(made.doubt, from.doubt); {
		case generator.Text(operation.Child("strategy")) == "Extract":
			note := rule.NotChecked.AtKey(generator, operation.Child("strategy"), "an artifact of %s is not checked: Berth does not extract archives", generator)
			return artifact{fault: new(note.Within(rule.NotRendered, generator.String()))}
		case !isKnown:
			err = fmt.Errorf("no source has the alias %s", strings.TrimPrefix(alias, "@"))
		case err == nil:
			err = c.copyAll(pattern)
		}
		if err != nil {
			found := rule.SourceUnavailable.At(generator, operation.Child("from"), "%s cannot make the artifact %s: %v", generator, generator.Text(item.Child("name")), err).WithFix("correct what it copies from")
			if from.doubt != "" {
				found = found.Doubted("%s", from.doubt)
			}
			return artifact{fault: &found}
		}
	}
	return made
}

// A copier does one operation, much as cp does.
type copier struct {
	*Plan
	from     tree
	root, to string
	// excluded are patterns that count from the top of the source, or from start.
	excluded []string
	start    string
	merges   bool
}

func (c copier) copyAll(pattern string) error {
	matches, _ := fs.Glob(os.DirFS(c.from.root), path.Clean(pattern)) // a malformed one matches nothing
	matches = slices.DeleteFunc(matches, func(name string) bool {
		return name == ".git" || !c.from.holds(c.from.join(name)) || c.from.isEmptied(c.from.join(name))
	})
	if len(matches) == 0 {
		return fmt.Errorf("nothing in its source matches %s", pattern)
	}
	for _, name := range slices.DeleteFunc(matches, c.isExcluded) {
		if err := c.copyOne(c.from.join(name), c.targetOf(pattern, name)); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) targetOf(pattern, name string) string {
	info, err := os.Stat(filepath.Join(c.root, c.to))
	switch folder, takesContent := strings.CutSuffix(pattern, "/**"); {
	case takesContent:
		return path.Join(c.to, strings.TrimPrefix(name, folder+"/"))
	case strings.ContainsAny(pattern, "*?["):
		return path.Join(c.to, name)
	case strings.HasSuffix(c.to, "/") || !isFile(c.from.join(name)) || err == nil && info.IsDir():
		return path.Join(c.to, path.Base(name))
	}
	return c.to
}

// fixedStart returns the folders of a pattern up to its first wildcard.
func fixedStart(pattern string) string {
	if pattern = path.Clean(pattern); strings.ContainsAny(pattern, "*?[") {
		return path.Dir(pattern[:strings.IndexAny(pattern, "*?[")])
	}
	return pattern
}

// isExcluded takes a path from the top of the source.
func (c copier) isExcluded(name string) bool {
	return slices.ContainsFunc(c.excluded, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, path.Base(name))
		}
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, c.start+"/"))
	})
}

func (c copier) copyOne(from, target string) error {
	if isFile(from) {
		return c.copyFile(from, target)
	}
	return c.from.walk(from, func(file string, isFolder bool) error {
		name, err := filepath.Rel(from, file)
		inSource, _ := filepath.Rel(c.from.root, file) // it lies in there
		switch isExcluded := c.isExcluded(filepath.ToSlash(inSource)); {
		case isExcluded && isFolder:
			return fs.SkipDir
		case err != nil || isExcluded || isFolder:
			return err
		}
		return c.copyFile(file, filepath.Join(target, name))
	})
}

func (c copier) copyFile(from, target string) error {
	copied := filepath.Join(c.root, filepath.Join("/", target))
	data, err := disk.Read(from)
	isMerged := c.merges && disk.Exists(copied)
	if isMerged {
		var merged map[string]any
		if merged, _, err = (helm.Values{Files: []string{copied, from}}).Merge(); err == nil {
			data, err = yaml.Marshal(merged)
		}
	}
	c.mutex.Lock()
	if c.copies[copied] = from; isMerged {
		delete(c.copies, copied) // its lines are those of neither file
	}
	c.mutex.Unlock()
	return cmp.Or(err, fetch.WriteFile(c.root, strings.TrimPrefix(copied, c.root+string(filepath.Separator)), data))
}
