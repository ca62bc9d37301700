package diagnose

import (
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A need is an object that another one was seen to miss.
type need struct {
	rule *finding.Rule
	from *manifest.Object
	// field names it there. Without one, it is looked for.
	field manifest.Path
	to    manifest.Key
	// outcome follows the name of the object in need.
	outcome string
}

// absent follows a need to what should have met it. Where the object is unknown, what was seen counts.
func (q inquiry) absent(n need) verdict {
	if _, presence := q.Observed.Get(n.to); presence == cluster.Present || cluster.InEveryNamespace(n.to) && n.to.GroupKind == kube.ServiceAccount && !q.isOver(moment, created(n.from)) {
		return starting("%s has come since it was missed, and the next try is due", n.to)
	}
	if n.field == nil {
		n.field = n.from.Find(manifest.Field("spec"), func(text string) bool { return text == n.to.Name })
	}
	found := n.rule.At(n.from, n.field, "%s %s: %s %q does not exist", n.from, n.outcome, n.to.Kind, n.to.Name).As(finding.Error).WithFix("create a %s named %q", n.to.Kind, n.to.Name)
	if n.to.Namespace != "" {
		found.Fix += " in the namespace " + n.to.Namespace
	}
	for _, maker := range q.makersOf(n) {
		switch v := q.follow(maker); {
		case v.isFailing():
			return v.amend(func(below finding.Finding) finding.Finding {
				below.Chain = slices.Concat([]finding.Link{{Object: manifest.Ref{Kind: n.to.Kind, Namespace: n.to.Namespace, Name: n.to.Name}, Message: "does not exist, and is to come from " + maker.String()}}, below.Chain)
				return below
			})
		case v.state == finding.Starting, !q.isOver(moment, created(maker)):
			return starting("%s is to create %s", maker, n.to)
		case !q.cameFrom(maker.Key()):
			found = found.WithRelated(simulate.Where(maker), "%s may be meant to create it, and shows no fault", maker)
		}
	}
	if helm.RunsAt(n.from, helmrelease.HookPreInstall) && n.to.Namespace != "" {
		found.Rule = checks.HookOutOfOrder.Name
		found.Message += "; this is a pre-install hook, and Helm creates the chart's other objects only after it has finished"
		found = found.WithFix("make the %s a hook of the same event, with a lower helm.sh/hook-weight", n.to.Kind)
	} else if likely, isNear := suggest.Closest(n.to.Name, manifest.Names(q.list(n.to.GroupKind, n.to.Namespace))); isNear {
		found = found.WithFix("did you mean %s? Otherwise %s", likely, found.Fix)
	}
	return becauseOf(n.to.String(), found)
}

// makersOf returns what shows signs of creating an object, the surest first.
func (q inquiry) makersOf(n need) []*manifest.Object {
	if n.to.GroupKind != kube.Secret && n.to.GroupKind != kube.ConfigMap {
		return nil
	}
	if provider := simulate.ProviderOn(q.Observed, n.to); provider != nil {
		return []*manifest.Object{provider}
	}
	simulated := q.simulated()
	resource, _ := q.Server.Resource(n.to.GroupKind)
	var makers []*manifest.Object
	for _, kind := range []schema.GroupKind{kube.Job, kube.Deployment, kube.StatefulSet} {
		for _, object := range q.list(kind, n.to.Namespace) {
			w := simulated.WorkloadOf(object)
			if w == nil || object.Key() == n.from.Key() || sourceField(object, n.to) != nil {
				continue
			}
			// A Job may lack the very right that it needs, and an operator names what it makes in its code.
			isNamed := mentions(object, n.to.Name)
			mayCreate := func() bool {
				return simulated.AccessOf(w.Account()).Allows("create", resource.GroupResource, n.to.Namespace, "")
			}
			if isNamed && (kind == kube.Job || mayCreate()) {
				makers = slices.Insert(makers, 0, object)
			} else if kind == kube.Job && n.to.GroupKind == kube.Secret && mayCreate() {
				makers = append(makers, object)
			}
		}
	}
	if owner, isOwned := q.ownerOf(n.from); isOwned && strings.Contains(owner.Group, ".") && !q.cameFrom(owner) {
		if object, _ := q.Observed.Get(owner); object != nil {
			makers = append(makers, object)
		}
	}
	return makers
}

// sourceField returns where a workload mounts an object or takes variables from it, or nil.
func sourceField(workload *manifest.Object, key manifest.Key) manifest.Path {
	for field, value := range workload.Leaves(podSpecIn(workload)) {
		if parent := field.Parent().LastKey(); value == key.Name && (field.LastKey() == "secretName" || strings.HasSuffix(parent, "Ref") || parent == "configMap" || parent == "secret") {
			return field
		}
	}
	return nil
}

// mentions reports whether a name is a word in the commands, arguments or variables of a workload.
func mentions(workload *manifest.Object, name string) bool {
	return settingWith(workload, podSpecIn(workload), name) != nil
}

// settingWith returns the first command, argument or variable below a field that has a word.
func settingWith(object *manifest.Object, below manifest.Path, word string) manifest.Path {
	if below == nil {
		return nil
	}
	for field, value := range object.Leaves(below) {
		if text, isText := value.(string); isText && slices.Contains([]string{"command", "args", "value"}, field.LastKey()) && hasWord(text, word) {
			return field
		}
	}
	return nil
}

func hasWord(text, word string) bool {
	isInWord := func(at int) bool {
		return at >= 0 && at < len(text) && (text[at] == '-' || text[at] == '_' || 'a' <= text[at]|0x20 && text[at]|0x20 <= 'z' || '0' <= text[at] && text[at] <= '9')
	}
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		if from += at; !isInWord(from-1) && !isInWord(from+len(word)) {
			return true
		}
	}
	return false
}
