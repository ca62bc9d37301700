package helmfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A node is a field as it is written, so that a finding can point at it. The zero value is a field that is not set.
type node struct{ *yaml.Node }

// UnmarshalYAML implements yaml.Unmarshaler.
func (n *node) UnmarshalYAML(written *yaml.Node) error {
	n.Node = written
	return nil
}

func (n node) isSet() bool { return n.Node != nil }
func (n node) isMap() bool { return n.isSet() && n.Kind == yaml.MappingNode }

func (n node) text() string {
	if !n.isSet() {
		return ""
	}
	return n.Value
}

// isTrue and isFalse are both false for a field that is not set.
func (n node) isTrue() bool  { return slices.Contains([]string{"true", "yes", "on"}, word(n.text())) }
func (n node) isFalse() bool { return isOff(n.text()) }

func isOff(text string) bool  { return slices.Contains([]string{"false", "no", "off"}, word(text)) }
func word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// A list is written as a sequence, or as its one item.
type list[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *list[T]) UnmarshalYAML(written *yaml.Node) error {
	if written.Kind == yaml.SequenceNode {
		return written.Decode((*[]T)(l))
	}
	*l = make([]T, 1)
	return written.Decode(&(*l)[0])
}

// A stateSpec is the part of helmfile's state file that decides what is installed.
type stateSpec struct {
	Bases              []node                     `yaml:"bases"`
	Values             []node                     `yaml:"values"`
	Environments       map[string]environmentSpec `yaml:"environments"`
	Repositories       []repositorySpec           `yaml:"repositories"`
	HelmDefaults       helmSpec                   `yaml:"helmDefaults"`
	Templates          map[string]releaseSpec     `yaml:"templates"`
	DefaultInherit     list[node]                 `yaml:"defaultInherit"`
	Releases           []releaseSpec              `yaml:"releases"`
	Helmfiles          []nestedSpec               `yaml:"helmfiles"`
	CommonLabels       map[string]node            `yaml:"commonLabels"`
	Namespace          node                       `yaml:"namespace"`
	Chart              node                       `yaml:"chart"`
	KubeContext        node                       `yaml:"kubeContext"`
	APIVersions        []node                     `yaml:"apiVersions"`
	MissingFileHandler node                       `yaml:"missingFileHandler"`
	LockFilePath       node                       `yaml:"lockFilePath"`
	Hooks              []node                     `yaml:"hooks"`
}

type environmentSpec struct {
	Values             []node `yaml:"values"`
	Secrets            []node `yaml:"secrets"`
	KubeContext        node   `yaml:"kubeContext"`
	MergeStrategy      node   `yaml:"mergeStrategy"`
	MissingFileHandler node   `yaml:"missingFileHandler"`
}

type repositorySpec struct {
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
	OCI  node   `yaml:"oci"`
}

type helmSpec struct {
	KubeContext          node `yaml:"kubeContext"`
	CreateNamespace      node `yaml:"createNamespace"`
	SkipCRDs             node `yaml:"skipCRDs"`
	SkipSchemaValidation node `yaml:"skipSchemaValidation"`
	PostRenderer         node `yaml:"postRenderer"`
}

type releaseSpec struct {
	Name                  node              `yaml:"name"`
	Namespace             node              `yaml:"namespace"`
	Chart                 node              `yaml:"chart"`
	Directory             node              `yaml:"directory"`
	Version               node              `yaml:"version"`
	Labels                map[string]node   `yaml:"labels"`
	Inherit               list[inheritSpec] `yaml:"inherit"`
	Needs                 []node            `yaml:"needs"`
	Installed             node              `yaml:"installed"`
	InstalledTemplate     node              `yaml:"installedTemplate"`
	Condition             node              `yaml:"condition"`
	ConditionTemplate     node              `yaml:"conditionTemplate"`
	Values                []node            `yaml:"values"`
	ValuesTemplate        []node            `yaml:"valuesTemplate"`
	ValuesPathPrefix      node              `yaml:"valuesPathPrefix"`
	Secrets               []node            `yaml:"secrets"`
	Set                   []setSpec         `yaml:"set"`
	SetString             []setSpec         `yaml:"setString"`
	SetTemplate           []setSpec         `yaml:"setTemplate"`
	Env                   []setSpec         `yaml:"env"`
	MissingFileHandler    node              `yaml:"missingFileHandler"`
	KubeContext           node              `yaml:"kubeContext"`
	CreateNamespace       node              `yaml:"createNamespace"`
	SkipSchemaValidation  node              `yaml:"skipSchemaValidation"`
	APIVersions           []node            `yaml:"apiVersions"`
	Hooks                 []node            `yaml:"hooks"`
	PostRenderer          node              `yaml:"postRenderer"`
	ForceNamespace        node              `yaml:"forceNamespace"`
	Dependencies          []node            `yaml:"dependencies"`
	JSONPatches           []node            `yaml:"jsonPatches"`
	StrategicMergePatches []node            `yaml:"strategicMergePatches"`
	Transformers          []node            `yaml:"transformers"`
}

