package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// What an install meets, in its namespace and outside, so that "berth check --against" can use a snapshot.
var (
	localKinds = []schema.GroupKind{
		kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.Service, kube.ServiceAccount, kube.ConfigMap, kube.Secret,
		kube.PersistentVolumeClaim, kube.Role, kube.RoleBinding, kube.ResourceQuota, kube.LimitRange,
	}
	sharedKinds = []schema.GroupKind{kube.StorageClass, kube.IngressClass, kube.PriorityClass}
)

// AddEnvironment records what an install into a namespace would meet.
func (r *Recorder) AddEnvironment(namespace string) {
	kinds := slices.Concat(localKinds, sharedKinds)
	parallel.Each(len(kinds), kinds, func(_ int, kind schema.GroupKind) {
		if slices.Contains(sharedKinds, kind) {
			r.List(kind, "")
		} else {
			r.List(kind, namespace)
		}
	})
	r.Get(kube.Key(kube.Namespace, "", namespace))
}

// Snapshot returns all that was recorded, in a fixed order.
func (r *Recorder) Snapshot(question dump.Question, gaps cluster.Gaps) *dump.Snapshot {
	// What was recorded early passes the redactor again, which may since have met a secret that it holds.
	redactor := r.redactorIn(question.Namespace)
	if question.Record != nil {
		question.Record.Description = redactor.Text(question.Record.Description)
	}
	s := &dump.Snapshot{Format: dump.FormatVersion, Taken: r.taken, Kubernetes: r.source.Version, Question: question, Gaps: gaps}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s.Objects = parallel.Map(sortedKeys(r.objects), func(key manifest.Key) *unstructured.Unstructured {
		return redactor.Object(r.objects[key]).ToCluster()
	})
	kinds, _ := r.source.List(kube.CRD, "")
	for _, kind := range kinds {
		s.Kinds = append(s.Kinds, &unstructured.Unstructured{Object: kind.Object})
	}
	for _, key := range sortedKeys(r.complete) {
		s.Complete = append(s.Complete, key.Ref())
	}
	for _, key := range sortedKeys(r.absent) {
		s.Absent = append(s.Absent, key.Ref())
	}
	for _, run := range sortedKeys(r.logs) {
		lines := strings.Split(redactor.Text(r.logs[run]), "\n")
		s.Logs = append(s.Logs, dump.Log{Pod: run.Source.Ref(), Container: run.Container, Previous: run.IsPrevious, Lines: lines})
	}
	for _, sent := range sortedKeys(r.dryRuns) {
		s.DryRuns = append(s.DryRuns, r.dryRuns[sent])
	}
	for _, call := range sortedKeys(r.replays) {
		s.Replays = append(s.Replays, r.replays[call])
	}
	for _, release := range sortedKeys(r.values) {
		s.Values = append(s.Values, r.values[release])
	}
	return s
}

// sortedKeys orders by the written form, which for objects is the order in which the API server lists them.
func sortedKeys[K comparable, V any](values map[K]V) []K {
	written := map[K]string{}
	for key := range values {
		written[key] = fmt.Sprintf("%v\x00%#v", key, key)
	}
	return slices.SortedFunc(maps.Keys(values), func(a, b K) int { return cmp.Compare(written[a], written[b]) })
}

// Contents says what a snapshot holds, a line for each namespace and then for the rest.
func Contents(s *dump.Snapshot) []string {
	counts := map[string]map[string]int{}
	for _, object := range s.Objects {
		if counts[object.GetNamespace()] == nil {
			counts[object.GetNamespace()] = map[string]int{}
		}
		counts[object.GetNamespace()][object.GetKind()]++
	}
	var lines []string
	for _, namespace := range slices.Sorted(maps.Keys(counts)) {
		var parts []string
		for _, kind := range slices.Sorted(maps.Keys(counts[namespace])) {
			parts = append(parts, fmt.Sprintf("%d %s", counts[namespace][kind], kind))
		}
		lines = append(lines, fmt.Sprintf("%s: %s", cmp.Or(namespace, "outside of namespaces"), strings.Join(parts, ", ")))
	}
	var runs []string
	for _, log := range s.Logs {
		runs = append(runs, log.Pod.Namespace+"/"+log.Pod.Name+"/"+log.Container)
	}
	if runs = slices.Compact(runs); len(runs) > 0 {
		lines = append(lines, "the ends of the logs of "+finding.ListOf(longestList, runs))
	}
	for _, values := range s.Values {
		lines = append(lines, "the values of the release "+values.Release.Name+", with the text only of those that its objects show")
	}
	if len(s.DryRuns) > 0 {
		lines = append(lines, fmt.Sprintf("the results of %s and of %s", finding.Plural(len(s.DryRuns), "dry run"), finding.Plural(len(s.Replays), "webhook replay")))
	}
	return lines
}

const longestList = 20
