package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// An Outcome is what a fault does to an object. It follows the object's name in a sentence.
type Outcome string

// The outcomes that several rules share.
const (
	IsRefused        Outcome = "is refused"
	CannotCreatePods Outcome = "cannot create pods"
	CannotStart      Outcome = "cannot start"
)

// WaitsIn returns the outcome for a container that waits for something which never comes.
func WaitsIn(container string) Outcome {
	return Outcome(fmt.Sprintf("waits without end in its container %q", container))
}

// RefusalOf returns the outcome of a refusal at admission, for a workload or a Pod.
func RefusalOf(object *manifest.Object) Outcome {
	if object == nil || object.GroupKind() == kube.Pod {
		return IsRefused
	}
	return CannotCreatePods
}

// An Absence is an object that is referred to and is not there.
type Absence struct {
	manifest.Key
	// Lookalike is the name of the object that was probably meant, if any.
	Lookalike string
	// Elsewhere is another namespace that has an object of this name, if any.
	Elsewhere string
	// MayExist means that the install does not have it, and that the cluster cannot be seen.
	MayExist bool
}

// Missing words a reference to an object that is not there. The rule is that of the kind of reference.
func Missing(r *finding.Rule, at finding.Site, outcome Outcome, absent Absence) finding.Finding {
	state := "does not exist"
	switch {
	case absent.MayExist && absent.Elsewhere != "":
		state = fmt.Sprintf("is in the namespace %s, and not in %s", absent.Elsewhere, absent.Namespace)
	case absent.MayExist:
		state = "is not in the install"
	}
	fix := fmt.Sprintf("create the %s %q", absent.Kind, absent.Name)
	if absent.Namespace != "" {
		fix += " in the namespace " + absent.Namespace
	}
	if absent.Lookalike != "" {
		fix = fmt.Sprintf("did you mean %s? Otherwise %s", absent.Lookalike, fix)
	} else if absent.Elsewhere != "" {
		fix = fmt.Sprintf("did you mean the one in %s? Otherwise %s", absent.Elsewhere, fix)
	}
	found := r.On(at, "%s %s: %s %q %s", at.Owner(), outcome, absent.Kind, absent.Name, state).WithFix("%s", fix)
	if absent.MayExist {
		found = found.As(finding.Warning)
	}
	return missing(found, absent.Key)
}

// OtherKind words a reference that has the name of an object, and not its kind.
func OtherKind(r *finding.Rule, at finding.Site, outcome Outcome, named manifest.Key, kind schema.GroupKind) finding.Finding {
	found := r.On(at, "%s %s: it names the %s %q, and what has that name is of the kind %s",
		at.Owner(), outcome, named.Kind, named.Name, kind.Kind)
	return missing(found.WithFix("refer to the kind %s", kind.Kind), named)
}

func missing(found finding.Finding, key manifest.Key) finding.Finding {
	found.MissesTarget = true
	return found.For(finding.Target{Object: key})
}

// NeedsMissing words a dependency or a source of a Flux or Argo CD object that is not there.
func NeedsMissing(r *finding.Rule, at finding.Site, absent Absence) finding.Finding {
	fix := "create it, or correct the name"
	if absent.Lookalike != "" {
		fix = "did you mean " + absent.Lookalike + "?"
	}
	return missing(r.On(at, "%s waits for %s, which does not exist", at, absent.Key).WithFix("%s", fix), absent.Key)
}

// KeyMissing words a key that a ConfigMap or a Secret lacks. The source has no name if it is not known.
func KeyMissing(at finding.Site, source manifest.Key, key string, has []string) finding.Finding {
	holder := "a Secret or ConfigMap that it mounts"
	if source.Name != "" {
		holder = source.String()
	}
	found := MissingKey.On(at, "%s %s: %s has no key %q", at.Owner(), CannotStart, holder, key)
	return WithKeyFix(found, key, has).For(finding.Target{Object: source, Name: key})
}

// WithKeyFix says what to do about a key that is not among those that an object has.
func WithKeyFix(found finding.Finding, key string, has []string) finding.Finding {
	if likely, isNear := suggest.Closest(key, slices.Values(has)); isNear {
		return found.WithFix("did you mean %s?", likely).ReplacingIf(suggest.IsCertainName(key, likely, slices.Values(has)), key, likely)
	}
	return found.WithFix("name a key that it has, or add %q to it", key)
}

// HookTooEarly words a Helm hook whose pods need an object that Helm creates after the hook.
func HookTooEarly(at finding.Site, needed manifest.Key) finding.Finding {
	return HookOutOfOrder.On(at, "the hook %s cannot run: Helm creates its %s %q only after this hook has finished", at.Owner(), needed.Kind, needed.Name).
		WithFix("make the %s a hook of the same event, with a lower helm.sh/hook-weight", needed.Kind)
}

// Cycle words objects that wait for each other. The names are those of all members, starting with that of the site.
func Cycle(at finding.Site, names []string) finding.Finding {
	const longest = 8
	way := append(slices.Clone(names[:min(len(names), longest)]), names[0])
	if len(names) > longest {
		way = slices.Insert(way, longest, fmt.Sprint(len(names)-longest, " more"))
	}
	return DependencyCycle.On(at, "%s never becomes ready: it waits for itself, in the cycle %s", at.Owner(), strings.Join(way, " → ")).
		WithFix("remove one of these dependencies").
		For(finding.Target{Name: strings.Join(slices.Sorted(slices.Values(names)), " ")})
}

// KindMissing words a kind for which the cluster has no CRD. The subject is the start of the sentence, with its verb.
func KindMissing(at finding.Site, subject, kind, group string) finding.Finding {
	missing := fmt.Sprintf("the kind %s in %s", kind, cmp.Or(group, "any group"))
	if kind == "" {
		missing = cmp.Or(group, "a kind that it asks for")
	}
	return MissingCRD.On(at, "%s: no CRD serves %s", subject, missing).
		WithFix("install the CRD first, or the operator that brings it; or turn off what needs it").
		For(finding.Target{Name: cmp.Or(group, kind)})
}

// DownloadFails is only a warning, since the cluster may reach what this machine does not.
func DownloadFails(remote fmt.Stringer, cause error) finding.Finding {
	return SourceUnavailable.New("%s cannot be fetched, and was not checked: %s", remote, finding.Brief(cause.Error())).
		As(finding.Warning).
		WithFix("correct the address or the version, or log in with helm, docker or git")
}
