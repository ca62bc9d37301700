package addon

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/channel"
)

// A Written install is one whose files are in a folder.
type Written struct {
	Path, Version string
	Settings      source.Settings

	inputs *Inputs
	folder string
}

// Write puts the files into an empty folder.
func (i *Inputs) Write(ctx context.Context, folder string) (*Written, error) {
	w := &Written{Version: i.files.Version, Settings: i.settings(), inputs: i, folder: folder}
	var err error
	if w.Path, err = i.files.Save(ctx, folder); err != nil {
		return nil, err
	}
	spec := i.request.Spec
	if w.Settings.IsPackage = spec.Source.Package != ""; w.Settings.IsPackage {
		w.Path, w.Version, err = channel.Choice{Package: spec.Source.Package, Channel: spec.Channel, Version: spec.Version}.Resolve(w.Path)
		return w, err
	}
	// Without that sign, braces in a manifest are meant for another program.
	_, err = os.Stat(filepath.Join(w.Path, channel.DefaultsFile))
	w.Settings.IsPackage = err == nil
	return w, nil
}

// Tidy takes the name of the folder out of a text.
func (w *Written) Tidy(text string) string {
	return strings.NewReplacer(w.folder+string(filepath.Separator), "", w.folder, "the source").Replace(text)
}

// Relocate tidies a finding, and points it at what the user can edit.
func (w *Written) Relocate(found finding.Finding) finding.Finding {
	found = found.Reworded(w.Tidy)
	for i, related := range found.Related {
		found.Related[i].Location = w.placeOf(related.Location)
	}
	if found.Location = w.placeOf(found.Location); found.Location.File == "" {
		found.Location = w.inputs.request.Locate(manifest.Field("spec"), manifest.AtKey).Location
	}
	return found
}

// placeOf returns no location for a file that exists only in the folder.
func (w *Written) placeOf(at manifest.Location) manifest.Location {
	name, isWithin := strings.CutPrefix(at.File, w.folder)
	if !isWithin {
		return at
	}
	if holder := w.inputs.files.holder; holder != nil {
		key := strings.ReplaceAll(strings.TrimPrefix(filepath.ToSlash(name), "/"), "/", slashInKey)
		return holder.Inside(manifest.Field("data", key), at)
	}
	return manifest.Location{}
}
