package kube

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Selection is a field that picks Services or pods by their labels.
type Selection struct {
	From  *manifest.Object
	Field manifest.Path
	// Kind is Service or Pod.
	Kind     schema.GroupKind
	Selector labels.Selector
	// Labels are those that the selector asks for by their value. Of several with one key, any will do.
	Labels []SelectedLabel
	// Namespaces are where it looks. Without any, that is the namespace of From. metav1.NamespaceAll stands for all.
	Namespaces []string
	// Ports are the fields with the name of a port that one of the selected objects must have.
	Ports []manifest.Path
	// Outcome is what happens if it misses its objects. It follows the name of From in a sentence.
	Outcome string
	// MayDangle means that in sound installs it often matches nothing, so that only a slip is a fault.
	MayDangle bool
}

// A SelectedLabel is an entry of matchLabels, or one value of an expression with the operator In.
type SelectedLabel struct {
	Key, Value string
	Field      manifest.Path
}

// Selections returns those of a monitor or a policy. It leaves out a selector that is invalid, or that selects everything.
func Selections(object *manifest.Object) []Selection {
	var selections []Selection
	for _, row := range linksOf(object.GroupKind()) {
		if row.selector == "" {
			continue
		}
		for _, field := range object.Existing(nil, row.selector) {
			if selection, isKnown := row.selection(object, field); isKnown {
				selections = append(selections, selection)
			}
		}
	}
	return selections
}

func (l link) selection(object *manifest.Object, field manifest.Path) (_ Selection, isKnown bool) {
	var written metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Block(field), &written) != nil {
		return Selection{}, false
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil || selector.Empty() {
		return Selection{}, false
	}
	s := Selection{
		From: object, Field: field, Kind: l.to, Selector: selector, Labels: selectedLabels(written, field),
		Outcome: l.outcome, MayDangle: l.mayDangle,
	}
	if l.ports != "" {
		// A number is no name, and Prometheus takes a regular expression too.
		s.Ports = slices.DeleteFunc(object.Existing(nil, l.ports), func(port manifest.Path) bool {
			return len(validation.IsDNS1123Label(object.Text(port))) > 0
		})
	}
	s.Namespaces, isKnown = selectedNamespaces(object, field.Parent().Child("namespaceSelector"))
	return s, isKnown
}

func selectedLabels(selector metav1.LabelSelector, field manifest.Path) []SelectedLabel {
	var selected []SelectedLabel
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		selected = append(selected, SelectedLabel{key, selector.MatchLabels[key], field.Child("matchLabels", key)})
	}
	for i, expression := range selector.MatchExpressions {
		if expression.Operator != metav1.LabelSelectorOpIn {
			continue
		}
		values := field.Child("matchExpressions").Index(i).Child("values")
		for j, value := range expression.Values {
			selected = append(selected, SelectedLabel{expression.Key, value, values.Index(j)})
		}
	}
	return selected
}

// selectedNamespaces reads the namespaceSelector of a monitor. That of a NetworkPolicy goes by labels, which are seldom known.
func selectedNamespaces(object *manifest.Object, field manifest.Path) (namespaces []string, isKnown bool) {
	if object.GroupKind() == NetworkPolicy {
		return nil, !object.Has(field)
	}
	if object.IsTrue(field.Child("any")) {
		return []string{metav1.NamespaceAll}, true
	}
	for item := range object.Items(field.Child("matchNames")) {
		namespaces = append(namespaces, object.Text(item))
	}
	return namespaces, true
}
