package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
)

// An appTemplate is the template of an ApplicationSet, and what it is filled with. Each text in it is filled on its own.
type appTemplate struct {
	Template, Values map[string]any
	Sets             []parameters
	IsGo             bool
	Options          []string
}

var appTemplateTask = sandbox.Task[[]byte, bool, [][]byte]{Name: "applications", Work: fillAppTemplate}

// ServeIfChild does a part of a Make or a Load and exits, if this process was started to do so.
func ServeIfChild() {
	source.ServeIfChild()
	appTemplateTask.Serve()
}

func fillAppTemplate(job []byte, _ sandbox.Oracle[bool]) (applications [][]byte, err error) {
	var s appTemplate
	if err := utiljson.Unmarshal(job, &s); err != nil {
		return nil, err
	}
	for _, set := range s.Sets {
		if len(s.Values) > 0 {
			if set["values"], err = s.fill(s.Values, set); err != nil {
				return nil, err
			}
		}
		filled, err := s.fill(s.Template, set)
		data, encodeErr := json.Marshal(filled)
		if err = cmp.Or(err, encodeErr); err != nil {
			return nil, err
		}
		applications = append(applications, data)
	}
	return applications, nil
}

func (s appTemplate) fill(content any, set parameters) (_ any, err error) {
	switch content := content.(type) {
	case string:
		return s.fillText(content, set)
	case []any:
		filled := make([]any, len(content))
		for i, item := range content {
			if filled[i], err = s.fill(item, set); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case map[string]any:
		filled := map[string]any{}
		for key, value := range content {
			if key, err = s.fillText(key, set); err == nil {
				filled[key], err = s.fill(value, set)
			}
			if err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return content, nil
}

var plainTag = regexp.MustCompile(`\{\{.*?\}\}`)

func (s appTemplate) fillText(text string, set parameters) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !s.IsGo {
		flat := flatten(set)
		return plainTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, isSet := flat[strings.Trim(tag, "{} ")]; isSet {
				return value
			}
			return tag
		}), nil
	}
	parsed, err := template.New("").Funcs(appTemplateFunctions()).Parse(text)
	if err != nil {
		return "", err
	}
	if slices.Contains(s.Options, "missingkey=error") {
		parsed.Option("missingkey=error")
	}
	var filled strings.Builder
	err = parsed.Execute(&filled, set)
	return filled.String(), err
}

// flatten gives parameters the names that they have without goTemplate.
func flatten(set parameters) map[string]string {
	flat, whole := map[string]string{}, &manifest.Object{}
	whole.Object = set
	for field, value := range whole.Leaves(nil) {
		var names []string
		for _, step := range field {
			names = append(names, cmp.Or(step.Key, strconv.Itoa(step.Index)))
		}
		name := strings.Join(names, ".")
		if index, isSegment := strings.CutPrefix(name, "path.segments."); isSegment {
			name = "path[" + index + "]"
		}
		flat[strings.Replace(name, "path.path", "path", 1)] = fmt.Sprint(value)
	}
	return flat
}

func appTemplateFunctions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	maps.DeleteFunc(functions, func(name string, _ any) bool { return name == "env" || name == "expandenv" || name == "getHostByName" })
	functions["normalize"] = normalName
	functions["slugify"] = func(args ...any) string { return normalName(fmt.Sprint(args[len(args)-1])) }
	functions["toYaml"] = func(value any) (string, error) {
		data, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	functions["fromYaml"] = func(text string) (value map[string]any, err error) {
		return value, yaml.Unmarshal([]byte(text), &value)
	}
	functions["fromYamlArray"] = func(text string) (value []any, err error) { return value, yaml.Unmarshal([]byte(text), &value) }
	return functions
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

func normalName(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-.")
}
