package redact

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// AddNamespace reads the Secrets of a namespace, or of all if that is empty, as far as a view has them.
func (r *Redactor) AddNamespace(view cluster.View, namespace string) {
	secrets, _ := view.List(kube.Secret, namespace)
	if len(secrets) > 0 {
		// A Secret often has the name of a Service, which a diagnosis must still be able to read.
		services, _ := view.List(kube.Service, namespace)
		r.AddObjects(slices.Concat(secrets, services)...)
	}
}

// AddNamespacesOf adds the Secrets that a result may quote: those in the namespaces of its objects.
func (r *Redactor) AddNamespacesOf(view cluster.View, result finding.Result) {
	var objects []manifest.Ref
	for _, found := range result.Findings {
		objects = append(objects, found.Object)
		for _, link := range found.Chain {
			objects = append(objects, link.Object)
		}
	}
	for _, subject := range result.Subjects {
		if subject.State != finding.Healthy {
			objects = append(objects, subject.Object)
		}
	}
	isRead := map[string]bool{"": true}
	for _, object := range objects {
		if !isRead[object.Namespace] {
			isRead[object.Namespace] = true
			r.AddNamespace(view, object.Namespace)
		}
	}
}

// A Cluster tells a redactor of the Secrets of a cluster, each namespace when it is first needed.
// It is safe for concurrent use.
type Cluster struct {
	view     cluster.View
	home     string
	redactor memo.Map[struct{}, *Redactor]
	read     memo.Map[string, bool]
}

// NewCluster takes a home namespace, which is empty for all. Its Secrets are hidden in text from any other,
// since an operator elsewhere may log them.
func NewCluster(view cluster.View, home string) *Cluster { return &Cluster{view: view, home: home} }

// In returns the redactor of the first call's context, once that knows the Secrets of a namespace and of the home namespace.
func (c *Cluster) In(ctx context.Context, namespace string) *Redactor {
	redactor := c.redactor.Get(struct{}{}, func() *Redactor { return From(ctx) })
	for _, needed := range []string{c.home, cmp.Or(namespace, c.home)} {
		c.read.Get(needed, func() bool {
			redactor.AddNamespace(c.view, needed)
			return true
		})
	}
	return redactor
}
