package simulate

import (
	"context"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// An Updater asks a real API server about an update, in the installer's own way. It answers as a DryRunner does.
type Updater interface {
	DryRunUpdate(ctx context.Context, update cluster.Update) (*manifest.Object, *metav1.Status)
}

const helmManager = "helm"

// updateOf returns the request by which the installer changes an object that exists.
// Unless that is exact, a dry run of it may keep fields that the installer removes.
func (s *Cluster) updateOf(object *manifest.Object) (update cluster.Update, isExact bool) {
	if s.Upgrade != nil {
		return s.Upgrade.Update(object), true
	}
	update = cluster.Update{Object: object, Manager: s.FieldManager, Forces: true}
	existing, _ := s.Before.Get(object.Key())
	if existing == nil || !s.KeepsCopy {
		return update, false
	}
	applied := &manifest.Object{}
	err := json.Unmarshal([]byte(existing.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied.Object)
	if err != nil || applied.GetAPIVersion() != object.GetAPIVersion() {
		return update, false
	}
	// Without its own annotation in what is sent, the patch would remove all of them.
	annotations := map[string]any{corev1.LastAppliedConfigAnnotation: existing.GetAnnotations()[corev1.LastAppliedConfigAnnotation]}
	maps.Copy(annotations, object.Block(manifest.Field("metadata", "annotations")))
	update.Object, update.Previous = withMetadata(object, "annotations", annotations), applied
	return update, true
}

// conflictsIn words the fields that a server-side apply would have to take from other managers, one finding for each manager.
func conflictsIn(status *metav1.Status, object *manifest.Object) []finding.Finding {
	if status.Details == nil {
		return nil
	}
	var managers []string
	fields := map[string][]string{}
	for _, cause := range status.Details.Causes {
		if cause.Type != metav1.CauseTypeFieldManagerConflict {
			continue
		}
		manager, _, _ := strings.Cut(strings.TrimPrefix(cause.Message, "conflict with "), " using ")
		if fields[manager] == nil {
			managers = append(managers, manager)
		}
		fields[manager] = append(fields[manager], cause.Field)
	}
	var findings []finding.Finding
	for _, manager := range managers {
		var names []string
		for _, field := range fields[manager] {
			names = append(names, strings.TrimPrefix(field, "."))
		}
		findings = append(findings, rule.InstallerFails.At(object, managedField(object, fields[manager][0]),
			"%s is refused: %s has set %s to another value, and server-side apply does not overwrite that", object, manager, finding.List(names)).
			WithFix("give the value that the cluster has, leave the field out, or take it over with --force-conflicts"))
	}
	return findings
}

// managedField finds a field that is written as in a conflict, such as .spec.containers[name="app"].image, or else its nearest parent.
func managedField(object *manifest.Object, written string) manifest.Path {
	var path manifest.Path
	for written != "" {
		var next manifest.Path
		var rest string
		switch value, _ := path.In(object.Object); value := value.(type) {
		case map[string]any:
			// A key may have dots, so the longest that fits is meant.
			for key := range value {
				after, fits := strings.CutPrefix(written, "."+key)
				if fits && (after == "" || after[0] == '.' || after[0] == '[') && (next == nil || len(after) < len(rest)) {
					next, rest = path.Child(key), after
				}
			}
		case []any:
			var keys string
			keys, rest, _ = strings.Cut(strings.TrimPrefix(written, "["), "]")
			for i, item := range value {
				if next == nil && hasListKeys(item, keys) {
					next = path.Index(i)
				}
			}
		}
		if next == nil {
			break
		}
		path, written = next, rest
	}
	return path
}

// hasListKeys takes a key that the item lacks for a default, as the protocol of a port is.
func hasListKeys(item any, keys string) bool {
	fields, isMap := item.(map[string]any)
	for pair := range strings.SplitSeq(keys, ",") {
		key, wanted, _ := strings.Cut(pair, "=")
		switch value := fields[key].(type) {
		case string:
			isMap = isMap && strconv.Quote(value) == wanted
		case int64:
			isMap = isMap && strconv.FormatInt(value, 10) == wanted
		}
	}
	return isMap
}
