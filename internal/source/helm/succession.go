package helm

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/moved"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Succession is two revisions of one release. Its methods render them again, each in a child process.
type Succession struct{ Old, Next *Inputs }

// An experiment is the job of such a child.
type experiment struct {
	Old, Next recipe
	// Patience, if set, asks for the moved values, and is how long to look for them.
	Patience time.Duration
	// Otherwise it renders one of the charts, with Values.
	OfOld  bool
	Values []supply
	// Existing, if set, makes that an upgrade, whose lookups find these objects, given as JSON.
	Existing map[manifest.Key][]byte
	// Letter, if set, is all that the generators of text give.
	Letter string
}

type experimentResult struct {
	Values  []moved.Value
	Untried int
	// Migrated is JSON.
	Migrated []byte

	Files   map[string]string
	Failure string
	// Missed are the Secrets and ConfigMaps that were looked up in vain.
	Missed []manifest.Key
}

var experimentTask = sandbox.Task[experiment, Question, experimentResult]{
	Name: "upgrade",
	Work: func(e experiment, _ sandbox.Oracle[Question]) (experimentResult, error) { return e.run() },
}

func (e experiment) run() (result experimentResult, err error) {
	start := time.Now()
	next, err := e.Next.open(nil)
	if err != nil {
		return result, err
	}
	if e.Patience == 0 && !e.OfOld {
		return e.render(next)
	}
	old, err := e.Old.open(next)
	if err != nil {
		return result, err
	}
	if e.OfOld {
		return e.render(old)
	}
	timeUsed := func() float64 { return float64(time.Since(start)) / float64(e.Patience) }
	found := moved.Find(old.subject(), next.subject(), old.config, next.config, timeUsed)
	result.Values, result.Untried = found.Values, found.Untried
	result.Migrated, err = json.Marshal(found.Migrated)
	return result, err
}

func (e experiment) render(t *trial) (result experimentResult, err error) {
	values, err := e.Values[0].mergeInto(table{})
	if err != nil {
		return result, err
	}
	functions := lookupWith(func(question Question) ([]byte, error) {
		key := question.Object.Key()
		if e.Existing[key] == nil && (key.GroupKind == kube.Secret || key.GroupKind == kube.ConfigMap) {
			result.Missed = append(result.Missed, key)
		}
		return e.Existing[key], nil
	}, false, func(manifest.Ref, table) {})
	if e.Letter != "" {
		maps.Copy(functions, generatorsOf(e.Letter))
	}
	if result.Files, err = t.run(values, e.Existing != nil, functions); err != nil {
		result.Failure = err.Error()
	}
	return result, nil
}

func generatorsOf(letter string) template.FuncMap {
	functions := template.FuncMap{"uuidv4": func() string { return strings.Repeat(letter, 8) + "-0000-4000-8000-000000000000" }}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes"} {
		functions[name] = func(length int) string { return strings.Repeat(letter, max(length, 0)) }
	}
	return functions
}

func (s Succession) run(ctx context.Context, e experiment) (experimentResult, error) {
	e.Old, e.Next = s.Old.recipe, s.Next.recipe
	return experimentTask.Run(ctx, e, nil)
}

// MovedValues finds the values that the old chart read and the new one does not.
func (s Succession) MovedValues(ctx context.Context) (moved.Result, error) {
	if len(s.Next.Values()) == 0 {
		return moved.Result{}, nil
	}
	result, err := s.run(ctx, experiment{Patience: time.Duration(limit.RenderTime.Max()) * 3 / 4})
	if err != nil {
		return moved.Result{}, err
	}
	found := moved.Result{Values: result.Values, Untried: result.Untried}
	return found, json.Unmarshal(result.Migrated, &found.Migrated)
}

// OldWith returns the objects of the old chart with other values.
func (s Succession) OldWith(ctx context.Context, values map[string]any) ([]*manifest.Object, error) {
	objects, _, err := s.objects(ctx, experiment{OfOld: true}, values)
	return objects, err
}

// NextWith returns the objects of the new chart with other values.
func (s Succession) NextWith(ctx context.Context, values map[string]any) ([]*manifest.Object, error) {
	objects, _, err := s.objects(ctx, experiment{}, values)
	return objects, err
}

func (s Succession) objects(ctx context.Context, e experiment, values table) (objects []*manifest.Object, missed []manifest.Key, err error) {
	if e.Values, err = suppliesOf(joined(table{}, values)); err != nil {
		return nil, nil, err
	}
	result, err := s.run(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	if result.Failure != "" {
		return nil, nil, errors.New(result.Failure)
	}
	for _, name := range slices.Sorted(maps.Keys(result.Files)) {
		objects = append(objects, plain.Read(splitAsHelm(manifest.NewFile(name, []byte(result.Files[name])))).Objects...)
	}
	for _, object := range objects {
		object.Phase = phaseOf(object, true)
	}
	return objects, result.Missed, nil
}

// RandomKeys returns, by the name of each Secret, the keys that the new chart fills at random with some values.
// Its lookups find the existing objects; with none, it is rendered as an install.
// It also returns the Secrets and ConfigMaps that the chart has looked up in vain.
func (s Succession) RandomKeys(ctx context.Context, values map[string]any, existing []*manifest.Object) (keys map[string][]string, missed []manifest.Key, err error) {
	if !s.Next.generates() {
		return nil, nil, nil
	}
	var e experiment
	for _, object := range existing {
		if e.Existing == nil {
			e.Existing = map[manifest.Key][]byte{}
		}
		if e.Existing[object.Key()], err = asStored(object); err != nil {
			return nil, nil, err
		}
	}
	first, keys := map[[2]string]string{}, map[string][]string{}
	for _, e.Letter = range []string{"a", "b"} {
		var objects []*manifest.Object
		if objects, missed, err = s.objects(ctx, e, values); err != nil {
			return nil, nil, err
		}
		for _, secret := range objects {
			if secret.GroupKind() != kube.Secret || secret.Phase == manifest.PhaseOnDemand {
				continue
			}
			entries := secret.Entries()
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				at := [2]string{secret.GetName(), key}
				if earlier, isSeen := first[at]; isSeen && earlier != entries[key].Text {
					keys[at[0]] = append(keys[at[0]], key)
				}
				first[at] = entries[key].Text
			}
		}
	}
	return keys, missed, nil
}

func (i *Inputs) generates() bool {
	for _, file := range i.release.templates() {
		if text := string(file.Data); strings.Contains(text, "rand") || strings.Contains(text, "uuidv4") {
			return true
		}
	}
	return false
}

// asStored returns an object as JSON, with the stringData of a Secret in its data, as the API server has it.
func asStored(object *manifest.Object) ([]byte, error) {
	content := maps.Clone(object.Object)
	if object.GroupKind() == kube.Secret {
		data := map[string][]byte{}
		for key, entry := range object.Entries() {
			data[key] = []byte(entry.Text)
		}
		content["data"] = data
		delete(content, "stringData")
	}
	return json.Marshal(content)
}
