package diagnose

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) claim(object *manifest.Object) graph.Result {
	stored := typed[corev1.PersistentVolumeClaim](e.Diagnoser, object)
	switch stored.Status.Phase {
	case corev1.ClaimBound, "":
		return graph.Healthy("is bound")
	case corev1.ClaimLost:
		found := rule.ClaimNeverBinds.At(object, manifest.Field("spec", "volumeName"), "%s has lost its volume %s", object, stored.Spec.VolumeName).
			WithFix("restore that PersistentVolume, or delete the claim and start with an empty one")
		return blame(found).Saying("is lost")
	default:
	}
	if last, _ := e.events(object).last(); last.reason == "WaitForFirstConsumer" && len(e.usersOf(object)) == 0 {
		return graph.Healthy("waits for a pod that uses it")
	}
	claim := kube.VolumeClaim{Owner: object, Name: object.GetName(), Spec: stored.Spec, Field: manifest.Field("spec")}
	return e.unbound(claim).WithOwn(e.withFreeVolumes(object)).Saying("is pending")
}

func (e examiner) unbound(claim kube.VolumeClaim) graph.Result {
	object, class := claim.Owner, ptr.Deref(claim.Spec.StorageClassName, "")
	all := e.events(object)
	last, _ := all.last()
	if !object.IsPartial() {
		if predicted := predictions(e.simulated(object).StorageFindings()).confirm(); !predicted.IsSilent() {
			return predicted.WithOwn(last.support)
		}
	}
	at := finding.Site{Object: object, Field: claim.Field.Child("storageClassName")}
	failure, hasFailed := all.warnings().last()
	said := message.Parse(failure.Text)
	missesClass := said.Is(message.NotFound) && e.missedIn(said, "").GroupKind == kube.StorageClass
	switch {
	case missesClass && e.get(e.missedIn(said, "")) == nil:
		return failure.blame(rule.ClassMissing(claim, said.Name, nil))
	case last.reason == "FailedBinding" && class == "" && claim.Spec.VolumeName == "":
		return last.blame(rule.ClassMissing(claim, "", nil))
	case said.Speaker == message.Clouds && e.isOver(settleTime, created(object)):
		return cloudFault(at, "the provisioner of "+object.String(), failure.Text).WithOwn(failure.support)
	case hasFailed && !missesClass && e.isOver(settleTime, created(object)):
		return failure.blame(rule.ClaimNeverBinds.On(at, "%s gets no volume: %s", object, finding.Brief(failure.Text)).
			WithFix("%s", remedyFor(failure.Text, "fix what the provisioner names, in the claim, its class or the storage behind it")))
	case last.reason == "FailedBinding" && e.isOver(settleTime, created(object)):
		return last.blame(rule.ClaimNeverBinds.On(at, "%s stays pending: no PersistentVolume fits it", object).WithFix("create one that does"))
	case last.reason == "WaitForFirstConsumer", last.reason == "WaitForPodScheduled":
		return e.sample(graph.MayNeed, e.usersOf(object)).And(graph.Starting("%s waits for its pod to get a node", object))
	}
	waiting, _ := all.withReason("ExternalProvisioning").last()
	provisioner, isNamed := message.Find(waiting.Text, message.AwaitsProvisioner)
	if isNamed && len(all.withReason("Provisioning")) == 0 && e.isOver(provisionTime, created(object)) {
		found := rule.ClaimNeverBinds.On(at, "%s stays pending: the provisioner %s of its StorageClass %q has not responded to it",
			object, provisioner.Name, class)
		return waiting.blame(found.WithFix("install that CSI driver, or see why its controller does not run").For(finding.Target{Name: provisioner.Name}))
	}
	return e.wait(object, created(object), "its volume from the class %s", cmp.Or(class, "that is the default"))
}

var byClaim = index{"claim", func(d *Diagnoser, pod *manifest.Object) []string { return claimsOf(typed[corev1.Pod](d, pod)) }}

// usersOf returns the pods that hold on to a claim.
func (d *Diagnoser) usersOf(claim *manifest.Object) []*manifest.Object {
	return d.find(byClaim, kube.Pod, claim.GetNamespace(), claim.GetName())
}

// claimsOf returns the names of those that a pod mounts.
func claimsOf(pod *corev1.Pod) []string {
	var names []string
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}
