package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// emptyDocument matches what a generator writes for no objects. Unlike kubectl, kustomize passes over all of these.
var emptyDocument = regexp.MustCompile(`\A(?:\s*(?:#.*|---)\n)*\s*(?:null|~|\{\}|\[\])\s*\z`)

// addResource reads a file of manifests, and leaves it out if kustomize would refuse it.
func (t *tree) addResource(l *layer, e entry, file *manifest.File) {
	parsed := parseOnce(&parsedResources, file, parseResource)
	if parsed.otherKind != "" {
		t.leaveOut(l, e, l.notAManifest(e, file, parsed.otherKind))
		return
	}
	read := parsed.Result
	t.resources[disk.Identity(file.Name)] = read.Objects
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

// A parsedResource has the objects of a file, or else says what other kind of file it is.
type parsedResource struct {
	plain.Result
	otherKind string
}

var parsedResources = memo.Recent[fileKey, parsedResource]{Capacity: 32 << 20}

func parseResource(file *manifest.File) parsedResource {
	if what, isOther := plain.Describe(file); isOther && !emptyDocument.MatchString(file.Text) {
		return parsedResource{otherKind: what}
	}
	documents := slices.DeleteFunc(file.Documents(), func(d *manifest.Document) bool { return emptyDocument.MatchString(d.Text) })
	return parsedResource{Result: plain.Read(documents)}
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
