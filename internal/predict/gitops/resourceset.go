package gitops

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops/resourceset"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// resourceSet renders as the Flux Operator does.
func (r *render) resourceSet(ctx context.Context) error {
	inputs, err := r.inputs()
	if err != nil || r.isBlocked {
		return err
	}
	fields, templates, err := templatesOf(r.GitOpsObject)
	if err != nil || len(inputs) == 0 || len(templates) == 0 {
		return err
	}
	r.subject = fields[0]
	job, err := json.Marshal(resourceset.Set{Templates: templates, Inputs: inputs})
	if err != nil {
		return err
	}
	result, err := resourceSetTask.Run(ctx, job, nil)
	if err != nil {
		return r.templateFails(r.subject, err.Error(), "correct the template")
	}
	for i, rendered := range result {
		for _, output := range rendered.Outputs {
			r.addResources(ctx, fields[i], output)
		}
		if rendered.Failure != "" {
			// The other templates are still judged.
			_ = r.templateFails(fields[i], rendered.Failure, `correct the template, or read an input that some lack with get inputs "NAME"`)
		}
	}
	r.keepApplied()
	r.copyData()
	r.addCommonMetadata()
	r.refuseWithoutNamespace()
	return nil
}

// templatesOf returns the templates of a ResourceSet and of its steps, in the order in which they run.
func templatesOf(set *manifest.Object) (fields []manifest.Path, templates []string, err error) {
	for _, block := range append([]manifest.Path{spec()}, slices.Collect(set.Items(spec("steps")))...) {
		for item := range set.Items(block.Child("resources")) {
			text, err := yaml.Marshal(set.Block(item))
			if err != nil {
				return nil, nil, err
			}
			fields, templates = append(fields, item), append(templates, string(text))
		}
		if field := block.Child("resourcesTemplate"); set.Text(field) != "" {
			fields, templates = append(fields, field), append(templates, set.Text(field))
		}
	}
	return fields, templates, nil
}

// inputs returns those that the files show. Without any provider, the templates run once.
func (r *render) inputs() ([]resourceset.Input, error) {
	d := r.GitOpsObject
	providers, areAll := r.providers()
	providers = append([]resourceset.Provider{resourceset.Inline(d)}, providers...)
	if len(providers[0].Inputs) == 0 && len(slices.Collect(d.Items(spec("inputsFrom")))) == 0 {
		return []resourceset.Input{nil}, nil
	}
	if d.Text(spec("inputStrategy", "name")) != "Permute" {
		return resourceset.Flatten(providers), nil
	}
	if !areAll {
		return nil, errStopped
	}
	return resourceset.Permute(providers, d.IsTrue(spec("inputStrategy", "includeEmptyProviders")))
}

// providers returns the static ones of inputsFrom, by name. Any other asks a service for its inputs.
func (r *render) providers() (providers []resourceset.Provider, areAll bool) {
	areAll = true
	byName := map[string]resourceset.Provider{}
	for item := range r.GitOpsObject.Items(spec("inputsFrom")) {
		named := r.providersAt(item)
		if len(named) == 0 {
			areAll, r.Incomplete = false, true
		}
		for _, provider := range named {
			if provider.Text(spec("type")) == "Static" {
				byName[provider.GetName()] = resourceset.Static(provider)
				r.hasStandIns = r.hasStandIns || provider.Find(nil, hasStandIn) != nil
				continue
			}
			areAll = false
			_ = r.skip(item, "only the cluster knows the inputs of %s", provider) // the other inputs are still judged
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		providers = append(providers, byName[name])
	}
	return providers, areAll
}

// providersAt returns what one entry of inputsFrom names or selects. If that is nothing, it has said so.
func (r *render) providersAt(item manifest.Path) []*manifest.Object {
	d := r.GitOpsObject
	if name := d.Text(item.Child("name")); name != "" {
		if provider := r.find(d, item, kube.Key(inputProviderKind, d.GetNamespace(), name), forAll); provider != nil {
			return []*manifest.Object{provider}
		}
		return nil
	}
	// Any other install may bring one more.
	r.isBlocked = r.isBlocked || r.patience == forAll
	selector, byName := selectorAt(d, item.Child("selector")), map[string]*manifest.Object{}
	for _, provider := range slices.Backward(r.list(r.home, inputProviderKind, d.GetNamespace())) {
		if selector.Matches(labels.Set(provider.GetLabels())) {
			byName[provider.GetName()] = provider
		}
	}
	if len(byName) == 0 {
		_ = r.skip(item, "no input provider that is at hand has these labels") // the other inputs are still judged
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *manifest.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
}

// selectorAt selects nothing if the field is no valid selector.
func selectorAt(object *manifest.Object, field manifest.Path) labels.Selector {
	var written metav1.LabelSelector
	if !object.Has(field) || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Block(field), &written) != nil {
		return labels.Nothing()
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// addResources reads the output of the template at a field, and leads its objects back to that.
func (r *render) addResources(ctx context.Context, field manifest.Path, output resourceset.Output) {
	d := r.GitOpsObject
	read := plain.Read(manifest.NewFile("", []byte(output.Text)).Documents())
	read.LearnSecrets(ctx)
	lines := strings.Split(d.Text(field), "\n")
	inTemplate := func(at manifest.Location) manifest.Location {
		if d.Text(field) == "" || at.Line < 1 || at.Line > len(output.Lines) {
			return d.Locate(field, manifest.AtKey).Location
		}
		line := output.Lines[at.Line-1]
		return d.Inside(field, manifest.Location{Line: line, Text: lines[line-1], Sensitive: at.Sensitive})
	}
	for i, found := range read.Findings {
		read.Findings[i].Location, read.Findings[i].Related = inTemplate(found.Location), nil
	}
	for _, object := range read.Objects {
		written := *object
		if object.Origin = d.Below(field); d.Text(field) != "" {
			object.Origin = manifest.Tracer(func(below manifest.Path, part manifest.Part) manifest.Place {
				return manifest.Place{Location: inTemplate(written.Locate(below, part).Location)}
			})
		}
	}
	r.Add(read)
}

// keepApplied leaves out the objects that are switched off, and all but the first of each name.
func (r *render) keepApplied() {
	isSeen := map[manifest.Key]bool{}
	r.Objects = slices.DeleteFunc(r.Objects, func(object *manifest.Object) bool {
		if isSeen[object.Key()] || object.GetAnnotations()[operatorGroup+"/reconcile"] == "disabled" {
			return true
		}
		isSeen[object.Key()] = true
		return false
	})
}

// copyData fills the ConfigMaps that the operator copies from another, and leaves out what it fills from a source that is not known.
func (r *render) copyData() {
	r.Objects = slices.DeleteFunc(r.Objects, func(object *manifest.Object) bool {
		from := object.GetAnnotations()[operatorGroup+"/copyFrom"] + object.GetAnnotations()[operatorGroup+"/convertKubeConfigFrom"]
		if from == "" {
			return false
		}
		namespace, name, _ := strings.Cut(from, "/")
		original := r.lookUp(address{r.home, kube.Key(object.GroupKind(), namespace, name)})
		if original != nil && !isSecret(original) {
			object.Object["data"] = original.Object["data"]
			return false
		}
		r.isBlocked = r.isBlocked || r.patience == forAll && object.GroupKind() == kube.ConfigMap
		r.leaveOut(rule.NotChecked.AtKey(object, manifest.Field("metadata"), "%s is not checked: the operator fills it from %s", object, from).
			Within(rule.NotAtHand, from))
		return true
	})
}
