package gitops

import (
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A featureGate is one of a controller of Flux.
type featureGate struct {
	controller, name string
	// onSince is the first release 2.N of Flux, and 1.N of its kustomize-controller, in which it is on by default. Zero means none.
	onSince int
}

var (
	strictSubstitution    = featureGate{controller: "kustomize-controller", name: "StrictPostBuildSubstitutions", onSince: 9}
	disableDigestTracking = featureGate{controller: "helm-controller", name: "DisableChartDigestTracking"}
)

// A gateState is what the repository, or the running cluster, shows of a feature gate.
type gateState int

const (
	gateUnknown gateState = iota
	gateOff
	gateOn
)

func gateStateOf(isOn bool) gateState {
	if isOn {
		return gateOn
	}
	return gateOff
}

// gate reads the controller's Deployment, a FluxInstance, or the values of a chart that makes one of them.
func (e *expansion) gate(home string, g featureGate) gateState {
	deployments := slices.DeleteFunc(e.list(home, kube.Deployment, ""), func(o *manifest.Object) bool { return o.GetName() != g.controller })
	if running, _ := e.viewOf(home).Get(kube.Key(kube.Deployment, ownSource, g.controller)); running != nil && len(deployments) == 0 {
		deployments = append(deployments, running)
	}
	instances := e.list(home, schema.GroupKind{Group: operatorGroup, Kind: "FluxInstance"}, "")
	releases := e.list(home, kube.FluxRelease, ownSource)

	flag := regexp.MustCompile(`\b` + g.name + `=(\w+)`)
	var states []gateState
	for _, holder := range slices.Concat(deployments, instances, releases, e.list(home, kube.ConfigMap, ownSource)) {
		if field := holder.Find(nil, flag.MatchString); field != nil {
			isOn, _ := strconv.ParseBool(flag.FindStringSubmatch(holder.Text(field))[1]) // the controller would not start with another word
			states = append(states, gateStateOf(isOn))
		}
	}
	if len(states) == 0 {
		states = g.defaults(slices.Concat(deployments, instances, releases))
	}
	// A root that is not whole sees the controllers of several clusters.
	if states = slices.Compact(states); len(states) != 1 {
		return gateUnknown
	}
	return states[0]
}

// pinnedMinor matches the tag of a controller's image, and a version of Flux that names its minor release.
var pinnedMinor = regexp.MustCompile(`(?:-controller:v1|^[~v]?2)\.(\d+)(?:\.|$)`)

// defaults returns the state of a gate in each release that some objects install. A range such as 2.x may be any release.
func (g featureGate) defaults(holders []*manifest.Object) []gateState {
	var states []gateState
	for _, holder := range holders {
		versions := slices.Concat(holder.Texts("spec.template.spec.containers.*.image"),
			holder.Texts("spec.distribution.version"), holder.Texts("spec.values.instance.distribution.version"))
		for _, version := range versions {
			if match := pinnedMinor.FindStringSubmatch(version); match != nil {
				minor, _ := strconv.Atoi(match[1]) // the pattern has digits
				states = append(states, gateStateOf(g.onSince > 0 && minor >= g.onSince))
			} else if g.onSince == 0 {
				states = append(states, gateOff)
			}
		}
	}
	return states
}
