package release

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/generated"
)

// This file keeps the values that no input holds. Whatever a run applies, a new render or a recorded
// revision, first gets the generated values that are on the cluster, rotated or not.

// A valueSource returns the text of the key in which a generated value is to be looked for, or "" to leave the value as it is.
type valueSource func(value generated.Value) string

// carryIntoRender gives a new render the deployed random values that the chart's own replay could not.
// What it has looked up is current already.
func (r *run) carryIntoRender(ctx context.Context) error {
	var failure error
	r.carryOver(func(value generated.Value) string {
		if value.Origin != generated.Random {
			return ""
		}
		if text := r.foundText(value); text != "" {
			return text
		}
		recorded, err := r.lastRecorded(ctx, value.Object.Key())
		failure = errors.Join(failure, err)
		return textOf(recorded, value.Key)
	})
	return failure
}

// carryIntoRevision gives a revision that is applied again what has been rotated since.
func (r *run) carryIntoRevision(revision *record.Revision) {
	r.carryOver(func(value generated.Value) string {
		// A revision that has not got through may have yet to overwrite the key.
		text := r.foundText(value)
		if revision.Status != record.Deployed && slices.Contains(r.target.Replaced.In(value.Object.Key(), value.Key).Texts(), text) {
			return ""
		}
		return text
	})
}

// carryIntoRollback gives an earlier revision its values as they are now or, where a later revision
// has overwritten one on purpose, as they were just before that.
func (r *run) carryIntoRollback(ctx context.Context, earlier *record.Revision) error {
	type laterRevision struct {
		record.Content
		isRollback bool
	}
	var later []laterRevision
	for _, revision := range r.history[slices.Index(r.history, earlier)+1:] {
		if content, err := r.contentOf(ctx, revision); err == nil {
			later = append(later, laterRevision{content, isRollback(revision)})
		} else if !errors.Is(err, record.ErrDamaged) {
			return err
		}
	}
	own := cluster.NewSet(r.target.All())
	r.carryOver(func(value generated.Value) string {
		key := value.Object.Key()
		for _, content := range later {
			if replaced := content.Replaced.In(key, value.Key); len(replaced) > 0 {
				return string(replaced[0].Data)
			}
			// A change to a key that the revision does not list as generated was made on purpose,
			// unless it is a rollback, which has only recorded what it found.
			text := textOf(cluster.NewSet(content.All()).Get(key), value.Key)
			if !content.isRollback && len(content.Generated.In(key, value.Key)) == 0 && text != "" && text != textOf(own.Get(key), value.Key) {
				return ""
			}
		}
		return r.foundText(value)
	})
	return nil
}

// generatedIn returns the generated values of some content. Where they are not known, each key of a Secret may be one.
func generatedIn(content record.Content) generated.Values {
	if content.Generated != nil {
		return slices.Clone(content.Generated)
	}
	var values generated.Values
	for _, secret := range cluster.NewSet(content.All()).List(kube.Secret, "") {
		entries := secret.Entries()
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if text := entries[key].Text; text != "" {
				values = append(values, generated.Value{Object: secret.Ref(), Key: key, Data: []byte(text), Origin: generated.LookedUp})
			}
		}
	}
	return values
}

// shortestCopy is the length from which a text in another object is taken for a copy of a generated value.
const shortestCopy = 12

// carryOver replaces each generated value of the target with its counterpart from a source. Each key of a
// Secret keeps its own. A copy elsewhere, as in an environment variable or a caBundle, follows if the Secrets agree.
func (r *run) carryOver(source valueSource) {
	content := r.target.Content
	original, values := cluster.NewSet(content.All()), generatedIn(content)
	before := slices.Clone(values)
	counterparts := map[string][]string{}
	for _, isSecret := range []bool{true, false} {
		for i, value := range before {
			old := string(value.Data)
			if isSecret != (value.Object.Key().GroupKind == kube.Secret) {
				continue
			}
			if !isSecret && len(counterparts[old]) > 0 {
				values[i].Data = []byte(counterparts[old][0])
				continue
			}
			text, siblings := textOf(original.Get(value.Object.Key()), value.Key), before.In(value.Object.Key(), value.Key).Texts()
			if counterpart, isFound := generated.Counterpart(old, text, source(value), siblings); isFound {
				values[i].Data = []byte(counterpart)
			}
			counterparts[old] = append(counterparts[old], string(values[i].Data))
		}
	}
	var copies []string
	for _, old := range slices.Sorted(maps.Keys(counterparts)) {
		if now := slices.Compact(counterparts[old]); len(now) == 1 && now[0] != old && len(old) >= shortestCopy {
			copies = append(copies, old, now[0], encoded(old), encoded(now[0]), encoded(old+"\n"), encoded(now[0]+"\n"))
		}
	}
	if slices.Equal(before.Texts(), values.Texts()) {
		return
	}
	rewrite := func(objects []*manifest.Object) []*manifest.Object {
		objects = slices.Clone(objects)
		for i, object := range objects {
			objects[i] = withValues(object, before, values, copies)
		}
		return objects
	}
	r.target.Objects, r.target.Hooks = rewrite(content.Objects), rewrite(content.Hooks)
	if content.Generated != nil {
		r.target.Generated = values
	}
}