type inheritSpec struct {
	Template node     `yaml:"template"`
	Except   []string `yaml:"except"`
}

type setSpec struct {
	Name   node   `yaml:"name"`
	Value  node   `yaml:"value"`
	File   node   `yaml:"file"`
	Values []node `yaml:"values"`
}

// A nestedSpec is an entry of helmfiles.
type nestedSpec struct {
	Path               node     `yaml:"path"`
	Values             []node   `yaml:"values"`
	Selectors          []string `yaml:"selectors"`
	SelectorsInherited node     `yaml:"selectorsInherited"`
	Inherits           []string `yaml:"inherits"`
}

// UnmarshalYAML implements yaml.Unmarshaler: an entry may be only its path.
func (n *nestedSpec) UnmarshalYAML(written *yaml.Node) error {
	if written.Kind == yaml.ScalarNode {
		n.Path = node{written}
		return nil
	}
	type fields nestedSpec
	return written.Decode((*fields)(n))
}

// stateKeys and releaseKeys add the keys that change nothing that Berth checks.
func stateKeys() []string {
	return append(keysOf[stateSpec](), "helmBinary", "kustomizeBinary", "kubeVersion", "missingFileHandlerConfig", "llm")
}

func releaseKeys() []string {
	return append(keysOf[releaseSpec](), "chartPath", "verify", "verifyTemplate", "wait", "waitTemplate", "kubeVersion", "devel", "force", "timeout")
}

func keysOf[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}

// A listRule says what becomes of a list that two specs have.
type listRule bool

const (
	// appended is for bases and release templates, and replaced for the parts of a file.
	appended listRule = true
	replaced listRule = false
)

// overlaid returns a spec with all that is set in another on top of it.
func overlaid[T any](under, over T, lists listRule) T {
	overlay(reflect.ValueOf(&under).Elem(), reflect.ValueOf(over), lists)
	return under
}

func overlay(under, over reflect.Value, lists listRule) {
	switch {
	case over.IsZero():
	case over.Kind() == reflect.Struct && over.Type() != reflect.TypeFor[node]():
		for i := range over.NumField() {
			overlay(under.Field(i), over.Field(i), lists)
		}
	case over.Kind() == reflect.Slice && lists == appended:
		under.Set(reflect.AppendSlice(under.Slice3(0, under.Len(), under.Len()), over))
	case over.Kind() == reflect.Map:
		merged := reflect.MakeMap(over.Type())
		for _, entries := range []reflect.Value{under, over} {
			for key, value := range entries.Seq2() {
				merged.SetMapIndex(key, value)
			}
		}
		under.Set(merged)
	default:
		under.Set(over)
	}
}

// extended returns a base with a file that is built on it. An environment that both have gets the values of both.
func (s stateSpec) extended(over stateSpec) stateSpec {
	over.Environments = maps.Clone(over.Environments)
	for name, own := range over.Environments {
		base := s.Environments[name]
		merged := overlaid(base, own, appended)
		if cmp.Or(own.MergeStrategy, base.MergeStrategy).text() == fallback {
			merged.Values = slices.Concat(own.Values, base.Values)
		}
		over.Environments[name] = merged
	}
	return overlaid(s, over, appended)
}
