package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/content"
	"github.com/berth-dev/berth/internal/redact"
)

// An embedded text is a string of an object that is looked into. That of a key of a ConfigMap or a Secret is decoded.
type embedded struct {
	object *manifest.Object
	manifest.Entry
	// key is empty for any other field.
	key string
}

// entriesOf returns the keys of a ConfigMap or a Secret in order, and none if SOPS has encrypted them.
func entriesOf(object *manifest.Object) []embedded {
	if object.Object["sops"] != nil {
		return nil
	}
	var texts []embedded
	entries := object.Entries()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		texts = append(texts, embedded{object, entries[key], key})
	}
	return texts
}

// String names the text in a sentence.
func (e embedded) String() string {
	return fmt.Sprintf("%s of %s", cmp.Or(e.key, e.Field.String()), e.object)
}

// fileKey stands for one key of a ConfigMap or a Secret. Its name is NAME/KEY.
func (e embedded) fileKey() manifest.Key {
	key := e.object.Key()
	key.Name += "/" + e.key
	return key
}

func (e embedded) isSecret() bool { return e.object.GroupKind() == kube.Secret }

// locate returns the place of a span, or that of the whole text if it is written in base64.
func (e embedded) locate(span manifest.Span) manifest.Place {
	if e.object.Text(e.Field) != e.Text {
		span = manifest.Span{}
	}
	return e.object.Locate(e.Field, manifest.In(span))
}

// syntaxFinding words what a parser has refused. It quotes nothing that may be a secret.
func (e embedded) syntaxFinding(r *finding.Rule, broken *content.SyntaxError, claim string) finding.Finding {
	place, found := e.locate(broken.Span), r.New("%s", claim)
	if e.key != "" && broken.Span.Line > 0 {
		found = found.WithConsequence(fmt.Sprintf(", in line %d of the file", broken.Span.Line))
	}
	if e.isSecret() || e.key != "" && redact.MayHoldSecret(e.Text, broken.Span.Line) {
		place = place.Concealed()
	}
	if !e.isSecret() {
		found = found.WithConsequence(": " + finding.Brief(broken.Problem))
	}
	return found.About(e.object, e.Field).In(place).WithFix("%s", broken.Fix)
}
