package apiserver

import "github.com/berth-dev/berth/internal/finding"

// Rules lists the rules that this package raises.
var Rules = []*finding.Rule{
	UnknownAPI, RemovedAPI, UnavailableAPI, UnknownField, UnavailableField, WrongType,
	MissingField, InvalidValue, DuplicateListItem, InvalidCRD, ImmutableField, StoredVersionDropped,
}

// The rules about the API that an object names.
var (
	UnknownAPI = applyRule("unknown-api", "The apiVersion or kind names nothing that a cluster serves",
		`No release of Kubernetes has had this kind in this group and version, or its CRD does not serve the version.
A kind in a group that a CRD could define is no fault: it is counted as unchecked, unless it is one slip away
from a known kind, which is a warning.`)

	RemovedAPI = applyRule("removed-api", "The API was removed from Kubernetes",
		`The release given with --kubernetes-version no longer serves this API. The fix names the API that took its place.`)

	UnavailableAPI = applyRule("unavailable-api", "The API is not yet in this Kubernetes, or is off by default",
		`The API came with a later release than the one given with --kubernetes-version. An alpha or beta API that is
off by default is a warning, since the cluster may have it turned on.`)
)

// The rules about the form of an object.
var (
	UnknownField = applyRule("unknown-field", "A field is misspelt or at the wrong depth",
		`kubectl and server-side apply refuse the object. Helm 3 and Argo CD drop the field and go on, so the setting has
no effect, which is a warning. The sops block of an encrypted file is not a field.`)

	UnavailableField = applyRule("unavailable-field", "A field is not yet, or no longer, in this Kubernetes",
		`To the release given with --kubernetes-version this field is unknown, with the same effect as a misspelt one.`)

	WrongType = applyRule("wrong-type", "A value has the wrong type",
		`The API server cannot decode the object. Most often YAML has read an unquoted true, no or 8080 as a boolean or a
number where text is needed, or the data of a Secret is not base64.`)

	DuplicateListItem = applyRule("duplicate-list-item", "Two items of a list have the same key",
		`Server-side apply merges lists such as env and ports by key, and refuses a list that has a key twice. Other
installers let it pass, and one of the two items wins.`)
)

// The rules about what an object says.
var (
	MissingField = applyRule("missing-field", "A required field is not set",
		`The API server's validation, or the schema of a CRD, needs this field, and no default fills it in.`)

	InvalidValue = applyRule("invalid-value", "The API server refuses a value",
		`The value breaks one of the API server's own rules, or the schema or a CEL rule of the CRD. The server's text is
kept as evidence. Where the answer depends on the server's flags, as for the range of node ports, it is a warning.`)

	InvalidCRD = applyRule("invalid-crd", "The API server refuses a CustomResourceDefinition",
		`Its schema is not structural, or its names, versions, defaults or CEL rules are not valid. Faults of one kind in one
CRD make one finding that lists their lines. Custom resources of a schema that is not structural go unchecked.`)

	ImmutableField = applyRule("immutable-field", "An update changes a field that cannot be changed",
		`The object exists already, and the API server refuses the change. Berth knows what exists from --cluster, --against or --base.`)

	StoredVersionDropped = applyRule("stored-version-dropped", "An update removes a version from a CRD that objects are stored in",
		`The API server keeps every version that was ever the storage version in status.storedVersions, and refuses a CRD
that lacks one of them. Berth knows the earlier CRD from --cluster, --against or --base.`)
)

func applyRule(name, summary, doc string) *finding.Rule {
	return &finding.Rule{Name: name, Severity: finding.Error, Stage: finding.Apply, Summary: summary, Doc: doc}
}
