package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/generated"
)

// lookups has the keys of each Secret that a chart has looked up by name. It has none for one that does not exist.
type lookups map[manifest.Key]map[string]manifest.Entry

func (l lookups) note(name manifest.Ref, answer table) {
	if name.Name != "" && name.Key().GroupKind == kube.Secret {
		found := &manifest.Object{}
		found.Object = answer
		l[name.Key()] = found.Entries()
	}
}

// partsOf returns what a key has from a lookup, or would have from one once it exists.
func (l lookups) partsOf(here slot) []string {
	if entries, isAsked := l[here.object.Key()]; isAsked && here.text != "" {
		if old := entries[here.key].Text; old == "" || old == here.text {
			return []string{here.text}
		}
	}
	var parts []string
	for _, entries := range l {
		for _, entry := range entries {
			if here.holds(entry.Text) {
				parts = append(parts, entry.Text)
			}
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// generatedValues lists what the keys of a draft have from generators and lookups.
// The twin is a render in which only the generators of text that were not replayed differ.
func (d draft) generatedValues(twin draft, replay map[int]call, asked lookups) generated.Values {
	var values generated.Values
	for _, here := range d.slots {
		if here.key == "" {
			continue
		}
		var seen []string
		add := func(origin generated.Origin, parts ...string) {
			for _, part := range parts {
				if here.holds(part) && !slices.Contains(seen, part) {
					seen = append(seen, part)
					values = append(values, generated.Value{Object: here.object, Key: here.key, Data: []byte(part), Origin: origin})
				}
			}
		}
		for i, made := range d.calls {
			switch _, isReplayed := replay[i]; {
			case !made.isCertificate():
				add(generated.Random, made.parts()...)
			case isReplayed:
				add(generated.LookedUp, made.parts()...)
			default:
				add(generated.Issued, made.parts()...)
			}
		}
		add(generated.Random, d.derivedParts(here, twin)...)
		if len(seen) == 0 {
			add(generated.LookedUp, asked.partsOf(here)...)
		}
	}
	return values
}

var word = regexp.MustCompile(`[^\s"'=:,;<>@]+`)

// derivedParts returns the parts of a key that are random without being a generator's own result, such as its hash.
func (d draft) derivedParts(here slot, twin draft) []string {
	there := textAt(twin.slots, here.slotName)
	for i, made := range d.calls[:min(len(d.calls), len(twin.calls))] {
		if part := trimmed(made.text); here.holds(part) {
			there = strings.ReplaceAll(there, trimmed(twin.calls[i].text), part)
		}
	}
	if there == here.text || there == "" {
		return nil
	}
	ours, theirs := word.FindAllString(here.text, -1), word.FindAllString(there, -1)
	if len(ours) == 1 || len(ours) != len(theirs) {
		return []string{here.text}
	}
	var parts []string
	for i, part := range ours {
		if part != theirs[i] {
			parts = append(parts, part)
		}
	}
	return parts
}
