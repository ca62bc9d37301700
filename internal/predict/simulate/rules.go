package simulate

import "github.com/berth-dev/berth/internal/finding"

// Rules lists the rules that this package raises.
var Rules = []*finding.Rule{
	MissingNamespace, NamespaceTooLate, MissingCRD, CRDTooLate,
	DuplicateObject, NodePortTaken, CRDNameTaken, ObjectTooLarge, TooLargeForApply, NotOwnedByRelease,
	InvalidPod, OutsideLimitRange, PodSecurity, PolicyDenies, QuotaExceeded,
	RefusedByCluster, WebhookDenies, WebhookUnreachable, WebhookDropsField, SidecarBlocksJob,
	NoNodeFits, RolloutStuck, ClaimNeverBinds,
}
