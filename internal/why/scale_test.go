package why

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
)

// describedPod is what "kubectl describe" prints of a pod that crashes, and "kubectl logs" of it. It calls the Service of the next.
const describedPod = `$ kubectl describe service app%[1]d -n shop
Name:              app%[1]d
Namespace:         shop
Selector:          app=app%[1]d
Type:              ClusterIP
Port:              http  80/TCP
TargetPort:        8080/TCP
$ kubectl describe pod app%[1]d-77cdd678df-bm4z2 -n shop
Name:             app%[1]d-77cdd678df-bm4z2
Namespace:        shop
Node:             node-%[2]d/10.200.0.1
Labels:           app=app%[1]d
Status:           Running
Controlled By:  ReplicaSet/app%[1]d-77cdd678df
Containers:
  app:
    Image:          app:1
    State:          Waiting
      Reason:       %[3]s
    Ready:          False
    Restart Count:  4
    Environment:
      PASSWORD:  <set to the key 'password' in secret 'auth%[1]d'>  Optional: false
Events:
  Type     Reason     Age                 From               Message
  ----     ------     ----                ----               -------
  Warning  Failed     10m (x12 over 12m)  kubelet            %[4]s
$ kubectl logs app%[1]d-77cdd678df-bm4z2 -n shop
level=fatal msg="dial tcp app%[5]d:80: connect: connection refused"
`

// describedPods shows some pods in rows of a length. The last of each row misses a Secret, and each of the others cannot reach the next.
func describedPods(pods, rowLength int) string {
	var text strings.Builder
	for i := range pods {
		reason, event := "CrashLoopBackOff", "Back-off restarting failed container"
		if i%rowLength == rowLength-1 {
			reason, event = "CreateContainerConfigError", fmt.Sprintf(`Error: secret "auth%d" not found`, i)
		}
		fmt.Fprintf(&text, describedPod, i, i%50, reason, event, i+1)
	}
	return text.String()
}

func TestEachRowOfCallersHasOneCause(t *testing.T) {
	result, err := FromFiles(t.Context(), collect(describedPods(30, 10)), Scope{Selector: labels.Everything()})
	if err != nil {
		t.Fatal(err)
	}
	var missed []string
	for _, found := range result.Findings {
		missed = append(missed, fmt.Sprint(found.Rule, " ", found.Target.Object.Name, " ", len(found.Affects)))
	}
	// Each affects ten pods and their Services.
	want := []string{"missing-pod-source auth9 20", "missing-pod-source auth19 20", "missing-pod-source auth29 20"}
	if diff := cmp.Diff(want, missed); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestACancelEndsTheDiagnosis(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := FromFiles(ctx, collect(describedPods(30, 10)), Scope{Selector: labels.Everything()})
	if !errors.Is(err, context.Canceled) || len(result.Findings) > 0 {
		t.Errorf("got %d findings, and the error %v", len(result.Findings), err)
	}
}

// BenchmarkDescribedPods reports how much longer 5,000 pods take than 500. That is 10 if time grows linearly.
func BenchmarkDescribedPods(b *testing.B) {
	for _, shape := range []struct {
		name      string
		rowLength func(pods int) int
	}{
		{"a cause for each", func(int) int { return 1 }},
		{"rows of ten", func(int) int { return 10 }},
		{"one row", func(pods int) int { return pods }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			took := map[int]time.Duration{}
			for b.Loop() {
				for _, pods := range []int{500, 5000} {
					read, start := collect(describedPods(pods, shape.rowLength(pods))), time.Now()
					if _, err := FromFiles(b.Context(), read, Scope{Selector: labels.Everything()}); err != nil {
						b.Fatal(err)
					}
					took[pods] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[5000])/float64(took[500]), "5000/500")
		})
	}
}
