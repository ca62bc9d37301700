package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// listKeys has a part of the key of each built-in list that server-side apply merges by one, by the name of the list.
// A test holds it to upstream's schema, which takes longer to load than most charts take to check.
var listKeys = func() map[string][]string {
	keys := map[string][]string{}
	for key, lists := range map[string]string{
		"name": `allocatedResourcesStatus claims compositePodGroupTemplates containers drivers env ephemeralContainers
			evictionResponders imagePullSecrets initContainers mapping matchConditions overhead podGroupTemplates requesters
			resourceClaimStatuses resourceClaims responders schedulingGates secrets storageHealth targetResponders variables
			volumeHealth volumes webhooks`,
		"apiServerID":       "storageVersions",
		"containerPort":     "ports",
		"device":            "devices",
		"devicePath":        "volumeDevices",
		"ip":                "hostAliases podIPs",
		"mountPath":         "volumeMounts",
		"port":              "ports",
		"resourceClaimName": "nodeAllocatableResourceClaimStatuses",
		"resourceID":        "resources",
		"rule":              "x-kubernetes-validations",
		"status":            "healthConditions",
		"topologyKey":       "topologySpreadConstraints",
		"type":              "addresses conditions",
		"uid":               "ownerReferences reservedFor",
	} {
		for list := range strings.FieldsSeq(lists) {
			keys[list] = append(keys[list], key)
		}
	}
	return keys
}()

// mayRepeatKey is false if no list in a field can have two items with one key.
func mayRepeatKey(name string, value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if mayRepeatKey(key, child) {
				return true
			}
		}
	case []any:
		return len(value) > 1 && !areDistinct(value, name) || slices.ContainsFunc(value, func(item any) bool { return mayRepeatKey("", item) })
	}
	return false
}

func areDistinct(items []any, name string) bool {
	if _, isMap := items[0].(map[string]any); !isMap {
		return slices.Contains(sequences, name) || differIn(items, nil)
	}
	var written []manifest.Path
	for _, key := range listKeys[name] {
		if _, isWritten := manifest.Field(key).In(items[0]); isWritten {
			written = append(written, manifest.Field(key))
		}
	}
	return listKeys[name] == nil || len(written) == 1 && differIn(items, written[0])
}

func differIn(items []any, key manifest.Path) bool {
	isSeen := make(map[string]bool, len(items))
	for _, item := range items {
		value, isWritten := key.In(item)
		text := fmt.Sprint(value)
		if protocol, _ := manifest.Field("protocol").In(item); protocol == "UDP" { // a port's key has it too
			text += "/UDP"
		}
		if !isWritten || isSeen[text] {
			return false
		}
		isSeen[text] = true
	}
	return true
}

// sequences are the lists of strings that often have one twice, and may.
var sequences = []string{"args", "command"}
