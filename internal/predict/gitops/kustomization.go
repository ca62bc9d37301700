package gitops

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// kustomization renders as Flux's kustomize-controller does.
func (r *render) kustomization(ctx context.Context) error {
	r.subject, r.Namespace = spec("path"), r.GitOpsObject.Text(spec("targetNamespace"))
	variables := r.variables()
	t, err := r.fluxTree(ctx, r.GitOpsObject, spec("sourceRef"))
	if err != nil || r.isBlocked {
		return err
	}
	if r.Path, err = r.locate(t, r.GitOpsObject, r.subject, r.GitOpsObject.Text(r.subject)); err != nil {
		return err
	}
	e := r.newEdit()
	e.take(spec(), "namePrefix", "nameSuffix", "patches", "images")
	e.takeComponents(spec(), r.Path)
	if r.Namespace != "" {
		e.set("namespace", r.Namespace, spec("targetNamespace"))
	}
	if !kustomize.IsFolder(r.Path) {
		resources, err := resourcesIn(t, r.Path)
		if e.set("resources", resources, r.subject); err != nil {
			return err
		}
	}
	if err := r.build(ctx, t, r.Path, e, true); err != nil {
		return err
	}
	r.substitute(variables)
	r.addCommonMetadata()
	r.dropMistypedLabels()
	r.refuseWithoutNamespace()
	r.refuseEncrypted()
	return nil
}

// resourcesIn lists what Flux puts into the kustomization of a folder that has none.
func resourcesIn(t tree, folder string) (resources []any, err error) {
	err = t.walk(folder, func(file string, isFolder bool) error {
		name, err := filepath.Rel(folder, file)
		switch {
		case isFolder && kustomize.IsFolder(file) && !t.isExcluded(ownFile(file)):
			resources = append(resources, name)
			return fs.SkipDir
		case !isFolder && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(file)):
			resources = append(resources, name)
		}
		return err
	})
	return resources, err
}

// dropMistypedLabels does what Flux does when it adds its own labels: it reads none of the others if one is no string.
func (r *render) dropMistypedLabels() {
	labels := manifest.Field("metadata", "labels")
	for i, object := range r.Objects {
		written := object.Block(labels)
		for _, key := range slices.Sorted(maps.Keys(written)) {
			if _, isText := written[key].(string); isText || written[key] == nil {
				continue
			}
			found := rule.WrongType.At(object, labels.Child(key), "%s loses all its labels: Flux drops them, since %s is not a string", object, key)
			r.Findings = append(r.Findings, found.As(finding.Warning).WithFix("quote the value, so that YAML reads it as a string").
				CorrectedBy(finding.Correction{Kind: finding.Quote}))
			r.Objects[i] = &manifest.Object{Unstructured: *object.DeepCopy(), Origin: object.Origin, Phase: object.Phase}
			r.Objects[i].SetLabels(nil)
			break
		}
	}
}

// refuseWithoutNamespace reports the objects without a namespace. Flux, unlike kubectl, has no default one.
func (r *render) refuseWithoutNamespace() {
	r.Objects = slices.DeleteFunc(r.Objects, func(object *manifest.Object) bool {
		isNamespaced, _ := r.options.Server.Scope(object.GroupKind())
		if object.GetNamespace() != "" || !isNamespaced && !isOfController(object) {
			return false
		}
		found := rule.MissingField.AtKey(object, manifest.Field("metadata"), "%s is refused: it has no namespace, and Flux has no default one", object).
			WithRelated(r.GitOpsObject.Locate(r.subject, manifest.AtKey).Location, "%s applies it", r.GitOpsObject).
			WithFix("set metadata.namespace")
		if r.GitOpsObject.GroupKind() == kube.Kustomization {
			found = found.WithFix("set metadata.namespace, or targetNamespace in %s", r.GitOpsObject)
		}
		r.leaveOut(found)
		return true
	})
}

// refuseEncrypted reports a Secret that Flux is not told to decrypt. Flux refuses it only if it has data, which is then no base64.
// Any other loses its sops block when Flux normalizes it, and is applied as it is.
func (r *render) refuseEncrypted() {
	encrypted := slices.DeleteFunc(slices.Clone(r.Objects), func(object *manifest.Object) bool {
		isEncrypted := object.GroupKind() == kube.Secret && object.Has(manifest.Field("sops", "mac"))
		return !isEncrypted || hasMark(object, kube.Kustomization.Group+"/decrypt", "disabled")
	})
	if len(encrypted) == 0 || r.GitOpsObject.Has(spec("decryption")) {
		return
	}
	secret, severity, outcome := encrypted[0], finding.Warning, "applies ciphertext"
	if i := slices.IndexFunc(encrypted, func(object *manifest.Object) bool { return len(object.Block(manifest.Field("data"))) > 0 }); i >= 0 {
		secret, severity, outcome = encrypted[i], finding.Error, "fails"
	}
	found := rule.MissingField.AtKey(r.GitOpsObject, spec(), "%s %s: %s is encrypted with sops, and it has no spec.decryption", r.GitOpsObject, outcome, secret).
		As(severity).
		WithRelated(simulate.Where(secret), "the Secret is here").
		WithFix("add decryption: {provider: sops, secretRef: {name: ...}}")
	if !r.root.isBootstrap || r.parent == nil {
		found = found.Doubted("a patch that Berth does not see may add it")
	}
	r.Findings = append(r.Findings, found)
}
