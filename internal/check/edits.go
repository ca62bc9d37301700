package check

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/helm"
)

// withEdits gives each finding the edits of its corrections, if those are in the user's own files.
func (s setting) withEdits(findings []finding.Finding, head *survey) {
	if s.Source.IsRelease || !slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Corrections != nil }) {
		return
	}
	own, texts := s.ownFiles(head), map[string]*edit.Text{}
	open := func(name string) *edit.Text {
		if _, isKnown := texts[name]; !isKnown {
			texts[name] = own.open(name)
		}
		return texts[name]
	}
	for i, found := range findings {
		if findings[i].Edits = edit.For(found, open); findings[i].Edits != nil {
			findings[i].Caution = cmp.Or(edit.CautionFor(found), s.cautionOfSharing(findings[i].Edits), cautionOfMode(findings[i].Edits))
		}
	}
}

// cautionOfSharing tells of a file of values that the configuration also gives to an install which is not checked now.
func (s setting) cautionOfSharing(edits finding.Edits) string {
	isEdited := func(file string) bool {
		return slices.ContainsFunc(edits, func(e finding.Edit) bool { return disk.Identity(e.File) == disk.Identity(file) })
	}
	for _, other := range s.Configured {
		isChecked := slices.ContainsFunc(s.Paths, func(path string) bool { return disk.IsWithin(disk.Identity(path), disk.Identity(other)) })
		for _, settings := range s.Source.Settings(other) {
			if other != "" && !isChecked && slices.ContainsFunc(settings.Values.Files, isEdited) {
				return other + " gets that file too, and is not checked"
			}
		}
	}
	return ""
}

func cautionOfMode(edits finding.Edits) string {
	for _, e := range edits {
		if info, err := os.Stat(e.File); err == nil && info.Mode()&0o200 == 0 {
			return e.File + " is read-only"
		}
	}
	return ""
}

// ownFiles tell what the user maintains from what has only been downloaded, vendored or generated.
type ownFiles struct {
	// values are the identities of the files of values that the user has given.
	values []string
	// roots hold the user's files, and foreign lie among those and do not.
	roots   bounds.Bounds
	foreign []string
}

func (s setting) ownFiles(head *survey) ownFiles {
	own := ownFiles{roots: source.BoundsAround(s.Paths)}
	if s.Source.Cache != nil {
		own.foreign = append(own.foreign, disk.Identity(s.Source.Cache.Folder))
	}
	for _, install := range head.rest {
		if install.Defaults != nil {
			continue
		}
		chart, isInRepository := bounds.Repository(disk.Identity(install.Path))
		for _, file := range install.Values.Files {
			file = disk.Identity(file)
			own.values = append(own.values, file)
			if top, _ := bounds.Repository(file); !disk.IsWithin(disk.Identity(install.Path), file) && (!isInRepository || top != chart) {
				own.foreign = append(own.foreign, disk.Identity(install.Path))
			}
		}
	}
	return own
}

// notByHand matches the head of a generated file, and the checksum of one that SOPS has encrypted.
var notByHand = regexp.MustCompile(`(?im)\A(?:\s*(?:#.*|---))*?\s*#.*(?:do not (?:edit|modify)|(?:code |auto-?|@)generated)` +
	`|^\s+"?mac"?: "?ENC\[`)

func (o ownFiles) open(name string) *edit.Text {
	file := disk.Identity(name)
	info, err := os.Stat(file)
	_, isDraft := disk.CurrentDrafts()[file]
	if isFile := err == nil && info.Mode().IsRegular(); !isFile && !isDraft || !o.has(file) {
		return nil
	}
	data, err := disk.Read(file)
	if text := edit.NewText(data); err == nil && !notByHand.MatchString(text.String()) {
		return text
	}
	return nil
}

var downloadFolders = []string{"vendor", "third_party", "node_modules", ".terraform", ".terragrunt-cache", ".cache"}

func (o ownFiles) has(file string) bool {
	if slices.Contains(o.values, file) {
		return true
	} else if !o.roots.Holds(file) || slices.ContainsFunc(o.foreign, func(folder string) bool { return disk.IsWithin(folder, file) }) {
		return false
	}
	for folder := filepath.Dir(file); o.roots.Holds(folder) && !slices.Contains(o.roots.Roots, folder); folder = filepath.Dir(folder) {
		parent := filepath.Dir(folder)
		isDependency := filepath.Base(folder) == "charts" && (helm.IsChart(parent) || disk.Exists(filepath.Join(parent, "kustomization.yaml")))
		isSubmodule := disk.Exists(filepath.Join(folder, ".git"))
		if isDependency || isSubmodule || slices.Contains(downloadFolders, filepath.Base(folder)) {
			return false
		} else if parent == folder {
			break
		}
	}
	return true
}
