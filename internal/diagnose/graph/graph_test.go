package graph

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

var (
	broken  = &finding.Rule{Name: "broken", Severity: finding.Error}
	crashes = &finding.Rule{Name: "crashes", Severity: finding.Error, IsSymptom: true}
	open    = &finding.Rule{Name: "open", Severity: finding.Warning, IsSymptom: true}
	cycle   = &finding.Rule{Name: "cycle", Severity: finding.Error}
)

// A fixture has nodes by their names. Each fails for its causes, and for all that it needs.
type fixture struct {
	nodes    map[string]spec
	examined atomic.Int64
}

type spec struct {
	causes   []finding.Finding
	needs    []string
	relation Relation
	doubts   bool
	// prefersConfirmed drops a cycle if another dependency fails, as the examiner of a log does.
	prefersConfirmed bool
}

func seen(rule *finding.Rule, target string) []finding.Finding {
	found := rule.New("%s", target).For(finding.Target{Name: target})
	found.Basis = finding.Seen
	return []finding.Finding{found}
}

func (f *fixture) node(name string) Node {
	return Node{ID{Aspect: name}, func(v *Visit) Result {
		f.examined.Add(1)
		runtime.Gosched()
		own := f.nodes[name]
		var dependencies []Dependency
		for _, needed := range own.needs {
			dependencies = append(dependencies, Dependency{f.node(needed), own.relation, finding.Site{Name: name}})
		}
		results := v.FollowAll(dependencies)
		if i := slices.IndexFunc(results, Result.IsConfirmed); own.prefersConfirmed && i >= 0 {
			results = results[i : i+1]
		}
		result := Healthy("").And(Because(own.causes...)).And(All(results))
		if own.doubts {
			result = result.Doubted("it works")
		}
		return result.Via(manifest.Ref{Name: name}, "fails")
	}}
}

