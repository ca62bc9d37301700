package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// volatileKinds change all the time, and are symptoms rather than causes.
var volatileKinds = []schema.GroupKind{kube.Pod, kube.ReplicaSet, kube.Event, kube.Endpoints, kube.EndpointSlice, kube.Lease}

// kindsBehind returns the kinds of which any object, also a new one, may remove one of some causes.
func kindsBehind(findings []finding.Finding, home string) []manifest.Key {
	var keys []manifest.Key
	for _, found := range findings {
		cures := rule.Of(found).CuredBy
		for _, kind := range cures.Namespaced {
			keys = append(keys, kube.Key(kind, cmp.Or(found.Object.Namespace, home), ""))
		}
		for _, kind := range cures.ClusterScoped {
			keys = append(keys, kube.Key(kind, "", ""))
		}
	}
	return keys
}

// dependOn adds what a check or a diagnosis has looked at to the dependencies.
func (r *run) dependOn(keys []manifest.Key) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, key := range keys {
		if !slices.Contains(volatileKinds, key.GroupKind) {
			r.outcome.Dependencies = append(r.outcome.Dependencies, key.Ref())
		}
	}
	slices.SortFunc(r.outcome.Dependencies, func(a, b manifest.Ref) int { return strings.Compare(a.String(), b.String()) })
	r.outcome.Dependencies = slices.Compact(r.outcome.Dependencies)
}

func (r *run) blame(seen diagnosis) {
	r.dependOn(seen.asked)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, key := range seen.asked {
		if _, presence := seen.observed.Get(key); presence == cluster.Absent {
			r.outcome.Missing = append(r.outcome.Missing, key.Ref())
		}
	}
}

// DigestOf returns a text that changes with some dependencies. It leaves out the release's own objects, and what the user may not read.
func (m *Manager) DigestOf(ctx context.Context, release record.Release, dependencies []manifest.Ref) (string, error) {
	v, err := m.look(ctx)
	if err != nil {
		return "", err
	}
	var marks []string
	for _, name := range dependencies {
		var objects []*manifest.Object
		switch key := name.Key(); {
		case key.GroupKind == kube.RulesReview:
			rights, err := m.rightsIn(ctx, key.Namespace)
			if marks = append(marks, rights...); err != nil {
				return "", err
			}
		case key.Name == "":
			objects, _ = v.List(key.GroupKind, key.Namespace)
		default:
			object, _ := v.Get(key)
			objects = append(objects, object)
		}
		for _, object := range objects {
			if object != nil && !release.Owns(object) {
				marks = append(marks, markOf(object))
			}
		}
	}
	return digestOf(marks), v.Gaps().Err
}

func (m *Manager) rightsIn(ctx context.Context, namespace string) (rights []string, err error) {
	review, err := m.reviewRules(ctx, namespace)
	if err != nil {
		return nil, err
	}
	for _, granted := range review.Status.ResourceRules {
		rights = append(rights, granted.String())
	}
	return rights, nil
}

// markOf changes with all of an object but its status. It holds nothing of a Secret's values.
func markOf(object *manifest.Object) string {
	if _, hasStatus := object.Object["status"]; !hasStatus {
		return fmt.Sprint(object.GetUID(), object.GetResourceVersion())
	}
	return fmt.Sprint(object.GetUID(), object.GetGeneration(), object.GetLabels(), object.GetAnnotations(), object.Object["spec"])
}

func digestOf(marks []string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(marks)), "\n"))))
}
