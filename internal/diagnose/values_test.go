package diagnose

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
)

// ValuesOf implements cluster.Releases.
func (c fakeCluster) ValuesOf(release cluster.Release) *cluster.Values {
	if c.values == nil {
		return nil
	}
	return &cluster.Values{Release: release, Revision: 2, Deployed: now, Items: c.values}
}

// giveValues makes the Deployment web that of a Helm release.
func (c *fakeCluster) giveValues(values ...cluster.Value) {
	c.values = values
	c.set.Get(kube.Key(kube.Deployment, namespace, "web")).
		SetAnnotations(map[string]string{"meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": namespace})
}

func TestAFindingLeadsToItsValue(t *testing.T) {
	const (
		badDuration = `level=fatal msg="not a valid duration string: \"30days\""`
		forbidden   = `level=fatal msg="pods is forbidden: User \"system:serviceaccount:shop:default\" ` +
			`cannot list resource \"pods\" in API group \"\" at the cluster scope"`
	)
	keeping := withMain(func(c *corev1.Container) { c.Args = []string{"--keep-for=30days"} })
	replicas := cluster.Value{Key: "replicas", Text: "2"}

	for name, test := range map[string]struct {
		app    *app
		values []cluster.Value
		want   string
	}{
		"a text that the log, an argument and the values have": {
			newApp("web", crashing(badDuration), keeping),
			[]cluster.Value{replicas, {Key: "store.retention", Text: "30days"}}, "store.retention",
		},
		"that comes before another that has changed": {
			newApp("web", crashing(badDuration), keeping),
			[]cluster.Value{{Key: "theme", Text: "dark", IsChanged: true}, {Key: "store.retention", Text: "30days"}}, "store.retention",
		},
		"a switch that turns off what is missing": {
			newApp("web", crashing(forbidden)),
			[]cluster.Value{replicas, {Key: "rbac.create", Text: "false", IsOff: true}}, "rbac.create",
		},
		"an empty value that the error speaks of": {
			newApp("web", crashing("fatal: the administrator password is not specified")),
			[]cluster.Value{replicas, {Key: "login.administratorPassword", IsOff: true}}, "login.administratorPassword",
		},
		"no switch that only shares a word with the error": {
			newApp("web", crashing("fatal: the exporter has no plan")),
			[]cluster.Value{{Key: "node-exporter.enabled", Text: "false", IsOff: true}}, "",
		},
		"the only change, where nothing links a value": {
			newApp("web", crashing("panic: no plan")),
			[]cluster.Value{replicas, {Key: "mode", Text: "lean", IsChanged: true}}, "mode",
		},
		"the list that holds all changes": {
			newApp("web", crashing("panic: no plan")),
			[]cluster.Value{{Key: "extra[0]", Text: "-x", IsChanged: true}, {Key: "extra[1]", Text: "-y", IsChanged: true}}, "extra",
		},
		"a map that has become null": {
			newApp("web", crashing("panic: no plan")),
			[]cluster.Value{{Key: "tuning", IsChanged: true, IsOff: true}, {Key: "tuning.depth", IsChanged: true}}, "tuning",
		},
		"none, where nothing has changed and nothing fits": {newApp("web", crashing("panic: no plan")), []cluster.Value{replicas}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := newFakeCluster([]*app{test.app})
			c.giveValues(test.values...)
			if findings := c.diagnose(t).Findings; len(findings) != 1 || findings[0].ValuesKey != test.want {
				t.Errorf("want one finding with the key %q, got %+v", test.want, findings)
			}
		})
	}
}

func TestAValueThatNothingElseShowsIsNotPrinted(t *testing.T) {
	c := newFakeCluster([]*app{newApp("web", crashing("fatal: SIGNING_STOCK is too short"), withVariable("SIGNING_STOCK", ""))})
	c.giveValues(cluster.Value{Key: "env.SIGNING_STOCK", Text: "Zq81xLmNpq"})
	if found := c.diagnose(t).Findings[0]; found.ValuesKey != "env.SIGNING_STOCK" || strings.Contains(found.Fix, "Zq81") {
		t.Errorf("got %+v", found)
	}
}
