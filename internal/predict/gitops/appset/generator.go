package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

type generator struct {
	List     *listGenerator        `json:"list"`
	Git      *gitGenerator         `json:"git"`
	Clusters *clustersGenerator    `json:"clusters"`
	Matrix   *combination          `json:"matrix"`
	Merge    *combination          `json:"merge"`
	Selector *metav1.LabelSelector `json:"selector"`
}

// kindOf returns the key that says what a generator is.
func kindOf(written map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if key != "selector" && written[key] != nil {
			return key
		}
	}
	return ""
}

// generate runs one generator. The second one of a matrix is first filled with the parameters of the other.
func (r *run) generate(written map[string]any, at manifest.Path, outer parameters) ([]set, error) {
	kind := kindOf(written)
	if !slices.Contains([]string{"list", "git", "clusters", "matrix", "merge"}, kind) {
		r.addGap(at.Child(kind), fmt.Sprintf("Berth cannot run a generator of the type %s", cmp.Or(kind, "none")))
		return nil, ErrUnknown
	}
	written, err := r.fillGenerator(written, outer)
	if err != nil {
		return nil, templateFault(at, err)
	}
	var g generator
	if err := convert(written, &g); err != nil {
		r.addGap(at, "a field of this generator has the wrong type")
		return nil, ErrUnknown
	}
	var sets []set
	switch at = at.Child(kind); {
	case g.List != nil:
		sets, err = r.list(g.List, at)
	case g.Git != nil:
		sets, err = r.git(g.Git, at)
	case g.Clusters != nil:
		sets, err = r.clusters(g.Clusters, at)
	case g.Matrix != nil:
		sets, err = r.matrix(g.Matrix, at)
	default:
		sets, err = r.merge(g.Merge, at)
	}
	return slices.DeleteFunc(sets, func(s set) bool { return !selects(g.Selector, s.flat()) }), err
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// selects differs from a selector of Kubernetes in taking any text for a value.
func selects(selector *metav1.LabelSelector, labels map[string]string) bool {
	if selector == nil {
		return true
	}
	for key, wanted := range selector.MatchLabels {
		if value, isSet := labels[key]; !isSet || value != wanted {
			return false
		}
	}
	for _, requirement := range selector.MatchExpressions {
		value, isSet := labels[requirement.Key]
		isIn := isSet && slices.Contains(requirement.Values, value)
		isMet := map[metav1.LabelSelectorOperator]bool{
			metav1.LabelSelectorOpIn:           isIn,
			metav1.LabelSelectorOpNotIn:        !isIn,
			metav1.LabelSelectorOpExists:       isSet,
			metav1.LabelSelectorOpDoesNotExist: !isSet,
		}
		if !isMet[requirement.Operator] {
			return false
		}
	}
	return true
}

type listGenerator struct {
	Elements     []parameters `json:"elements"`
	ElementsYAML string       `json:"elementsYaml"`
}

func (r *run) list(g *listGenerator, at manifest.Path) ([]set, error) {
	var sets []set
	for i, element := range g.Elements {
		if !r.GoTemplate {
			if field := nonString(element); field != nil {
				return nil, faultAt(at.Child("elements").Index(i).Join(field), "put it in quotes, or set goTemplate: true",
					"without goTemplate, %s of a list element must be a string", field)
			}
			element = element.flattened()
		}
		sets = append(sets, set{parameters: element})
	}
	var more []parameters
	if yaml.Unmarshal([]byte(g.ElementsYAML), &more) != nil {
		return nil, faultAt(at.Child("elementsYaml"), "end its template with | toJson", "elementsYaml is not a list of maps")
	}
	for _, element := range more {
		sets = append(sets, set{parameters: element})
	}
	return sets, nil
}

// nonString returns the first field of an element that only a Go template could take.
func nonString(element parameters) manifest.Path {
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if values, isMap := element[key].(map[string]any); isMap && key == "values" {
			if field := nonString(values); field != nil {
				return manifest.Field(key).Join(field)
			}
		} else if _, isString := element[key].(string); !isString {
			return manifest.Field(key)
		}
	}
	return nil
}
