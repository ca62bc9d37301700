package apiserver

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube/lifetime"
)

// randomContent mostly fits a Go type, and now and then does not.
func randomContent(random *rand.Rand, goType reflect.Type) any {
	odd := []any{nil, "", "10Mi", "YQ==", "2024-01-02T03:04:05Z", true, int64(80), int64(1) << 40, 1.5, []any{}, []any{int64(1)}, content{}, content{"a": "b"}}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if random.IntN(25) == 0 || layoutOf(goType).decodesItself {
		return odd[random.IntN(len(odd))]
	}
	switch goType.Kind() {
	case reflect.Struct:
		fields, members := content{}, layoutOf(goType).members
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if random.IntN(len(members)) < 2 {
				fields[name] = randomContent(random, goType.FieldByIndex(members[name].index).Type)
			}
		}
		return fields
	case reflect.Slice:
		return []any{randomContent(random, goType.Elem())}
	case reflect.Map:
		return content{"a": randomContent(random, goType.Elem()), "b": randomContent(random, goType.Elem())}
	case reflect.String:
		return "text"
	case reflect.Bool:
		return true
	default:
		return int64(3)
	}
}

func TestTheDirectWayAgreesWithTheDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, kind := range []string{"Pod.v1.", "Service.v1.", "Secret.v1.", "StatefulSet.v1.apps", "CronJob.v1.batch", "ClusterRole.v1.rbac.authorization.k8s.io"} {
		gvk, _ := schema.ParseKindArg(kind)
		api, _ := lifetime.Lookup(*gvk)
		endpoint, _ := newBuiltIn(api, OldestExact).(builtIn)
		filled := 0
		for range 2000 {
			sent, _ := randomContent(random, endpoint.goType).(content)
			got := endpoint.direct(sent)
			if got == nil {
				continue
			}
			filled++
			want, err := endpoint.typed(sent)
			if faults := endpoint.screen(sent, 0); err != nil || len(faults) > 0 || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s %v: got %v, want %v; %v, %v", kind, sent, got, want, err, faults)
			}
		}
		if filled < 500 {
			t.Errorf("%s: only %d objects took the direct way", kind, filled)
		}
	}
}
