package helmfile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A Release is what helmfile passes to Helm.
type Release struct {
	// Name and Namespace are empty where they are not known.
	Name, Namespace           string
	CreateNamespace, SkipCRDs bool
	Values                    helm.Values
	// Environments are those that have it, of allEnvironments.
	Environments    []string
	allEnvironments int

	chart       chart
	kubeContext string
	apiVersions []string
	skipsSchema bool
	doubt       doubt
	// command shows its objects.
	command string
}

// Instance tells the release from those of its name in other environments and clusters.
func (r *Release) Instance() string { return r.Environments[0] + "@" + r.kubeContext }

func (r *Release) isAlike(other *Release) bool {
	return r.Name == other.Name && r.Namespace == other.Namespace && r.CreateNamespace == other.CreateNamespace &&
		r.chart.at == other.chart.at && r.chart.String() == other.chart.String() && r.doubt == other.doubt &&
		slices.EqualFunc(r.Values.Inline, other.Values.Inline, func(a, b helm.Inline) bool { return a.Name == b.Name && a.Text == b.Text }) &&
		slices.Equal(r.Values.Set, other.Values.Set) && slices.Equal(r.Values.SetString, other.Values.SetString) &&
		slices.Equal(r.Values.SetFile, other.Values.SetFile)
}

// A draft is a release on its way from the spec.
type draft struct {
	*state
	own  releaseSpec
	data *releaseData
	// gap is the doubt about this release alone.
	gap doubt
}

// releases returns those that the helmfile installs.
func (s *state) releases() []*Release {
	var drafts []*draft
	for _, spec := range s.spec.Releases {
		d := &draft{state: s}
		var defaults list[inheritSpec]
		for _, name := range s.spec.DefaultInherit {
			if !slices.ContainsFunc(spec.Inherit, func(own inheritSpec) bool { return own.Template.text() == name.text() }) {
				defaults = append(defaults, inheritSpec{Template: name})
			}
		}
		spec.Inherit = append(defaults, spec.Inherit...)
		d.own = d.withTemplates(spec, nil)
		d.name()
		drafts = append(drafts, d)
	}
	var releases []*Release
	for _, d := range drafts {
		if s.selects(d.data) && d.isInstalled() {
			d.judgeNeeds(drafts)
			if release := d.finish(); release != nil {
				releases = append(releases, release)
			}
		}
	}
	return releases
}

func (d *draft) refuse(at node, found finding.Finding) {
	d.fail(fault{Finding: found.InFile(d.at(at))}, &d.gap)
}

// withTemplates puts a release on top of the templates that it inherits. Those on the way to it are in chain.
func (d *draft) withTemplates(spec releaseSpec, chain []string) releaseSpec {
	var merged releaseSpec
	for _, inherit := range spec.Inherit {
		name := inherit.Template.text()
		inherited, isDefined := d.spec.Templates[name]
		switch {
		case name == "":
		case slices.Contains(chain, name):
			d.refuse(inherit.Template, rule.InvalidHelmfile.New("the template %s inherits itself", name).WithFix("take it out of inherit"))
		case !isDefined:
			d.refuse(inherit.Template, withLikely(rule.InvalidHelmfile.New("templates has no entry %s", name), name, slices.Collect(maps.Keys(d.spec.Templates))))
		default:
			inherited = d.withTemplates(inherited, append(slices.Clip(chain), name))
			merged = overlaid(merged, inherited.without(inherit.Except), appended)
		}
	}
	return overlaid(merged, spec, appended)
}

func withLikely(found finding.Finding, name string, known []string) finding.Finding {
	if likely, isNear := suggest.Closest(name, slices.Values(known)); isNear {
		return found.WithFix("did you mean %s?", likely)
	}
	return found.WithFix("add it, or take this line out")
}

func (s releaseSpec) without(keys []string) releaseSpec {
	for _, key := range keys {
		switch key {
		case "labels":
			s.Labels = nil
		case "values":
			s.Values = nil
		case "valuesTemplate":
			s.ValuesTemplate = nil
		case "secrets":
			s.Secrets = nil
		case "set":
			s.Set = nil
		case "setString":
			s.SetString = nil
		case "setTemplate":
			s.SetTemplate = nil
		}
	}
	return s
}

// expand returns the text of a field, which may be a template of the release.
func (d *draft) expand(n node) string { return d.expandText(n.text(), n) }

func (d *draft) expandText(text string, at node) string {
	rendered, own, failure := d.render(&manifest.File{Text: text}, d.scopeOf(d.data))
	if d.gap.add(own); failure != nil {
		failure.Location = d.at(at)
		d.fail(*failure, &d.gap)
		return standIn
	}
	return rendered.Text
}

// namePasses is how often helmfile fills in the fields of a release, which may refer to each other.
const namePasses = 6

