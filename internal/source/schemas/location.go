package schemas

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/source/fetch"
)

// Default is the location that stands for the public catalog. Of the built-in kinds, Berth needs no schema.
const Default = "default"

// Catalog is where the schemas of popular custom kinds are published.
var Catalog = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/" + catalogLayout

// The ways in which a folder may name its files.
const (
	kubeconformLayout = "{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json"
	catalogLayout     = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
)

// A Location is a place with a file for each version of each kind, as kubeconform's -schema-location names it.
type Location struct {
	// Root is the folder or the web address that all its files are below.
	Root      string
	templates []*template.Template
}

// variables are those of kubeconform's templates.
type variables struct {
	NormalizedKubernetesVersion, StrictSuffix           string
	ResourceKind, ResourceAPIVersion, Group, KindSuffix string
}

// repeats matches the actions with which a template could run without end.
var repeats = regexp.MustCompile(`\{\{[-\s]*(range|template|block)\b`)

// ParseLocation takes a folder, a web address, or a template of either that ends in "json".
func ParseLocation(text string) (Location, error) {
	if repeats.MatchString(text) {
		return Location{}, errors.New("its template may not loop, or call another")
	}
	patterns := []string{text}
	if folder := strings.TrimSuffix(text, "/") + "/"; !strings.HasSuffix(text, "json") || isFolder(text) {
		patterns = []string{folder + catalogLayout, folder + kubeconformLayout}
	}
	fixed, _, _ := strings.Cut(patterns[0], "{{")
	location := Location{Root: fixed[:strings.LastIndexAny(fixed, `/\`)+1]}
	for _, pattern := range patterns {
		parsed, err := template.New("").Parse(pattern)
		if err != nil || parsed.Execute(io.Discard, variables{}) != nil {
			return Location{}, errors.New("it is no valid template of {{.Group}}, {{.ResourceKind}}, {{.ResourceAPIVersion}}, " +
				"{{.KindSuffix}}, {{.StrictSuffix}} and {{.NormalizedKubernetesVersion}}")
		}
		location.templates = append(location.templates, parsed)
	}
	if !location.IsRemote() {
		if location.Root = filepath.Clean(location.Root); !isFolder(location.Root) {
			return Location{}, fmt.Errorf("there is no folder %s", fetch.WithoutLogin(location.Root))
		}
	}
	return location, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsRemote reports whether the files must be downloaded.
func (l Location) IsRemote() bool { return fetch.IsHTTP(l.Root) }

// url returns the name by which a compiler knows one of the files.
func (l Location) url(file string) string {
	if l.IsRemote() {
		return file
	}
	absolute, _ := filepath.Abs(file) // without a working directory, the file is not found
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}).String()
}

// plainName keeps what a manifest says from leading to another folder or server.
var plainName = regexp.MustCompile(`^[a-zA-Z0-9]+([-.]+[a-zA-Z0-9]+)*$`)

// files returns where the schema of a kind may be. One for the release of Kubernetes comes first, and one that is strict.
func (l Location) files(gvk schema.GroupVersionKind, kubeMinor int) []string {
	if !plainName.MatchString(gvk.Group) || !plainName.MatchString(gvk.Version) || !plainName.MatchString(gvk.Kind) {
		return nil
	}
	shortGroup, _, _ := strings.Cut(gvk.Group, ".")
	values := variables{
		ResourceKind: strings.ToLower(gvk.Kind), ResourceAPIVersion: gvk.Version, Group: gvk.Group,
		KindSuffix: strings.ToLower("-" + shortGroup + "-" + gvk.Version),
	}
	var files []string
	for _, pattern := range l.templates {
		for _, release := range []string{fmt.Sprintf("v1.%d.0", kubeMinor), "master"} {
			for _, strictness := range []string{"-strict", ""} {
				var file strings.Builder
				values.NormalizedKubernetesVersion, values.StrictSuffix = release, strictness
				if pattern.Execute(&file, values) == nil && !slices.Contains(files, file.String()) {
					files = append(files, file.String())
				}
			}
		}
	}
	return files
}
