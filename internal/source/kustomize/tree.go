package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A tree is a kustomization and all that it names. It is read before the
// build: kustomize stops at the first fault, gives no lines, and would fetch what is remote.
type tree struct {
	Options
	// layers has the top one first.
	layers []*layer
	// resources has the objects as written, by the absolute path of their file.
	resources map[string][]*manifest.Object
	// texts has the manifests among the files, by absolute path.
	texts map[string]string
	// inflatedBy has the entry of helmCharts behind each of those files that is not on disk.
	inflatedBy map[string]manifest.Place
	findings   []finding.Finding
	// read is all that the resources hold, whose secrets an error of the build may quote.
	read plain.Result

	download func(fetch.Remote) (string, error)
	size     limit.Bytes

	// isPartial means that something is left out, and isUnbuildable that the rest would mislead.
	isPartial, isUnbuildable bool
	// unfinished tell the objects that a dropped step would have filled in.
	unfinished []func(*manifest.Object) bool
}

func readTree(folder string, options Options, download func(fetch.Remote) (string, error)) *tree {
	t := &tree{Options: options, resources: map[string][]*manifest.Object{}, texts: map[string]string{}, download: download}
	t.inflatedBy = map[string]manifest.Place{}
	if options.Edit != nil {
		l, fault := editLayer(folder, options.Edit)
		t.fill(l, fault, false)
	}
	if options.Edit == nil || IsFolder(folder) {
		t.addLayer(folder, false)
	}
	return t
}

func (t *tree) addLayer(folder string, holdsPlugins bool) *layer {
	if i := slices.IndexFunc(t.layers, func(l *layer) bool { return !l.isEdit && l.absolute == disk.Identity(folder) }); i >= 0 {
		return t.layers[i]
	}
	l, fault := t.readLayer(folder)
	return t.fill(l, fault, holdsPlugins)
}

// fill adds a layer, and all that it names.
func (t *tree) fill(l *layer, fault *finding.Finding, holdsPlugins bool) *layer {
	t.layers, l.valuesFiles = append(t.layers, l), map[string]string{}
	if fault != nil {
		t.giveUp(*fault)
		return l
	}
	for _, entry := range l.listed {
		if holdsPlugins && entry.role == asResource {
			entry.role = asPlugin
		}
		t.addEntry(l, entry)
	}
	for _, key := range []string{"generators", "transformers", "validators"} {
		for field := range l.written.Items(manifest.Field(key)) {
			if text := l.written.Text(field); isInline(text) {
				t.screenPlugin(l, field, manifest.NewFile("", []byte(text)))
			}
		}
	}
	t.addPatches(l)
	if len(l.HelmChartInflationGenerator) > 0 {
		t.goWithout(l, t.notChecked(l, manifest.Field("helmChartInflationGenerator"), "the charts that it inflates", "--enable-helm "))
	}
	if len(l.outside) > 0 {
		t.findings = append(t.findings, outsideFolder(l))
	}
	return l
}

// outsideFolder is one finding for all such files of a layer, since one flag allows them all.
func outsideFolder(l *layer) finding.Finding {
	first := l.outside[0]
	return rule.InvalidKustomization.New("kustomize refuses %s by default: it is outside the kustomization's folder", first.path).
		WithRepeats(len(l.outside)-1, "file").
		As(finding.Warning).
		In(l.locate(first.field, manifest.AtValue)).
		WithFix("name a folder with a kustomization.yaml of its own, or build with --load-restrictor LoadRestrictionsNone")
}

