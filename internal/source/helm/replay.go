package helm

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/generated"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A draft is one render with real generators.
type draft struct {
	files map[string]string
	calls []call
	// slots are in the order of the files.
	slots []slot
}

// A slot is where a generated value may end up: a key of a Secret or a ConfigMap, or any field with PEM in it.
type slot struct {
	slotName
	// text is decoded.
	text string
}

type slotName struct {
	object manifest.Ref
	// Only one of key and field is set.
	key, field string
}

func (r *release) slotsIn(files map[string]string) []slot {
	var slots []slot
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if isNotes(name) {
			continue
		}
		for _, object := range plain.Read(splitAsHelm(manifest.NewFile(name, []byte(files[name])))).Objects {
			ref := object.Ref()
			ref.Namespace = cmp.Or(ref.Namespace, r.options.Namespace)
			slots = append(slots, slotsOf(object, ref)...)
		}
	}
	return slots
}

func slotsOf(object *manifest.Object, ref manifest.Ref) []slot {
	var slots []slot
	if kind := object.GroupKind(); kind == kube.Secret || kind == kube.ConfigMap {
		entries := object.Entries()
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			slots = append(slots, slot{slotName{object: ref, key: key}, entries[key].Text})
		}
		return slots
	}
	for field, value := range object.Leaves(nil) {
		text, _ := value.(string)
		if strings.HasPrefix(text, encodedPEM) {
			decoded, _ := base64.StdEncoding.DecodeString(text) // as much of it as is base64
			text = string(decoded)
		}
		if strings.Contains(text, "-----BEGIN ") {
			slots = append(slots, slot{slotName{object: ref, field: field.String()}, text})
		}
	}
	return slots
}

// encodedPEM is how PEM starts in base64.
const encodedPEM = "LS0tLS1CRUdJT"

// shortestPart keeps a short value from being found by chance in a longer text.
const shortestPart = 6

func (s slot) holds(part string) bool {
	return part != "" && (s.text == part || len(part) >= shortestPart && strings.Contains(s.text, part))
}

// parts returns what the generators have made, without the line break that ends PEM.
func (d draft) parts() []string {
	var parts []string
	for _, made := range d.calls {
		parts = append(parts, made.parts()...)
	}
	return parts
}

func (c call) parts() []string {
	if c.isCertificate() {
		return []string{trimmed(c.certificate.Cert), trimmed(c.certificate.Key)}
	}
	return []string{trimmed(c.text)}
}

func trimmed(text string) string { return strings.TrimSuffix(text, "\n") }

func (d draft) holds(part string) bool {
	return slices.ContainsFunc(d.slots, func(s slot) bool { return s.holds(part) })
}

// deployedParts returns, for each generated part of a draft, what the deployed objects have in its place.
func (d draft) deployedParts(deployed func(manifest.Ref) (*manifest.Object, error)) (map[string]string, error) {
	// A Secret is the original of a value that a ConfigMap or a caBundle has too.
	slots := slices.Clone(d.slots)
	slices.SortStableFunc(slots, func(a, b slot) int { return rank(a) - rank(b) })
	all, found := d.parts(), map[string]string{}
	for _, here := range slots {
		parts := slices.DeleteFunc(slices.Clone(all), func(part string) bool { return !here.holds(part) })
		if len(parts) == 0 || here.object.Name == "" {
			continue
		}
		object, err := deployed(here.object)
		if err != nil {
			return nil, err
		}
		there := textAt(slotsOf(object, here.object), here.slotName)
		for _, part := range parts {
			if old, isFound := generated.Counterpart(part, here.text, there, parts); isFound && found[part] == "" {
				found[part] = old
			}
		}
	}
	return found, nil
}

func rank(s slot) int {
	if s.object.Key().GroupKind == kube.Secret {
		return 0
	}
	return 1
}

func textAt(slots []slot, name slotName) string {
	if i := slices.IndexFunc(slots, func(s slot) bool { return s.slotName == name }); i >= 0 {
		return slots[i].text
	}
	return ""
}

// replayOf returns the calls that are to give what is deployed, by their position.
func (d draft) replayOf(deployed map[string]string) map[int]call {
	replay := d.reusableCertificates(deployed)
	for i, made := range d.calls {
		if old := deployed[trimmed(made.text)]; old != "" {
			made.text = old + made.text[len(trimmed(made.text)):]
			replay[i] = made
		}
	}
	return replay
}

// isReplayedIn reports whether each replayed text has come through a later render. A password
// that someone has rotated may have characters that the template does not quote.
func (d draft) isReplayedIn(later draft, replay map[int]call) bool {
	for i, replayed := range replay {
		for _, here := range d.slots {
			there := textAt(later.slots, here.slotName)
			if here.holds(trimmed(d.calls[i].text)) && !strings.Contains(there, trimmed(replayed.text)) {
				return false
			}
		}
	}
	return len(later.slots) == len(d.slots)
}
