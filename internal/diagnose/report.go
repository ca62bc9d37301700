package diagnose

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/diagnose/toolerror"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A Report is what a bug report or a dump shows of a cluster.
type Report struct {
	Objects []*manifest.Object
	// LoneLogs are of no known pod or workload.
	LoneLogs, ToolErrors []cluster.Log
}

// Review diagnoses a report. A tool's error or a log is evidence in its own right.
func Review(ctx context.Context, report Report, options Options) finding.Result {
	d := New(options, "")
	d.kinds.Get(true, func() []schema.GroupKind { return d.customKindsAmong(report.Objects) }) // a report seldom shows a CRD
	e := d.examiner(ctx)

	var subjects []subject
	for _, object := range report.Objects {
		subjects = append(subjects, e.subjectsIn(object, len(report.Objects) == 1)...)
	}
	for i, text := range report.LoneLogs {
		subjects = append(subjects, subject{Node: e.newNode(graph.ID{Aspect: fmt.Sprint("log ", i)}, func(e examiner) graph.Result {
			return e.loneLog(unknownProgram("the program"), e.readLog("", text))
		})})
	}
	for i, text := range report.ToolErrors {
		subjects = append(subjects, subject{Node: e.newNode(graph.ID{Aspect: fmt.Sprint("error ", i)}, func(e examiner) graph.Result {
			return e.toolError(text)
		})})
	}
	result := d.conclude(examineAll(ctx, subjects), subjects)
	for i, found := range result.Findings {
		result.Findings[i] = withoutNameless(found)
	}
	return result
}

// subjectsIn returns what there is to examine of one object: its state, unless its workload speaks for it, and a log of its own.
func (e examiner) subjectsIn(object *manifest.Object, isAlone bool) []subject {
	var subjects []subject
	log := subject{e.logAspect(object), object.Ref()}
	if e.showsState(object) && (isAlone || !slices.ContainsFunc(e.controllersOf(object), e.showsState)) {
		subjects, log.ref = append(subjects, subject{e.nodeOf(object), object.Ref()}), manifest.Ref{}
	}
	if len(e.loggedProgramsOf(object)) > 0 {
		subjects = append(subjects, log)
	}
	return subjects
}

func (d *Diagnoser) customKindsAmong(objects []*manifest.Object) []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, object := range objects {
		if !d.isBuiltIn(object) && !slices.Contains(kinds, object.GroupKind()) {
			kinds = append(kinds, object.GroupKind())
		}
	}
	return kinds
}

// withoutNameless leaves out the objects that a report shows without their name.
func withoutNameless(found finding.Finding) finding.Finding {
	if found.Object.Name == "" {
		found.Object = manifest.Ref{}
	}
	found.Chain = where(found.Chain, func(link finding.Link) bool { return link.Object.Name != "" })
	return found
}

// showsState tells an object that was seen on a cluster from one that was only written, or named.
func (d *Diagnoser) showsState(object *manifest.Object) bool {
	if len(object.Block(manifest.Field("status"))) > 0 || object.GetUID() != "" || isBeingDeleted(object) {
		return true
	}
	return object.GroupKind() == kube.Pod && slices.ContainsFunc(d.podOf(object).containers(), func(c container) bool { return d.hasLog(c.program) })
}

func (d *Diagnoser) hasLog(p program) bool {
	_, hasCurrent := d.Observed.Log(p.run(false))
	_, hasPrevious := d.Observed.Log(p.run(true))
	return hasCurrent || hasPrevious
}

// toolError explains the error of an installer.
func (e examiner) toolError(text cluster.Log) graph.Result {
	seen := newQuote(finding.FromTool, e.mask("", text.Text))
	seen.at = text.At
	clue := logs.Entry{Message: seen.Text}.Clue()
	if clue.Said.Is(message.Harmless) {
		return graph.Result{}
	}
	result := blame(toolerror.SwallowedFlag(text.Arguments)...).Or(func() graph.Result { return toolFault(nil, clue.Said, "") })
	result = result.Or(func() graph.Result { return blame(toolerror.ExplainClient(clue.Said)...) })
	result = result.WithOwn(func(found finding.Finding) finding.Finding { return toolerror.WithReusedValues(found, text.Arguments) })
	install, said := finding.Site{Name: "the install"}, clue.Said
	switch known := blameKnown(install, said); {
	case !known.IsSilent():
		result = known
	case said.Is(message.WebhookCallFailed):
		result = e.webhookDown(install, said)
	case !result.IsSilent():
	case said.Is(message.Forbidden, message.Escalation):
		result = e.explain(unknownProgram("the installer"), clue, runLog{})
	case said.NamesCause() && !message.Says(seen.Text, message.InstallerGaveUp) && !kube.IsLoopback(said.Host):
		result = e.explain(unknownProgram("the program"), clue, runLog{})
	}
	result = result.Or(func() graph.Result { return blame(unexplainedToolError(seen.Text)) })
	return result.WithOwn(seen.support).WithOwn(identifiedBy(clue.Said))
}

func unexplainedToolError(text string) finding.Finding {
	const listing = "`kubectl get pods,events -n NAMESPACE`"
	switch said, _ := message.Find(text, message.HookJobFailed, message.InstallerGaveUp); said.Kind {
	case message.HookJobFailed:
		job := kube.Key(kube.Job, "NAMESPACE", said.Name)
		return rule.CauseUnknown.New("a Job that the install waits for has not succeeded; only its log and its events can tell why").
			WithFix("see what %s and %s show", kubectl("logs", job), kubectl("describe", job)).
			For(finding.Target{Name: string(said.Kind)})
	case message.InstallerGaveUp:
		return rule.CauseUnknown.New("the tool has given up waiting for something to become ready, and does not say for what").
			WithFix("see what %s shows, and `kubectl describe` and `kubectl logs` of each pod that is not ready", listing).
			For(finding.Target{Name: string(said.Kind)})
	default:
		if likely, isGuessed := guessFrom(text); isGuessed {
			return rule.ProbableCause.New("the tool fails, probably because %s: %s", likely.cause, finding.Brief(text)).WithFix("%s", likely.fix)
		}
		return rule.CauseUnknown.New("the tool fails, and Berth cannot tell why: %s", finding.Brief(text)).
			WithFix("run it again with its debug flag, and see what %s shows", listing)
	}
}
