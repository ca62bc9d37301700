//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-dev/berth/internal/finding"
)

var (
	seed          = flag.Uint64("seed", 1, "seed of the mutations")
	mutantsOfEach = flag.Int("mutants", 50, "mutations of each sound object, in each mode")
)

const leastAgreement = 0.995

// explanations are the known reasons to disagree, by the words of the side that refuses.
var explanations = []struct {
	refusal *regexp.Regexp
	why     string
}{
	{regexp.MustCompile(`valid ports|failed to allocate IP|is not configured on this cluster|not configured for dual-stack`),
		"the ranges of node ports and Service addresses are flags of the server"},
	{regexp.MustCompile(`is forbidden: `), "admission depends on other objects of the cluster, which Berth was not given"},
	{regexp.MustCompile(`in body must be of type object: "null"`), "server-side apply turns a map into null when it removes the map's last key"},
	{regexp.MustCompile(`expected string, got .*\[\]interface|expected any scalar|an explicit null`), "only server-side apply refuses a list in place of base64 or a time, and a null in a set"},
	{regexp.MustCompile(`which is too large for it`), "server-side apply wraps a number that overflows, and stores another one"},
}

// A mode is one way to send the mutants.
type mode struct {
	name, installer string
	isUpdate        bool
}

// TestAgreesWithTheAPIServer sends each mutant to Berth and, as a dry run, to the server.
func TestAgreesWithTheAPIServer(t *testing.T) {
	c := connect(t)
	version, err := c.Discovery().ServerVersion()
	must(t, err)
	for i, mode := range []mode{{"create", "kubectl", false}, {"server-side apply", "server-side", false}, {"update", "server-side", true}} {
		t.Run(mode.name, func(t *testing.T) {
			namespace, folder := c.newNamespace(t), t.TempDir()
			existing := fixture(t, "definition.yaml", namespace)
			sound := parse(t, fixture(t, "sound.yaml", namespace))
			var fixed []string
			if mode.isUpdate {
				existing, fixed = existing+"---\n"+fixture(t, "sound.yaml", namespace), []string{"metadata.name"}
			}
			c.install(t, parse(t, existing)...)

			mutants := writeMutants(t, rand.New(rand.NewPCG(*seed, uint64(i))), sound, fixed, folder)
			errs := map[string]string{}
			for _, f := range berth(t, "check", folder, "--installer", mode.installer, "--kubernetes-version", version.GitVersion,
				"--against", write(t, filepath.Join(t.TempDir(), "existing.yaml"), []byte(existing))) {
				if f.Severity == finding.Error && f.Stage == finding.Apply || f.Rule == "unfilled-template" {
					errs[f.Location.File] = f.Message
					// The same message in other files is the same finding.
					for _, related := range f.Related {
						if strings.HasPrefix(related.Message, "also") {
							errs[related.Location.File] = f.Message
						}
					}
				}
			}
			c.compare(t, mode, mutants, func(i int) string { return errs[mutantPath(folder, i)] })
		})
	}
}

// mutantPath gives each mutant a folder, so that Berth takes them for alternatives.
func mutantPath(folder string, i int) string {
	return filepath.Join(folder, strconv.Itoa(i), "object.json")
}

func writeMutants(t *testing.T, random *rand.Rand, sound []*unstructured.Unstructured, fixed []string, folder string) []mutant {
	t.Helper()
	var mutants []mutant
	for _, object := range sound {
		mutants = append(mutants, mutant{object, object, "unchanged"})
		for range *mutantsOfEach {
			mutants = append(mutants, mutate(random, object, fixed...))
		}
	}
	for i, m := range mutants {
		data, err := json.Marshal(m.Object)
		must(t, err)
		write(t, mutantPath(folder, i), data)
	}
	return mutants
}

func (c *cluster) compare(t *testing.T, mode mode, mutants []mutant, berthSays func(int) string) {
	t.Helper()
	agreed, refused, kinds := 0, 0, map[string]bool{}
	for i, m := range mutants {
		kinds[m.GetKind()] = true
		refusal, name := c.dryRun(t, mode, m), fmt.Sprintf("%s %s", m.GetKind(), m.change)
		if refusal != nil {
			refused++
		}
		switch {
		case refusal != nil && m.Unstructured == m.sound:
			t.Errorf("%s is not sound: %v", name, refusal)
		case (refusal != nil) == (berthSays(i) != ""):
			agreed++
		case refusal == nil:
			explain(t, "only Berth refuses "+name, berthSays(i))
		default:
			explain(t, "only the server refuses "+name, refusal.Error())
		}
	}
	t.Logf("agreed on %d of %d objects of %d kinds; the server refused %d", agreed, len(mutants), len(kinds), refused)
	if float64(agreed) < leastAgreement*float64(len(mutants)) {
		t.Errorf("they agree on less than %.1f%%", 100*leastAgreement)
	}
}

func explain(t *testing.T, disagreement, refusal string) {
	t.Helper()
	for _, known := range explanations {
		if known.refusal.MatchString(refusal) {
			t.Logf("%s: %s", disagreement, known.why)
			return
		}
	}
	t.Errorf("%s: %.400s", disagreement, refusal)
}

func (c *cluster) dryRun(t *testing.T, mode mode, m mutant) error {
	t.Helper()
	client, dryRun := c.resource(t, m.sound), []string{metav1.DryRunAll}
	if mode.installer == "kubectl" && m.GetName() != "" { // without a name, kubectl apply fails as Patch does
		_, err := client.Create(t.Context(), m.Unstructured, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
		return err
	}
	data, err := json.Marshal(m.Object)
	must(t, err)
	_, err = client.Patch(t.Context(), m.GetName(), types.ApplyPatchType, data, metav1.PatchOptions{
		DryRun: dryRun, FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict, Force: new(true),
	})
	return err
}
