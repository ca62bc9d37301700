package live

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// Lookup answers a chart's function of that name in JSON, and with nothing for an object that does not exist.
// Without a name it lists. The context's redactor learns of each Secret.
func (c *Cluster) Lookup(ctx context.Context, name manifest.Ref) ([]byte, error) {
	gvk := schema.FromAPIVersionAndKind(name.APIVersion, name.Kind)
	if !c.Serves(gvk) {
		return nil, nil
	}
	if !c.apis.byKind[gvk.GroupKind()].Namespaced {
		name.Namespace = ""
	}
	if name.Name == "" {
		return c.lookUpAll(ctx, name)
	}
	if _, presence := c.Get(name.Key()); presence == cluster.Absent {
		return nil, nil
	}
	object := c.InVersion(ctx, name)
	if object == nil {
		return nil, fmt.Errorf("%s cannot be read", name)
	}
	redact.From(ctx).AddObjects(object)
	return json.Marshal(object.Object)
}

func (c *Cluster) lookUpAll(ctx context.Context, kind manifest.Ref) ([]byte, error) {
	objects, isComplete := c.List(kind.Key().GroupKind, kind.Namespace)
	if !isComplete {
		return nil, fmt.Errorf("the kind %s cannot be listed", kind.Kind)
	}
	redact.From(ctx).AddObjects(objects...)
	items := []map[string]any{}
	for _, object := range objects {
		items = append(items, object.Object)
	}
	return json.Marshal(map[string]any{"apiVersion": kind.APIVersion, "kind": kind.Kind + "List", "items": items})
}
