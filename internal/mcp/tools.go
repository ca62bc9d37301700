package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rendered"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/why"
)

type checkInput struct {
	Input
	Base string `json:"base,omitempty" jsonschema:"a git revision or a folder; only what is new since then is reported"`
}

func (s *server) check(ctx context.Context, in checkInput) (Answer, error) {
	options, err := s.options(ctx, in.Input, in.Base)
	if err != nil {
		return Answer{}, err
	}
	result, err := check.Run(ctx, options)
	redact.From(ctx).AddNamespacesOf(options.Cluster, result)
	return answerOf(result), err
}

type whyInput struct {
	Paging
	Objects       []string `json:"objects,omitempty" jsonschema:"objects to start from, as KIND/NAME; by default all in the namespace"`
	Namespace     string   `json:"namespace,omitempty" jsonschema:"by default that of the kubeconfig context"`
	AllNamespaces bool     `json:"allNamespaces,omitempty"`
	Selector      string   `json:"selector,omitempty" jsonschema:"label selector"`
	Release       string   `json:"release,omitempty" jsonschema:"name of a release of Helm or Berth on the cluster"`
	From          string   `json:"from,omitempty" jsonschema:"path of a bug report, a dump or a snapshot to read in place of the cluster"`
	Text          string   `json:"text,omitempty" jsonschema:"output of kubectl get, describe or logs, or the error of a tool, to read in place of the cluster"`
}

func (s *server) why(ctx context.Context, in whyInput) (Answer, error) {
	selector, selectorErr := labels.Parse(in.Selector)
	targets, err := why.ParseTargets(in.Objects)
	if err = cmp.Or(err, selectorErr); err != nil {
		return Answer{}, err
	}
	scope := why.Scope{Namespace: in.Namespace, Targets: targets, Selector: selector, Release: in.Release, Gathers: true}
	if in.From == "" && in.Text == "" {
		return s.whyOnCluster(ctx, scope, in.AllNamespaces)
	}
	if in.From != "" && in.Text != "" {
		return Answer{}, errors.New("give from or text, not both")
	} else if in.From != "" {
		if err := s.admit(in.From); err != nil {
			return Answer{}, err
		}
	}
	read, err := dump.Read(cmp.Or(in.From, "-"), strings.NewReader(in.Text))
	if err != nil {
		return Answer{}, err
	}
	result, err := why.FromFiles(ctx, read, scope)
	return answerOf(result), err
}

func (s *server) whyOnCluster(ctx context.Context, scope why.Scope, isEverywhere bool) (Answer, error) {
	if s.Connect == nil {
		return Answer{}, fmt.Errorf("%w; or give the output of kubectl as text", errNoCluster)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	connected, namespace, err := s.Connect(ctx)
	if err != nil {
		return Answer{}, err
	}
	if scope.Namespace = cmp.Or(scope.Namespace, namespace); isEverywhere {
		scope.Namespace = ""
	}
	result, err := connected.Diagnose(ctx, scope)
	err = cmp.Or(err, connected.Gaps().Err)
	redact.From(ctx).AddNamespacesOf(connected.Cluster, result)
	return answerOf(result), err
}

type renderInput struct {
	Input
	OnlyClusters []string `json:"onlyClusters,omitempty" jsonschema:"names of clusters; * matches any text"`
	OnlyInstalls []string `json:"onlyInstalls,omitempty" jsonschema:"names or paths of installs, such as web or HelmRelease/shop/web"`
	OnlyObjects  []string `json:"onlyObjects,omitempty" jsonschema:"KIND, KIND/NAME or KIND/NAMESPACE/NAME"`
}

func (in renderInput) selection() rendered.Selection {
	return rendered.Selection{Clusters: in.OnlyClusters, Installs: in.OnlyInstalls, Objects: in.OnlyObjects}
}

func (s *server) render(ctx context.Context, in renderInput) (Answer, error) {
	options, err := s.options(ctx, in.Input, "")
	if err != nil {
		return Answer{}, err
	}
	installs, result, err := check.Render(ctx, options, in.selection())
	answer, objects, incomplete := answerOf(result), 0, 0
	for _, install := range installs {
		if objects += len(install.Objects); install.Incomplete {
			incomplete++
		}
		for _, object := range install.Objects {
			text := string(rendered.YAML(redact.From(ctx).Manifest(object)))
			answer.Objects = append(answer.Objects, inParts(Object{Object: object.Ref(), Places: []rendered.Place{install.Place}}, text)...)
		}
	}
	if answer.Summary = "Rendered " + finding.Plural(objects, "object") + "."; incomplete > 0 {
		answer.Summary += " " + finding.Plural(incomplete, "install") + " could not be rendered in full."
	}
	return answer, err
}

type diffInput struct {
	renderInput
	Base string `json:"base" jsonschema:"the git revision or the folder to compare with, such as HEAD"`
}

func (s *server) diff(ctx context.Context, in diffInput) (Answer, error) {
	options, err := s.options(ctx, in.Input, cmp.Or(in.Base, "HEAD"))
	if err != nil {
		return Answer{}, err
	}
	diff, err := check.Diff(ctx, options, in.selection())
	answer := answerOf(finding.Result{Findings: diff.Findings})
	answer.Summary = report.DiffVerdict(diff)
	for _, change := range diff.Changes {
		var lines []string
		for _, field := range change.Fields {
			lines = append(append(lines, "@@ "+field.Path), field.Lines...)
		}
		if !change.IsNoise() {
			object := Object{Object: change.Object, Action: change.Action, Places: change.Places, Restarts: change.Restarts}
			answer.Objects = append(answer.Objects, inParts(object, strings.Join(lines, "\n"))...)
		}
	}
	return answer, err
}

type explainInput struct {
	Paging
	Rule string `json:"rule,omitempty" jsonschema:"the rule of a finding"`
}

func (*server) explain(_ context.Context, in explainInput) (Answer, error) {
	if in.Rule == "" {
		answer := Answer{Summary: "Berth has " + finding.Plural(len(rule.All()), "rule") + "."}
		for _, r := range rule.All() {
			answer.Rules = append(answer.Rules, Rule{Name: r.Name, Severity: r.Severity, Summary: r.Summary})
		}
		return answer, nil
	}
	r, err := rule.Lookup(in.Rule)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Summary: r.Summary, Rules: []Rule{{Name: r.Name, Severity: r.Severity, Summary: r.Summary, Manual: rule.Explain(r)}}}, nil
}
