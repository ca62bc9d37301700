package finding

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Rule is one kind of fault, with all that check, why, apply and the operator need to know of it.
// Its name and its JSON form are part of Berth's interface.
type Rule struct {
	// Name says what the problem is, in lower case with hyphens.
	Name string `json:"name"`
	// Severity and Stage are those of its findings, unless a finding has its own.
	Severity Severity `json:"severity"`
	Stage    Stage    `json:"stage"`
	// Summary is one line without a full stop.
	Summary string `json:"summary"`
	// Doc says in a short paragraph why the install fails, and when the rule stays silent.
	Doc string `json:"doc"`

	// IsSymptom means that the rule reports a failure, and not what is behind it. Its findings rank after named causes.
	IsSymptom bool `json:"-"`
	// MayBeSkew means that an image of another version than its chart is a common reason for the fault.
	MayBeSkew bool `json:"-"`
	// ValueTopics are words that charts have in the keys of the values which commonly cause the fault, in lower case.
	ValueTopics []string `json:"-"`
	// NeedsWholeInstall keeps the rule from judging an excerpt of a manifest, for a cluster whose version is not known.
	NeedsWholeInstall bool `json:"-"`
	// ConfirmedBy lists the symptoms that the fault causes. Where why sees one, it runs the rule's check, and a prediction
	// becomes the cause. A rule without any is still a remark on a crash or a failed Job that has no other explanation.
	ConfirmedBy []Symptom `json:"-"`
	// MaskedBy lists the rules that explain what this one would see. It is silent about an object that one of those concerns.
	MaskedBy []*Rule `json:"-"`
	// Grace says when apply gives up on a rollout that this fault holds up. Without one, it waits for the whole time-out.
	Grace *Grace `json:"-"`
	// CuredBy says which changes on the cluster make the operator try a failed revision again.
	CuredBy Cures `json:"-"`
}

// A Grace is how long a cause must last before apply takes it as final.
type Grace struct {
	Period time.Duration
	// Crashes is how often the container must have crashed.
	Crashes int
	// WhileOthersStart restarts the period for as long as another part of the release is starting, which may remove the cause.
	WhileOthersStart bool
}

// Cures are the kinds of which any object, a new one too, may remove a cause.
// The objects that a diagnosis has read count as well, whatever the rule.
type Cures struct {
	// Namespaced kinds count in the namespace of the finding.
	Namespaced, ClusterScoped []schema.GroupKind
}

// A Symptom is a failure that why can see on a cluster.
type Symptom int

// The symptoms.
const (
	// NoStatus stands for an object that cannot show a failure, such as a route or a binding. Its predictions are reported as they are.
	NoStatus Symptom = iota
	// PodsRefused means that a controller cannot create its pods.
	PodsRefused
	// ContainerConfigError means that the kubelet cannot put together the settings or the volumes of a container.
	ContainerConfigError
	InvalidImageName
	CommandNotFound
	// ExecFormatError means that the kernel does not know how to run a container's command.
	ExecFormatError
	// InitContainerWaits means that an init container runs, and does not exit.
	InitContainerWaits
	// SidecarWaits means that a pod waits for a native sidecar to exit.
	SidecarWaits
	// PodDoesNotEnd means that the containers of a Job's template are done, and its pod goes on.
	PodDoesNotEnd
	// ProbeRefused means that a probe finds nothing on its port.
	ProbeRefused
	// AccessDenied means that the API server has refused a request of a program.
	AccessDenied
	// FileUnreadable means that a program may not read a file of a ConfigMap or a Secret.
	FileUnreadable
	PortInUse
	// ServiceLinkInLog means that a program has failed on a tcp:// address, and VariableInLog on a $(VARIABLE).
	ServiceLinkInLog
	VariableInLog
	// NoEndpoints means that a Service selects no pod, and ConnectionFails that it has ready ones and does not answer.
	NoEndpoints
	ConnectionFails
)

// New returns a finding of the rule that has no place yet.
func (r *Rule) New(format string, args ...any) Finding {
	found := Finding{Rule: r.Name, Severity: r.Severity, Stage: r.Stage, Message: fmt.Sprintf(format, args...)}
	if r.IsSymptom {
		found.Confidence = SymptomOnly
	}
	return found
}

// At returns a finding of the rule about the value of an object's field.
func (r *Rule) At(object *manifest.Object, field manifest.Path, format string, args ...any) Finding {
	return r.New(format, args...).About(object, field).In(object.Locate(field, manifest.AtValue))
}

// AtKey returns a finding of the rule about the name of an object's field.
func (r *Rule) AtKey(object *manifest.Object, field manifest.Path, format string, args ...any) Finding {
	return r.New(format, args...).About(object, field).In(object.Locate(field, manifest.AtKey))
}

// On returns a finding of the rule about a site.
func (r *Rule) On(site Site, format string, args ...any) Finding {
	found := r.New(format, args...)
	if site.Object != nil {
		found = found.About(site.Object, site.Field).In(site.Object.Locate(site.Field, site.Part))
	}
	found.Container = cmp.Or(site.Container, found.Container)
	return found
}
