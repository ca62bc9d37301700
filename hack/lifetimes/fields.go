package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube/lifetime"
)

// A typeHistory is keyed by the name of a definition, such as "io.k8s.api.core.v1.PodSpec".
type typeHistory map[string]*typeRecord

type typeRecord struct {
	presence
	fields map[string]presence
}

func (h typeHistory) add(minor int, doc document) {
	for name, definition := range doc.Definitions {
		if h[name] == nil {
			h[name] = &typeRecord{fields: map[string]presence{}}
		}
		record := h[name]
		record.presence = record.with(minor)
		for key := range definition.Properties {
			record.fields[key] = record.fields[key].with(minor)
		}
	}
}

// followRenames gives a new type the past of the type whose place it takes.
// A claim's dataSourceRef, for one, changed its type to gain "namespace".
func (h typeHistory) followRenames(previous, current document) {
	for _, owner := range slices.Sorted(maps.Keys(current.Definitions)) {
		properties := current.Definitions[owner].Properties
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			now := properties[key].definition()
			before := h[previous.Definitions[owner].Properties[key].definition()]
			if now != "" && h[now] == nil && before != nil {
				h[now] = &typeRecord{presence: before.presence, fields: maps.Clone(before.fields)}
			}
		}
	}
}

func (h typeHistory) source() string {
	var rows []string
	for name, record := range h {
		for key, seen := range record.fields {
			if span := seen.within(record.presence); span != (lifetime.Span{}) {
				rows = append(rows, fmt.Sprintf("{%q, %q, Span{%d, %d}},\n", ownerName(name), key, span.Since, span.Until))
			}
		}
	}
	// A quote sorts before every character of a name, so this orders by owner and then by key.
	slices.Sort(rows)
	return "var fields = []field{\n" + strings.Join(rows, "") + "}\n"
}

// ownerName turns "io.k8s.api.core.v1.PodSpec" into "core/v1.PodSpec".
func ownerName(definition string) string {
	parts := strings.Split(definition, ".")
	parts = parts[len(parts)-3:]
	return parts[0] + "/" + parts[1] + "." + parts[2]
}
