package webhook

import (
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// Dropped returns the fields of a pod's spec that were sent and did not come back.
//
// A field that has made way for another is left out: a mesh that turns a grpc
// probe into an httpGet one knows what it does.
func Dropped(sent, returned *manifest.Object) []manifest.Path {
	return dropped(sent.Object["spec"], returned.Object["spec"], manifest.Field("spec"))
}

// alternatives are the fields of which a struct has exactly one.
var alternatives = []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep", "value", "valueFrom"}

// adjustable are the fields that webhooks remove on purpose.
var adjustable = []string{"resources", "nodeSelector", "tolerations", "affinity", "imagePullSecrets", "env", "args", "command"}

func dropped(sent, returned any, at manifest.Path) []manifest.Path {
	var fields []manifest.Path
	switch sent := sent.(type) {
	case map[string]any:
		back, _ := returned.(map[string]any)
		isReplaced := slices.ContainsFunc(alternatives, func(key string) bool { return back[key] != nil && sent[key] == nil })
		for _, key := range slices.Sorted(maps.Keys(sent)) {
			switch {
			case slices.Contains(adjustable, key), isEmpty(sent[key]), isReplaced && slices.Contains(alternatives, key):
			case back[key] == nil:
				fields = append(fields, at.Child(key))
			default:
				fields = append(fields, dropped(sent[key], back[key], at.Child(key))...)
			}
		}
	case []any:
		back, _ := returned.([]any)
		for i, item := range sent {
			// An item that is gone as a whole was not lost for want of a type.
			if j := slices.IndexFunc(back, func(other any) bool { return identity(other) == identity(item) }); j >= 0 && identity(item) != [2]string{} {
				fields = append(fields, dropped(item, back[j], at.Index(i))...)
			}
		}
	}
	return fields
}

func identity(item any) [2]string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	mountPath, _ := fields["mountPath"].(string)
	return [2]string{name, mountPath}
}

func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	return value == nil || isMap && len(fields) == 0
}

// Injected returns the names of the ordinary containers that a pod has gained.
func Injected(sent, returned *manifest.Object) []string {
	names := func(pod *manifest.Object) []string {
		var names []string
		for container := range pod.Items(manifest.Field("spec", "containers")) {
			names = append(names, pod.Text(container.Child("name")))
		}
		return names
	}
	own := names(sent)
	return slices.DeleteFunc(names(returned), func(name string) bool { return slices.Contains(own, name) })
}

// PartsAt returns the keys of a field that hold structs, which are what a webhook on old types may not know.
func PartsAt(object *manifest.Object, field manifest.Path) []string {
	value, _ := field.In(object.Object)
	fields, _ := value.(map[string]any)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { _, isStruct := fields[key].(map[string]any); return !isStruct })
}
