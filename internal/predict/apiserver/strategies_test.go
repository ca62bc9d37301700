package apiserver

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
)

// Upstream gives every stored kind a list type, and its client a scheme with all of them.
func TestEveryStoredKindIsJudged(t *testing.T) {
	notStored := []string{"ComponentStatus"}
	judged := 0
	for gvk := range clientscheme.Scheme.AllKnownTypes() {
		object, _ := clientscheme.Scheme.New(gvk)
		_, hasMetadata := object.(metav1.Object)
		if !hasMetadata || !clientscheme.Scheme.Recognizes(gvk.GroupVersion().WithKind(gvk.Kind+"List")) || slices.Contains(notStored, gvk.Kind) {
			continue
		}
		api, isKnown := lifetime.Lookup(gvk)
		switch {
		case !isKnown && len(lifetime.Versions(gvk.Kind)) == 0:
			t.Errorf("%s is not in the table of lifetimes", gvk)
		case isKnown && api.Until == 0:
			judged++
			endpoint := newBuiltIn(api, Newest)
			if endpoint == nil {
				t.Errorf("%s has no strategy", gvk)
				continue
			}
			empty := &manifest.Object{}
			empty.SetGroupVersionKind(gvk)
			if verdict := submit(endpoint, Request{Object: empty, Modes: allModes}); len(verdict.Faults) == 0 {
				t.Errorf("an empty %s is accepted", gvk)
			}
		}
	}
	if judged < 60 {
		t.Errorf("only %d APIs were looked at", judged)
	}
}
