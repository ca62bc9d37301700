package why

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

var (
	documentStart = regexp.MustCompile("(?m)^[ >-]*(?:---|```|apiVersion:)")
	secretKind    = regexp.MustCompile(`(?m)^[ >\t-]*kind: Secret\b`)
)

// learnSecrets tells the context's redactor of the secrets in some files.
// It reads the text of Secrets too, since one that is damaged has not become an object.
func learnSecrets(ctx context.Context, files []*manifest.File, captures []*paste.Capture) {
	redactor := redact.From(ctx)
	for _, capture := range captures {
		redactor.AddObjects(slices.Concat(capture.Objects, capture.Written)...)
	}
	for _, file := range files {
		if !strings.Contains(file.Text, "kind: Secret") {
			continue
		}
		redactor.Add(func(secrets *redact.Secrets) {
			for _, document := range documentStart.Split(file.Text, -1) {
				if secretKind.MatchString(document) {
					secrets.AddBrokenSecret(document)
				}
			}
		})
	}
}
