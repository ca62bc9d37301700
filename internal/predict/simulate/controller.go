package simulate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// revisionHash stands for the hash of a template. Three in four are this long, and the rest shorter.
const revisionHash = "xxxxxxxxxx"

// newWorkload makes the pod that the controller of an object would make. It uses up the stored object.
func newWorkload(object *manifest.Object, stored runtime.Object) *Workload {
	w := &Workload{Workload: kube.Workload{Object: object}, Replicas: 1}
	switch stored := stored.(type) {
	case *corev1.Pod:
		w.Pod = stored
	case *appsv1.Deployment:
		w.Replicas = ptr.Deref(stored.Spec.Replicas, 1)
		w.makePod(stored.Spec.Template, appsv1.DefaultDeploymentUniqueLabelKey, revisionHash)
	case *appsv1.ReplicaSet:
		w.Replicas = ptr.Deref(stored.Spec.Replicas, 1)
		w.makePod(stored.Spec.Template)
	case *corev1.ReplicationController:
		w.Replicas = ptr.Deref(stored.Spec.Replicas, 1)
		w.makePod(ptr.Deref(stored.Spec.Template, corev1.PodTemplateSpec{}))
	case *appsv1.DaemonSet:
		w.makePod(stored.Spec.Template, appsv1.ControllerRevisionHashLabelKey, revisionHash)
	case *appsv1.StatefulSet:
		w.makeStatefulPod(stored)
	case *batchv1.Job:
		w.makeJobPod(stored.Spec, stored.Spec.Suspend)
	case *batchv1.CronJob:
		w.makeJobPod(stored.Spec.JobTemplate.Spec, stored.Spec.Suspend)
	default:
		return nil
	}
	w.Pod.Spec.ServiceAccountName = cmp.Or(w.Pod.Spec.ServiceAccountName, "default")
	w.Pod.Spec.DeprecatedServiceAccount = w.Pod.Spec.ServiceAccountName
	w.Workload = kube.NewWorkload(object, w.Pod)
	for i, volume := range w.Pod.Spec.Volumes {
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			field := w.Spec("volumes").Index(i).Child("ephemeral", "volumeClaimTemplate", "spec")
			w.Claims = append(w.Claims, kube.VolumeClaim{Owner: object, Name: volume.Name, Spec: volume.Ephemeral.VolumeClaimTemplate.Spec, Field: field})
		}
	}
	return w
}

// makePod takes the controller's own labels as pairs of key and value.
func (w *Workload) makePod(template corev1.PodTemplateSpec, labels ...string) {
	w.Pod = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.GetNamespace(), GenerateName: w.Ref().Name + "-", Labels: map[string]string{}, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
	maps.Copy(w.Pod.Labels, template.Labels)
	for pair := range slices.Chunk(labels, 2) {
		w.Pod.Labels[pair[0]] = pair[1]
	}
	coredefaults.SetObjectDefaults_Pod(w.Pod)
}

func (w *Workload) makeJobPod(job batchv1.JobSpec, suspend *bool) {
	w.Replicas = ptr.Deref(job.Parallelism, 1)
	w.Replicas = min(w.Replicas, ptr.Deref(job.Completions, w.Replicas))
	if ptr.Deref(suspend, false) {
		w.Replicas = 0
	}
	name := strings.TrimRight(w.Ref().Name, "-")
	w.makePod(job.Template, batchv1.JobNameLabel, name, "job-name", name)
	if ptr.Deref(job.CompletionMode, "") == batchv1.IndexedCompletion {
		w.addCompletionIndex()
	}
}

// addCompletionIndex makes the pod the first of an Indexed Job.
func (w *Workload) addCompletionIndex() {
	w.Pod.Labels[batchv1.JobCompletionIndexAnnotation] = "0"
	label := &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.labels['" + batchv1.JobCompletionIndexAnnotation + "']"}
	index := corev1.EnvVar{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{FieldRef: label}}
	for _, containers := range [][]corev1.Container{w.Pod.Spec.InitContainers, w.Pod.Spec.Containers} {
		for i := range containers {
			if !slices.ContainsFunc(containers[i].Env, func(own corev1.EnvVar) bool { return own.Name == index.Name }) {
				containers[i].Env = append(containers[i].Env, index)
			}
		}
	}
}

func (w *Workload) makeStatefulPod(set *appsv1.StatefulSet) {
	name := set.Name + "-0"
	w.Replicas = ptr.Deref(set.Spec.Replicas, 1)
	w.makePod(set.Spec.Template, appsv1.StatefulSetRevisionLabel, set.Name+"-"+revisionHash, appsv1.StatefulSetPodNameLabel, name, appsv1.PodIndexLabel, "0")
	w.Pod.Name, w.Pod.Spec.Hostname, w.Pod.Spec.Subdomain = name, name, set.Spec.ServiceName
	for i, template := range set.Spec.VolumeClaimTemplates {
		claim := kube.VolumeClaim{Owner: w.Object, Name: template.Name + "-" + name, Spec: template.Spec, Field: manifest.Field("spec", "volumeClaimTemplates").Index(i).Child("spec")}
		w.Claims = append(w.Claims, claim)
		volume := corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}}
		if same := slices.IndexFunc(w.Pod.Spec.Volumes, func(other corev1.Volume) bool { return other.Name == volume.Name }); same >= 0 {
			w.Pod.Spec.Volumes[same] = volume
		} else {
			w.Pod.Spec.Volumes = append(w.Pod.Spec.Volumes, volume)
		}
	}
}
