package live

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// notAuthorized is how the authorizer refuses, as opposed to admission.
var notAuthorized = regexp.MustCompile(`cannot (create|patch|update) resource`)

// DryRun sends an object to the API server, which stores nothing. It returns
// neither an object nor a refusal where the server has given no verdict.
func (c *Cluster) DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status) {
	gvk := object.GroupVersionKind()
	if !c.Serves(gvk) || object.GetNamespace() != "" && c.namespaceIsAbsent(object.GetNamespace()) {
		return nil, nil
	}
	client, sent := c.clientFor(gvk, object.GetNamespace()), sendable(object)
	var returned *unstructured.Unstructured
	var err error
	if dryRun := []string{metav1.DryRunAll}; isUpdate {
		returned, err = client.Apply(ctx, sent.GetName(), sent, metav1.ApplyOptions{DryRun: dryRun, FieldManager: "berth", Force: true})
	} else {
		returned, err = client.Create(ctx, sent, metav1.CreateOptions{DryRun: dryRun, FieldManager: "berth"})
	}
	return c.verdict(gvk, returned, err)
}

// clientFor takes an API that is served.
func (c *Cluster) clientFor(gvk schema.GroupVersionKind, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(gvk.GroupVersion().WithResource(c.apis.byKind[gvk.GroupKind()].Name)).Namespace(namespace)
}

func sendable(object *manifest.Object) *unstructured.Unstructured {
	sent := object.DeepCopy()
	for _, key := range []string{"uid", "resourceVersion", "managedFields"} {
		unstructured.RemoveNestedField(sent.Object, "metadata", key)
	}
	return sent
}

// verdict takes the answer to a dry run.
func (c *Cluster) verdict(gvk schema.GroupVersionKind, returned *unstructured.Unstructured, err error) (*manifest.Object, *metav1.Status) {
	if err == nil {
		return manifest.FromCluster(returned), nil
	}
	refusal, isAnswer := errors.AsType[*apierrors.StatusError](err)
	switch {
	case !isAnswer, apierrors.IsUnauthorized(err):
		c.failed("dry-run "+c.apis.byKind[gvk.GroupKind()].Name, err)
	case notAuthorized.MatchString(err.Error()):
		c.refused("dry-run objects")
	default:
		return nil, &refusal.ErrStatus
	}
	return nil, nil
}

// Call implements webhook.Caller.
func (c *Cluster) Call(ctx context.Context, namespace, service string, port int32, path string, body []byte) ([]byte, error) {
	answer, err := c.client.CoreV1().RESTClient().Post().
		Namespace(namespace).Resource("services").Name(net.JoinSchemeNamePort("https", service, strconv.Itoa(int(port)))).SubResource("proxy").Suffix(path).
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").
		Body(body).
		DoRaw(ctx)
	switch {
	case apierrors.IsForbidden(err):
		c.refused("replay webhooks")
		return nil, errors.New("that needs the right to create services/proxy")
	case err != nil:
		return nil, fmt.Errorf("%s does not answer: %w", kube.Key(kube.Service, namespace, service), err)
	}
	return answer, nil
}
