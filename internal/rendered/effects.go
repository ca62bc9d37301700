package rendered

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// An ImageChange is an image that takes the place of another. One side is empty for one that comes or goes.
type ImageChange struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// imageChanges pairs the images of one repository, and then the rest in their order.
func imageChanges(before, after map[string]any) []ImageChange {
	oldImages, newImages := imagesIn(before), imagesIn(after)
	gone := slices.DeleteFunc(slices.Clone(oldImages), func(image string) bool { return slices.Contains(newImages, image) })
	var changes []ImageChange
	for _, image := range newImages {
		if slices.Contains(oldImages, image) {
			continue
		}
		change := ImageChange{After: image}
		if i := slices.IndexFunc(gone, func(old string) bool { return Repository(old) == Repository(image) }); i >= 0 {
			change.Before = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		changes = append(changes, change)
	}
	for i := range changes {
		if changes[i].Before == "" && len(gone) > 0 {
			changes[i].Before, gone = gone[0], gone[1:]
		}
	}
	for _, image := range gone {
		changes = append(changes, ImageChange{Before: image})
	}
	for i, change := range changes {
		changes[i] = ImageChange{redact.WithoutTags(change.Before), redact.WithoutTags(change.After)}
	}
	return changes
}

// Repository returns an image without its tag and its digest.
func Repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

// imagesIn finds those of containers, of custom resources, and of a chart's values, which are all that shows of a
// chart that is not at hand.
func imagesIn(content map[string]any) []string {
	object := &manifest.Object{}
	if object.Object = content; object.GroupKind() == kube.CRD {
		return nil
	}
	var images []string
	for field, value := range object.Leaves(manifest.Field("spec")) {
		text, _ := value.(string)
		switch key, block := field.LastKey(), field.Parent(); {
		case text == "" || strings.ContainsAny(text, " \n"):
		case key == "image" || key == "imageName":
			images = append(images, text)
		case key == "repository" && block.LastKey() == "image" && object.Text(block.Child("tag")) != "":
			registry := object.Text(block.Child("registry"))
			images = append(images, strings.TrimPrefix(registry+"/"+text, "/")+":"+object.Text(block.Child("tag")))
		}
	}
	return sortedSet(images)
}

// rollingKinds replace their pods when their template changes.
var rollingKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, {Group: "argoproj.io", Kind: "Rollout"}}

// restartCauses names the changes for which a workload replaces its pods. It returns none if it does not.
func restartCauses(workload *manifest.Object, differences []difference, noiseOf func(difference) Noise) []string {
	spec := manifest.Field("spec")
	isIdle := workload.IsTrue(spec.Child("paused")) || workload.Block(spec)["replicas"] == int64(0)
	if !slices.Contains(rollingKinds, workload.GroupKind()) || isIdle || workload.Text(spec.Child("updateStrategy", "type")) == "OnDelete" {
		return nil
	}
	var causes []string
	for _, d := range differences {
		if template := kube.TemplateIn(workload); d.path.HasPrefix(template) {
			causes = append(causes, cmp.Or(string(noiseOf(d)), topicOf(d.path[len(template):])))
		}
	}
	causes = sortedSet(causes)
	// Those come with any new version, and are news only where they alone restart it.
	if len(causes) > 1 {
		causes = slices.DeleteFunc(causes, func(cause string) bool { return cause == string(VersionLabels) })
	}
	return causes
}

// topicOf returns the field of the pod, or of its container, that a path within a pod template leads into.
func topicOf(path manifest.Path) string {
	const podField, containerField = 2, 4 // spec.volumes, and spec.containers[0].env
	if topic := path[:min(len(path), podField)].LastKey(); topic != "containers" && topic != "initContainers" {
		return cmp.Or(topic, "template")
	}
	return path[:min(len(path), containerField)].LastKey()
}
