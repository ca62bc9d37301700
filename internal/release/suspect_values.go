package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/generated"
)

func (p installRun) emptyPipes() []suspicion {
	var suspicions []suspicion
	for _, pipe := range p.EmptyPipes {
		found := suspect("check the command that writes to it", "the values from %s are empty", pipe)
		suspicions = append(suspicions, suspicion{found, true})
	}
	return suspicions
}

// forgottenValues finds values that the last revision was given and that the user has probably not meant to drop:
// those of a Helm release that is taken over, and those of an entry of .berth.yaml that the run passes over.
func (p installRun) forgottenValues(next plan) []suspicion {
	before := givenValues(p.lastContent())
	if next.Chart == nil || len(before.Object) == 0 {
		return nil
	}
	if p.fromHelm == nil {
		if p.UnusedConfig == "" || !p.Settings.Values.IsZero() {
			return nil
		}
		return []suspicion{{suspect("correct the release and the namespace of the entry, or give the values",
			"the release %s has values of its own, and no entry of %s is for it, so each would go back to the chart's default",
			p.release, p.UnusedConfig), true}}
	}
	fix := fmt.Sprintf("give the values that `helm get values %s -n %s -o yaml` prints", p.fromHelm.Name, p.fromHelm.Namespace)
	if p.Settings.Values.IsZero() {
		return []suspicion{{suspect(fix,
			"the Helm release %s has values of its own, and none are given, so each would go back to the chart's default", p.fromHelm), true}}
	}
	if keys := p.droppedSecretValues(before, givenValues(next.Content)); len(keys) > 0 {
		return []suspicion{{Finding: suspect(fix,
			"the Helm release %s was given %s, without which a Secret would lose its value", p.fromHelm, finding.List(keys))}}
	}
	return nil
}

// givenValues returns the values that the user has given to a chart, as the content of an object.
func givenValues(content record.Content) *manifest.Object {
	var chart struct{ Config map[string]any }
	_ = json.Unmarshal(content.Chart, &chart) // what is no chart has no values
	values := &manifest.Object{}
	values.Object = chart.Config
	return values
}

// droppedSecretValues returns the keys that only the earlier values have, and whose text the target takes out of a Secret.
func (p installRun) droppedSecretValues(before, after *manifest.Object) []string {
	var keys []string
	for key, value := range before.Leaves(nil) {
		text, _ := value.(string)
		holdsIt := func(replaced generated.Value) bool {
			wanted := textOf(cluster.NewSet(p.target.All()).Get(replaced.Object.Key()), replaced.Key)
			return bytes.Contains(replaced.Data, []byte(text)) && !strings.Contains(wanted, text)
		}
		if _, isGiven := key.In(after.Object); !isGiven && text != "" && slices.ContainsFunc(p.target.Replaced, holdsIt) {
			keys = append(keys, key.String())
		}
	}
	return keys
}

// lostValues finds the keys of Secrets in which a new random value would take the place of a generated one.
func (p installRun) lostValues() []suspicion {
	var suspicions []suspicion
	for _, replaced := range p.target.Replaced {
		isFresh := func(value generated.Value) bool {
			return value.Origin == generated.Random && !bytes.Contains(replaced.Data, value.Data)
		}
		if key := replaced.Object.Key(); key.GroupKind == kube.Secret && slices.ContainsFunc(p.target.Generated.In(key, replaced.Key), isFresh) {
			found := suspect("give the current value to the chart",
				"the chart generates a part of the key %s of %s, and the text around it has changed so much that the current value would be lost", replaced.Key, key)
			found.Object = replaced.Object
			suspicions = append(suspicions, suspicion{Finding: found})
		}
	}
	return suspicions
}
