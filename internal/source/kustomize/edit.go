package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func editLayer(folder string, edit *manifest.Object) (*layer, *finding.Finding) {
	l := &layer{folder: folder, absolute: disk.Identity(folder), written: *edit, listed: entriesOf(edit), isEdit: true, fetched: map[string]string{}}
	var fault *finding.Finding
	l.Kustomization, fault = ReadEdit(edit)
	return l, fault
}

// ReadEdit reads what a controller writes into a kustomization.
func ReadEdit(edit *manifest.Object) (kustomization types.Kustomization, fault *finding.Finding) {
	data, err := json.Marshal(edit.Object)
	if err = cmp.Or(err, json.Unmarshal(data, &kustomization)); err != nil {
		fault = new(rule.InvalidKustomization.New("kustomize cannot take these settings: %v", err).In(edit.Locate(nil, manifest.AtKey)).WithFix("correct what the message names"))
	}
	return kustomization, fault
}

// edited merges as Flux and "kustomize edit" do.
func edited(k, edit types.Kustomization) types.Kustomization {
	k.Namespace, k.NamePrefix, k.NameSuffix = cmp.Or(edit.Namespace, k.Namespace), cmp.Or(edit.NamePrefix, k.NamePrefix), cmp.Or(edit.NameSuffix, k.NameSuffix)
	k.Patches, k.Components = slices.Concat(k.Patches, edit.Patches), slices.Concat(k.Components, edit.Components)
	k.Labels, k.Replicas = slices.Concat(k.Labels, edit.Labels), slices.Concat(k.Replicas, edit.Replicas)
	if !slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		k.BuildMetadata = slices.Concat(k.BuildMetadata, edit.BuildMetadata)
	}
	if len(edit.CommonAnnotations) > 0 {
		annotations := map[string]string{}
		maps.Copy(annotations, k.CommonAnnotations)
		maps.Copy(annotations, edit.CommonAnnotations)
		k.CommonAnnotations = annotations
	}
	k.Images = slices.Clone(k.Images)
	for _, image := range edit.Images {
		i := slices.IndexFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name })
		if i < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		if k.Images[i].NewName = cmp.Or(image.NewName, k.Images[i].NewName); image.NewTag+image.Digest != "" {
			k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
		}
	}
	return k
}
