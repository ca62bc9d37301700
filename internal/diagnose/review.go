package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/toolerror"
)

// Exhibits are what someone has picked to show of a cluster.
type Exhibits struct {
	Objects []*manifest.Object
	// AreAll means that a program has collected them, so that none is suspect for being there.
	AreAll bool
	// Logs are of no known pod, and Complaints are errors of tools.
	Logs, Complaints []cluster.Log
}

// Review diagnoses what a bug report shows.
func Review(ctx context.Context, exhibits Exhibits, options Options) finding.Result {
	d := New(options, "")
	// A report seldom shows a CRD, so the objects tell which custom kinds there are.
	d.kinds.Get(true, func() (kinds []schema.GroupKind) {
		for _, object := range exhibits.Objects {
			if !d.isBuiltIn(object) && !slices.Contains(kinds, object.GroupKind()) {
				kinds = append(kinds, object.GroupKind())
			}
		}
		return kinds
	})
	q := inquiry{Doctor: d, ctx: ctx, isAsked: !exhibits.AreAll}
	subjects := slices.DeleteFunc(slices.Clone(exhibits.Objects), func(object *manifest.Object) bool {
		return !q.showsState(object) || len(exhibits.Objects) > 1 && q.isSpokenFor(object)
	})
	verdicts := each(subjects, q.examine)
	nobody := container{pod: d.podOf(manifest.Sketch(kube.Key(kube.Pod, "", "")))}
	lone := each(exhibits.Logs, func(text cluster.Log) verdict { return q.loneLog(nobody, q.readLog("", text, true)) })
	complaints := each(exhibits.Complaints, func(text cluster.Log) verdict { return q.complaint(nobody, text) })
	result := d.conclude(subjects, slices.Concat(verdicts, lone, complaints))
	for i, found := range result.Findings {
		if found.Object.Name == "" {
			result.Findings[i].Object = manifest.Ref{}
		}
		result.Findings[i].Chain = slices.DeleteFunc(found.Chain, func(link finding.Link) bool { return link.Object.Name == "" })
	}
	return result
}

// showsState tells an object that was seen on a cluster from one that was only written, or named.
func (q inquiry) showsState(object *manifest.Object) bool {
	status := object.Block(manifest.Field("status"))
	if len(status) > 0 || object.GetUID() != "" || object.GetDeletionTimestamp() != nil {
		return true
	}
	return object.GroupKind() == kube.Pod && slices.ContainsFunc(q.podOf(object).containers(), func(c container) bool { return q.log(c, false).isKnown || q.log(c, true).isKnown })
}

func (q inquiry) isSpokenFor(object *manifest.Object) bool {
	for range 2 {
		key, isOwned := q.ownerOf(object)
		if object = q.get(key.GroupKind, key.Namespace, key.Name); !isOwned || object == nil || !slices.Contains(podOwnerKinds, key.GroupKind) {
			return false
		}
		if q.showsState(object) {
			return true
		}
	}
	return false
}

// loneLog explains a log of which the pod's state is not known.
func (q inquiry) loneLog(c container, log runLog) verdict {
	clue, hasClue := log.Cause()
	// A program that opens its port has got over what came before.
	if listeners := log.Listeners(); len(listeners) > 0 && listeners[len(listeners)-1].Line > clue.Line && clue.Fault != logs.Forbidden {
		hasClue = false
	}
	if !hasClue {
		for _, p := range c.probes() {
			if v := q.probeIsBroken(c, p, log).or(func() verdict { return q.probeMisses(c, p, log) }); !v.isSilent() {
				return v.doubted("the state of the pod is not shown")
			}
		}
		return toolFault(c.owner, log.lastWords().Text).seenIn(log.lastWords())
	}
	return q.reconcilerErrors(c, log).or(func() verdict {
		v := q.explain(c, clue, log).seenIn(log.quote(clue.Entry))
		// Programs that run well log these too.
		if isCommon := slices.Contains([]logs.Fault{logs.Refused, logs.TimedOut, logs.NoSuchFile, logs.Untrusted}, clue.Fault); clue.Level <= logs.Warning || isCommon && clue.Level < logs.Fatal {
			return v.doubted("nothing shows that the program has stopped for this")
		}
		return v
	}).or(func() verdict {
		if clue.Level < logs.Error {
			return verdict{}
		}
		found := c.at(ContainerCrashes, nil, "%s stops with: %s", c, summaryOf(clue)).WithFix("mend what that line names")
		if clue.Level < logs.Fatal || clue.Fault == logs.Aftermath {
			found = c.at(CauseUnknown, nil, "%s logs an error, and Berth cannot tell what is behind it: %s", c, summaryOf(clue)).
				WithFix("see the log from its start, with %s, and what %s shows", c.logCommand("--previous"), kubectl("describe", c.object))
		}
		return becauseOf(found.Message, log.quote(clue.Entry).backs(found))
	})
}

var failedHook = regexp.MustCompile(`job (?:(\S+) )?failed|resource Job/\S*?([\w.-]+) not ready`)

// complaint explains the error of a tool.
func (q inquiry) complaint(c container, text cluster.Log) verdict {
	seen := evidence{finding.Evidence{Source: finding.FromTool, Text: q.mask("", text.Text)}, text.At}
	install := manifest.Sketch(manifest.Key{})
	install.SetKind("install")
	switch clue := logs.Read(seen.Text); clue.Fault {
	case logs.WebhookFails:
		return q.webhookDown(install, clue.Name, seen.Text).seenIn(seen)
	case logs.Forbidden, logs.Escalation:
		c.pod = q.podOf(install)
		return q.explain(c, clue, runLog{}).seenIn(seen)
	default:
	}
	return toolFault(nil, seen.Text).seenIn(seen).or(func() verdict {
		found := CauseUnknown.New("the tool fails, and Berth cannot tell why: %s", finding.Brief(seen.Text)).WithFix("run it again with its debug flag, and see what `kubectl get pods,events -n NAMESPACE` shows")
		if match := failedHook.FindStringSubmatch(seen.Text); match != nil {
			job := cmp.Or(match[1]+match[2], "NAME")
			found.Message = "a Job that the install waits for has not succeeded; only its log and its events can tell why"
			found = found.WithFix("see what %s and %s show", kubectl("logs", manifest.Sketch(kube.Key(kube.Job, "NAMESPACE", job))), kubectl("describe", manifest.Sketch(kube.Key(kube.Job, "NAMESPACE", job))))
		} else if strings.Contains(seen.Text, "timed out waiting") || strings.Contains(seen.Text, "deadline exceeded") {
			found.Message = "the tool has given up waiting for something to become ready, and does not say for what"
			found = found.WithFix("see what `kubectl get pods,events -n NAMESPACE` shows, and `kubectl describe` and `kubectl logs` of each pod that is not ready")
		}
		return becauseOf(found.Message, seen.backs(found))
	})
}

// toolFault explains an error about something that could not be applied. It is silent about any other.
func toolFault(reporter *manifest.Object, text string) verdict {
	var v verdict
	for _, found := range toolerror.Explain(text) {
		if reporter != nil && reporter.GetName() != "" {
			found.Message = fmt.Sprintf("%s reports: %s", reporter, found.Message)
			if found.Object.Kind == "" {
				found = found.About(reporter, nil)
			}
		}
		v = v.and(becauseOf(found.Message, found))
	}
	return v
}
