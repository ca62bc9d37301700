package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/plain"
)

// emptyDocument matches what a generator writes for no objects. Unlike kubectl, kustomize passes over all of these.
var emptyDocument = regexp.MustCompile(`\A(?:\s*(?:#.*|---)\n)*\s*(?:null|~|\{\}|\[\])\s*\z`)

// addResource reads a file of manifests, and leaves it out if kustomize would refuse it.
func (t *tree) addResource(l *layer, e entry, file *manifest.File) {
	documents := slices.DeleteFunc(file.Documents(), func(d *manifest.Document) bool { return emptyDocument.MatchString(d.Text) })
	if what, isOther := plain.Describe(file); isOther && !emptyDocument.MatchString(file.Text) {
		t.leaveOut(l, e, l.notAManifest(e, file, what))
		return
	}
	read := plain.Read(documents)
	t.resources[bounds.Identity(file.Name)] = read.Objects
	t.read.Add(read)
	for _, found := range read.Findings {
		// kustomize writes the annotations of each object anew, and merges two blocks of them.
		switch isDuplicate := found.Is(rule.DuplicateField); {
		case isDuplicate && found.Field == annotationsField:
		case isDuplicate && strings.HasPrefix(found.Field, annotationsField):
			t.findings = append(t.findings, found)
		case isDuplicate:
			t.leaveOut(l, e, found.WithRemark("kustomize refuses that").As(finding.Error))
		default:
			t.leaveOut(l, e, found.As(finding.Error))
		}
	}
}

const annotationsField = "metadata.annotations"

func (l *layer) notAManifest(e entry, file *manifest.File, what string) finding.Finding {
	listed := l.locate(e.field, manifest.AtValue)
	if l.isEdit {
		return rule.InvalidKustomization.New("%s is applied with all YAML files below its path, and is not a manifest: it is %s", filepath.Base(e.path), what).
			InFile(file.At(1, 1, 0)).WithRelated(listed.Location, "the path is here").
			WithFix("list it in .sourceignore, or give its folder a kustomization.yaml")
	}
	return rule.InvalidKustomization.New("%s is listed under %s, and is not a manifest: it is %s", e.path, e.field[0].Key, what).
		In(listed).
		WithFix("take it out of %s; to ship it in a ConfigMap, list it under configMapGenerator, in files", e.field[0].Key)
}
