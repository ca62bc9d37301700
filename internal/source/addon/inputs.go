package addon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A Reader returns a ConfigMap or a Secret, or an error that wraps ErrAbsent.
type Reader func(ctx context.Context, key manifest.Key) (*manifest.Object, error)

// ErrAbsent follows the name of an object that does not exist.
var ErrAbsent = errors.New("does not exist")

// An inputError has the field of the spec that names what cannot be had.
type inputError struct {
	field manifest.Path
	cause error
}

func (e *inputError) Error() string { return e.cause.Error() }
func (e *inputError) Unwrap() error { return e.cause }

// Explain turns an error of Gather or Write into a finding.
func (r Request) Explain(err error) finding.Finding {
	if found, isForbidden := rule.InstallerForbidden(err.Error()); isForbidden {
		return found
	}
	field := manifest.Field("source")
	if failed, isKnown := errors.AsType[*inputError](err); isKnown {
		field = failed.field
	}
	found := rule.SourceUnavailable.At(r.holder, r.specField.Join(field), "%s cannot be installed: %s", r.Object, finding.Brief(err.Error()))
	if errors.Is(err, ErrAbsent) {
		return found.WithFix("create it, or correct the name")
	}
	return found.WithFix("correct %s, or what it names", found.Field)
}

// Inputs are all that an install is made from. The files have yet to be written.
type Inputs struct {
	// Digest changes with anything that asks for a new revision. It gives nothing of a Secret away.
	Digest string

	request Request
	files   files
	values  []helm.Inline
}

// Gather reads the values of a request, and finds the version of its source.
func (r Request) Gather(ctx context.Context, read Reader) (*Inputs, error) {
	inputs := &Inputs{request: r}
	marks, err := inputs.gatherValues(ctx, read)
	if err != nil {
		return nil, err
	}
	if inputs.files, err = r.findFiles(ctx, read); err != nil {
		return nil, err
	}
	decisive := r.Spec
	decisive.Interval, decisive.Suspend, decisive.DependsOn = nil, false, nil
	spec, err := json.Marshal(decisive)
	inputs.Digest = digestOf(append(marks, string(spec), inputs.files.Version, inputs.files.Digest, r.GetAnnotations()[v1alpha1.RetryAnnotation])...)
	return inputs, err
}

// LearnSecrets tells the context's redactor of the values that a request has from Secrets, as Gather does.
func (r Request) LearnSecrets(ctx context.Context, read Reader) {
	inputs := &Inputs{request: r}
	_, _ = inputs.gatherValues(ctx, read)
}

func (i *Inputs) gatherValues(ctx context.Context, read Reader) (marks []string, failure error) {
	r := i.request
	redactor := redact.From(ctx)
	redactor.AddObjects(&manifest.Object{Unstructured: *r.holder.DeepCopy()}, &manifest.Object{Unstructured: *r.DeepCopy()})
	redactor.AddNames(r.Release.Name, r.Release.Namespace)
	for n, reference := range r.Spec.ValuesFrom {
		holder, file, err := r.readValues(ctx, read, reference)
		if reference.Optional && errors.Is(err, ErrAbsent) {
			continue
		} else if err != nil {
			failure = cmp.Or[error](failure, &inputError{manifest.Field("valuesFrom").Index(n).Child("name"), err})
			continue // the redactor needs the rest
		}
		inline := helm.InlineAt(holder.Below(file.Field), fmt.Sprintf("the key %s of %s", reference.Key, holder), file.Text)
		if i.values = append(i.values, inline); holder.GroupKind() != kube.Secret {
			marks = append(marks, file.Text)
			continue
		}
		marks = append(marks, string(holder.GetUID())+holder.GetResourceVersion())
		redactor.Add(func(secrets *redact.Secrets) {
			values, _, _ := helm.Values{Inline: []helm.Inline{inline}}.Merge() // the render reports what is broken
			secrets.AddValues(values)
			secrets.AddValue(reference.Key, file.Text)
		})
	}
	if r.Spec.Values != nil {
		i.values = append(i.values, helm.InlineAt(r.holder.Below(r.specField.Child("values")), "values", string(r.Spec.Values.Raw)))
	}
	for _, inline := range r.ownValues {
		i.values, marks = append(i.values, inline), append(marks, inline.Text)
	}
	return marks, failure
}

func (r Request) readValues(ctx context.Context, read Reader, reference v1alpha1.ValuesReference) (*manifest.Object, manifest.Entry, error) {
	holder, err := read(ctx, r.keyOf(reference))
	if err != nil {
		return nil, manifest.Entry{}, err
	}
	file, hasKey := holder.Entries()[reference.Key]
	if !hasKey {
		return nil, manifest.Entry{}, fmt.Errorf("the key %s of %s %w", reference.Key, holder, ErrAbsent)
	}
	return holder, file, nil
}

func digestOf(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (i *Inputs) settings() source.Settings {
	settings := source.Settings{
		Namespace: i.request.Release.Namespace, Release: i.request.Release.Name,
		Values: helm.Values{Inline: i.values}, SkipCRDs: i.request.Spec.SkipCRDs,
	}
	for _, patch := range i.request.Spec.Patches {
		next := types.Patch{Patch: patch.Patch}
		if t := patch.Target; t != nil {
			id := resid.ResId{Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Namespace: t.Namespace, Name: t.Name}
			next.Target = &types.Selector{ResId: id, LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector}
		}
		settings.Patches = append(settings.Patches, next)
	}
	return settings
}