// diagnose returns each finding as "severity message: chain, for subjects", and then the states.
func (f *fixture) diagnose(ctx context.Context, names ...string) []string {
	var nodes []Node
	var subjects []Subject
	for _, name := range names {
		nodes = append(nodes, f.node(name))
		subjects = append(subjects, Subject{ID{Aspect: name}, manifest.Ref{Name: name}})
	}
	result := Examine(ctx, nodes).Conclude(subjects, func(sites []finding.Site) finding.Finding {
		var members []string
		for _, site := range sites {
			members = append(members, site.Name)
		}
		return seen(cycle, "cycle "+strings.Join(slices.Compact(members), ""))[0]
	})
	var lines, states []string
	for _, found := range result.Findings {
		var chain, affects string
		for _, link := range found.Chain {
			chain += link.Object.Name
		}
		for _, ref := range found.Affects {
			affects += ref.Name
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s, for %s", found.Severity, found.Message, chain, affects))
	}
	for _, subject := range result.Subjects {
		states = append(states, string(subject.State))
	}
	return append(lines, strings.Join(states, " "))
}

func TestConclusions(t *testing.T) {
	at := func(minute int, causes []finding.Finding) []finding.Finding {
		causes[0].Since = time.Date(2026, time.March, 1, 0, minute, 0, 0, time.UTC)
		return causes
	}
	for name, test := range map[string]struct {
		nodes    map[string]spec
		subjects string
		want     []string
	}{
		"the cause of more subjects comes before that of a longer chain": {
			map[string]spec{
				"a": {needs: []string{"b"}}, "b": {needs: []string{"c"}}, "c": {causes: seen(broken, "deep")},
				"x": {causes: seen(broken, "db")}, "y": {causes: seen(broken, "db")},
			},
			"axy", []string{"error db: x, for xy", "error deep: abc, for a", "failing failing failing"},
		},
		"a named cause comes before a symptom, and the earlier before the later": {
			map[string]spec{
				"a": {causes: at(1, seen(crashes, "crash"))}, "b": {causes: at(3, seen(broken, "late"))}, "c": {causes: at(2, seen(broken, "early"))},
			},
			"abc", []string{"error early: c, for c", "error late: b, for b", "error crash: a, for a", "failing failing failing"},
		},
		"what explains no symptom comes last": {
			map[string]spec{"a": {causes: []finding.Finding{broken.New("odd")}}, "b": {causes: seen(open, "stuck")}},
			"ab", []string{"warning stuck: b, for b", "error odd: a, for a", "failing unknown"},
		},
		"a doubt holds for the subject that has it": {
			map[string]spec{"a": {needs: []string{"c"}, doubts: true}, "b": {needs: []string{"c"}}, "c": {causes: seen(broken, "db")}},
			"ab", []string{"error db: bc, for ab", "unknown failing"},
		},
		"a cause that only a doubt leads to is a warning": {
			map[string]spec{"a": {needs: []string{"b"}, doubts: true}, "b": {causes: seen(broken, "db")}},
			"a", []string{"warning db: ab, for a", "unknown"},
		},
		"a cycle is one finding": {
			map[string]spec{
				"a": {needs: []string{"b"}, relation: WaitsFor}, "b": {needs: []string{"a"}, relation: WaitsFor}, "c": {needs: []string{"b"}},
			},
			"abc", []string{"error cycle ab: cba, for abc", "failing failing failing"},
		},
		"a cycle is found from one of its members": {
			map[string]spec{"a": {needs: []string{"b"}, relation: Calls}, "b": {needs: []string{"a"}, relation: Calls}},
			"a", []string{"error cycle ab: a, for a", "failing"},
		},
		"two cycles through one node are not printed as one": {
			map[string]spec{
				"a": {needs: []string{"b", "c"}, relation: Calls},
				"b": {needs: []string{"a"}, relation: Calls}, "c": {needs: []string{"a"}, relation: Calls},
			},
			"a", []string{"error cycle ab: a, for a", "failing"},
		},
		"a cycle of guesses is none": {
			map[string]spec{"a": {needs: []string{"b"}, relation: Owns}, "b": {needs: []string{"a"}, causes: seen(broken, "secret")}},
			"a", []string{"error secret: ab, for a", "failing"},
		},
		"a cycle that one member fails outside of is none": {
			map[string]spec{
				"a": {needs: []string{"b", "c"}, relation: Calls, prefersConfirmed: true}, "b": {needs: []string{"a"}, relation: Calls},
				"c": {causes: seen(broken, "db")},
			},
			"ab", []string{"error db: bac, for ab", "failing failing"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fixture{nodes: test.nodes}
			if diff := cmp.Diff(test.want, f.diagnose(t.Context(), strings.Split(test.subjects, "")...)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestEachNodeIsExaminedOnceAndEveryRunAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	for range 100 {
		nodes := map[string]spec{}
		for i := range 12 {
			next := spec{relation: Relation(random.IntN(int(Owns) + 1)), doubts: random.IntN(8) == 0, prefersConfirmed: random.IntN(2) == 0}
			for range random.IntN(4) {
				next.needs = append(next.needs, fmt.Sprint(random.IntN(12), " "))
			}
			if random.IntN(5) == 0 {
				next.causes = seen(broken, fmt.Sprint(random.IntN(3)))
			}
			nodes[fmt.Sprint(i, " ")] = next
		}
		var first []string
		subjects := slices.Sorted(maps.Keys(nodes))[:1+random.IntN(len(nodes))]
		for run := range 5 {
			f := &fixture{nodes: nodes}
			got := f.diagnose(t.Context(), subjects...)
			if run == 0 {
				first = got
			}
			if diff := cmp.Diff(first, got); diff != "" || f.examined.Load() > int64(len(nodes)) {
				t.Fatalf("%d examinations of %v:\n%s", f.examined.Load(), nodes, diff)
			}
		}
	}
}

func TestOnlyWhatASubjectLeadsToIsExamined(t *testing.T) {
	f := &fixture{nodes: map[string]spec{"a": {needs: []string{"b"}}, "c": {needs: []string{"a"}}}}
	if got := f.diagnose(t.Context(), "a"); f.examined.Load() != 2 || got[0] != "healthy" {
		t.Errorf("%d examinations give %q", f.examined.Load(), got)
	}
}

func TestNothingIsExaminedAfterACancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := &fixture{}
	if got := f.diagnose(ctx, "a"); f.examined.Load() != 0 || got[0] != "unknown" {
		t.Errorf("%d examinations give %q", f.examined.Load(), got)
	}
}
