package checks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A namedObject is one that a setting names.
type namedObject struct {
	kube.Reference
	setting setting
	// isFetched means that the program probably reads it from the API server.
	isFetched bool
}

var objectName = regexp.MustCompile(`^(?:([a-z0-9][a-z0-9-]*)/)?([a-z][a-z0-9.-]*)$`)

func (p *pass) namedObjects(w *simulate.Workload) []namedObject {
	var named []namedObject
	for container := range w.Containers() {
		settings := p.settingsOf(w, container)
		for _, s := range settings {
			next, isNamed := p.objectOf(w, s, settings)
			if isNamed && !slices.ContainsFunc(named, func(other namedObject) bool { return other.To == next.To }) {
				named = append(named, next)
			}
		}
	}
	return named
}

func (p *pass) objectOf(w *simulate.Workload, s setting, all []setting) (namedObject, bool) {
	hasNamespace := strings.Contains(s.value, "/")
	kind, isNamed := kindNamedBy(s, hasNamespace)
	if !isNamed {
		return namedObject{}, false
	}
	match := objectName.FindStringSubmatch(s.value)
	if match == nil || s.has("leader", "election", "lock", "prefix", "suffix", "label", "annotation", "key", "file", "path", "dir", "type", "store", "backend") && !s.endsWith("service") {
		return namedObject{}, false
	}
	key := kube.Key(kind, cmp.Or(match[1], w.GetNamespace()), match[2])
	if key.Namespace != w.GetNamespace() && p.misplaced(referenceAt(w.Object, nil, key)) == nil {
		if _, presence := p.Get(kube.Key(kube.Namespace, "", key.Namespace)); presence != cluster.Present {
			return namedObject{}, false
		}
	}
	isElsewhere := slices.ContainsFunc(all, func(other setting) bool { return other.has("namespace") && other.value != w.GetNamespace() })
	if !hasNamespace && (isElsewhere || slices.Contains([]string{"true", "false", "none", "auto"}, s.value)) {
		return namedObject{}, false
	}
	isMounted := slices.ContainsFunc(p.sourcesOf(w), func(source kube.PodSource) bool { return source.To == key })
	return namedObject{referenceAt(w.Object, s.field(), key), s, hasNamespace || kind == kube.ConfigMap}, !isMounted
}

// kindNamedBy is strict with a bare value: that of --client-secret is the secret itself.
func kindNamedBy(s setting, hasNamespace bool) (schema.GroupKind, bool) {
	joined := strings.TrimSuffix(strings.Join(s.parts, ""), "name")
	switch {
	case strings.HasSuffix(joined, "configmap"), strings.HasSuffix(joined, "configmaps"):
		return kube.ConfigMap, true
	case strings.HasSuffix(joined, "secret"):
		return kube.Secret, hasNamespace || s.endsWith("name") || s.has("tls", "cert", "certs")
	case strings.HasSuffix(joined, "certificate"):
		return kube.Secret, hasNamespace
	case strings.HasSuffix(joined, "service"):
		return kube.Service, hasNamespace
	}
	return schema.GroupKind{}, false
}

// NamedByArguments returns the Secrets and ConfigMaps that a workload's settings may name, on weaker signs than a warning needs.
func NamedByArguments(simulated *simulate.Cluster, w *simulate.Workload) []manifest.Key {
	p := &pass{Cluster: simulated}
	var keys []manifest.Key
	for container := range w.Containers() {
		for _, s := range p.settingsOf(w, container) {
			// The value of --client-secret is the secret itself, and that of a bare --secret a name.
			kind, isNamed := kindNamedBy(s, s.hasOnly("secret"))
			if match := objectName.FindStringSubmatch(s.value); match != nil && isNamed && kind != kube.Service {
				keys = append(keys, kube.Key(kind, cmp.Or(match[1], w.GetNamespace()), match[2]))
			}
		}
	}
	return keys
}

func checkNamedObjects(p *pass) {
	for _, w := range p.valid() {
		for _, named := range p.namedObjects(w) {
			if _, missing := p.resolve(named.Reference); missing != nil {
				p.reportAbsence(missing, p.finding(missing, cannotFind(named.setting.name)))
			}
		}
		checkNamedNamespaces(p, w)
	}
	checkCalledServices(p)
}

func checkNamedAccess(p *pass) {
	for _, w := range p.valid() {
		var forbidden []string
		var first schema.GroupResource
		var others []string
		for _, named := range p.namedObjects(w) {
			resource, _ := p.Server.Resource(named.To.GroupKind)
			access, isJudgeable := p.judgeable(w)
			if !named.isFetched || !isJudgeable || p.isMisplaced(named.Reference) || slices.ContainsFunc(readVerbs, func(verb string) bool {
				return access.Allows(verb, resource.GroupResource, named.To.Namespace, named.To.Name)
			}) {
				continue
			}
			forbidden = append(forbidden, fmt.Sprintf("%s (%s)", named.To, named.setting.name))
			if text := rule.PolicyRule(resource.GroupResource, readVerbs...); first.Empty() {
				first = resource.GroupResource
			} else if resource.GroupResource != first && !slices.Contains(others, text) {
				others = append(others, text)
			}
		}
		if len(forbidden) > 0 {
			found := p.atRole(w, first, readVerbs, "%s is told to use %s, and RBAC does not let its ServiceAccount %q read that", w, finding.List(forbidden), w.Account().Name)
			if len(others) > 0 {
				found = found.WithOtherFix("and %s", strings.Join(others, " and "))
			}
			p.report(found)
		}
	}
}

// isMisplaced reports whether a reference has been reported for its namespace, so that no right there is lacking.
func (p *pass) isMisplaced(r kube.Reference) bool {
	_, isReported := p.absent[r.To]
	return isReported && p.misplaced(r) != nil
}

var readVerbs = []string{"get", "list", "watch"}
