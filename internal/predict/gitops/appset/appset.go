// Package appset makes the Applications of an ApplicationSet, as Argo CD's controller does.
// It runs the user's templates, so its caller keeps it in a sandbox.
package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dario.cat/mergo"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

// Finalizer makes Argo CD delete the objects of an Application along with it.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

// A Spec is that of an ApplicationSet.
type Spec struct {
	Generators        []map[string]any `json:"generators"`
	Template          map[string]any   `json:"template"`
	TemplatePatch     string           `json:"templatePatch"`
	GoTemplate        bool             `json:"goTemplate"`
	GoTemplateOptions []string         `json:"goTemplateOptions"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
}

// A World is what generators read beside their own fields.
type World interface {
	// Git returns the folders or the files that a git generator selects, or ErrUnknown.
	Git(GitQuery) ([]GitEntry, error)
	// Clusters returns those that are known to be registered. There may be more.
	Clusters() ([]Cluster, error)
}

// ErrUnknown ends a generator whose input is not at hand. Whoever returns it has said why.
var ErrUnknown = errors.New("the generator's input is not known")

// A Result is what an ApplicationSet makes.
type Result struct {
	Applications []Application
	// Faults fail the ApplicationSet. Gaps are where it may make more than Applications has.
	Faults []FieldError
	Gaps   []Gap
}

// An Application is one that is made.
type Application struct {
	JSON []byte
	// Template is the field of its generator's own template, which may not be set.
	Template manifest.Path
	// IsGuess means that the controller may have other parameters for it, or may not make it.
	IsGuess bool
}

// A FieldError is an error of the controller, and the field that causes it.
type FieldError struct {
	Field        manifest.Path
	Problem, Fix string
	// InTemplate means that a template does not run.
	InTemplate bool
}

func (f *FieldError) Error() string { return f.Problem }

// A Gap is a generator that cannot be run in full.
type Gap struct {
	Field  manifest.Path
	Reason string
}

// mostSets bounds the product of matrices.
const mostSets = 10_000

// A run is one pass of the controller over an ApplicationSet.
type run struct {
	Spec
	Result
	world World
	names map[string]bool
	// gapsMet counts each time, where Gaps has each generator once.
	gapsMet int
}

// Generate runs all generators. One that fails does not hide the others.
func Generate(spec Spec, world World) (Result, error) {
	r := &run{Spec: spec, world: world, names: map[string]bool{}}
	for i, written := range spec.Generators {
		err := r.addApplications(written, manifest.Field("spec", "generators").Index(i))
		if fault, isFault := errors.AsType[*FieldError](err); isFault {
			r.Faults = append(r.Faults, *fault)
		} else if err != nil && !errors.Is(err, ErrUnknown) {
			return Result{}, err
		}
	}
	return r.Result, nil
}

func (r *run) addGap(field manifest.Path, reason string) {
	r.gapsMet++
	if !slices.ContainsFunc(r.Gaps, func(gap Gap) bool { return slices.Equal(gap.Field, field) }) {
		r.Gaps = append(r.Gaps, Gap{field, reason})
	}
}

func (r *run) addApplications(written map[string]any, at manifest.Path) error {
	sets, err := r.generate(written, at, nil)
	if err != nil {
		return err
	}
	kind := kindOf(written)
	own, _, _ := unstructured.NestedMap(written, kind, "template") // the CRD refuses another type
	template := clone(own)
	if err := mergo.Merge(&template, clone(r.Template)); err != nil {
		return err
	}
	for _, set := range sets {
		application, err := r.application(template, set.parameters)
		if set.isGuess && (err != nil || hasBlanks(application)) {
			continue
		}
		if err == nil {
			err = r.claimName(application.GetName())
		}
		if err != nil {
			return err
		}
		data, err := json.Marshal(application.Object)
		if err != nil {
			return err
		}
		r.Applications = append(r.Applications, Application{data, at.Child(kind, "template"), set.isGuess})
	}
	return nil
}

func (r *run) claimName(name string) error {
	fault := &FieldError{Field: manifest.Field("spec", "template", "metadata", "name")}
	switch {
	case name == "":
		fault.Problem, fault.Fix = "it makes an Application without a name", "set metadata.name in the template"
	case r.names[name]:
		fault.Problem = "it makes two Applications named " + name
		fault.Fix = "put a parameter into the name that tells them apart"
	default:
		r.names[name] = true
		return nil
	}
	return fault
}

func (r *run) application(template map[string]any, p parameters) (*unstructured.Unstructured, error) {
	filled, err := r.fillMap(template, p)
	if err != nil {
		return nil, templateFault(manifest.Field("spec", "template"), err)
	}
	application := &unstructured.Unstructured{Object: filled}
	if len(application.GetFinalizers()) == 0 && !r.SyncPolicy.PreserveResourcesOnDeletion {
		application.SetFinalizers([]string{Finalizer})
	}
	if r.TemplatePatch == "" {
		return application, nil
	}
	if application, err = r.patched(application, p); err != nil {
		return nil, templateFault(manifest.Field("spec", "templatePatch"), err)
	}
	return application, nil
}

// patched applies templatePatch. Of an Application's lists, a strategic merge joins only the finalizers.
func (r *run) patched(application *unstructured.Unstructured, p parameters) (*unstructured.Unstructured, error) {
	text, err := r.fillText(r.TemplatePatch, p)
	if err != nil {
		return nil, err
	}
	patch, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || string(patch) == "null" {
		return application, err
	}
	data, err := json.Marshal(application.Object)
	if err != nil {
		return nil, err
	}
	if data, err = jsonpatch.MergePatch(data, patch); err != nil {
		return nil, err
	}
	patched := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, &patched.Object); err != nil {
		return nil, errors.New("the patch is not a map")
	}
	if finalizers := patched.GetFinalizers(); len(finalizers) > 0 {
		finalizers = append(finalizers, application.GetFinalizers()...)
		slices.Sort(finalizers)
		patched.SetFinalizers(slices.Compact(finalizers))
	}
	project, _, _ := unstructured.NestedString(application.Object, "spec", "project") // a patch cannot change it
	return patched, unstructured.SetNestedField(patched.Object, project, "spec", "project")
}

func templateFault(field manifest.Path, err error) *FieldError {
	return &FieldError{
		Field:      field,
		Problem:    err.Error(),
		Fix:        "correct the template, or give each generator the parameter that it reads",
		InTemplate: true,
	}
}

func faultAt(field manifest.Path, fix, format string, args ...any) *FieldError {
	return &FieldError{Field: field, Problem: fmt.Sprintf(format, args...), Fix: fix}
}