// withValues returns a copy of an object in which each of some values is replaced by that at the same position of others.
// In the rest of the object, it replaces copies: pairs of an old text and a new one.
func withValues(object *manifest.Object, before, after generated.Values, copies []string) *manifest.Object {
	changed := copyOf(object)
	if kind := object.GroupKind(); kind != kube.Secret && kind != kube.ConfigMap {
		replacer := strings.NewReplacer(copies...)
		for key, value := range changed.Object {
			if key != "metadata" {
				changed.Object[key] = replaceTexts(value, replacer)
			}
		}
		return changed
	}
	for key, entry := range object.Entries() {
		var pairs []string
		for i, value := range before {
			if value.Key == key && value.Object.Key() == object.Key() {
				pairs = append(pairs, string(value.Data), string(after[i].Data))
			}
		}
		if text := strings.NewReplacer(append(pairs, copies...)...).Replace(entry.Text); text != entry.Text {
			setEntry(changed, entry, text)
		}
	}
	return changed
}

func replaceTexts(content any, replacer *strings.Replacer) any {
	switch content := content.(type) {
	case string:
		return replacer.Replace(content)
	case map[string]any:
		for key, value := range content {
			content[key] = replaceTexts(value, replacer)
		}
	case []any:
		for i, item := range content {
			content[i] = replaceTexts(item, replacer)
		}
	}
	return content
}

// yieldRotated leaves the generated keys that someone, perhaps a hook, has changed since the run has read them.
func (r *run) yieldRotated(wanted, live *manifest.Object) {
	values := slices.DeleteFunc(generatedIn(r.target.Content), func(value generated.Value) bool { return value.Object.Key() != wanted.Key() })
	for _, value := range values {
		entry, now := wanted.Entries()[value.Key], textOf(live, value.Key)
		siblings := values.In(wanted.Key(), value.Key).Texts()
		counterpart, isFound := generated.Counterpart(string(value.Data), entry.Text, now, siblings)
		if isFound && now != r.foundText(value) {
			setEntry(wanted, entry, strings.ReplaceAll(entry.Text, string(value.Data), counterpart))
		}
	}
}

// replacedValues returns the keys, as they are on the cluster, in which the target overwrites a generated value of the last revision.
func (r *run) replacedValues() generated.Values {
	last := r.lastContent()
	recorded, wanted, values := cluster.NewSet(last.All()), cluster.NewSet(r.target.All()), generatedIn(last)
	var replaced generated.Values
	for _, value := range values {
		key, live := value.Object.Key(), r.foundText(value)
		if wanted.Get(key) == nil || live == "" || len(replaced.In(key, value.Key)) > 0 {
			continue
		}
		next := textOf(wanted.Get(key), value.Key)
		current, isFound := generated.Counterpart(string(value.Data), textOf(recorded.Get(key), value.Key), live, values.In(key, value.Key).Texts())
		if next != live && (!isFound || !strings.Contains(next, current)) {
			value.Data = []byte(live)
			replaced = append(replaced, value)
		}
	}
	return replaced
}

// lastRecorded returns an object as the last revision that has it has recorded it, or nil.
func (r *run) lastRecorded(ctx context.Context, key manifest.Key) (*manifest.Object, error) {
	for _, revision := range slices.Backward(r.history) {
		content, err := r.contentOf(ctx, revision)
		if err != nil && !errors.Is(err, record.ErrDamaged) {
			return nil, err
		}
		if object := cluster.NewSet(content.All()).Get(key); object != nil {
			return object, nil
		}
	}
	return nil, nil
}

// foundText returns the key of a value as the run has found it on the cluster.
func (r *run) foundText(value generated.Value) string {
	return textOf(r.target.found.Get(value.Object.Key()), value.Key)
}

// textOf returns a key of a Secret or a ConfigMap, which may be nil.
func textOf(object *manifest.Object, key string) string {
	if object == nil {
		return ""
	}
	return object.Entries()[key].Text
}

func setEntry(object *manifest.Object, entry manifest.Entry, text string) {
	section, key := entry.Field[0].Key, entry.Field[1].Key
	// Only data can hold any bytes.
	if object.GroupKind() == kube.Secret {
		delete(object.Block(manifest.Field("stringData")), key)
		section = "data"
	}
	if section == "binaryData" || object.GroupKind() == kube.Secret {
		text = encoded(text)
	}
	if object.Block(manifest.Field(section)) == nil {
		object.Object[section] = map[string]any{}
	}
	object.Block(manifest.Field(section))[key] = text
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
