package helm

import (
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Failure is why a sketch has no output.
type Failure struct {
	Kind FailureKind
	// Template is the one that was being rendered. File and Line are where it stopped, which may be in a helper.
	Template, File string
	Line           int
	// Key is the value that is not set, for UnsetParent.
	Key manifest.Path
}

// A FailureKind tells whose fault a failure is.
type FailureKind int

// The kinds of failure.
const (
	// UnfitValue is any other: as a rule, a function was given what it does not take.
	UnfitValue FailureKind = iota
	// Refusal means that the chart has stopped itself, by fail, required or its schema.
	Refusal
	// Mistake means that the action fails with any values, as where it reads .Values inside a with.
	Mistake
	// UndefinedTemplate means that an include names none, which a value may have done.
	UndefinedTemplate
	// UnsetParent means that a template has read a key below a value that is not set.
	UnsetParent
	// InValue means that it is in the text of a value, which tpl was given.
	InValue
	// Overrun means that the render has gone past a limit.
	Overrun
)

var (
	mistake     = regexp.MustCompile(`wrong number of args|is not a method but has arguments|can't give argument to non-function`)
	builtInRead = regexp.MustCompile(`^\$?\w*(?:\.\w+)*?\.(Values|Release|Chart|Capabilities|Template|Files)((?:\.\w+)+)`)
)

func (w *Workbench) failureOf(text string) *Failure {
	text = strings.TrimSpace(text)
	failure := &Failure{}
	isTemplate := map[string]*common.File{}
	for name := range w.files {
		isTemplate[name] = &common.File{}
	}
	if frames := framesOf(text, isTemplate); len(frames) > 0 {
		last := frames[len(frames)-1]
		failure.Template, failure.File, failure.Line = frames[0].template, last.template, last.line
	}
	switch unset := nilPointer.FindStringSubmatch(text); {
	case text == schemaRefusal || strings.HasPrefix(text, "execution error at"):
		failure.Kind = Refusal
	case tplText.MatchString(text):
		failure.Kind = InValue
	case mistake.MatchString(text), outOfScope.MatchString(text):
		failure.Kind = Mistake
	case undefinedHelper.MatchString(text):
		failure.Kind = UndefinedTemplate
	case unset != nil:
		failure.Kind, failure.Key = unsetParent(unset[1], unset[2])
	}
	return failure
}

// unsetParent takes an expression such as .Values.a.b, and the field of it that could not be read.
func unsetParent(expression, field string) (FailureKind, manifest.Path) {
	match := builtInRead.FindStringSubmatch(expression)
	if match == nil {
		return UnfitValue, nil
	}
	parent, _, _ := strings.Cut(match[2]+".", "."+field+".")
	switch {
	case parent == "": // the dot is not the top object there
		return Mistake, nil
	case match[1] == "Values":
		return UnsetParent, manifest.Field(strings.Split(parent, ".")[1:]...)
	}
	return UnfitValue, nil
}
