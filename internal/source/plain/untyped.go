package plain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var typeKeys = []string{"apiVersion", "kind"}

func missingType(document *manifest.Document, at manifest.Path, value any) finding.Finding {
	locate := func(field manifest.Path) manifest.Place {
		location, _ := document.Find(field, manifest.AtKey)
		return place(document, location, field)
	}
	fields, isMap := value.(map[string]any)
	if !isMap {
		return rule.MissingType.New("this document is a list or plain text, not an object with apiVersion and kind").
			In(locate(at)).
			WithFix(`write each object as a document of its own, with "---" between them`)
	}
	missing := slices.DeleteFunc(slices.Clone(typeKeys), func(key string) bool {
		text, _ := fields[key].(string)
		return text != ""
	})
	subject, key := "this document", missing[0]
	if kind, _ := fields["kind"].(string); kind != "" {
		subject = "this " + kind
	}
	if _, isWritten := fields[key]; isWritten {
		return rule.MissingType.New("%s has an empty %s, or one that is not text", subject, key).
			In(locate(at.Child(key))).WithFix("give %s a value", key)
	}
	if written, found := suggest.Closest(key, maps.Keys(fields)); found {
		return rule.MissingType.New("%s has no %s: it is spelt %q here", subject, key, written).
			In(locate(at.Child(written))).WithFix("write %q", key).ReplacingIf(suggest.IsSlip(written, key), written, key)
	}
	if commented, found := inComment(document, key); found {
		return rule.MissingType.New("%s has no %s: the key is part of a comment", subject, key).
			In(place(document, commented, nil)).
			WithFix(`put %s on a line of its own; in a template, "-}}" before it removes the line break`, key)
	}
	found := rule.MissingType.New("%s has no %s", subject, strings.Join(missing, " and no ")).In(locate(at))
	if len(missing) == len(typeKeys) {
		return found.WithFix(`add apiVersion and kind, or remove the "---" above if this continues the object before it`)
	}
	return found.WithFix("add %s", key)
}

func inComment(document *manifest.Document, key string) (manifest.Location, bool) {
	match := regexp.MustCompile(`#.*(` + key + `):`).FindStringSubmatchIndex(document.Text)
	if match == nil {
		return manifest.Location{}, false
	}
	return document.AtOffset(match[2], len(key)), true
}

func itemsAreNoList(list *manifest.Object) finding.Finding {
	return rule.MissingType.AtKey(list, manifest.Field("items"), "the items of this %s are not a list of objects", list.GetKind()).
		WithFix(`start each item with "- "`)
}