// name works out what the templates of the release see of it.
func (d *draft) name() {
	labels := overlaid(d.own.Labels, d.spec.CommonLabels, replaced)
	fill := func(text func(node) string) *releaseData {
		data := &releaseData{KubeContext: d.kubeContextOf(d.own), Labels: map[string]string{}}
		data.Name, data.ChartVersion = strings.TrimSpace(text(d.own.Name)), strings.TrimSpace(text(d.own.Version))
		data.Namespace = strings.TrimSpace(text(cmp.Or(d.spec.Namespace, d.own.Namespace)))
		data.Chart = strings.TrimSpace(text(d.chartField()))
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			data.Labels[key] = text(labels[key])
		}
		return data
	}
	d.data = fill(node.text)
	for range namePasses {
		d.data = fill(d.expand)
	}
}

func (d *draft) chartField() node { return cmp.Or(d.spec.Chart, d.own.Chart, d.own.Directory) }

// isInstalled errs towards yes, with a doubt.
func (d *draft) isInstalled() bool {
	installed, condition := d.own.Installed.text(), d.own.Condition.text()
	if d.own.InstalledTemplate.isSet() {
		installed = d.expand(d.own.InstalledTemplate)
	}
	if d.own.ConditionTemplate.isSet() {
		condition = d.expand(d.own.ConditionTemplate)
	}
	switch {
	case isOff(installed), isOff(condition):
		return false
	case hasStandIn(installed + condition):
		d.gap.add(onBranch)
		return true
	case condition == "", word(condition) == "true":
		return true
	}
	d.gap.add(d.env.doubt)
	field, values := manifest.Field(strings.Split(condition, ".")...), d.env.merged()
	value, _ := field.In(values)
	_, hasParent := field.Parent().In(values)
	switch {
	case value == standIn:
		d.gap.add(onBranch)
		return true
	case field.LastKey() != "enabled":
		d.refuse(d.own.Condition, rule.InvalidHelmfile.New("a condition must end in .enabled").WithFix("name a value such as %s.enabled", field[0].Key))
	case !hasParent:
		found := rule.InvalidHelmfile.New("the condition reads the value %s, which is not set", field.Parent()).
			InFile(d.at(d.own.Condition)).WithFix("set %s in the environment's values", condition)
		d.report(fault{Finding: found, mayBeGiven: true}, d.gap)
	}
	return value == true
}

// judgeNeeds finds a need for a release that the helmfile does not have in any namespace.
func (d *draft) judgeNeeds(all []*draft) {
	var names []string
	for _, other := range all {
		names = append(names, other.data.Name)
	}
	for _, need := range d.own.Needs {
		name := path.Base(d.expand(need))
		if !slices.Contains(names, name) && !hasStandIn(name) && !slices.ContainsFunc(names, hasStandIn) {
			found := rule.InvalidHelmfile.New("the release %s needs %s, which this helmfile does not have", d.data.Name, name).InFile(d.at(need))
			d.report(fault{Finding: withLikely(found, name, names)}, d.gap)
		}
	}
}

// finish returns nil for a release that cannot be rendered, of which there is then a finding.
func (d *draft) finish() *Release {
	faults := len(d.faults)
	r := &Release{
		Name: d.data.Name, Namespace: d.data.Namespace, Environments: []string{d.environment}, command: d.command(d.environment),
		kubeContext:     d.data.KubeContext,
		CreateNamespace: !cmp.Or(d.own.CreateNamespace, d.spec.HelmDefaults.CreateNamespace).isFalse(),
		SkipCRDs:        d.spec.HelmDefaults.SkipCRDs.isTrue(),
		skipsSchema:     cmp.Or(d.own.SkipSchemaValidation, d.spec.HelmDefaults.SkipSchemaValidation).isTrue(),
	}
	if hasStandIn(r.Name) {
		r.Name = ""
		d.gap.add(onValue)
	} else if chartutil.ValidateReleaseName(r.Name) != nil {
		d.refuse(cmp.Or(d.own.Name, d.own.Chart), rule.InvalidHelmfile.New("Helm refuses %q as the name of a release", r.Name).
			WithFix(`give it a name of at most 53 lower-case letters, digits, "-" and "."`))
		r.Name = ""
	}
	if hasStandIn(r.Namespace) {
		r.Namespace = ""
		d.gap.add(onValue)
	}
	versions := d.own.APIVersions
	if len(versions) == 0 {
		versions = d.spec.APIVersions
	}
	for _, version := range versions {
		r.apiVersions = append(r.apiVersions, version.text())
	}
	r.Values, r.chart = d.values(), d.findChart()
	if len(d.faults) > faults && r.chart.isAbsent() {
		return nil
	}
	if d.isRewritten() {
		d.gap.add(onRewrite)
	}
	r.doubt = d.gap
	r.doubt.add(d.doubt)
	return r
}

// isRewritten reports whether helmfile changes the chart or its output, for which it runs other programs.
func (d *draft) isRewritten() bool {
	s := d.own
	return cmp.Or(s.PostRenderer, d.spec.HelmDefaults.PostRenderer, s.ForceNamespace).text() != "" ||
		len(s.Dependencies)+len(s.JSONPatches)+len(s.StrategicMergePatches)+len(s.Transformers) > 0
}

// hasHooks reports whether a program may run before the release is rendered, and write its files.
func (d *draft) hasHooks() bool { return len(d.own.Hooks)+len(d.spec.Hooks) > 0 }
