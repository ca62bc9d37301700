package rendered

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Selection narrows the output. An empty list takes all. Case is ignored, and * matches any text.
type Selection struct {
	Clusters, Installs []string
	// Objects are written KIND, KIND/NAME or KIND/NAMESPACE/NAME.
	Objects []string
}

// IsZero reports whether it takes all.
func (s Selection) IsZero() bool { return len(s.Clusters)+len(s.Installs)+len(s.Objects) == 0 }

// A matcher reports whether any of its patterns matches any of some names.
type matcher func(names ...string) bool

func matcherOf(patterns []string) matcher {
	if len(patterns) == 0 {
		return func(...string) bool { return true }
	}
	var expressions []string
	for _, pattern := range patterns {
		pattern = strings.TrimSuffix(strings.TrimPrefix(strings.ToValidUTF8(pattern, "?"), "./"), "/")
		expressions = append(expressions, strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	}
	expression := regexp.MustCompile(`(?i)^(?:` + strings.Join(expressions, "|") + `)$`)
	return func(names ...string) bool { return slices.ContainsFunc(names, expression.MatchString) }
}

// objects returns the matcher of objects, which also takes a kind as kubectl does: "deploy", or "deployments".
func (s Selection) objects() matcher {
	patterns := slices.Clone(s.Objects)
	for _, pattern := range s.Objects {
		if kind, _, _ := strings.Cut(pattern, "/"); kind != "" && !strings.ContainsAny(kind, " .*") {
			patterns = append(patterns, paste.KindNamed(kind).Kind+strings.TrimPrefix(pattern, kind))
		}
	}
	return matcherOf(patterns)
}

func (m matcher) takesInstall(install *Install) bool {
	return m(append(slices.Clip(install.Names), install.Install)...)
}

func (m matcher) takesObject(object *manifest.Object) bool {
	ref := object.Ref()
	return m(ref.Kind, ref.Kind+"/"+ref.Name, ref.Kind+"/"+ref.Namespace+"/"+ref.Name, ref.String())
}

// places returns the test for an install. It fails if no install passes it, and then says what there is.
func (s Selection) places(installs []*Install) (func(*Install) bool, error) {
	isCluster, isInstall := matcherOf(s.Clusters), matcherOf(s.Installs)
	takes := func(install *Install) bool { return isCluster(install.Cluster) && isInstall.takesInstall(install) }
	if len(s.Clusters)+len(s.Installs) == 0 || slices.ContainsFunc(installs, takes) {
		return takes, nil
	}
	var clusters, names []string
	for _, install := range installs {
		if install.Cluster != "" {
			clusters = append(clusters, install.Cluster)
		}
		if isCluster(install.Cluster) {
			names = append(names, install.Install)
		}
	}
	switch {
	case len(names) > 0:
		return nil, fmt.Errorf("no install matches %s; choose among %s", finding.QuotedList(s.Installs), finding.QuotedList(sortedSet(names)))
	case len(clusters) > 0:
		return nil, fmt.Errorf("no cluster matches %s; choose among %s", finding.QuotedList(s.Clusters), finding.QuotedList(sortedSet(clusters)))
	}
	return nil, fmt.Errorf("no cluster matches %s: neither Flux nor Argo CD deploys from these paths", finding.QuotedList(s.Clusters))
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// Narrow returns the selected installs, with their selected objects. It fails if there is surely none.
func (s Selection) Narrow(installs []*Install) ([]*Install, error) {
	takes, err := s.places(installs)
	if err != nil {
		return nil, err
	}
	isObject := s.objects()
	var selected, incomplete []*Install
	for _, install := range installs {
		if !takes(install) {
			continue
		}
		narrowed := *install
		narrowed.Objects = slices.DeleteFunc(slices.Clone(install.Objects), func(object *manifest.Object) bool {
			return !isObject.takesObject(object)
		})
		if len(s.Objects) == 0 || len(narrowed.Objects) > 0 {
			selected = append(selected, &narrowed)
		} else if install.Incomplete {
			incomplete = append(incomplete, &narrowed)
		}
	}
	switch {
	case len(selected) > 0 || len(s.Objects) == 0:
		return selected, nil
	case len(incomplete) > 0:
		return incomplete, nil // the object may be in one of those
	}
	return nil, fmt.Errorf("no object matches %s; berth render -o name lists all", finding.QuotedList(s.Objects))
}
