package release

import (
	"context"
	"errors"
	"regexp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/berth-dev/berth/internal/diagnose/toolerror"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// settling is how long the API server and its controllers get to follow the stage before.
const settling = 5 * time.Second

var saysUnsettled = regexp.MustCompile(`status unknown for quota|error looking up service account`)

func (r *run) applyAll(ctx context.Context, objects []*manifest.Object, patience time.Duration) error {
	return inParallel(objects, func(_ int, object *manifest.Object) error { return r.put(ctx, object, patience) })
}

// put applies one object. It never deletes one in order to change an immutable field.
func (r *run) put(ctx context.Context, object *manifest.Object, patience time.Duration) error {
	started := time.Now()
	mayPass := func(err error) bool {
		// A CRD is established a moment before it is served.
		isUnsettled := meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || saysUnsettled.MatchString(err.Error())
		return isTransient(err) || isUnsettled && time.Since(started) < settling
	}
	err := retryFor(ctx, patience, mayPass, func() error {
		p, err := r.project(ctx, object)
		if err != nil {
			return err
		}
		change := r.describe(p)
		if change.Action != Unchanged {
			err = r.carryOut(ctx, p)
		}
		if err == nil {
			r.note(change)
		}
		return err
	})
	if err != nil && isTransient(err) {
		r.noteTimeOut()
	}
	return refusal(object, err)
}

func (r *run) carryOut(ctx context.Context, p projection) error {
	if p.live == nil {
		return r.send(ctx, p.wanted)
	}
	if strategy, dropsRollingUpdate := p.changedStrategy(); dropsRollingUpdate {
		if err := r.ownRollingUpdate(ctx, p.live.Ref(), strategy); err != nil {
			return err
		}
	}
	// A value that is rotated at this very moment makes a conflict, and the next try keeps it.
	if p.live.GroupKind() == kube.Secret {
		p.wanted.SetResourceVersion(p.live.GetResourceVersion())
	}
	return r.send(ctx, p.wanted)
}

// describe says what a projection changes, and which of that undoes someone else's change.
func (r *run) describe(p projection) Change {
	change := Change{Object: p.wanted.Ref(), Action: Configured}
	// Of a revision that is deployed already, all that changes is put back.
	isRepeat := r.outcome.Revision != nil && r.outcome.Revision.Status == record.Deployed
	if p.live == nil {
		change.Action = Created
		if isRepeat {
			change.Reason = "put back, since it was missing"
		}
		return change
	}
	fields := p.changedFields()
	if len(fields) == 0 {
		change.Action = Unchanged
		return change
	}
	if !isRepeat {
		fields = p.takenFields()
	}
	var names []string
	for _, field := range fields {
		names = append(names, field.String())
	}
	if len(names) > 0 {
		change.Reason = "put back " + finding.List(names)
	}
	return change
}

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
	said, request := message.Parse(text), rule.Request{Site: finding.Site{Object: object}, Outcome: rule.IsRefused}
	findings := toolerror.ExplainRequest(request, said)
	switch forbidden, isForbidden := rule.InstallerForbidden(text); {
	case isForbidden:
		findings = []finding.Finding{forbidden}
	case said.Is(message.WebhookCallFailed):
		findings = []finding.Finding{rule.Unreachable(request.Site, "the webhook "+said.Name, object.String(), finding.Brief(said.Detail))}
	case len(findings) == 0:
		findings = []finding.Finding{request.RefusedFor(finding.Brief(text))}
	}
	for i, found := range findings {
		found.Object = object.Ref()
		findings[i] = found.As(finding.Error)
	}
	return faultOf(findings...)
}
