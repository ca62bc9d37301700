package finding

import (
	"cmp"
	"fmt"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Cause is what a finding says, without its words. Findings with equal causes report one fault.
type Cause struct {
	Rule      string
	Object    manifest.Key
	Container string
	Field     string
	Target    Target
}

// A Target is what is at fault, where any number of objects may fail for it: a Secret that is missing, an image, an address.
type Target struct {
	// Object is an object, a Name is a thing that is none, and both are a part of an object, such as a key of a Secret.
	Object manifest.Key
	Name   string
}

// Cause leaves out the object of a finding that has a target, so that all who meet one fault have one cause.
func (f Finding) Cause() Cause {
	if f.Target != (Target{}) {
		return Cause{Rule: f.Rule, Target: f.Target}
	}
	return Cause{Rule: f.Rule, Object: f.Object.Key(), Container: f.Container, Field: f.Field}
}

// A Basis is what a finding rests on.
type Basis int

// The bases of a finding.
const (
	// Predicted means that it follows from what objects specify, and that nothing has been seen to fail for it.
	Predicted Basis = iota
	// Seen means that a status, an event, a log or a tool reports the failure.
	Seen
)

// Confidence is how far a finding has got towards the cause of a failure.
type Confidence int

// The degrees of confidence.
const (
	// SymptomOnly means that the finding reports the failure, and not its cause.
	SymptomOnly Confidence = iota - 1
	// Likely means that one source names the cause: a manifest, or a message.
	Likely
	// Confirmed means that a failure was seen, and that the objects on the cluster bear out its cause.
	Confirmed
)

// A Site is the part of an object that a finding is about.
type Site struct {
	// Object is nil where the evidence does not tell which it is, as with a lone log or the error of a tool.
	Object *manifest.Object
	Field  manifest.Path
	// Part says whether a report marks the field's value or its name.
	Part manifest.Part
	// Container is the name of one of the object's containers, if the finding is about that.
	Container string
	// Name, if set, stands for the site in a sentence.
	Name string
}

// String names the site in a sentence: its container, or else its object.
func (s Site) String() string {
	if s.Name == "" && s.Container != "" {
		return fmt.Sprintf("the container %q of %s", s.Container, s.Object)
	}
	return cmp.Or(s.Name, s.Owner())
}

// Owner names the object of the site in a sentence.
func (s Site) Owner() string {
	if s.Object == nil {
		return s.Name
	}
	return s.Object.String()
}

// At returns the site with another field.
func (s Site) At(field manifest.Path) Site {
	s.Field = field
	return s
}

// Child returns the site at a field below its own. A site without a field stays as it is.
func (s Site) Child(keys ...string) Site {
	if s.Field != nil {
		s.Field = s.Field.Child(keys...)
	}
	return s
}

// Key returns the site with the name of its field marked, in place of the value.
func (s Site) Key() Site {
	s.Part = manifest.AtKey
	return s
}

// containerAt returns the name of the container that a field lies in, if any.
func containerAt(object *manifest.Object, field manifest.Path) string {
	for i, step := range field[:max(0, len(field)-1)] {
		if step.Key == "containers" || step.Key == "initContainers" {
			return object.Text(field[:i+2].Child("name"))
		}
	}
	return ""
}
