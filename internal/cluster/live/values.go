package live

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// ValuesOf implements cluster.Releases.
func (c *Cluster) ValuesOf(release cluster.Release) *cluster.Values {
	return c.values.Get(release, func() *cluster.Values {
		read := c.berthRevisions
		if release.IsHelm {
			read = c.helmRevisions
		}
		last, earlier := read(record.Release{Namespace: release.Namespace, Name: release.Name})
		if last == nil {
			return nil
		}
		values := &cluster.Values{Release: release, Revision: last.Version, Deployed: last.Info.LastDeployed, Chart: last.Chart.Metadata.Version}
		if earlier != nil {
			values.EarlierChart = earlier.Chart.Metadata.Version
		}
		values.Items = compareValues(last, earlier)
		return values
	})
}

// A chartRevision is one of either installer, with a chart that has its metadata.
type chartRevision struct {
	*releasev1.Release
	objects []*manifest.Object
}

// helmRevisions returns the last revision of a release, and the last before it that was deployed. Either may be nil.
func (c *Cluster) helmRevisions(of record.Release) (last, earlier *chartRevision) {
	history, _ := c.HelmHistory(of) // the gaps have the error
	if len(history) == 0 {
		return nil, nil
	}
	read := func(stored *releasev1.Release) *chartRevision {
		objects := objectsIn(stored.Manifest)
		for _, hook := range stored.Hooks {
			objects = append(objects, objectsIn(hook.Manifest)...)
		}
		return &chartRevision{stored, objects}
	}
	for _, stored := range slices.Backward(history[:len(history)-1]) {
		if status := stored.Info.Status; status == common.StatusDeployed || status == common.StatusSuperseded {
			return read(history.Last()), read(stored)
		}
	}
	return read(history.Last()), nil
}

// berthRevisions is helmRevisions for Berth's own records.
func (c *Cluster) berthRevisions(of record.Release) (last, earlier *chartRevision) {
	store := c.Records()
	history, err := store.History(c.ctx, of)
	if history = history.Readable(); err != nil || len(history) == 0 {
		return nil, nil
	}
	read := func(revision *record.Revision) *chartRevision {
		if revision == nil {
			return nil
		}
		content, err := store.Content(c.ctx, revision)
		stored := &releasev1.Release{}
		if err != nil || json.Unmarshal(content.Chart, stored) != nil || stored.Chart == nil || stored.Chart.Metadata == nil {
			return nil // it is of no chart
		}
		stored.Version, stored.Info = revision.Number, &releasev1.Info{LastDeployed: revision.Started}
		return &chartRevision{stored, content.All()}
	}
	return read(history.Last()), read(history[:len(history)-1].LastGood())
}

// scalars returns the text of each scalar of some values by its key, and the keys in order.
func scalars(values map[string]any) (keys []string, texts map[string]string) {
	content := &manifest.Object{}
	content.Object, texts = values, map[string]string{}
	for field, value := range content.Leaves(nil) {
		if key := field.String(); key != "" {
			keys, texts[key] = append(keys, key), fmt.Sprint(value)
		}
	}
	return keys, texts
}

var offTexts = []string{"false", fmt.Sprint(nil), ""}

// compareValues lists the user's values, those that they no longer give, and then the chart's defaults that show in its objects.
func compareValues(last, earlier *chartRevision) []cluster.Value {
	keys, given := scalars(last.Config)
	defaultKeys, defaults := scalars(last.Chart.Values)
	shown, shownEarlier := last.shownText(), earlier.shownText()
	plain := func(text string) string {
		if !kube.IsPlainValue(text) {
			return ""
		}
		return shownEarlier(text)
	}
	var earlierKeys []string
	var before map[string]string
	if earlier != nil {
		earlierKeys, before = scalars(earlier.Config)
	}
	var items []cluster.Value
	now, then := itemsOf(given), itemsOf(before)
	for _, key := range keys {
		isChanged := earlier != nil && !then.Has(itemOf(key, given[key]))
		value := cluster.Value{Key: key, Text: shown(given[key]), IsChanged: isChanged, IsOff: slices.Contains(offTexts, given[key])}
		if isChanged {
			value.Earlier, value.Added = plain(before[key]), addedWords(before[key], value.Text)
		}
		items = append(items, value)
	}
	for _, key := range earlierKeys {
		if _, isGiven := given[key]; !isGiven && !now.Has(itemOf(key, before[key])) {
			items = append(items, cluster.Value{Key: key, Text: shown(defaults[key]), Earlier: plain(before[key]), IsChanged: true})
		}
	}
	for _, key := range defaultKeys {
		if _, isGiven := given[key]; !isGiven && shown(defaults[key]) != "" && !strings.Contains(key, "]") {
			items = append(items, cluster.Value{Key: key, Text: defaults[key], IsDefault: true})
		}
	}
	return items
}

// itemOf leaves out positions in lists, so that an item which is inserted changes no other.
func itemOf(key, text string) string {
	steps := slices.DeleteFunc(manifest.ParsePath(key, nil), func(step manifest.Step) bool { return step.IsIndex })
	return steps.String() + "=" + text
}

func itemsOf(texts map[string]string) sets.Set[string] {
	items := sets.New[string]()
	for key, text := range texts {
		items.Insert(itemOf(key, text))
	}
	return items
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_", r)
	})
}

// addedWords leaves out short ones.
func addedWords(before, after string) []string {
	known := sets.New(wordsOf(before)...)
	return slices.DeleteFunc(wordsOf(after), func(word string) bool { return len(word) <= 3 || known.Has(word) })
}

// shownText returns a function that blanks a text unless the objects of the revision, but for its Secrets, have all of its words.
// The name of a flag counts without its dashes.
func (r *chartRevision) shownText() func(string) string {
	bare := func(text string) []string {
		words := wordsOf(text)
		for i, word := range words {
			words[i] = strings.TrimLeft(word, "-")
		}
		return words
	}
	shown := sets.New("true", "false")
	if r != nil {
		for _, object := range r.objects {
			if object.GroupKind() == kube.Secret {
				continue
			}
			for _, value := range object.Leaves(nil) {
				shown.Insert(bare(fmt.Sprint(value))...)
			}
		}
	}
	return func(text string) string {
		if own := bare(text); len(own) == 0 || !shown.HasAll(own...) {
			return ""
		}
		return text
	}
}
