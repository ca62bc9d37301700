package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// provisioning is how long a provisioner that runs may stay silent.
const provisioning = 2 * time.Minute

var (
	missingStorageClass = regexp.MustCompile(`storageclass.storage.k8s.io "([^"]+)" not found`)
	awaitedProvisioner  = regexp.MustCompile(`external provisioner ['"]([^'"]+)`)
)

func (q inquiry) claim(object *manifest.Object) verdict {
	claim := typed[corev1.PersistentVolumeClaim](q.Doctor, object)
	switch claim.Status.Phase {
	case corev1.ClaimBound, "":
		return healthy("is bound")
	case corev1.ClaimLost:
		return because(simulate.ClaimNeverBinds.At(object, manifest.Field("spec", "volumeName"), "%s has lost its volume %s", object, claim.Spec.VolumeName).
			WithFix("restore that PersistentVolume, or delete the claim and start with an empty one")).saying("is lost")
	}
	v := q.unbound(object, claim)
	if v.state == finding.Healthy {
		return v
	}
	return v.saying("is pending")
}

func (q inquiry) unbound(object *manifest.Object, claim *corev1.PersistentVolumeClaim) verdict {
	events, classField := q.events(object), manifest.Field("spec", "storageClassName")
	last, _ := events.last()
	failure, hasFailed := events.warnings().last()
	if predictions := q.simulated(object).StorageFindings(); len(predictions) > 0 && !object.IsPartial() && (last.reason != "WaitForFirstConsumer" || len(q.usersOf(object)) > 0) {
		return confirmed(predictions, nil).seenIn(last.evidence)
	}
	class := ptr.Deref(claim.Spec.StorageClassName, "")
	switch match := missingStorageClass.FindStringSubmatch(failure.Text); {
	case match != nil && q.get(kube.StorageClass, "", match[1]) == nil:
		return becauseOf("StorageClass "+match[1], failure.backs(simulate.ClaimNeverBinds.At(object, classField, "%s stays pending: the StorageClass %q does not exist", object, match[1]).
			WithFix("set storageClassName to one that `kubectl get storageclass` lists")))
	case last.reason == "FailedBinding" && class == "" && claim.Spec.VolumeName == "":
		return because(last.backs(simulate.ClaimNeverBinds.At(object, classField, "%s stays pending: it names no StorageClass, and gets no default one", object).
			WithFix("set storageClassName, or make a class the default")))
	case hasFailed && match == nil && q.isOver(moment, created(object)):
		return because(failure.backs(simulate.ClaimNeverBinds.At(object, classField, "%s gets no volume: %s", object, finding.Brief(failure.Text)).
			WithFix("mend what the provisioner names, in the claim, its class or the storage behind it")))
	case last.reason == "WaitForFirstConsumer" && len(q.usersOf(object)) == 0:
		return healthy("waits for a pod that uses it")
	case last.reason == "WaitForFirstConsumer", last.reason == "WaitForPodScheduled":
		return q.sample(q.usersOf(object)).and(starting("%s waits for its pod to get a node", object))
	}
	waiting, _ := events.because("ExternalProvisioning").last()
	provisioner := awaitedProvisioner.FindStringSubmatch(waiting.Text)
	if provisioner != nil && len(events.because("Provisioning")) == 0 && q.isOver(provisioning, created(object)) {
		return becauseOf("provisioner "+provisioner[1], waiting.backs(simulate.ClaimNeverBinds.At(object, classField, "%s stays pending: the provisioner %s of its StorageClass %q has not taken it up", object, provisioner[1], class).
			WithFix("install that CSI driver, or see why its controller does not run")))
	}
	return q.wait(object, created(object), "its volume from the class %s", cmp.Or(class, "that is the default"))
}

// usersOf returns the pods that hold on to a claim.
func (q inquiry) usersOf(claim *manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(q.list(kube.Pod, claim.GetNamespace()), func(pod *manifest.Object) bool {
		return !slices.Contains(pod.Texts("spec.volumes.*.persistentVolumeClaim.claimName"), claim.GetName())
	})
}
