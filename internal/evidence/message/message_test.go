package message

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachWordingReadsItsSamples(t *testing.T) {
	for _, row := range table().all {
		t.Run(string(row.Kind), func(t *testing.T) {
			if len(row.Samples) == 0 || row.CounterSample == "" {
				t.Fatalf("%s needs a sample and a counter-sample", row.Pattern)
			}
			if _, isFound := first(row.CounterSample, []*wording{row}); isFound {
				t.Errorf("%s matches its counter-sample", row.Pattern)
			}
			for _, want := range row.Samples {
				want.Kind, want.Speaker = row.Kind, row.Implies.Speaker
				got, _ := first(want.Text, []*wording{row})
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
				if parsed := Parse(want.Text); !row.IsPart && parsed != want {
					t.Errorf("an earlier wording, of the kind %s, takes %q", parsed.Kind, want.Text)
				}
			}
		})
	}
}

func TestEachGroupIsADetail(t *testing.T) {
	for _, row := range table().all {
		for _, name := range row.expression.SubexpNames() {
			if name == "" {
				continue
			}
			if _, isDetail := reflect.TypeFor[Message]().FieldByName(strings.ToUpper(name[:1]) + name[1:]); !isDetail {
				t.Errorf("%s has the group %s", row.Pattern, name)
			}
		}
	}
}

func TestTheFilesAndTheCodeAgree(t *testing.T) {
	var declared []Kind
	for _, source := range []string{"kind.go", "kind_installers.go", "kind_programs.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if literal, isLiteral := node.(*ast.BasicLit); isLiteral && literal.Value != `""` {
				name, _ := strconv.Unquote(literal.Value) // the parser has taken it
				declared = append(declared, Kind(name))
			}
		}
	}
	slices.Sort(declared)
	if diff := cmp.Diff(declared, slices.Sorted(maps.Keys(table().byKind))); diff != "" {
		t.Errorf("kinds (-in the code +in the wordings):\n%s", diff)
	}
	if names, _ := fs.Glob(files, "wordings/*"); len(names) != len(speakers) {
		t.Errorf("the files are %v, and the speakers %v", names, speakers)
	}
}

func TestARefusalReadsTheSameFromEverySource(t *testing.T) {
	const refusal = `pods "web-" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found`
	want := Message{Kind: NotFound, Speaker: APIServer, Resource: "serviceaccount", Namespace: "shop", Name: "runner"}
	for _, text := range []string{
		refusal,
		"Error creating: " + refusal,
		`Error from server (Forbidden): error when creating "pod.yaml": ` + refusal,
		`{"msg":"create","error":` + strconv.Quote(refusal) + "}",
		"Error: UPGRADE FAILED: " + strings.ReplaceAll(refusal, `"runner"`, "“runner”"),
	} {
		if got := Parse(text).Identity(); got != want {
			t.Errorf("%s\ngot %+v", text, got)
		}
	}
}

func TestFindTriesTheKindsInTheOrderGiven(t *testing.T) {
	const text = "failed to authorize: failed to fetch anonymous token: i/o timeout"
	if got, _ := Find(text, TokenServerUnreachable, PullDenied); got.Kind != TokenServerUnreachable {
		t.Errorf("got %s", got.Kind)
	}
	if got, _ := Find(text, PullDenied, TokenServerUnreachable); got.Kind != PullDenied {
		t.Errorf("got %s", got.Kind)
	}
}

func TestInvalidObjects(t *testing.T) {
	for text, want := range map[string][]InvalidObject{
		"The Service \"web\" is invalid: \n* spec.ports[0].port: Invalid value: 0: must be positive\n* spec.ports[1].name: Required value": {
			{"Service", "web", []FieldError{{"spec.ports[0].port", "Invalid value", "0", "must be positive"}, {"spec.ports[1].name", Required, "", ""}}},
		},
		`Deployment.apps "a" is invalid: spec.selector: Invalid value: v1.LabelSelector{MatchLabels:nil}: field is immutable` +
			` && cannot patch "b" with kind Job: Job.batch "b" is invalid: [spec.x: Too long: at most 3]`: {
			{"Deployment", "a", []FieldError{{"spec.selector", "Invalid value", "", "field is immutable"}}},
			{"Job", "b", []FieldError{{"spec.x", TooLong, "", "at most 3"}}},
		},
		"Pod \"a\" is invalid: [spec.x[0].name: Not found: \"data\", spec.y: Required value\n* another error": {
			{"Pod", "a", []FieldError{{"spec.x[0].name", NotFoundInObject, `"data"`, ""}, {"spec.y", Required, "", ""}}},
		},
		`the Token "a" is invalid: it has expired`: nil,
	} {
		if diff := cmp.Diff(want, InvalidObjects(text)); diff != "" {
			t.Errorf("%s\n%s", text, diff)
		}
	}
}

func TestFilterFailures(t *testing.T) {
	for text, want := range map[string][]Message{
		"0/5 nodes are available: 2 Insufficient cpu, 3 node(s) had untolerated taint {team: a, b}. preemption: 0/5 nodes are available: 5 no.": {
			{Kind: InsufficientResource, Resource: "cpu", Count: 2}, {Kind: TaintNotTolerated, Key: "team", Value: "a, b", Count: 3},
		},
		"0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. preemption: no": {{Kind: ClaimUnbound}},
		"0/1 nodes are available: 1 node(s) were too warm.":                                         {{Text: "node(s) were too warm", Count: 1}},
	} {
		var got []Message
		for _, failure := range FilterFailures(text) {
			failure.Speaker = ""
			got = append(got, failure.Identity())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", text, diff)
		}
	}
}

func TestJoinedErrorsComeApart(t *testing.T) {
	for joined, want := range map[string][]string{
		"sync users: create user: the password is too short\nsync roles: not found":                          {"the password is too short", "sync roles: not found"},
		"2 errors occurred:\n\t* bucket: its name is taken already\n\t* queue: the region does not exist\n":  {"its name is taken already", "the region does not exist"},
		`apply: [get zone: no zone has that name, save: spec.ttl: Invalid value: 0: must be 1, 2 or 3]`:      {"no zone has that name", "spec.ttl: Invalid value: 0: must be 1, 2 or 3"},
		`POST /users returned 400: {"error":{"message":"email: not an address"}}`:                            {"email: not an address"},
		"sync users: no more\nUnexpected answer\nGot 400 from POST /a\n" + `{"message":"the name is short"}`: {"sync users: no more", "the name is short"},
	} {
		var got []string
		for _, part := range Split(joined) {
			got = append(got, Innermost(part))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", joined, diff)
		}
	}
}

// FuzzParse also holds that the literals of a wording rule out no text that its pattern matches.
func FuzzParse(f *testing.F) {
	for _, row := range table().all {
		f.Add(row.Samples[0].Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Parse(text)
		InvalidObjects(text)
		FilterFailures(text)
		for _, part := range Split(text) {
			Innermost(part)
		}
		isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
		for _, row := range table().all {
			if isASCII && row.expression.MatchString(text) && !row.mayMatch(strings.ToLower(text)) {
				t.Errorf("the literals %q rule out a match of %s", row.literals, row.Pattern)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		for _, speaker := range speakers {
			if _, err := load(speaker); err != nil {
				b.Fatal(err)
			}
		}
	}
}
