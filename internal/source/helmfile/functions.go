package helmfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
)

// templateData is the top object of a template, with helmfile's names.
type templateData struct {
	Environment                   environmentData
	Values, StateValues           table
	Namespace, Chart, KubeContext string
	Release                       *releaseData
}

type environmentData struct {
	Name, KubeContext string
	Values, Defaults  table
}

type releaseData struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

// data has copies of the values, since a template may change them.
func (s scope) data() templateData {
	values := copyOf(s.env.merged())
	return templateData{
		Environment: environmentData{s.env.name, s.env.kubeContext, copyOf(merge(s.env.values)), copyOf(merge(s.env.defaults))},
		Values:      values, StateValues: values, Release: s.release,
		Namespace: s.state.Namespace.text(), Chart: s.state.Chart.text(), KubeContext: s.state.KubeContext.text(),
	}
}

// unknownFunctions reach outside the repository, or give another answer each time.
var unknownFunctions = strings.Fields(`env expandenv requiredEnv exec envExec fetchSecretValue expandSecretRefs getHostByName
	now ago uuidv4 randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle bcrypt htpasswd encryptAES
	genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`)

func (t *rendering) functions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	for _, name := range unknownFunctions {
		functions[name] = t.unknown
	}
	functions["get"], functions["getOrNil"], functions["setValueAtPath"] = get, getOrNil, setValueAtPath
	functions["toYaml"], functions["fromYaml"], functions["required"] = toYAML, fromYAML, required
	functions["tpl"], functions["include"] = t.tpl, t.include
	functions["readFile"], functions["readDir"], functions["readDirEntries"] = t.readFile, t.readDir, t.readDirEntries
	functions["isFile"] = func(name string) bool { return t.exists(name, false) }
	functions["isDir"] = func(name string) bool { return t.exists(name, true) }
	return functions
}

// deepestCall ends a template that calls itself.
const deepestCall = 100

func (t *rendering) call(called *template.Template, data any) (string, error) {
	if t.depth >= deepestCall {
		return "", errors.New("it calls itself without end")
	}
	t.depth++
	defer func() { t.depth-- }()
	if called.Tree != nil {
		t.noteReading(called.Root.String())
	}
	var text strings.Builder
	err := called.Execute(&text, data)
	return text.String(), err
}

func (t *rendering) include(name string, data any) (string, error) {
	called := t.template.Lookup(name)
	if called == nil {
		return "", fmt.Errorf("no template is named %q", name)
	}
	return t.call(called, data)
}

func (t *rendering) tpl(text string, data any) (string, error) {
	called, err := t.template.New("tpl").Parse(text)
	if err != nil || text == "" {
		return "", err
	}
	return t.call(called, data)
}

// resolve returns a path that may be read. Whether one exists that git leaves out, Berth cannot know.
func (t *rendering) resolve(name string) (string, error) {
	path := pathIn(t.folder, name)
	switch {
	case hasStandIn(name):
		t.doubt.add(onBranch)
	case !t.Bounds.Holds(path):
		t.doubt.add(onFile)
		return "", bounds.ErrOutside
	case !disk.Exists(path) && t.mayAppear(path):
		t.doubt.add(onFile)
	}
	t.uses[path] = true
	return path, nil
}

func (t *rendering) exists(name string, asFolder bool) bool {
	path, err := t.resolve(name)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir() == asFolder
}

func (t *rendering) readFile(name string) (string, error) {
	path, err := t.resolve(name)
	if err != nil {
		return "", err
	}
	file, err := t.open(path)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

func (t *rendering) readDirEntries(name string) ([]fs.DirEntry, error) {
	path, err := t.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

func (t *rendering) readDir(name string) ([]string, error) {
	entries, err := t.readDirEntries(name)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, filepath.Join(name, entry.Name()))
		}
	}
	return paths, err
}

// get takes a path with dots, perhaps a default, and an object.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) != 1 && len(arguments) != 2 {
		return nil, errors.New("get takes a path, perhaps a default, and an object")
	}
	value := arguments[len(arguments)-1]
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		var found reflect.Value
		switch holder := reflect.Indirect(reflect.ValueOf(value)); holder.Kind() {
		case reflect.Map:
			found = holder.MapIndex(reflect.ValueOf(key))
		case reflect.Struct:
			found = holder.FieldByName(key)
		default:
			return nil, fmt.Errorf("it looks for %s in a value that is no map", key)
		}
		switch {
		case found.IsValid():
			value = found.Interface()
		case len(arguments) == 2:
			return arguments[0], nil
		default:
			return nil, fmt.Errorf("map has no entry for key %q", key)
		}
	}
	return value, nil
}

func getOrNil(path string, object any) any {
	value, _ := get(path, object) // it is nil with any error
	return value
}

func setValueAtPath(path string, value any, values table) (table, error) {
	field := manifest.Field(strings.Split(path, ".")...)
	parent, _ := field.Parent().In(values)
	fields, isMap := parent.(table)
	if !isMap {
		return nil, fmt.Errorf("%s is no map", field.Parent())
	}
	fields[field.LastKey()] = value
	return values, nil
}

func required(message string, value any) (any, error) {
	if text, isText := value.(string); value == nil || isText && text == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

func toYAML(value any) (string, error) {
	// The encoder of YAML would overflow the stack on a map that holds itself.
	if _, err := json.Marshal(value); err != nil && strings.Contains(err.Error(), "cycle") {
		return "", errors.New("a value holds itself")
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return text.String(), err
}

func fromYAML(text string) (any, error) {
	var value any
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return nil, errors.New("fromYaml is given text that is not YAML") // the parser's error would quote it
	}
	return copied(value, unchanged), nil
}
