package helm

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// unusedValues judges what the user supplies, and what a chart's own values supply to its subcharts.
func (r *release) unusedValues() []finding.Finding {
	hasSubcharts := len(r.scopes.subcharts) > 0
	if len(r.supplied)+len(r.stored) == 0 && !hasSubcharts || len(r.missing) > 0 {
		return nil
	}
	read := r.withIndirectReads(r.scopes.known(false))
	declared := &usage{}
	declared.add(read)
	declare(declared, r.scopes.defaults)

	var findings []finding.Finding
	for _, source := range r.layers() {
		switch {
		case source.isSupplied:
			findings = append(findings, r.unusedIn(source, declared)...)
		case len(source.prefix) == 0 && hasSubcharts && source.stored == "":
			findings = append(findings, r.unusedIn(source, read)...)
		}
	}
	return append(findings, r.unreadSupplies()...)
}

// withIndirectReads adds what is read by the templates in values, and by those that .helmignore lists.
func (r *release) withIndirectReads(read *usage) *usage {
	for _, source := range r.layers() {
		eachValue(source.values, nil, func(_ manifest.Path, value any) {
			if text, isText := value.(string); isText {
				read.readText(text)
				for key := range r.scopes.subcharts {
					read.at(key).readText(text)
				}
			}
		})
	}
	for _, text := range r.ignoredTemplates() {
		read.readTemplate(text)
	}
	return read
}

// isForOthers is true of a global, which is given to many charts alike, and of a key such as x-labels, which holds anchors.
func isForOthers(path manifest.Path) bool {
	return path[0].Key == "global" || strings.HasPrefix(path.LastKey(), "x-")
}

// ignoredTemplates returns those that .helmignore keeps out of the chart, such as its tests.
func (r *release) ignoredTemplates() []string {
	var texts []string
	_ = fs.WalkDir(os.DirFS(r.path), chartutil.TemplatesDir, func(name string, entry fs.DirEntry, err error) error { // an archive has none
		if err == nil && entry.Type().IsRegular() && rawFile(r.chart, name) == nil {
			data, _ := disk.Read(filepath.Join(r.path, name)) // what cannot be read reads no value
			texts = append(texts, string(data))
		}
		return err
	})
	return texts
}

func (r *release) unusedIn(source layer, known *usage) []finding.Finding {
	var findings []finding.Finding
	for _, path := range unknownKeys(source.values, known, nil) {
		value, _ := path.In(source.values)
		likely := r.likelyKey(path, value, known)
		// A chart may keep defaults that it no longer reads. Only one that is meant for a subchart is a slip.
		if !source.isSupplied && (likely == nil || !r.isEnabled(likely[0].Key) || !fits(value, known.at(keysOf(likely)...))) {
			continue
		}
		if !source.isSupplied && slices.Equal(path, manifest.Field("enabled")) {
			continue // it is for the condition of a chart that depends on this one
		}
		if likely == nil && isForOthers(path) {
			continue
		}
		found := rule.UnusedValue.New("the value %s has no effect: nothing in the chart reads it", path).For(ValueTarget(path)).WithFix("remove it")
		if found.IsLeftover = likely == nil; likely != nil {
			found = found.WithFix("did you mean %s?", likely)
		}
		if likely != nil && !source.has(likely) && isCertain(path, likely, known) {
			found = found.CorrectedBy(finding.MoveKey(path, likely))
		}
		found = r.atValue(found, source, path, manifest.AtKey)
		// A key may be there only to hold a YAML anchor.
		if !strings.Contains(found.Location.Text, ": &") && (likely != nil || !holdsAnchor(source, path)) {
			findings = append(findings, withoutValue(found))
		}
	}
	return findings
}

func (r *release) isEnabled(subchart string) bool {
	for _, enabled := range r.chart.Dependencies() {
		if enabled.Name() == subchart {
			return true
		}
	}
	return false
}

func holdsAnchor(source layer, top manifest.Path) bool {
	// To locate a key takes a second parse.
	mayHaveOne := func(document *manifest.Document) bool { return strings.Contains(document.Text, " &") }
	if source.origin == nil && !slices.ContainsFunc(source.documents, mayHaveOne) {
		return false
	}
	value, _ := top.In(source.values)
	found := false
	eachValue(value, top, func(path manifest.Path, _ any) {
		found = found || strings.Contains(source.locate(path, manifest.AtKey).Text, " &")
	})
	return found
}

// withoutValue cuts the line after the key: what a misspelt key holds may be a secret.
func withoutValue(found finding.Finding) finding.Finding {
	before, key := splitAt(found.Location)
	if found.Location.Line != 0 {
		found.Location.Text, found.Location.Sensitive = before+key+":", key == "" || strings.TrimLeft(before, " -") != ""
	}
	return found
}

func unknownKeys(values table, known *usage, at manifest.Path) []manifest.Path {
	// A value with no keys of its own may be anything that its user makes of it.
	if known.whole || len(at) > 0 && len(known.children) == 0 {
		return nil
	}
	var unknown []manifest.Path
	for _, key := range slices.Sorted(maps.Keys(values)) {
		child, isKnown := known.children[key]
		if below, isTable := values[key].(table); isKnown && isTable {
			unknown = append(unknown, unknownKeys(below, child, at.Child(key))...)
		} else if !isKnown && key != "global" {
			unknown = append(unknown, at.Child(key))
		}
	}
	return unknown
}

// likelyKey finds what an unknown key stands for: a neighbour that is spelt much like it, or the same key at another depth.
func (r *release) likelyKey(path manifest.Path, value any, known *usage) manifest.Path {
	key, parent := path.LastKey(), known.at(keysOf(path.Parent())...)
	for _, name := range slices.Sorted(maps.Keys(r.scopes.subcharts)) {
		if moved := manifest.Field(name).Join(path); known.has(moved) && fits(value, known.at(keysOf(moved)...)) {
			return moved
		}
	}
	if dotted := path.Parent().Child(strings.Split(key, ".")...); len(dotted) > len(path) && known.has(dotted) {
		return dotted
	}
	if sibling, found := suggest.Closest(key, maps.Keys(parent.children)); found {
		return path.Parent().Child(sibling)
	}
	for _, name := range slices.Sorted(maps.Keys(parent.children)) {
		if deeper := path.Parent().Child(name, key); known.has(deeper) {
			return deeper
		}
	}
	if shallower := path.Parent().Parent().Child(key); len(path) > 1 && known.has(shallower) {
		return shallower
	}
	return nil
}

// isCertain reports whether an unknown key can stand for no other than the likely one.
func isCertain(path, likely manifest.Path, known *usage) bool {
	key, siblings := path.LastKey(), known.at(keysOf(path.Parent())...).children
	if slices.Equal(path.Parent(), likely.Parent()) {
		return suggest.IsCertain(key, likely.LastKey(), maps.Keys(siblings))
	}
	places := 0
	for name := range siblings {
		if known.has(path.Parent().Child(name, key)) {
			places++
		}
	}
	for name := range known.children {
		if len(path) > 1 && known.has(manifest.Field(name).Join(path)) {
			places++
		}
	}
	if len(path) > 1 && known.has(path.Parent().Parent().Child(key)) {
		places++
	}
	return places <= 1
}

// fits reports whether all of a value would be of use at a place.
func fits(value any, place *usage) bool {
	values, _ := value.(table)
	return len(unknownKeys(values, place, manifest.Field(""))) == 0
}

func (u *usage) has(path manifest.Path) bool {
	for _, step := range path {
		if u = u.children[step.Key]; u == nil {
			return false
		}
	}
	return true
}
