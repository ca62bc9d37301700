package release

import (
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// applicable returns the target without the objects that are to stay as they are, and the changes that say so.
// The revision is nil if it is yet to be recorded.
func (r *run) applicable(revision *record.Revision) (content record.Content, kept []Change) {
	content = r.target.Content
	if revision != nil && revision.Status == record.Deployed {
		content = withoutFinishedJobs(content)
	}
	content.Objects = slices.DeleteFunc(slices.Clone(content.Objects), func(object *manifest.Object) bool {
		var reason string
		live := r.target.found.Get(object.Key())
		switch kind := object.GroupKind(); {
		case r.isShared(object):
			reason = fmt.Sprintf("it is shared with %s; --take-ownership would update it", record.Manager(live))
		case live == nil || !isRollback(revision):
			return false
		case kind == kube.CRD, kind == kube.PersistentVolumeClaim:
			// An old CRD may lack a version or a field that objects are stored with by now, and a claim cannot shrink.
			return true
		case live.GetAPIVersion() == object.GetAPIVersion():
			return false
		default:
			reason = fmt.Sprintf("%s is no longer served, so it is not rolled back", object.GetAPIVersion())
		}
		kept = append(kept, Change{Object: object.Ref(), Action: Kept, Reason: reason})
		return true
	})
	return content, kept
}

// withoutFinishedJobs returns what a deployed revision leaves on the cluster. A Job that deletes itself is not to run again.
func withoutFinishedJobs(content record.Content) record.Content {
	return record.Content{Objects: slices.DeleteFunc(slices.Clone(content.Objects), func(object *manifest.Object) bool {
		return object.GroupKind() == kube.Job && object.Has(manifest.Field("spec", "ttlSecondsAfterFinished"))
	})}
}
