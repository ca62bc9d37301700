package release

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rehearse"
	"github.com/berth-dev/berth/internal/toolerror"
)

// settling is how long the API server and its controllers get to follow the stage before.
const settling = 5 * time.Second

var saysUnsettled = regexp.MustCompile(`status unknown for quota|error looking up service account`)

func (r *run) applyAll(ctx context.Context, objects []*manifest.Object, patience time.Duration) error {
	return inParallel(objects, func(_ int, object *manifest.Object) error { return r.put(ctx, r.marked(object), patience) })
}

// put applies one object. It never forces: to upstream, any invalid object has an immutable field, and is deleted.
func (r *run) put(ctx context.Context, object *manifest.Object, patience time.Duration) error {
	started := time.Now()
	mayPass := func(err error) bool {
		// A CRD is established a moment before it is served.
		isUnsettled := meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || saysUnsettled.MatchString(err.Error())
		return isTransient(err) || isUnsettled && time.Since(started) < settling
	}
	err := retryFor(ctx, patience, mayPass, func() error {
		entry, err := r.resources.Apply(ctx, prepared(object), ssa.ApplyOptions{})
		if err == nil {
			r.note(Change{Object: object.Ref(), Action: Action(entry.Action)})
		}
		return err
	})
	if err != nil && isTransient(err) {
		r.noteTimeOut()
	}
	return refusal(object, err)
}

// prepared returns a copy that the API server takes and that can be compared with what it stores.
func prepared(object *manifest.Object) *unstructured.Unstructured {
	copied := object.DeepCopy()
	dropPlaceholders(copied)
	// Upstream normalizes through Go types, which would drop an unknown field in silence. Only a Secret needs it.
	if object.GroupKind() == cluster.Secret && copied.Object["stringData"] != nil {
		_ = normalize.Unstructured(copied) // the server words the fault better
	}
	return copied
}

// dropPlaceholders leaves out the empty fields that a controller is to fill in, since applying them again would undo its work.
func dropPlaceholders(object *unstructured.Unstructured) {
	ssautils.RemoveCABundleFromCRD(object)
	wrapped := &manifest.Object{Unstructured: *object}
	var clientConfigs []manifest.Path
	switch wrapped.GroupKind() {
	case cluster.ClusterRole:
		if object.Object["aggregationRule"] != nil && len(wrapped.Expand("rules.*")) == 0 {
			delete(object.Object, "rules")
		}
	case cluster.MutatingWebhooks, cluster.ValidatingWebhooks:
		clientConfigs = wrapped.Expand("webhooks.*.clientConfig")
	case cluster.APIService:
		clientConfigs = wrapped.Expand("spec")
	}
	for _, field := range clientConfigs {
		value, _ := field.In(object.Object)
		if config, isMap := value.(map[string]any); isMap && slices.Contains(emptyBundles, wrapped.Text(field.Child("caBundle"))) {
			delete(config, "caBundle")
		}
	}
}

// emptyBundles are nothing and a line break, in base64.
var emptyBundles = []string{"", "Cg=="}

// refusal words what the API server says of an object. Any other error stays one.
func refusal(object *manifest.Object, err error) error {
	status, isAnswer := errors.AsType[*apierrors.StatusError](err)
	if !isAnswer && !meta.IsNoMatchError(err) || apierrors.IsUnauthorized(err) {
		return err
	}
	text := err.Error()
	if isAnswer {
		text = status.Error()
	}
	findings := toolerror.Explain(text)
	if found, isForbidden := diagnose.MissingRight(text); isForbidden {
		findings = []finding.Finding{found}
	} else if len(findings) == 0 {
		rule := rehearse.RefusedByCluster
		if strings.Contains(text, "failed calling webhook") {
			rule = rehearse.WebhookUnreachable
		}
		findings = append(findings, rule.New("%s", finding.Brief(text)).WithFix("change what the message names, in the object or on the cluster"))
	}
	for i, found := range findings {
		if found.Object.Kind == "" {
			found.Message = object.String() + " is refused: " + found.Message
		}
		found.Object = object.Ref()
		findings[i] = found.As(finding.Error)
	}
	return faultOf(findings...)
}
