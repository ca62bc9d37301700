package record

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// The files in testdata are what released formats have stored. They are never rewritten.
func TestReadsFormat1(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	secret := &corev1.Secret{}
	if err := yaml.UnmarshalStrict(data, secret); err != nil {
		t.Fatal(err)
	}
	revision := revisionIn(secret)
	if diff := cmp.Diff(sampleRevision(), revision); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	content, err := contentIn([]*corev1.Secret{secret})
	if diff := cmp.Diff(sampleContent(), content, cmpopts.IgnoreUnexported(manifest.Object{})); err != nil || diff != "" {
		t.Errorf("%v, -want +got:\n%s", err, diff)
	}
	if want := secretName(revision, 0); secret.Name != want || secret.Type != SecretType || secret.Labels[partLabel] != "0" {
		t.Errorf("%s would not be found as %s", secret.Name, want)
	}
}

func TestRefusesALaterFormat(t *testing.T) {
	revision := revisionIn(&corev1.Secret{Data: map[string][]byte{revisionKey: []byte(`{"format": 99, "revision": "a new type"}`)}})
	if revision.Status != Unreadable || !errors.Is(revision.Err, ErrLaterFormat) || !strings.Contains(revision.Description, "upgrade it") {
		t.Errorf("got %+v", revision)
	}
}

func TestADamagedRevisionKeepsItsNumberAndGivesTheWayOut(t *testing.T) {
	for _, head := range []string{"", "{oops", "null", "{}", `{"format": 1, "revision": 8, "parts": 1, "status": "failed"}`} {
		secrets, err := pack(sampleRevision(), sampleContent())
		if err != nil {
			t.Fatal(err)
		}
		secrets[0].Data[revisionKey] = []byte(head)
		revision := revisionIn(secrets[0])
		const wayOut = "kubectl delete secret -n edge -l berth.dev/release=shop,berth.dev/revision=7"
		if revision.Number != 7 || !errors.Is(revision.Err, ErrDamaged) || !strings.HasSuffix(revision.Description, wayOut) {
			t.Errorf("%q gives %+v", head, revision)
		}
	}
}

func sampleRevision() *Revision {
	return &Revision{
		Format: 1, Release: Release{"edge", "shop"}, Number: 7, Status: Failed, Description: "upgrade: interrupted", Source: "shop-1.2.0",
		Started: time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC), Digest: "sha256:00", HookHasRun: true,
		Stale: []manifest.Ref{{APIVersion: "v1", Kind: "ConfigMap", Namespace: "edge", Name: "old"}}, Parts: 1,
	}
}

func sampleContent() Content {
	object := func(kind string) []*manifest.Object {
		sample := manifest.Sketch(kube.Key(schema.GroupKind{Kind: kind}, "edge", "shop"))
		sample.SetGeneration(1 << 60)
		return []*manifest.Object{{Unstructured: sample.Unstructured}}
	}
	return Content{Objects: object("Service"), Hooks: object("Pod")}
}
