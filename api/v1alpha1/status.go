package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An AddonStatus is also that of each object of an AddonKind.
type AddonStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Release is the name that "berth history" takes, and Revision its last one.
	Release  string `json:"release,omitempty"`
	Revision int32  `json:"revision,omitempty"`
	// Version is the one that is deployed.
	Version string `json:"version,omitempty"`
	// Findings are the causes of a failure, the root cause first, and the warnings of the last check.
	Findings []Finding `json:"findings,omitempty"`

	// LastAttempt is the operator's own memory, and may change its form.
	LastAttempt *Attempt `json:"lastAttempt,omitempty"`
}

// A Finding is one fault, as in Berth's JSON reports.
type Finding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Stage    string `json:"stage,omitempty"`
	Message  string `json:"message"`
	Fix      string `json:"fix,omitempty"`
	// +optional
	Object   ObjectReference `json:"object,omitzero"`
	Field    string          `json:"field,omitempty"`
	Evidence []Evidence      `json:"evidence,omitempty"`
	// Manifest has the roles and bindings that give an account all rights that it lacks.
	Manifest string `json:"manifest,omitempty"`
}

// Evidence is text that a finding rests on, in the words of its source.
type Evidence struct {
	Source string `json:"source"`
	Text   string `json:"text"`
}

// An ObjectReference without a name stands for all objects of its kind.
type ObjectReference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// An Attempt is the last revision that the operator has tried.
type Attempt struct {
	// Inputs is a digest of the files, the values and the settings.
	Inputs string `json:"inputs,omitempty"`
	// Objects is a digest of the release's objects after the last run. While it holds, nothing has drifted.
	Objects string `json:"objects,omitempty"`
	// Failure is set if the revision has failed.
	Failure *Failure `json:"failure,omitempty"`
}

// A Failure says when a revision is worth another try.
type Failure struct {
	// Causes are the objects that bear on the cause, and Digest is one of their content at that time.
	Causes []ObjectReference `json:"causes,omitempty"`
	Digest string            `json:"digest,omitempty"`
	// RetryAt is set for a cause that time alone may remove. It is further off the more Retries there were.
	Retries int32        `json:"retries,omitempty"`
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
}
