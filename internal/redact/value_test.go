package redact

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

func TestValueCoversEveryStringAndChangesNothingShared(t *testing.T) {
	type page struct {
		Title string
		Next  *page
		Lines []string
		Notes map[string]string
	}
	build := func(text string) *page {
		return &page{Title: text, Next: &page{Lines: []string{text}}, Lines: []string{}, Notes: map[string]string{"a": text}}
	}
	original := build("amber-falcon")
	got := Value(knowing(map[string]string{"a": "amber-falcon"}), original)
	if diff := cmp.Diff(build(Mask), got); diff != "" {
		t.Errorf("the copy (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(build("amber-falcon"), original); diff != "" {
		t.Errorf("the original has changed:\n%s", diff)
	}
}

func TestValueKeepsNamesAndRules(t *testing.T) {
	r := knowing(map[string]string{"a": "missing-key", "b": "error", "c": "shop-db1", "d": "Deployment"})
	found := finding.Finding{
		Rule: "missing-key", Severity: finding.Error, Message: "shop-db1 cannot start",
		Object: manifest.Ref{Kind: "Deployment", Name: "shop-db1"}, Location: manifest.Location{File: "shop-db1/a.yaml"},
	}
	if got := Value(r, found); !reflect.DeepEqual(got, found) {
		t.Errorf("got %+v, want %+v", got, found)
	}
}

func TestCaretsStayUnderWhatTheyMark(t *testing.T) {
	r := knowing(map[string]string{"a": "пароль-that-is-long"})
	const line = "{a: first, b: пароль-that-is-long, c: third}"
	for marked, want := range map[string]string{"first": "first", "that": Mask, "third": "third", line: r.Text(line)} {
		before, _, _ := strings.Cut(line, marked)
		at := manifest.Location{Line: 1, Text: line, Column: len([]rune(before)) + 1, Width: len([]rune(marked))}
		got := Value(r, Value(r, at))
		carets := got.Carets()
		if underlined := string([]rune(got.Text)[carets.Column-1:][:carets.Width]); underlined != want {
			t.Errorf("the carets of %q are under %q", marked, underlined)
		}
		if got.Column != at.Column || got.Width != at.Width {
			t.Errorf("the position of %q in the file has changed", marked)
		}
	}
}
