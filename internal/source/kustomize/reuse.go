package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// The clusters of a repository share most of their bases, and two revisions most of their files.
// So a file is parsed once, and a tree is built once, for as long as its text stays the same.

// A fileKey is equal for two reads of a file that has not changed.
type fileKey struct{ name, text string }

// parseOnce keeps no file whose lines lead elsewhere, since they do so for one install.
func parseOnce[Parsed any](cache *memo.Recent[fileKey, Parsed], file *manifest.File, parse func(*manifest.File) Parsed) Parsed {
	if file.Trace != nil {
		return parse(file)
	}
	return cache.Get(fileKey{file.Name, file.Text}, len(file.Text), func() Parsed { return parse(file) })
}

// A build is the outcome of one run of kustomize. Its objects are shared, so no one may change them.
type build struct {
	objects []map[string]any
	err     error
	// inputs has the digest of each file that it has read and the tree has not, by its path from the top folder.
	inputs map[string]digest
}

type digest = [sha256.Size]byte

var builds = memo.Recent[digest, build]{Capacity: 128 << 20}

// dropPatchesOfAbsentKinds lets a build be shared though a controller gives each kustomization the same patch, whatever it holds.
func (t *tree) dropPatchesOfAbsentKinds() {
	edit := t.layers[0]
	// Without a resource, the patch may be all that keeps the kustomization from being empty.
	if !edit.isEdit || len(edit.patches) == 0 || len(t.read.Objects) == 0 {
		return
	}
	if slices.ContainsFunc(t.layers, (*layer).mayMakeAnyKind) || !areWellFormed(edit.Patches) {
		return
	}
	for i, p := range edit.patches {
		if p.target == nil || matches(p.target.Kind, kube.ConfigMap.Kind) || matches(p.target.Kind, kube.Secret.Kind) {
			continue
		}
		isOfKind := func(object *manifest.Object) bool { return matches(p.target.Kind, object.GetKind()) }
		edit.patches[i].isDropped = !slices.ContainsFunc(t.read.Objects, isOfKind)
	}
}

var wellFormed = memo.Recent[string, bool]{Capacity: 1 << 20}

// areWellFormed reports whether kustomize takes some patches where there is nothing to apply them to.
func areWellFormed(patches []types.Patch) bool {
	targeted := slices.DeleteFunc(slices.Clone(patches), func(listed types.Patch) bool { return listed.Target == nil })
	text, _ := json.Marshal(targeted) // they have been read from JSON
	return wellFormed.Get(string(text), len(text), func() bool {
		_, err := Amend(nil, types.Kustomization{Patches: targeted})
		return err == nil
	})
}

// buildOnce returns the objects of the tree, without their origins.
func (t *tree) buildOnce() ([]map[string]any, error) {
	isOwn := false
	built := builds.Get(t.digest(), int(t.size)+1<<10, func() build {
		isOwn = true
		return t.buildAnew()
	})
	// An error names the files of the tree that had it.
	if !isOwn && (built.err != nil || !t.hasInputs(built.inputs)) {
		built = t.buildAnew()
	}
	return built.objects, built.err
}

func (t *tree) buildAnew() build {
	built := build{inputs: map[string]digest{}}
	files := t.fileSystem()
	files.onDisk = func(path string, data []byte) { built.inputs[t.fromTop(path)] = sha256.Sum256(data) }
	built.err = t.run(files, func(made *resource.Resource) error {
		content, err := contentOf(made)
		built.objects = append(built.objects, content)
		return err
	})
	return built
}

func (t *tree) hasInputs(inputs map[string]digest) bool {
	for name, was := range inputs {
		if data, err := t.fileSystem().ReadFile(filepath.Join(t.layers[0].absolute, name)); err != nil || sha256.Sum256(data) != was {
			return false
		}
	}
	return true
}

// digest covers what kustomize would get of all that the tree has read. It is the same for a copy in another folder.
func (t *tree) digest() digest {
	hash := sha256.New()
	for _, l := range slices.CompactFunc(slices.Clone(t.layers), func(a, b *layer) bool { return a.absolute == b.absolute }) {
		kustomization, _ := t.kustomizationIn(l.absolute, false)
		screened, _ := json.Marshal(kustomization) // the build reports it
		fmt.Fprintf(hash, "%q %q\n", t.fromTop(l.absolute), t.complete(fileIn(l.folder), string(screened)))
	}
	for _, path := range slices.Sorted(maps.Keys(t.texts)) {
		text := t.complete(path, t.texts[path])
		fmt.Fprintf(hash, "%q %d\n%s", t.fromTop(path), len(text), text)
	}
	return digest(hash.Sum(nil))
}

func (t *tree) fromTop(path string) string {
	relative, err := filepath.Rel(t.layers[0].absolute, path)
	if err != nil {
		return path
	}
	return relative
}
