package simulate

import (
	"context"
	"slices"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// Apply submits each object of the install. It also counts those that there is nothing to judge by.
func (s *Cluster) Apply(ctx context.Context) (findings []finding.Finding, unchecked int) {
	findings = s.sourceFindings()
	var oversized []*manifest.Object
	for i, verdict := range parallel.Map(s.Objects, s.submit) {
		object := s.Objects[i]
		s.warnings.add(object, verdict.Warnings...)
		if verdict.Unchecked {
			unchecked++
		}
		// A running cluster judges the object itself.
		if verdict.LacksSchema && s.env.DryRunner == nil && !s.lacksDefinition(object.GroupVersionKind()) {
			s.WithoutSchema = append(s.WithoutSchema, object)
		}
		for _, fault := range verdict.Faults {
			found := s.report(object, fault)
			s.refused[object] = s.refused[object] || found.Severity == finding.Error || fault.Rule == rule.UnknownField && fault.Doubt == ""
			findings = append(findings, found)
		}
		if verdict.workload != nil {
			verdict.workload.IsValid, s.workloads[object] = !s.refused[object], verdict.workload
		} else {
			s.stored[object] = verdict.Stored
		}
		if verdict.mayBeTooLarge {
			oversized = append(oversized, object)
		}
	}
	findings = slices.Concat(findings, s.namespaceFindings(), s.definitionFindings(), s.clashes(), s.sizeFindings(oversized), s.ownershipFindings(), s.policyFindings(ctx))
	findings = append(findings, s.upgradeFindings()...)
	return append(findings, s.dryRunFindings(ctx, findings)...), unchecked
}

// sourceFindings weighs what was found while reading by who installs it.
func (s *Cluster) sourceFindings() []finding.Finding {
	var findings []finding.Finding
	for _, found := range s.Findings {
		switch {
		case found.Rule == rule.ReleaseTooLarge.Name && !s.RunsHelm:
			continue
		case found.Rule == rule.DuplicateField.Name && s.RunsKustomize:
			found = found.As(finding.Error).WithRemark("%s refuses that", s.Name)
		case found.Rule == rule.DuplicateField.Name && found.Severity == finding.Note:
			continue // the other installers lose nothing by a repeated value
		}
		findings = append(findings, found)
	}
	return findings
}

// A submission is all that follows from one object alone, and so can be worked out on any core.
type submission struct {
	apiserver.Verdict
	// workload stands in for Stored, which would hold its pod a second time.
	workload      *Workload
	mayBeTooLarge bool
}

func (s *Cluster) submit(object *manifest.Object) submission {
	next := submission{Verdict: s.verdictOn(object), mayBeTooLarge: mayBeTooLarge(object)}
	if next.workload = newWorkload(object, next.Stored); next.workload != nil {
		next.Stored = nil
	}
	return next
}

func (s *Cluster) verdictOn(object *manifest.Object) apiserver.Verdict {
	request := apiserver.Request{Object: object, Modes: s.Modes}
	if s.isUpdated(object) {
		request.Existing, _ = s.Before.Get(object.Key())
	}
	verdict := s.Server.Submit(request)
	if s.IsBerth {
		// Server-side apply keeps a defaulted rollingUpdate, and then refuses it beside Recreate. Berth removes it first.
		verdict.Faults = slices.DeleteFunc(verdict.Faults, func(fault apiserver.Fault) bool {
			return fault.Field.LastKey() == "rollingUpdate" && !object.Has(fault.Field)
		})
	}
	return verdict
}

// report words a fault by what the installer makes of it.
func (s *Cluster) report(object *manifest.Object, fault apiserver.Fault) finding.Finding {
	var found finding.Finding
	switch {
	case fault.Rule == rule.UnknownField && s.dropsUnknownFields(object):
		found = fault.Finding(object, "loses a field").As(finding.Warning)
	case fault.Rule == rule.ImmutableField && s.mayHaveExpired(object):
		found = fault.Finding(object, "may be refused").Doubted("its ttlSecondsAfterFinished may have deleted the earlier one by then")
	case fault.Doubt != "" && s.mayBeTurnedOn(object):
		return rule.NotChecked.At(object, manifest.Field("apiVersion"), "%s was not checked: %s is off by default", object, object.GetAPIVersion()).
			Within(rule.OffByDefault, object.String())
	case fault.Doubt != "" && fault.RefusedIn == 0:
		found = fault.Finding(object, "may lose a field")
	case fault.Doubt != "":
		found = fault.Finding(object, "may be refused")
	case fault.RefusedIn == s.Modes:
		found = fault.Finding(object, "is refused")
		if fault.Rule == rule.DuplicateListItem || fault.Rule == rule.MissingField && fault.Upstream == "" && object.GetGenerateName() != "" {
			found = s.OfInstaller(found)
		}
	case fault.RefusedIn == 0:
		found = fault.Finding(object, "loses a field").As(finding.Warning)
	case fault.RefusedIn == apiserver.ServerSide:
		found = fault.Finding(object, "is refused by Helm 4, which applies server-side").As(finding.Warning)
	default:
		found = fault.Finding(object, "is refused by Helm 3").As(finding.Warning)
	}
	if object.Phase == manifest.PhaseOnDemand && found.Severity == finding.Error {
		found = found.Doubted("it is a hook that this run does not apply")
	}
	return s.weighKeptCRD(object, found)
}

// mayBeTurnedOn reports whether an API is off by default, and the object is written for one cluster, whose owners know what it serves.
func (s *Cluster) mayBeTurnedOn(object *manifest.Object) bool {
	isOff := func(api lifetime.API) bool {
		return api.OffByDefault && api.GroupVersionKind == object.GroupVersionKind()
	}
	_, presence := s.Before.Get(object.Key())
	return s.env.Peers != nil && presence == cluster.Unknown && slices.ContainsFunc(lifetime.All(), isOff)
}

// weighKeptCRD qualifies a finding about a custom resource that was judged by the cluster's CRD, and not by the one in the chart's crds/.
func (s *Cluster) weighKeptCRD(object *manifest.Object, found finding.Finding) finding.Finding {
	resource, _ := s.Server.Resource(object.GroupKind())
	if resource.Definition == nil {
		return found
	}
	shipped := s.Own(kube.Key(kube.CRD, "", resource.Definition.Object.GetName()))
	if shipped == nil || s.keptInstead(shipped) == nil {
		return found
	}
	at := shipped.Locate(nameField, manifest.AtValue).Location
	if s.MayInstallOverCRDs && !slices.ContainsFunc(s.Objects, s.isInstalled) {
		return found.As(finding.Warning).WithRelated(at, "Helm 4 installs this CRD over the one on the cluster, and Helm 3 does not; apply it first")
	}
	return found.WithRelated(at, "Helm never upgrades crds/, so the CRD on the cluster counts; apply this one first")
}

// isInstalled reports whether an earlier revision of this Helm release has an object.
func (s *Cluster) isInstalled(object *manifest.Object) bool {
	existing, _ := s.Before.Get(object.Key())
	return existing != nil && s.Owns(existing)
}

var (
	nameField      = manifest.Field("metadata", "name")
	namespaceField = manifest.Field("metadata", "namespace")
	kindField      = manifest.Field("kind")
)

// Where returns the line that names an object.
func Where(object *manifest.Object) manifest.Location {
	return object.Locate(nameField, manifest.AtKey).Location
}

// andOthers counts the objects that a finding stands for, beside its own.
func andOthers(objects []*manifest.Object) string {
	if len(objects) == 1 {
		return objects[0].String() + " is"
	}
	return objects[0].String() + " and " + finding.Plural(len(objects)-1, "more object") + " are"
}

// groupBy keeps the order of first appearance. It leaves out the objects with the zero key.
func groupBy[K comparable](objects []*manifest.Object, keyOf func(*manifest.Object) K) [][]*manifest.Object {
	var groups [][]*manifest.Object
	var zero K
	index := map[K]int{}
	for _, object := range objects {
		key := keyOf(object)
		if key == zero || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		if _, isSeen := index[key]; !isSeen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], object)
	}
	return groups
}
