package live

import (
	"bytes"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
)

// A log is read from its end. The server counts its limit from the first of those lines, so a smaller one would lose the last.
const (
	tailLines    = 500
	longestTail  = 1 << 20
	longestFetch = 16 << 20
)

// Log implements cluster.Observed.
func (c *Cluster) Log(run cluster.Run) (cluster.Log, bool) {
	options := &corev1.PodLogOptions{Container: run.Container, Previous: run.IsPrevious, Timestamps: true, TailLines: new(int64(tailLines)), LimitBytes: new(int64(longestFetch))}
	stream, err := c.client.CoreV1().Pods(run.Source.Namespace).GetLogs(run.Source.Name, options).Stream(c.ctx)
	var text []byte
	if err == nil {
		defer stream.Close()
		text, err = io.ReadAll(io.LimitReader(stream, longestFetch))
	}
	switch {
	case apierrors.IsBadRequest(err), apierrors.IsNotFound(err):
		return cluster.Log{}, false // that run has not started, or is gone
	case err != nil:
		c.failed("read logs", err)
		return cluster.Log{}, false
	}
	if excess := len(text) - longestTail; excess > 0 {
		_, text, _ = bytes.Cut(text[excess:], []byte("\n"))
	}
	log := cluster.Log{Text: string(text)}
	return log, !message.Says(log.Text, message.LogUnavailable)
}
