package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
)

// PolicyRule writes an RBAC rule as it can be pasted into a role.
func PolicyRule(resource schema.GroupResource, verbs ...string) string {
	quoted := make([]string, len(verbs))
	for i, verb := range verbs {
		quoted[i] = strconv.Quote(verb)
	}
	return fmt.Sprintf("{apiGroups: [%q], resources: [%q], verbs: [%s]}", resource.Group, resource.Resource, strings.Join(quoted, ", "))
}

// An RBACDenial is what the authorizer has refused a user to do with one resource. An empty namespace means all.
type RBACDenial struct {
	Verbs     []string
	Resource  schema.GroupResource
	Namespace string
}

// DenialIn takes a message of the kind Forbidden.
func DenialIn(said message.Message) RBACDenial {
	return RBACDenial{[]string{said.Verb}, schema.GroupResource{Group: said.Group, Resource: said.Resource}, said.Namespace}
}

// String follows "may not" in a sentence.
func (d RBACDenial) String() string {
	where := "across the cluster"
	if d.Namespace != "" {
		where = "in " + d.Namespace
	}
	return fmt.Sprintf("%s %s %s", finding.List(d.Verbs), d.Resource, where)
}

// PolicyRule has the verbs that a client asks for next too, so that one change is enough.
func (d RBACDenial) PolicyRule() string {
	var verbs []string
	if d.Resource.Resource == "leases" {
		verbs = append(verbs, "get", "create", "update")
	}
	if slices.Contains(d.Verbs, "list") || slices.Contains(d.Verbs, "watch") {
		verbs = append(verbs, "get", "list", "watch")
	}
	var unique []string
	for _, verb := range append(verbs, d.Verbs...) {
		if !slices.Contains(unique, verb) {
			unique = append(unique, verb)
		}
	}
	return PolicyRule(d.Resource, unique...)
}

// InstallerVerbs are those that an installer needs on each of its resources, sooner or later.
var InstallerVerbs = []string{"get", "list", "watch", "create", "patch", "delete"}

// InstallerForbidden words a refusal of the authorizer that Berth itself has met. It is false for any other text.
func InstallerForbidden(text string) (finding.Finding, bool) {
	said, isForbidden := message.Find(text, message.Forbidden)
	if !isForbidden {
		return finding.Finding{}, false
	}
	denial := DenialIn(said)
	needed := PolicyRule(denial.Resource, InstallerVerbs...)
	found := RequestForbidden.New("%s may not %s", said.User, denial).During(finding.Apply).WithFix("bind a role to it, with the rule %s", needed)
	found.LacksRights = true
	return found, true
}
