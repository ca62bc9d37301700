package edit

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// The cautions follow "it ".
const (
	widensRights = "may widen rights"
	deletes      = "may delete something"
)

// powerfulKeys are the fields that, wherever they stand, give a pod more rights or let a controller delete.
var powerfulKeys = map[string]string{
	"privileged": widensRights, "allowPrivilegeEscalation": widensRights, "add": widensRights, "procMount": widensRights,
	"hostNetwork": widensRights, "hostPID": widensRights, "hostIPC": widensRights, "hostPath": widensRights,
	"hostPort": widensRights, "hostProcess": widensRights, "shareProcessNamespace": widensRights,
	"sysctls": widensRights, "externalIPs": widensRights,
	"serviceAccountName": widensRights, "serviceAccount": widensRights, "automountServiceAccountToken": widensRights,
	"prune": deletes, "force": deletes, "ttlSecondsAfterFinished": deletes, "persistentVolumeClaimRetentionPolicy": deletes,
	"persistentVolumeReclaimPolicy": deletes, "reclaimPolicy": deletes, "deletionPolicy": deletes,
}

// powerfulValues do so where the other values of their fields do not.
var powerfulValues = map[string][]string{
	"runAsUser": {"0"}, "runAsGroup": {"0"}, "runAsNonRoot": {"false"}, "type": {"Unconfined", "spc_t", "LoadBalancer", "NodePort"},
}

// cautionAt is empty for a field whose change is harmless.
func cautionAt(object manifest.Ref, field manifest.Path) string {
	isPolicy := object.Key().Group == rbacv1.GroupName || object.Kind == "NetworkPolicy"
	if isPolicy && len(field) > 0 && !slices.Contains([]string{"apiVersion", "kind", "metadata"}, field[0].Key) {
		return widensRights
	}
	for _, step := range field {
		if caution := powerfulKeys[step.Key]; caution != "" {
			return caution
		}
	}
	return ""
}

// CautionFor says why a person should decide on the corrections of a finding, as far as they tell by themselves.
func CautionFor(found finding.Finding) string {
	for _, correction := range found.Corrections {
		field := manifest.ParsePath(found.Field, nil)
		if correction.Kind == finding.Move {
			field = correction.To
		}
		if caution := cautionAt(found.Object, field); caution != "" {
			return "it " + caution
		}
	}
	return ""
}

// CautionBetween says why a person should decide on a change of an object. One that is new has no content before.
func CautionBetween(before, after *manifest.Object) string {
	var visit func(field manifest.Path, value any) string
	visit = func(field manifest.Path, value any) string {
		caution := cautionAt(after.Ref(), field)
		if values := powerfulValues[field.LastKey()]; values != nil && slices.Contains(values, fmt.Sprint(value)) {
			caution = widensRights
		} else if value == false {
			return ""
		}
		if caution != "" {
			if old, _ := field.In(before.Object); reflect.DeepEqual(old, value) {
				return ""
			}
			return fmt.Sprintf("it %s: it sets %s of %s", caution, field, after)
		}
		var cautions []string
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				cautions = append(cautions, visit(field.Child(key), value[key]))
			}
		case []any:
			for i, item := range value {
				cautions = append(cautions, visit(field.Index(i), item))
			}
		}
		return cmp.Or(cautions...)
	}
	return visit(nil, after.Object)
}
