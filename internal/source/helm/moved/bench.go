package moved

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A bench renders one chart with many values.
type bench struct {
	Chart
	// base is what the chart makes of values.
	values Table
	base   facts
	// restless are the spots that differ between two renders of the same values.
	restless map[spot]bool

	tried  map[[sha256.Size]byte]outcome
	parsed map[string]facts
}

type outcome struct {
	facts facts
	err   error
}

func newBench(chart Chart) *bench {
	return &bench{Chart: chart, tried: map[[sha256.Size]byte]outcome{}, parsed: map[string]facts{}}
}

// remembered bounds the memory that renders take.
const remembered = 32

func (b *bench) try(values Table) (facts, error) {
	encoded, _ := json.Marshal(values) // they come from YAML
	key := sha256.Sum256(encoded)
	if _, isTried := b.tried[key]; !isTried {
		if len(b.tried) == remembered {
			clear(b.tried)
		}
		files, err := b.Render(values)
		b.tried[key] = outcome{b.read(files), err}
	}
	return b.tried[key].facts, b.tried[key].err
}

func (b *bench) read(files map[string]string) facts {
	all := facts{}
	for _, text := range files {
		if b.parsed[text] == nil {
			b.parsed[text] = factsIn(text)
		}
		for at, value := range b.parsed[text] {
			all[at] = max(all[at], value) // of two equal objects, always the same one
		}
	}
	return all
}

// settle makes some values the base, if the chart renders with them.
func (b *bench) settle(values Table) bool {
	rendered, err := b.try(values)
	if err != nil {
		return false
	}
	if b.restless == nil {
		b.restless = map[spot]bool{}
		again, _ := b.Render(values) // it has just rendered
		for _, at := range differing(rendered, b.read(again)) {
			b.restless[at.whole()] = true
		}
	}
	b.values, b.base = values, rendered
	return true
}

func (b *bench) differing(one, other facts) []spot {
	return slices.DeleteFunc(differing(one, other), func(at spot) bool { return b.restless[at.whole()] })
}

// withoutEchoed marks all texts at once, and leaves out the keys whose mark shows in the output.
func (b *bench) withoutEchoed(keys []manifest.Path) []manifest.Path {
	markOf := func(key manifest.Path) string {
		return fmt.Sprintf("%s%.3x", marker, sha256.Sum256([]byte(key.String())))
	}
	values := b.values
	for _, key := range keys {
		value, _ := key.In(values)
		// A chart may check a version, or a word from a set.
		if text, isText := value.(string); isText && !isChecked(key) {
			values = with(values, key, text+markOf(key))
		}
	}
	files, _ := b.Render(values) // if that fails, each is tried by itself
	return slices.DeleteFunc(keys, func(key manifest.Path) bool {
		mark := markOf(key)
		for _, text := range files {
			if strings.Contains(text, mark) {
				return true
			}
		}
		return false
	})
}

func isChecked(key manifest.Path) bool {
	return slices.ContainsFunc(wordsOf(key.LastKey()), func(word string) bool {
		return slices.Contains([]string{"tag", "version", "type", "kind", "mode", "architecture", "preset"}, word)
	})
}

// An influence is what a value decides: the facts with it, and those with a contrast, where the two differ.
type influence struct {
	contrast any
	on, off  facts
}

func (i influence) spots() []spot { return differing(i.on, i.off) }

func (b *bench) influenceOf(key manifest.Path, value any) (influence, bool) {
	for _, contrast := range contrastsTo(value) {
		if found, hasEffect := b.compare(b.values, key, value, contrast); hasEffect {
			return found, true
		}
	}
	return influence{}, false
}

func (b *bench) compare(values Table, key manifest.Path, value, contrast any) (_ influence, hasEffect bool) {
	off, err := b.try(with(values, key, contrast))
	if err != nil {
		return influence{}, false
	}
	// A text that no chart has must show, if the key is read at all.
	if text, _ := contrast.(string); strings.HasSuffix(text, marker) && !isChecked(key) && len(b.differing(off, b.base)) == 0 {
		if standard, _ := key.In(b.Defaults); standard == nil {
			return influence{}, false
		}
	}
	on, err := b.try(with(values, key, value))
	if err != nil {
		return influence{}, false
	}
	found := influence{contrast, facts{}, facts{}}
	for _, at := range b.differing(on, off) {
		if text, has := on[at]; has {
			found.on[at] = text
		}
		if text, has := off[at]; has {
			found.off[at] = text
		}
	}
	return found, len(found.on)+len(found.off) > 0
}
