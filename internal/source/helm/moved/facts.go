package moved

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// facts are rendered objects, taken apart so that two versions of a chart compare.
type facts map[spot]string

// A spot is an object, one of its fields, or an item of one: a flag, a member of a list, or a line of a text.
type spot struct {
	kind, name string
	// field names the items of lists by their names. tail is its last two keys.
	field, tail string
	item        string
}

func (s spot) object() spot { return spot{kind: s.kind, name: s.name} }

func (s spot) whole() spot {
	s.item = ""
	return s
}

// checksum matches what changes with any value, in a chart that hashes them all.
var checksum = regexp.MustCompile(`^[0-9a-f]{40,}$`)

func factsIn(text string) facts {
	all := facts{}
	for _, document := range releaseutil.SplitManifests(text) {
		object := &manifest.Object{}
		if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
			all[spot{item: document}] = ""
			continue
		}
		at := spot{kind: object.GetKind(), name: object.GetName()}
		if at.kind == "" {
			continue
		}
		all[at] = ""
		if object.GroupKind() == kube.CRD {
			delete(object.Object, "spec") // it is large, and values seldom reach it
		}
		all.add(at, nil, object.Object)
	}
	return all
}

func (f facts) add(at spot, field manifest.Path, value any) {
	switch value := value.(type) {
	case nil:
	case Table:
		for key, child := range value {
			f.add(at, field.Child(key), child)
		}
	case []any:
		for i, item := range value {
			block, isBlock := item.(Table)
			switch name := scalarText(block["name"]); {
			case !isBlock:
				flag, argument, _ := strings.Cut(scalarText(item), "=")
				f[at.in(field, flag)] = argument
			case name != "":
				rest := maps.Clone(block)
				if len(rest) > 1 {
					delete(rest, "name") // the path has it
				}
				f.add(at, field.Child(name), rest)
			default:
				f.add(at, field.Index(i), item)
			}
		}
	default:
		f.addText(at, field, scalarText(value))
	}
}

func (f facts) addText(at spot, field manifest.Path, text string) {
	if at.kind == kube.Secret.Kind && field[0].Key == "data" {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
	}
	switch {
	case checksum.MatchString(text) && strings.Contains(field.String(), "annotations"):
	case strings.Contains(strings.TrimSpace(text), "\n"):
		for line := range strings.Lines(text) {
			f[at.in(field, strings.Trim(line, " \t\r\n,"))] = lineOfText
		}
	default:
		f[at.in(field, "")] = text
	}
}

// lineOfText is the value of each line of a text. The line itself is the item.
const lineOfText = "\n"

func (s spot) in(field manifest.Path, item string) spot {
	keys := slices.DeleteFunc(slices.Clone(field), func(step manifest.Step) bool { return step.IsIndex })
	s.field, s.tail, s.item = field.String(), keys[max(len(keys)-2, 0):].String(), item
	// A container may be named after the chart, or the release.
	if len(keys) > 2 && keys[len(keys)-3].Key == "containers" || len(keys) == 2 && s.kind == kube.Secret.Kind {
		s.tail = keys.LastKey()
	}
	return s
}

func scalarText(value any) string {
	switch value := value.(type) {
	case nil, Table, []any:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// differing returns the spots at which two renders differ, in a fixed order. An object that one lacks is one spot.
func differing(one, other facts) []spot {
	var spots []spot
	for i, pair := range [][2]facts{{one, other}, {other, one}} {
		for at, text := range pair[0] {
			theirs, isShared := pair[1][at]
			if isShared && (theirs == text || i == 1) {
				continue
			}
			_, weHave := pair[0][at.object()]
			if _, theyHave := pair[1][at.object()]; theyHave || !weHave || at == at.object() {
				spots = append(spots, at)
			}
		}
	}
	slices.SortFunc(spots, func(a, b spot) int {
		return cmp.Or(
			cmp.Compare(min(len(a.field), 1), min(len(b.field), 1)), strings.Compare(a.kind, b.kind), strings.Compare(a.name, b.name),
			strings.Compare(a.field, b.field), strings.Compare(a.item, b.item),
		)
	})
	return spots
}

// holds reports whether the facts have one of another version of the chart. That may have named the object otherwise,
// which the objects of the whole render tell.
func (f facts) holds(at spot, text string, render facts) bool {
	if own, has := f[at]; has {
		return own == text
	}
	_, keepsName := render[at.object()]
	for own, ownText := range f {
		isSameObject := own.object() == at.object() || !keepsName && family(own.kind) == family(at.kind)
		if isSameObject && own.tail == at.tail && own.item == at.item && ownText == text {
			return true
		}
	}
	return false
}

func (f facts) hasFamily(kind string) bool {
	for at := range f {
		if family(at.kind) == family(kind) {
			return true
		}
	}
	return false
}

func family(kind string) string {
	if kind == "StatefulSet" || kind == "DaemonSet" {
		return "Deployment"
	}
	return kind
}

// An Effect is one way in which an object differs for want of a value.
type Effect struct {
	Kind, Name string
	// Field is empty for the whole object. Item is a flag, or a member of a list.
	Field, Item string
	// Had and Has tell whether it is there with the value, and without. Before and After may be secrets.
	Had, Has      bool
	Before, After string
}

// effects compares the objects as they are wanted with those that the new chart makes, at some spots.
// Whole objects come first, and then the fields that hold the value itself.
func effects(spots []spot, wanted, made facts, value any) []Effect {
	rank := func(at spot) int {
		switch {
		case at.field == "":
			return 0
		case wanted[at] == scalarText(value):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Compare(rank(a), rank(b)) })
	var all []Effect
	for _, at := range spots {
		effect := Effect{Kind: at.kind, Name: at.name, Field: at.field, Item: at.item}
		if _, isMade := made[at.object()]; !isMade && at.field != "" && !made.hasFamily(at.kind) {
			effect, at = Effect{Kind: at.kind, Name: at.name}, at.object()
		}
		effect.Before, effect.Had = wanted[at]
		effect.After, effect.Has = made[at]
		isKept := effect.Had && (effect.Has || at.field != "") && made.holds(at, effect.Before, made)
		if isKept || !effect.Had && !effect.Has || at.kind == "" {
			continue
		}
		if effect.Before == lineOfText || effect.After == lineOfText {
			effect = Effect{Kind: at.kind, Name: at.name, Field: at.field, Had: true, Has: true}
		}
		if !slices.Contains(all, effect) {
			all = append(all, effect)
		}
	}
	return all
}
