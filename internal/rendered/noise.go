package rendered

import (
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Noise is a sort of field that changes along with others, and that is counted and not shown.
type Noise string

// The sorts of noise.
const (
	VersionLabels Noise = "version labels"
	// Checksums are not shown for a second reason: that of a Secret lets a reader test guesses of its values.
	Checksums    Noise = "checksums"
	Descriptions Noise = "descriptions in CRDs"
)

var (
	versionKeys = []string{"helm.sh/chart", "app.kubernetes.io/version", "chart", "controller-gen.kubebuilder.io/version"}
	checksumKey = regexp.MustCompile(`(?i)checksum|hash|sha(?:1|256)`)
	checksum    = regexp.MustCompile(`^[[:xdigit:]]{32,}$`)
)

// noiseIn tells the noise among all differences of an object. It returns "" for what is to be shown.
func noiseIn(object *manifest.Object, all []difference) func(difference) Noise {
	isVersion := func(d difference) bool { return d.isInMetadata() && slices.Contains(versionKeys, d.path.LastKey()) }
	versions := slices.DeleteFunc(slices.Clone(all), func(d difference) bool { return !isVersion(d) })
	return func(d difference) Noise {
		before, wasText := d.before.(string)
		after, isText := d.after.(string)
		// Many charts repeat their version under a key of their own.
		isCopy := func(version difference) bool { return version.before == before && version.after == after }
		switch {
		case object.GroupKind() == kube.CRD && d.path.LastKey() == "description" && (wasText || isText):
			return Descriptions
		case !d.isInMetadata():
		case wasText && isText && slices.ContainsFunc(versions, isCopy):
			return VersionLabels
		case isChecksum(d.path.LastKey(), before) || isChecksum(d.path.LastKey(), after):
			return Checksums
		}
		return ""
	}
}

func isChecksum(key, value string) bool {
	return checksumKey.MatchString(key) && checksum.MatchString(value)
}

// isInMetadata reports whether a field is a label or an annotation, of the object or of a template in it.
func (d difference) isInMetadata() bool {
	block := d.path.Parent()
	return (block.LastKey() == "labels" || block.LastKey() == "annotations") && block.Parent().LastKey() != "selector"
}

// withoutChecksums hides those in an added object or block.
func withoutChecksums(content any, mask string) {
	switch content := content.(type) {
	case map[string]any:
		annotations, _ := content["annotations"].(map[string]any)
		for key, value := range annotations {
			if text, _ := value.(string); isChecksum(key, text) {
				annotations[key] = mask
			}
		}
		for _, value := range content {
			withoutChecksums(value, mask)
		}
	case []any:
		for _, item := range content {
			withoutChecksums(item, mask)
		}
	}
}
