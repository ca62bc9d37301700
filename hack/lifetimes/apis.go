package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube/lifetime"
)

type apiHistory map[schema.GroupVersionKind]apiRecord

type apiRecord struct {
	presence
	resource   string
	namespaced bool
}

// add records each kind that can be listed or created at a path of its own.
func (h apiHistory) add(minor int, doc document) {
	for url, item := range doc.Paths {
		if strings.Contains(url, "{name}") {
			continue
		}
		for _, op := range []*operation{item.Get, item.Post} {
			if op == nil || (op.Action != "list" && op.Action != "post") {
				continue
			}
			record := h[op.Kind]
			h[op.Kind] = apiRecord{
				presence:   record.with(minor),
				resource:   path.Base(url),
				namespaced: record.namespaced || strings.Contains(url, "{namespace}"),
			}
		}
	}
}

func (h apiHistory) source() string {
	kinds := slices.SortedFunc(maps.Keys(h), func(a, b schema.GroupVersionKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version))
	})
	var b strings.Builder
	b.WriteString("import \"k8s.io/apimachinery/pkg/runtime/schema\"\n\ntype gvk = schema.GroupVersionKind\n\nvar apis = []API{\n")
	for _, gvk := range kinds {
		record := h[gvk]
		span := record.within(presence{lifetime.Oldest, lifetime.Newest})
		if switchedOffIn16(gvk) {
			span.Until = 16
		}
		fmt.Fprintf(&b, "{gvk{Kind: %q, Group: %q, Version: %q}, %q, %t, Span{%d, %d}, %t},\n",
			gvk.Kind, gvk.Group, gvk.Version, record.resource, record.namespaced, span.Since, span.Until, offByDefault(gvk, span))
	}
	b.WriteString("}\n")
	return b.String()
}

// switchedOffIn16 picks the APIs that upstream counts as removed in 1.16. They
// stayed in the document until 1.18, because a flag could bring them back.
func switchedOffIn16(gvk schema.GroupVersionKind) bool {
	return gvk.Group == "apps" && gvk.Version != "v1" || gvk.Group == "extensions" && gvk.Kind != "Ingress"
}

// offByDefault is the policy that DefaultAPIResourceConfigSource, in upstream's
// pkg/controlplane/instance.go, follows: no alpha API is on, and no beta API that
// came in 1.24 or later. Flow control's v1beta3 was the one exception.
func offByDefault(gvk schema.GroupVersionKind, span lifetime.Span) bool {
	if strings.Contains(gvk.Version, "beta") {
		return span.Since >= 24 && gvk.Group != "flowcontrol.apiserver.k8s.io"
	}
	return strings.Contains(gvk.Version, "alpha")
}
