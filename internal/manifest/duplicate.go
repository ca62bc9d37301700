package manifest

import (
	"slices"

	yamlnode "go.yaml.in/yaml/v4"
)

// A Duplicate is a key that one map holds twice.
type Duplicate struct {
	Field Path
	// First and Again are locations in the document's File.
	First, Again Location
	// IsRepeat means that both have the same value.
	IsRepeat bool
}

// SecondObject returns where another object starts in a document, as it does if the "---" between the two is lost.
func (c Content) SecondObject() (_ Location, isFound bool) {
	isTop := func(duplicate Duplicate) bool { return len(duplicate.Field) == 1 }
	if !slices.ContainsFunc(c.Duplicates, func(duplicate Duplicate) bool { return isTop(duplicate) && duplicate.Field.LastKey() == "kind" }) {
		return Location{}, false
	}
	return c.Duplicates[slices.IndexFunc(c.Duplicates, isTop)].Again, true
}

func (d *Document) duplicates() []Duplicate {
	root, _ := d.parse()
	if root == nil {
		return nil
	}
	var found []Duplicate
	var visit func(node *yamlnode.Node, path Path)
	visit = func(node *yamlnode.Node, path Path) {
		if node.Kind == yamlnode.SequenceNode {
			for i, item := range node.Content {
				visit(item, path.Index(i))
			}
			return
		}
		seen := map[string]int{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			if isMerge(key) {
				continue
			}
			name := keyName(key)
			if first, isDuplicate := seen[name]; isDuplicate {
				found = append(found, Duplicate{
					Field: path.Child(name), First: d.span(node.Content[first]), Again: d.span(key),
					IsRepeat: isSameValue(node.Content[first+1], node.Content[i+1]),
				})
			}
			seen[name] = i
			visit(node.Content[i+1], path.Child(name))
		}
	}
	visit(root, nil)
	return found
}

func isSameValue(a, b *yamlnode.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, isSameValue)
}
