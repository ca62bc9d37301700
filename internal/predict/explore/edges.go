package explore

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// Other names than the user's. They are short, so that none fails for its length.
const (
	otherRelease   = "other"
	otherNamespace = "elsewhere"
	renamed        = "renamed"
)

// edgeGoals try the values that are valid, and that an author is least likely to have tried.
func (s *search) edgeGoals(isWanted focus, widest trial) []goal {
	var goals []goal
	try := func(t trial) { goals = append(goals, func(e *errand) { e.believe(t) }) }
	for _, name := range []string{otherRelease, s.chart.Name()} {
		if name != s.chart.Release() {
			try(widest.with(setting{origin: releaseName, value: name}))
		}
	}
	try(widest.with(setting{origin: namespace, value: otherNamespace}))
	goals = append(goals, func(e *errand) { e.findFixedNames() })
	for k := range s.keys.all() {
		if !slices.ContainsFunc(k.outputs(), func(use outline.Use) bool { return isWanted(use.Place, k) }) {
			continue
		}
		if settings := s.sharedEdges(k, widest); settings != nil {
			try(widest.with(settings...))
		}
		goals = append(goals, func(e *errand) {
			e.tryLocalEdges(k, isWanted)
			e.findDroppedValues(k)
		})
	}
	return goals
}

var (
	portName = regexp.MustCompile(`^port|Port|_port`)
	// foreignPort is a port that must follow another, or that leads to no pod.
	foreignPort = regexp.MustCompile(`(?i)target|nodeport|hostport`)
)

// sharedEdges returns the settings for a value that several templates must agree on, or nil.
func (s *search) sharedEdges(k *key, t trial) []setting {
	path, value, isResolved := t.resolve(k.path)
	text, isText := value.(string)
	isText = isText || value == nil
	namesObject := func(use outline.Use) bool {
		isOwn := len(use.Landing.Within) > 0 && use.Landing.Within[0] == "metadata"
		return isOwn && (use.Landing.Field == "name" || use.Landing.Field == "namespace")
	}
	isInHelper := func(use outline.Use) bool { return use.File != use.Template && !use.Landing.IsInline }
	sample, isFitted := s.fitted[k]
	switch name := strings.ToLower(k.name()); {
	case !isResolved || t.isPinned(path) || s.isOnlyOfLibrary(k):
	case portName.MatchString(k.name()) && !foreignPort.MatchString(k.name()):
		return s.otherPorts(value, t)
	case isText && strings.Contains(name, "namespace") && slices.ContainsFunc(k.outputs(), namesObject):
		return []setting{{origin: otherName, key: path, value: otherNamespace}}
	case isText && (strings.HasSuffix(name, "nameoverride") || strings.HasSuffix(name, "name") && slices.ContainsFunc(k.outputs(), namesObject)):
		return []setting{{origin: otherName, key: path, value: renamed}}
	case isText && (name == "tag" || name == "imagetag") && !strings.Contains(text, "@"):
		if text == "" {
			text = "1.2.3"
		}
		return []setting{{origin: digest, key: path, value: text + "@sha256:" + strings.Repeat("0123456789abcdef", 4)}}
	case isFitted && kindOf(sample.value) != scalar && slices.ContainsFunc(k.outputs(), isInHelper):
		sample.key = path
		return []setting{sample}
	}
	return nil
}

// isOnlyOfLibrary is true of a key that a library's helper reads, and of which the chart itself knows nothing.
func (s *search) isOnlyOfLibrary(k *key) bool {
	return !s.isOffered(k) && !slices.ContainsFunc(k.uses, func(use outline.Use) bool { return s.chart.IsOwn(use.File) })
}

// otherPorts changes a port in all values that have it, as a user would. It returns nil if one has it inside a text.
func (s *search) otherPorts(value any, t trial) []setting {
	const firstUnprivileged, shift = 1024, 8000
	port, isNumber := value.(float64)
	next := port + 1
	if port < firstUnprivileged {
		next = port + shift
	}
	encoded, _ := json.Marshal(t.values) // they come from YAML
	inText := regexp.MustCompile(fmt.Sprintf(`[^"]:%[1]v\b|["= ]%[1]v\b`, port))
	if !isNumber || port < 1 || port >= 65535 || inText.Match(encoded) {
		return nil
	}
	var settings []setting
	eachLeaf(t.values, nil, func(path manifest.Path, leaf any) {
		if leaf == value {
			settings = append(settings, setting{origin: otherPort, key: path, value: next})
		}
	})
	// Where the template has the container's port, a user leaves the one that leads to it.
	isOfContainer := func(next setting) bool {
		return slices.ContainsFunc(s.keys.find(next.key).uses, func(use outline.Use) bool { return use.Landing.Field == "containerPort" })
	}
	if !slices.ContainsFunc(settings, isOfContainer) {
		return slices.DeleteFunc(settings, func(next setting) bool { return foreignPort.MatchString(next.key.LastKey()) })
	}
	return settings
}

