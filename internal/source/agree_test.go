package source

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/plain"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	os.Exit(m.Run())
}

// TestAgreesWithTheRealPrograms compares the objects of each archive with those that the commands in its header print.
// The archives name only local charts. They share the one in chart.txtar, which prints all that it is given.
func TestAgreesWithTheRealPrograms(t *testing.T) {
	chart := readArchive(t, "testdata/chart.txtar")
	paths, err := filepath.Glob("testdata/agree/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive := readArchive(t, path)
			unpack(t, slices.Concat(chart.Files, archive.Files))
			var got []*manifest.Object
			read, err := Load(t.Context(), []string{"."}, Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, install := range read.Installs {
				got = append(got, install.Objects...)
				for _, found := range install.Findings {
					if found.Severity != finding.Warning {
						t.Errorf("%s: %s", found.Location, found.Message)
					}
				}
			}
			if len(got) == 0 {
				t.Fatal("Berth has read no object")
			}
			var want []*manifest.Object
			for command := range strings.Lines(string(archive.Comment)) {
				want = append(want, objectsFrom(t, strings.Fields(command))...)
			}
			if diff := cmp.Diff(asSet(t, want), asSet(t, got)); diff != "" {
				t.Errorf("the objects differ (-real +Berth):\n%s", diff)
			}
		})
	}
}

func readArchive(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

// unpack writes files into a new working folder.
func unpack(t *testing.T, files []txtar.File) {
	t.Helper()
	t.Chdir(t.TempDir())
	content, err := txtar.FS(&txtar.Archive{Files: files})
	if err == nil {
		err = os.CopyFS(".", content)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func objectsFrom(t *testing.T, words []string) []*manifest.Object {
	t.Helper()
	for _, program := range []string{"helm", words[0]} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "HELMFILE_UPGRADE_NOTICE_DISABLED=true"}
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, &stderr)
	}
	return plain.Read(manifest.NewFile(words[0], output).Documents()).Objects
}

func asSet(t *testing.T, objects []*manifest.Object) []string {
	t.Helper()
	var texts []string
	for _, object := range objects {
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
