package simulate

import (
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (s *Cluster) clashes() []finding.Finding {
	return slices.Concat(s.duplicates(), s.takenNodePorts(), s.takenCRDNames())
}

func (s *Cluster) duplicates() []finding.Finding {
	if s.own.Len() == len(s.Objects) {
		return nil
	}
	var findings []finding.Finding
	for _, copies := range groupBy(s.Objects, (*manifest.Object).Key) {
		for i, again := range copies {
			first := slices.IndexFunc(copies[:i], func(earlier *manifest.Object) bool {
				return earlier.Phase == manifest.PhaseMain && again.Phase == manifest.PhaseMain && s.Together(earlier, again)
			})
			if first < 0 || again.GetName() == "" || !s.RunsHelm && !s.RunsKustomize && reflect.DeepEqual(copies[first].Object, again.Object) {
				continue
			}
			outcome, severity := "the later one replaces the earlier", finding.Warning
			if s.RunsKustomize {
				outcome, severity = s.Name+" refuses that", finding.Error
			} else if s.RunsHelm {
				outcome = "Helm 3 stops because it already exists; with Helm 4 " + outcome
			}
			findings = append(findings, rule.DuplicateObject.At(again, nameField, "%s is defined twice, and %s", again, outcome).
				As(severity).
				WithRelated(Where(copies[first]), "it is first defined here").
				WithFix("remove one of the two, or rename it"))
		}
	}
	return findings
}

// Rivals returns the function that finds the objects of a kind which have a claim too, and which an object of the install comes after.
func Rivals[Claim comparable](s *Cluster, kind schema.GroupKind, claimsOf func(*manifest.Object) []Claim) func(*manifest.Object, Claim) []*manifest.Object {
	holders := sync.OnceValue(func() map[Claim][]*manifest.Object {
		holders := map[Claim][]*manifest.Object{}
		all, _ := s.List(kind, "")
		for _, object := range all {
			for _, claim := range claimsOf(object) {
				holders[claim] = append(holders[claim], object)
			}
		}
		return holders
	})
	return func(object *manifest.Object, claim Claim) []*manifest.Object {
		return slices.DeleteFunc(slices.Clone(holders()[claim]), func(other *manifest.Object) bool {
			isEarlier := s.Own(other.Key()) != other || s.Position(other) < s.Position(object) && other.Phase != manifest.PhaseOnDemand && s.Together(object, other)
			return other.Key() == object.Key() || !isEarlier
		})
	}
}

func (s *Cluster) takenNodePorts() []finding.Finding {
	var findings []finding.Finding
	rivalsFor := Rivals(s, kube.Service, s.nodePorts)
	for _, object := range s.own.List(kube.Service, "") {
		for i, port := range s.nodePorts(object) {
			if port == 0 {
				continue
			}
			if rivals := rivalsFor(object, port); len(rivals) > 0 {
				findings = append(findings, rule.NodePortTaken.At(object, manifest.Field("spec", "ports").Index(i).Child("nodePort"),
					"%s is refused: the node port %d is already allocated to %s", object, port, rivals[0]).
					WithRelated(Where(rivals[0]), "that Service has the port").
					WithFix("choose another nodePort, or leave it out so that the cluster picks one"))
			}
		}
	}
	return findings
}

func (s *Cluster) nodePorts(object *manifest.Object) []int32 {
	var ports []int32
	if service := Stored[*corev1.Service](s, object); service != nil && !s.refused[object] {
		for _, port := range service.Spec.Ports {
			ports = append(ports, port.NodePort)
		}
	}
	return ports
}

var crdGroupField = manifest.Field("spec", "group")

func (s *Cluster) takenCRDNames() []finding.Finding {
	var findings []finding.Finding
	rivalsFor := Rivals(s, kube.CRD, crdNames)
	for _, crd := range s.own.List(kube.CRD, "") {
		for i, name := range crdNames(crd) {
			field := crdNameFields(crd)[i]
			if crd.Text(field) == "" {
				continue
			}
			if rivals := rivalsFor(crd, name); len(rivals) > 0 {
				findings = append(findings, rule.CRDNameTaken.At(crd, field, "%s will never be established: the name %q is already in use by %s", crd, crd.Text(field), rivals[0]).
					WithRelated(Where(rivals[0]), "that CRD is of the same group").
					WithFix("give one of the two another %s", field.LastKey()))
				break
			}
		}
	}
	return findings
}

func crdNames(crd *manifest.Object) []string {
	var names []string
	for _, field := range crdNameFields(crd) {
		names = append(names, crd.Text(field)+"."+crd.Text(crdGroupField))
	}
	return names
}

func crdNameFields(crd *manifest.Object) []manifest.Path {
	names := manifest.Field("spec", "names")
	fields := []manifest.Path{names.Child("kind"), names.Child("listKind"), names.Child("plural"), names.Child("singular")}
	return slices.AppendSeq(fields, crd.Items(names.Child("shortNames")))
}
