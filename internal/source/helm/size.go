package helm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// sizeFindings reports a release whose record is too large.
func (r *release) sizeFindings(manifests []string) []finding.Finding {
	size, fits := recordSize(&helmrelease.Release{Name: r.name, Chart: r.chart, Config: r.config, Manifest: strings.Join(manifests, "\n---\n")})
	if fits {
		return nil
	}
	// The exact size varies with the times of the chart's files.
	mebibytes := math.Ceil(10*float64(size)/corev1.MaxSecretSize) / 10
	found := rule.ReleaseTooLarge.New("Helm's record of this release takes %.1f MiB, and the Secret that holds it may have 1 MiB", mebibytes).
		InFile(manifest.Location{File: r.path}).
		WithFix("list the files that no template needs in .helmignore, or move large CRDs to a subchart or a release of their own")
	if largest := largestFile(r.chart); largest != nil {
		found = found.WithRelated(manifest.Location{File: r.files[largest]().Name}, "the largest file has %d bytes", len(largest.Data))
	}
	return []finding.Finding{found}
}

// recordSize encodes a release as Helm's storage does. Helm's level of
// compression is slow, so it is used only where a faster one is not enough.
func recordSize(record *helmrelease.Release) (size int, fits bool) {
	data, err := json.Marshal(record)
	if err != nil || base64.StdEncoding.EncodedLen(len(data)) < corev1.MaxSecretSize {
		return 0, true
	}
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		var compressed bytes.Buffer
		// Nothing here can fail: the level is valid, and the writer is memory.
		writer, _ := gzip.NewWriterLevel(&compressed, level)
		_, _ = writer.Write(data)
		_ = writer.Close()
		if size = base64.StdEncoding.EncodedLen(compressed.Len()); size <= corev1.MaxSecretSize {
			return size, true
		}
	}
	return size, false
}

func largestFile(c *chart.Chart) *common.File {
	files := slices.Concat(c.Files, c.Templates)
	if len(files) == 0 {
		return nil
	}
	return slices.MaxFunc(files, func(a, b *common.File) int { return cmp.Compare(len(a.Data), len(b.Data)) })
}
