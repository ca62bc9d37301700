package release

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release/record"
)

// LearnSecrets tells the context's redactor of the Secrets in the namespace of a release, if the user may list them.
func (m *Manager) LearnSecrets(ctx context.Context, release record.Release) {
	redact.From(ctx).AddNames(release.Namespace, release.Name)
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	withoutRecords := client.MatchingFieldsSelector{Selector: kube.SecretsWithoutRecords}
	_ = m.client.List(ctx, list, client.InNamespace(release.Namespace), withoutRecords) // the client learns them
}

// Content reads what a revision applies, and tells the context's redactor of its secrets.
func (m *Manager) Content(ctx context.Context, revision *record.Revision) (record.Content, error) {
	content, err := m.Store.Content(ctx, revision)
	for _, object := range content.All() {
		// The caller may change what it gets.
		redact.From(ctx).AddObjects(&manifest.Object{Unstructured: *object.DeepCopy()})
	}
	return content, err
}

// A learningClient tells the context's redactor of each Secret that it reads in unstructured form.
type learningClient struct{ client.WithWatch }

func (c learningClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	err := c.WithWatch.Get(ctx, key, into, opts...)
	read, isUnstructured := into.(*unstructured.Unstructured)
	if err == nil && isUnstructured {
		learn(ctx, read)
	}
	return err
}

func (c learningClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := c.WithWatch.List(ctx, list, options...)
	read, isUnstructured := list.(*unstructured.UnstructuredList)
	if err == nil && isUnstructured {
		for i := range read.Items {
			learn(ctx, &read.Items[i])
		}
	}
	return err
}

// learn copies a Secret, since whoever has read it may change it.
func learn(ctx context.Context, object *unstructured.Unstructured) {
	if object.GroupVersionKind().GroupKind() == kube.Secret {
		redact.From(ctx).AddObjects(&manifest.Object{Unstructured: *object.DeepCopy()})
	}
}