func (t *tree) addEntry(l *layer, e entry) {
	path := l.resolve(e.path)
	if e.isRemote() {
		if path = t.addRemote(l, e); path == "" {
			return
		}
	}
	if e.role.mayBeFolder() && !e.isRemote() && IsFolder(path) {
		t.Bounds = t.Bounds.WithSibling(l.folder, e.path)
	}
	info, err := disk.Stat(path)
	switch {
	case err == nil && t.IsExcluded != nil && t.IsExcluded(cmp.Or(fileIn(path), path)):
		t.leaveOut(l, e, rule.InvalidKustomization.New("%s is listed under %s, and the source leaves it out", e.path, e.field[0].Key).
			In(l.locate(e.field, manifest.AtValue)).WithFix("let .sourceignore, or the source's spec.ignore, include it; for a symbolic link, name its target"))
	case t.Bounds.IsSource && !t.Bounds.Holds(path):
		t.leaveOut(l, e, rule.InvalidKustomization.New("%s is outside the source, and is not read", e.path).In(l.locate(e.field, manifest.AtValue)).WithFix("put it into the source"))
	case err == nil && !t.Bounds.Holds(path):
		t.leaveOut(l, e, t.Bounds.Unread("a part of the kustomization", e.path).In(l.locate(e.field, manifest.AtValue)))
	case err != nil && e.role == asValues && l.mayPull(path):
		t.goWithout(l, t.notChecked(l, e.field, "the chart whose "+filepath.Base(path)+" it uses", "--enable-helm "))
	case err != nil:
		t.leaveOut(l, e, missingPath(l, e))
	case info.IsDir() && IsFolder(path) && e.role.mayBeFolder():
		child := t.addLayer(path, e.role == asPlugin)
		if l.children = append(l.children, child); isMislisted(e, child) {
			t.leaveOut(l, e, mislisted(l, e))
		}
	case !info.Mode().IsRegular():
		t.leaveOut(l, e, rule.InvalidKustomization.New("%s is listed under %s, and is neither a file nor a folder with a kustomization.yaml", e.path, e.field[0].Key).
			In(l.locate(e.field, manifest.AtValue)).
			WithFix("list its files one by one, or give the folder a kustomization.yaml"))
	default:
		if t.size += limit.Bytes(info.Size()); t.size <= limit.Input.Max() {
			t.addFile(l, e, path)
		}
	}
}

func (t *tree) addFile(l *layer, e entry, path string) {
	if !t.IsUnrestricted && !e.isRemote() && !disk.IsWithin(l.absolute, disk.Identity(path)) {
		l.outside = append(l.outside, e)
	}
	// Data is read byte for byte, unless it is a template.
	if (e.role == asData || e.role == asContent) && (t.Overlay == nil || t.Overlay.Draft(path) == nil) {
		return
	}
	file, err := t.open(path)
	if err != nil {
		t.leaveOut(l, e, rule.InvalidKustomization.New("%v", err).In(l.locate(e.field, manifest.AtValue)).WithFix("make the file readable"))
		return
	}
	t.texts[disk.Identity(path)] = file.Text
	switch e.role { //nolint:exhaustive // addPatches reads the patches
	case asResource:
		t.addResource(l, e, file)
	case asValues:
		l.valuesFiles[e.path] = path
	case asPlugin:
		t.screenPlugin(l, e.field, file)
	}
}

var remoteInPlugin = regexp.MustCompile(`(?i)(?:(?:path|env)"?:|-|=|\[|,)\s*["']?https?://`)

// screenPlugin lets pass only the plugins that are part of kustomize and stay on this machine.
func (t *tree) screenPlugin(l *layer, field manifest.Path, file *manifest.File) {
	file = manifest.NewFile(file.Name, []byte(t.complete(file.Name, file.Text)))
	isForeign := slices.ContainsFunc(plain.Read(file.Documents()).Objects, func(config *manifest.Object) bool {
		return config.GetAPIVersion() != "builtin" || config.GetKind() == "HelmChartInflationGenerator"
	})
	if isForeign || remoteInPlugin.MatchString(file.Text) {
		t.giveUp(t.notChecked(l, field, "what its plugin makes", "--enable-alpha-plugins --enable-exec "))
	}
}

func (t *tree) leaveOut(l *layer, e entry, why finding.Finding) {
	if e.role == asContent && e.isRemote() {
		t.standIn(l, e, why)
		return
	} else if e.role != asResource && e.role != asValues {
		t.giveUp(why)
		return
	}
	t.goWithout(l, why)
	l.leftOut = append(l.leftOut, e.path)
}

func (t *tree) giveUp(why finding.Finding) {
	t.findings, t.isPartial, t.isUnbuildable = append(t.findings, why), true, true
}

func (t *tree) notChecked(l *layer, field manifest.Path, what, flags string) finding.Finding {
	return rule.NotChecked.New("a kustomization was checked without %s", what).
		In(l.locate(field, manifest.AtValue)).
		WithFix("run: kustomize build %s%s | berth check -", flags, plain.ShellWord(t.layers[0].folder)).
		Within(rule.NotRendered, l.folder)
}

func missingPath(l *layer, e entry) finding.Finding {
	found := rule.InvalidKustomization.New("%s is listed under %s, and does not exist", e.path, e.field[0].Key).
		In(l.locate(e.field, manifest.AtValue)).
		WithFix("correct the path, which starts at %s", l.folder)
	if likely, isNear := suggest.File(l.resolve(e.path)); isNear {
		return found.WithFix("did you mean %s?", filepath.Join(filepath.Dir(e.path), likely)).
			ReplacingIf(suggest.IsCertainFile(l.resolve(e.path), likely), e.path, strings.TrimSuffix(e.path, filepath.Base(e.path))+likely)
	}
	return found
}
