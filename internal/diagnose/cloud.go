package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

var cloudKinds = []message.Kind{
	message.CloudRoleNotAssumed, message.CloudKeyRefused, message.CloudAccessDenied, message.CloudIdentityMissing, message.MetadataUnreachable,
}

// workloadIdentities say how each cloud gives a pod an identity of its own.
var workloadIdentities = map[string]string{
	"AWS":          "an IAM role, with IRSA or Pod Identity",
	"Google Cloud": "an IAM service account, with Workload Identity",
	"Azure":        "a managed identity, with Workload Identity",
}

// cloudFault explains a text in which a cloud refuses someone. It is silent about any other. The caller is a noun for who has asked.
func cloudFault(at finding.Site, caller, text string) graph.Result {
	said, isOfCloud := message.Find(text, cloudKinds...)
	if !isOfCloud {
		return graph.Result{}
	}
	because := func(fix, format string, args ...any) graph.Result {
		return blame(rule.CloudAccessDenied.On(at, format, args...).WithFix("%s", fix))
	}
	ownIdentity := "give its ServiceAccount " + workloadIdentities[said.Name]
	switch said.Kind {
	case message.CloudIdentityMissing:
		return because(ownIdentity+", or give it keys; a pod gets that identity only when it is created", "%s has no credentials for %s", caller, said.Name)
	case message.CloudRoleNotAssumed:
		return because("make the role's trust policy or federated credential name this cluster's issuer, and the pod's namespace and ServiceAccount",
			"%s does not let %s take on the IAM identity that its ServiceAccount names", said.Name, caller)
	case message.CloudKeyRefused:
		return because("put a valid key into its Secret, and check the endpoint and the region", "%s refuses the key of %s", said.Name, caller)
	case message.MetadataUnreachable:
		return because("give it its region and an IAM role of its own, or raise the node's hop limit for the metadata service to 2",
			"%s cannot reach the cloud's metadata service, which it asks for its region or its credentials", caller)
	default:
	}
	identity, action := withDetail("the cloud identity of "+caller, ", ", said.User), cmp.Or(said.Verb, "that request")
	if said.User != "" {
		identity += ","
	}
	fix := fmt.Sprintf("allow %s in its IAM policy or role; if it runs with the node's identity, %s", action, ownIdentity)
	if strings.Contains(said.User, "/i-") {
		fix = fmt.Sprintf("that is the node's role: %s, and allow %s in its policy", ownIdentity, action)
	}
	return because(fix, "%s lacks a right: %s denies it %s", identity, said.Name, action)
}
