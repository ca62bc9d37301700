package source

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A looseFile is what one file adds to the loose manifests.
type looseFile struct {
	plain.Result
	isSkipped bool
	// why is set for a skipped file that a release may miss.
	why []Skipped
}

// looseFiles are the files that no chart or kustomization uses.
type looseFiles struct {
	plain.Result
	// skippedCount counts all that give no object, and skipped lists those that a release may miss.
	skippedCount int
	skipped      []Skipped
}

// readLoose reads the files that were found at or below a root.
func readLoose(ctx context.Context, root string, files []entry, options Options) (looseFiles, error) {
	if sizeOf(files) > limit.Input.Max() {
		return looseFiles{}, limit.Input.Exceeded()
	}
	read := make([]looseFile, len(files))
	err := parallel.UntilError(ctx, files, func(i int, file entry) (err error) {
		switch {
		case file.isNamed:
			read[i].Result, err = readNamed(file.path, options.Stdin)
		case !plain.HasExtension(file.path):
			read[i] = looseFile{isSkipped: true, why: skippedByName(file.path)}
		case file.isLink && !options.Bounds.Holds(file.id):
			read[i] = passOver(file.path, bounds.ErrOutside.Error(), "if you trust the link, name it on the command line")
		default:
			read[i], err = readFound(file, root)
		}
		for _, object := range read[i].Objects {
			object.Freeze()
		}
		return err
	})
	var all looseFiles
	for _, file := range read {
		if file.isSkipped {
			all.skippedCount++
		}
		// What is a note in a check stops a release, which reports it in its own words.
		if file.isSkipped && options.IsRelease {
			all.skipped = append(all.skipped, file.why...)
			continue
		}
		all.Add(file.Result)
	}
	return all, err
}

// sizeOf counts the files that would be read.
func sizeOf(files []entry) (total limit.Bytes) {
	for _, file := range files {
		if !file.isNamed && !plain.HasExtension(file.path) {
			continue
		}
		if info, err := os.Stat(file.path); err == nil && limit.Bytes(info.Size()) <= limit.FileSize.Max() {
			total += limit.Bytes(info.Size())
		}
	}
	return total
}

// readNamed reads a file that the user says is a manifest.
func readNamed(path string, stdin io.Reader) (plain.Result, error) {
	var data []byte
	var err error
	switch {
	case path != stdinPath:
		data, err = disk.Read(path)
	case stdin == nil:
		err = errors.New("there is no standard input to read")
	default:
		path = StdinName
		data, err = disk.ReadAll(path, stdin)
	}
	if err != nil {
		return plain.Result{}, err
	}
	return plain.ReadFile(manifest.NewFile(path, data)), nil
}

// readFound reads a file that lies in a folder, and so may be anything.
func readFound(found entry, root string) (looseFile, error) {
	data, err := disk.Read(found.path)
	if past, isPast := errors.AsType[*limit.ExceededError](err); isPast {
		return passOver(found.path, past.Error(), "if it holds no manifests, list it in .gitignore or silence this note"), nil
	} else if err != nil {
		return looseFile{}, err
	}
	file := manifest.NewFile(found.path, data)
	if what, isOther := plain.Describe(file); isOther {
		return looseFile{isSkipped: true, why: []Skipped{skippedOther(file, what, root)}}, nil
	}
	result := readUnlessTemplate(file)
	result.Objects = slices.DeleteFunc(result.Objects, isLocalConfig)
	switch {
	case isToolSettings(found.path, result.Objects), len(result.Objects) == 0 && len(result.Findings) == 0:
		return looseFile{isSkipped: true, why: []Skipped{{Path: found.path, Reason: "holds no object", Risk: MayLoseObjects}}}, nil
	case found.beside != "":
		file := unused(found.path, root, found.beside+" does not list it", "list it under resources or patches; to check it alone, name it on the command line")
		file.why = nil // like "kubectl apply -k", a release does not miss it
		return file, nil
	case isPatch(file, result.Objects):
		return unused(found.path, root, "it is a patch that no kustomization uses", "if it is a whole manifest, name it on the command line"), nil
	}
	return looseFile{Result: result}, nil
}

// isLocalConfig is true of an object that its author marks as input to a tool.
func isLocalConfig(object *manifest.Object) bool {
	return object.GetAnnotations()["config.kubernetes.io/local-config"] == "true"
}

// isToolSettings is true of a hidden file that only has the form of an object.
func isToolSettings(path string, objects []*manifest.Object) bool {
	return strings.HasPrefix(filepath.Base(path), ".") && len(objects) == 1 && objects[0].Object["metadata"] == nil
}

func passOver(path, reason, fix string) looseFile {
	note := rule.NotChecked.New("%s was not checked: %s", path, reason).InFile(manifest.Location{File: path}).WithFix("%s", fix)
	why := Skipped{Path: path, Reason: "was not read: " + reason, Risk: Unread}
	return looseFile{Result: plain.Result{Findings: []finding.Finding{note}}, isSkipped: true, why: []Skipped{why}}
}

// unused skips a file that no kustomization uses, and that cannot be judged alone.
func unused(path, root, reason, fix string) looseFile {
	file := passOver(path, reason, fix)
	file.Findings[0] = file.Findings[0].Within(rule.NotDeployed, path).For(finding.Target{Name: nameIn(root, path)})
	return file
}