// tryLocalEdges tries those of a value that need only its own use to be rendered.
func (e *errand) tryLocalEdges(k *key, isWanted focus) {
	isSeen := map[outline.Site]bool{}
	for _, use := range k.outputs() {
		isSerialized := use.Function == "toYaml" && use.Landing.IsInline
		wantsText := k.isUnquotedText(use)
		if isSeen[use.Site] || !isWanted(use.Place, k) || use.Function != outline.Ranged && !isSerialized && !wantsText {
			continue
		}
		isSeen[use.Site] = true
		t, isReached := e.solution(use.Guard, e.ground)
		if !isReached {
			continue
		}
		if wantsText {
			e.tryNumericText(k, t)
			continue
		}
		t = e.fill(t, k)
		// The items may have switches of their own.
		if enabled := k.find(manifest.Path{}.Index(0).Child("enabled")); len(enabled.uses) > 0 {
			t, _ = e.solution(&outline.Condition{Test: outline.IsSet, Key: enabled.path}, t)
		}
		path, value, _ := t.resolve(k.path)
		isOpen := use.Function == outline.Ranged || kindOf(value) == list || slices.Contains([]string{"labels", "annotations", "nodeSelector"}, use.Landing.Field)
		if more, isMade := withSecondItem(value); isMade && isOpen {
			e.believe(t.with(setting{origin: secondItem, key: path, value: more}))
		}
	}
}

// textMap is the name of a map whose values may be any text.
var textMap = regexp.MustCompile(`(?i)env|labels|annotations`)

// isUnquotedText is true where the value of a label, an annotation or a variable is printed as it is.
func (k *key) isUnquotedText(use outline.Use) bool {
	landing := use.Landing
	if use.Function != outline.Printed || landing.IsInText || landing.Field == "" || len(landing.Within) == 0 {
		return false
	}
	isItem := k.path[len(k.path)-1].IsIndex && textMap.MatchString(k.name())
	isNamedValue := strings.HasSuffix(strings.ToLower(k.name()), "value")
	isText := landing.Within[0] == "labels" || landing.Within[0] == "annotations" || landing.Within[0] == "env" && landing.Field == "value"
	return isText && (isItem || isNamedValue)
}

func (e *errand) tryNumericText(k *key, t trial) {
	// A default that brings its own quotes shows the user how to write a number.
	if path, value, isResolved := t.resolve(k.path); isResolved && !strings.ContainsAny(textOf(value), `"'`) {
		e.believe(t.with(setting{origin: numericText, key: path, value: "1"}))
	}
}

// withSecondItem returns a list or a map of one item with a second, which differs in its names.
func withSecondItem(value any) (_ any, isMade bool) {
	switch value := value.(type) {
	case []any:
		if len(value) == 1 {
			return []any{value[0], twinOf(value[0])}, true
		}
	case table:
		if names := sortedKeys(value); len(names) == 1 {
			return table{names[0] + "2": twinOf(value[names[0]])}, true
		}
	}
	return nil, false
}

func twinOf(item any) any {
	switch item := item.(type) {
	case string:
		if !strings.ContainsAny(item, "\n:{\"'") {
			return item + "2"
		}
	case table:
		twin := table{}
		for name, value := range item {
			if twin[name] = value; slices.Contains([]string{"name", "host", "key", "path", "mountPath"}, name) {
				twin[name] = twinOf(value)
			}
		}
		return twin
	}
	return item
}

// eachLeaf visits the scalars of some content, in a fixed order.
func eachLeaf(content any, at manifest.Path, visit func(manifest.Path, any)) {
	switch content := content.(type) {
	case table:
		for _, name := range sortedKeys(content) {
			eachLeaf(content[name], at.Child(name), visit)
		}
	case []any:
		for i, item := range content {
			eachLeaf(item, at.Index(i), visit)
		}
	default:
		visit(at, content)
	}
}
