package helm

import (
	"path"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/manifest"
)

// Name is that of the chart.
func (w *Workbench) Name() string { return w.chart.Name }

// Path is that of the chart.
func (w *Workbench) Path() string { return w.trial.path }

// Release is the name of the release.
func (w *Workbench) Release() string { return w.trial.name }

// KubeMinor is the release of Kubernetes 1 that the templates see.
func (w *Workbench) KubeMinor() int { return w.trial.kubeMinor() }

// Serves reports whether the templates find an API without being told of it.
func (w *Workbench) Serves(api string, kubeMinor int) bool {
	r := *w.trial.release
	r.options.KubeMinor = kubeMinor
	return r.capabilities(w.trial.customAPIs).APIVersions.Has(api)
}

// Template returns one by its name in Helm, or nil.
func (w *Workbench) Template(name string) *manifest.File {
	if file := w.files[name]; file != nil {
		return file()
	}
	return nil
}

// IsOwn reports whether a template belongs to the chart, and to no subchart.
func (w *Workbench) IsOwn(template string) bool { return w.chart.IsOwn(template) }

// Files returns those of the chart itself whose names match a pattern, such as "ci/*.yaml".
func (w *Workbench) Files(pattern string) []*manifest.File {
	var files []*manifest.File
	for _, file := range w.trial.pristine.Raw {
		if matches, _ := path.Match(pattern, file.Name); matches {
			files = append(files, w.trial.files[file]())
		}
	}
	return files
}

// ValuesFile returns the chart's values.yaml, which is empty if there is none.
func (w *Workbench) ValuesFile() *manifest.File {
	return append(w.Files(chartutil.ValuesfileName), &manifest.File{})[0]
}

// Defaults returns the values in the chart's own values.yaml. The caller must not change them.
func (w *Workbench) Defaults() map[string]any { return w.trial.scopes.defaults }

// LacksHelpers reports whether a dependency that is not on disk may have named templates which read the chart's values.
func (w *Workbench) LacksHelpers() bool {
	if len(w.trial.absent) == 0 {
		return false
	}
	defined := w.trial.namedTemplates()
	for _, text := range w.chart.Templates {
		for _, call := range templateCall.FindAllStringSubmatch(text, -1) {
			if _, isDefined := defined[call[1]]; !isDefined && !strings.Contains(call[1], "/") {
				return true
			}
		}
	}
	return false
}

// Unread returns the keys of the chart's values.yaml that nothing can read, each without the keys below it.
func (w *Workbench) Unread() []manifest.Path { return w.trial.unreadDefaults() }
