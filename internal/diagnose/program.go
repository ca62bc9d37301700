package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A program is what has written a log: a container, or something of which little more than that log is known.
type program struct {
	// Container and its Pod are empty as far as they are not known.
	kube.Container
	// workload is where the user would change it, and source is what "kubectl logs" takes. Both are nil for a lone log.
	workload, source *manifest.Object
	// name stands for it in a sentence.
	name string
}

// unknownProgram is one of which only the words are known.
func unknownProgram(name string) program {
	return program{Container: kube.Container{Container: &corev1.Container{}, Pod: &corev1.Pod{}}, name: name}
}

func (p program) String() string { return p.name }

func (p program) namespace() string {
	if p.source == nil {
		return ""
	}
	return p.source.GetNamespace()
}

// isSpecKnown reports whether what the spec lacks is really not set.
func (p program) isSpecKnown() bool {
	return p.source != nil && p.source.GroupKind() == kube.Pod && !p.source.IsPartial()
}

// site returns a field of the container.
func (p program) site(keys ...string) finding.Site {
	return finding.Site{Object: p.workload, Field: p.Field, Container: p.Name, Name: p.name}.Child(keys...)
}

// podSite returns a field of the pod's spec.
func (p program) podSite(keys ...string) finding.Site {
	if p.workload == nil {
		return p.site()
	}
	return p.site().At(kube.PodField(p.workload, keys...))
}

// settingSite returns the first command, argument or variable that has one of some words, or else the container.
func (p program) settingSite(words ...string) finding.Site {
	for _, word := range words {
		if field := p.settingWith(word); field != nil {
			return p.site().At(field)
		}
	}
	return p.site()
}

func (p program) settingWith(word string) manifest.Path {
	return settingWith(p.workload, p.Field, word)
}

func (p program) account() manifest.Key {
	return kube.Key(kube.ServiceAccount, p.namespace(), cmp.Or(p.Pod.Spec.ServiceAccountName, "default"))
}

func (p program) sourceKey() manifest.Key {
	if p.source == nil {
		return kube.Key(kube.Pod, "", "")
	}
	return p.source.Key()
}

func (p program) logCommand(flags ...string) string { return kubectl("logs", p.sourceKey(), flags...) }

// A container is a program in a pod. Where only its status is known, its spec has just a name and an image.
type container struct {
	program
	status     corev1.ContainerStatus
	isInjected bool
}

// runsOnce reports whether the container is meant to exit.
func (c container) runsOnce() bool {
	switch {
	case c.RestartPolicy != nil:
		return *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
	case c.IsInit:
		// One that runs in a running pod is a sidecar, of which only the state is shown.
		return c.Pod.Status.Phase != corev1.PodRunning || c.status.State.Running == nil
	}
	return kube.Workload{Object: c.workload, Pod: c.Pod}.Completes()
}

func (c container) startedAt() time.Time {
	return ptr.Deref(c.status.State.Running, corev1.ContainerStateRunning{}).StartedAt.Time
}

// A pod is one that exists, and the workload in which the user would change it.
type pod struct {
	*corev1.Pod
	object   *manifest.Object
	workload kube.Workload
}

func (d *Diagnoser) podOf(object *manifest.Object) pod {
	stored := withStatusContainers(typed[corev1.Pod](d, object))
	return pod{stored, object, kube.NewWorkload(d.workloadOf(object), stored)}
}

// withStatusContainers returns a copy whose spec also has the containers that only the status shows.
func withStatusContainers(stored *corev1.Pod) *corev1.Pod {
	complete := func(specs []corev1.Container, statuses []corev1.ContainerStatus) []corev1.Container {
		for _, status := range statuses {
			if !slices.ContainsFunc(specs, func(spec corev1.Container) bool { return spec.Name == status.Name }) {
				specs = append(slices.Clip(specs), corev1.Container{Name: status.Name, Image: status.Image})
			}
		}
		return specs
	}
	whole := *stored
	whole.Spec.InitContainers = complete(stored.Spec.InitContainers, stored.Status.InitContainerStatuses)
	whole.Spec.Containers = complete(stored.Spec.Containers, stored.Status.ContainerStatuses)
	return &whole
}

// site returns a field of the pod's spec in its workload.
func (p pod) site(keys ...string) finding.Site { return p.siteAt(p.workload.Spec(keys...)) }

func (p pod) siteAt(field manifest.Path) finding.Site {
	return finding.Site{Object: p.workload.Object, Field: field}
}

// described names the pod in a sentence by its workload, which outlasts it.
func (p pod) described() string {
	if p.workload.GroupKind() == kube.Pod {
		return p.object.String()
	}
	return "a pod of " + p.workload.String()
}

func (p pod) hasStatuses() bool {
	return len(p.Status.InitContainerStatuses)+len(p.Status.ContainerStatuses) > 0
}

// containers returns the init containers, and then the others.
func (p pod) containers() []container {
	var containers []container
	for spec := range p.workload.Containers() {
		statuses := p.Status.ContainerStatuses
		if spec.IsInit {
			statuses = p.Status.InitContainerStatuses
		}
		c := container{program: program{Container: spec, workload: p.workload.Object, source: p.object}}
		if i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == spec.Name }); i >= 0 {
			c.status = statuses[i]
		} else if p.object.IsPartial() && p.hasStatuses() {
			continue // nothing shows how it fares
		}
		c.isInjected = spec.Field == nil && spec.Name != "" && !p.workload.IsPartial() && p.workload.Object != p.object
		c.name = containerName(c.Name, c.workload, c.isInjected)
		containers = append(containers, c)
	}
	return containers
}

func containerName(name string, workload *manifest.Object, isInjected bool) string {
	switch {
	case workload.GetName() == "":
		return "a container"
	case name == "":
		return "a container of " + workload.String()
	case isInjected:
		return fmt.Sprintf("the injected container %q of %s", name, workload)
	}
	return fmt.Sprintf("the container %q of %s", name, workload)
}
