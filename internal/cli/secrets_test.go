package cli

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
)

var (
	secretSeed   = flag.Uint64("secret-seed", 1, "seed of the secrets that are planted")
	secretRounds = flag.Int("secret-rounds", 1, "how often each shape of secret is planted in each place")
)

// secretShapes have a random word for each %s, and a random number for each %d. No output may have one of those.
var secretShapes = []string{
	"%s", "%d", `%s's "%s"`, `%s\n\%s`, "%s: %s #%s", "%s\n%s\n%s", "пароль%s🔑é%s", "*%s&<%s>", "{%s}, [%s]", "/%s+%s=",
	"%s" + strings.Repeat(" lorem ipsum", 30) + " %s",
}

// A planted secret has markers, by which any part of it is recognized in any quoting.
type planted struct {
	value   string
	markers []string
}

func newPlanted(random *rand.Rand, shape string) planted {
	p := planted{value: shape}
	for strings.Contains(p.value, "%s") {
		word := fmt.Sprintf("ZQ%dx%03d", random.IntN(100), random.IntN(1000))
		p.value = strings.Replace(p.value, "%s", word, 1)
		p.markers = append(p.markers, word)
	}
	if shape == "%d" {
		p.value = fmt.Sprint(100_000_001 + 10*random.IntN(80_000_000))
		p.markers = append(p.markers, p.value[1:]) // a template prints it as 1.2345e+08
	}
	p.markers = append(p.markers, base64.StdEncoding.EncodeToString([]byte(p.value))[:8])
	return p
}

// fill writes the secret into a text, in the form that each placeholder names.
func (p planted) fill(text string) string {
	quoted, _ := json.Marshal(p.value)
	file, _ := json.Marshal(map[string]map[string]string{"db": {"login": p.value}})
	quotedFile, _ := json.Marshal(string(file))
	return strings.NewReplacer(
		"@RAW@", p.value,
		"@LINE@", strings.ReplaceAll(p.value, "\n", " "),
		"@QUOTED@", string(quoted),
		"@JSONFILE@", string(quotedFile),
		"@URL@", url.QueryEscape(p.value),
		"@BASE64@", base64.StdEncoding.EncodeToString([]byte(p.value)),
	).Replace(text)
}

// breakLine damages one line of a file, as a slip in an editor does.
func breakLine(random *rand.Rand, text string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	i := random.IntN(len(lines))
	slips := []string{" " + lines[i], "\t" + lines[i], lines[i] + ": x", lines[i] + `"`, lines[i] + "\n" + lines[i], lines[i] + "\n]"}
	if i == 0 {
		slips = slips[1:] // kustomize would read only that line, so the file would name no Secret
	}
	lines[i] = slips[random.IntN(len(slips))]
	return strings.Join(lines, "\n") + "\n"
}

// Each file in testdata/secrets is a place for a secret, with faults that make Berth quote it.
// Its comment has the arguments, one on each line.
func TestNoOutputShowsAPlantedSecret(t *testing.T) {
	paths, err := filepath.Glob("testdata/secrets/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no places: %v", err)
	}
	for n, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			place, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(*secretSeed, uint64(n)))
			hasHidden := false
			for round := range *secretRounds {
				for i, shape := range secretShapes {
					secret := newPlanted(random, shape)
					for _, isBroken := range []bool{false, true} {
						// The text format shows the most, and the others take turns.
						formats := []report.Format{report.Text, report.Formats[1+(round+i)%(len(report.Formats)-1)]}
						output := plantAndRun(t, random, place, secret, isBroken, formats)
						hasHidden = hasHidden || strings.Contains(output, redact.Mask)
					}
				}
			}
			if !hasHidden {
				t.Error("no output has quoted a secret, so this place tests nothing")
			}
		})
	}
}

func plantAndRun(t *testing.T, random *rand.Rand, place *txtar.Archive, secret planted, isBroken bool, formats []report.Format) string {
	t.Helper()
	t.Chdir(t.TempDir())
	written := &txtar.Archive{}
	broken := random.IntN(len(place.Files))
	for i, file := range place.Files {
		text := secret.fill(string(file.Data))
		if isBroken && i == broken {
			text = breakLine(random, text)
		}
		written.Files = append(written.Files, txtar.File{Name: file.Name, Data: []byte(text)})
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.Name), 0o750), os.WriteFile(file.Name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var arguments []string
	for line := range strings.Lines(string(place.Comment)) {
		arguments = append(arguments, secret.fill(strings.TrimSpace(line)))
	}
	var output bytes.Buffer
	for _, format := range formats {
		runBerth(t, &output, &output, append(arguments, "-o", string(format)))
	}
	for _, marker := range secret.markers {
		if strings.Contains(output.String(), marker) {
			t.Fatalf("%s of %q is shown:\n%s\nThe input:\n%s", marker, secret.value, &output, txtar.Format(written))
		}
	}
	return output.String()
}
