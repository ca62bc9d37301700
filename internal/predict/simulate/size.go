package simulate

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

const (
	// requestLimit is fixed in the API server. etcdLimit is the default of etcd's --max-request-bytes.
	requestLimit = 3 << 20
	etcdLimit    = 3 << 19
)

// mayBeTooLarge spares most objects an encoding. Annotations count twice in the copy.
func mayBeTooLarge(object *manifest.Object) bool {
	return 2*mostBytesOf(object.Object) >= validation.TotalAnnotationSizeLimitB
}

func (s *Cluster) sizeFindings(objects []*manifest.Object) []finding.Finding {
	var findings []finding.Finding
	for _, object := range objects {
		data, err := json.Marshal(object.Object)
		if err != nil || s.refused[object] {
			continue
		}
		switch size := len(data); {
		case size > requestLimit:
			findings = append(findings, tooLarge(object, size, requestLimit, "the API server takes"))
		case size > etcdLimit:
			findings = append(findings, tooLarge(object, size, etcdLimit, "etcd by default stores").As(finding.Warning))
		case s.KeepsCopy:
			findings = append(findings, s.copyFindings(object, size)...)
		}
	}
	return findings
}

// mostBytesOf bounds the JSON of some content, in which a byte may take six.
func mostBytesOf(content any) int {
	size := 32
	switch content := content.(type) {
	case string:
		size += 6 * len(content)
	case []any:
		for _, item := range content {
			size += mostBytesOf(item)
		}
	case map[string]any:
		for key, value := range content {
			size += 6*len(key) + mostBytesOf(value)
		}
	}
	return size
}

func tooLarge(object *manifest.Object, size, limit int, who string) finding.Finding {
	return rule.ObjectTooLarge.At(object, nameField, "%s has %d bytes, and %s up to %d", object, size, who, limit).
		WithFix("split it; for a CRD, drop the descriptions or the versions that are no longer needed")
}

func (s *Cluster) copyFindings(object *manifest.Object, size int) []finding.Finding {
	annotations := object.GetAnnotations()
	size += len(corev1.LastAppliedConfigAnnotation) + len("\n")
	for key, value := range annotations {
		if key == corev1.LastAppliedConfigAnnotation {
			size -= len(value) // a dump's old copy is replaced
		} else {
			size += len(key) + len(value)
		}
	}
	if size <= validation.TotalAnnotationSizeLimitB || s.RunsWaves && (HasSyncOption(object, "ServerSideApply=true") || HasSyncOption(object, "Replace=true")) {
		return nil
	}
	found := rule.TooLargeForApply.At(object, nameField, "%s is refused: %s copies it into an annotation of %d bytes, and annotations may have %d",
		object, s.Name, size, validation.TotalAnnotationSizeLimitB).
		WithFix("use kubectl apply --server-side")
	if s.RunsWaves {
		found = found.WithFix("set the sync option ServerSideApply=true")
	}
	if s.RunsWaves && s.env.Peers == nil {
		found = found.As(finding.Warning) // the Application may have the option, and is not known here
	}
	return []finding.Finding{s.OfInstaller(found)}
}
