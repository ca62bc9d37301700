package apiserver

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver/known"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	apiVersionField = manifest.Field("apiVersion")
	kindField       = manifest.Field("kind")
)

// route finds what serves an API, or why nothing does. It returns neither where Berth cannot know.
func (s *Server) route(gvk schema.GroupVersionKind) (endpoint, *Fault) {
	if gvk.Version == "" {
		return nil, refusal(rule.UnknownAPI, apiVersionField, "its apiVersion is not of the form group/version").withFix("write it as in apps/v1")
	}
	if api, isBuiltIn := lifetime.Lookup(gvk); isBuiltIn {
		if fault := s.unavailable(api); fault != nil {
			return nil, fault
		}
		return newBuiltIn(api, s.version), nil
	}
	if definition, found := s.definitions[gvk.GroupKind()]; found {
		return definition.route(gvk.Version)
	}
	fault := s.neverServed(gvk)
	if fault != nil && s.version.isAhead() {
		fault.Doubt = aheadDoubt(s.version)
	}
	return nil, fault
}

func aheadDoubt(version Version) string {
	return fmt.Sprintf("Berth knows Kubernetes up to %s, and %s may have added it", Newest, version)
}

func (s *Server) unavailable(api lifetime.API) *Fault {
	name := api.GroupVersion().String() + " " + api.Kind
	var fault *Fault
	switch minor := s.version.Minor(); {
	case minor < api.Since:
		fault = refusal(rule.UnavailableAPI, apiVersionField, "%s is not in Kubernetes %s: it came with 1.%d", name, s.version, api.Since).
			withFix("upgrade the cluster, or leave the object out")
	case !api.Has(minor):
		fault = refusal(rule.RemovedAPI, apiVersionField, "%s was removed in Kubernetes 1.%d", name, api.Until).
			withFix("remove the object: no API has taken its place")
		if api.Kind == "PodSecurityPolicy" {
			fault.Fix = "remove the object, and label the namespace for Pod Security admission instead"
		}
	case api.OffByDefault:
		fault = refusal(rule.UnavailableAPI, apiVersionField, "Kubernetes %s does not serve %s by default", s.version, name).
			withFix("make sure that the API server's --runtime-config turns it on")
		fault.Doubt = "the cluster may have it turned on"
	default:
		return nil
	}
	if replacement, found := lifetime.Replacement(api.GroupVersionKind, s.version.Minor()); found {
		fault.Fix = fmt.Sprintf("use apiVersion %s, and check again for fields that differ", replacement.GroupVersion())
	}
	return fault
}

// neverServed finds the slip in the name of an API that no release has had.
func (s *Server) neverServed(gvk schema.GroupVersionKind) *Fault {
	builtInKinds := builtInKindsOf(gvk.Group)
	// The group of a CRD has a dot.
	cannotBeCustom := len(builtInKinds) > 0 || !strings.Contains(gvk.Group, ".")
	for _, api := range lifetime.Versions(gvk.Kind) {
		right, isServed := lifetime.Replacement(api.GroupVersionKind, s.version.Minor())
		isNear := suggest.IsNear(gvk.Group, api.Group)
		if isServed && (cannotBeCustom || isNear) {
			fault := refusal(rule.UnknownAPI, apiVersionField, "Kubernetes has no %s in %s", gvk.Kind, gvk.GroupVersion()).
				withFix("use apiVersion %s", right.GroupVersion())
			if cannotBeCustom {
				fault.Corrections = []finding.Correction{finding.Replace(gvk.GroupVersion().String(), right.GroupVersion().String())}
			} else {
				fault.Doubt = "a CRD on the cluster may define it"
			}
			return fault
		}
	}
	if len(builtInKinds) == 0 {
		return s.misspeltCustomKind(gvk)
	}
	fault := refusal(rule.UnknownAPI, kindField, "Kubernetes has no kind %q in %s", gvk.Kind, gvk.GroupVersion())
	fault.withFix("correct the kind, or give the apiVersion of the CRD that defines it").suggesting(gvk.Kind, slices.Values(builtInKinds))
	return fault
}

func (s *Server) misspeltCustomKind(gvk schema.GroupVersionKind) *Fault {
	likely, found := suggest.Closest(gvk.Kind, s.customKindsOf(gvk.Group))
	// One group often has kinds that differ in little, so only case and a plural count as slips.
	if !found || !strings.EqualFold(strings.TrimSuffix(gvk.Kind, "s"), likely) {
		return nil
	}
	fault := refusal(rule.UnknownAPI, kindField, "no known CRD defines the kind %q in %s", gvk.Kind, gvk.Group).withFix("did you mean %s?", likely)
	fault.Doubt = "a CRD on the cluster may define it"
	return fault
}

func builtInKindsOf(group string) []string {
	var kinds []string
	for _, api := range lifetime.All() {
		if api.Group == group {
			kinds = append(kinds, api.Kind)
		}
	}
	return kinds
}

func (s *Server) customKindsOf(group string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, kind := range slices.AppendSeq(slices.Collect(known.Kinds()), maps.Keys(s.definitions)) {
			if kind.Group == group && !yield(kind.Kind) {
				return
			}
		}
	}
}

func versionNotServed(definition *Definition, version string, served []string) *Fault {
	fault := refusal(rule.UnknownAPI, apiVersionField, "its CRD %s does not serve the version %s", definition.Object.GetName(), version)
	if len(served) == 0 {
		return fault.withFix("set served: true on a version of the CRD")
	}
	return fault.withFix("use a version that is served: %s", finding.List(served))
}
