package kustomize

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/redact"
)

// learnSecrets tells the context's redactor of what goes into the Secrets of a build, which an error may quote.
func (t *tree) learnSecrets(ctx context.Context) {
	redactor := redact.From(ctx)
	t.read.LearnSecrets(ctx)
	for _, l := range t.layers {
		for _, generator := range l.SecretGenerator {
			redactor.Add(t.readGenerator(l, generator.KvPairSources))
		}
		for _, p := range l.patches {
			switch {
			case p.partial.GetKind() == "Secret":
				redactor.AddObjects(&p.partial)
			case p.target != nil && p.target.Kind == "Secret":
				redactor.Add(func(secrets *redact.Secrets) { addOperations(secrets, p.operations) })
			}
		}
	}
}

// addOperations adds the values that a JSON patch writes into a Secret.
func addOperations(secrets *redact.Secrets, operations []any) {
	for _, item := range operations {
		operation, _ := item.(map[string]any)
		pointer, _ := operation["path"].(string)
		if !strings.HasPrefix(pointer, "/metadata") {
			secrets.AddValues(map[string]any{filepath.Base(pointer): operation["value"]})
		}
	}
}

// readGenerator reads the files of a secretGenerator now, since they may be gone when the report is written.
func (t *tree) readGenerator(l *layer, sources types.KvPairSources) func(*redact.Secrets) {
	read := func(path string) string {
		if path == "" || !t.Bounds.Holds(l.resolve(path)) || !isRegular(l.resolve(path)) {
			return ""
		}
		data, _ := disk.Read(l.resolve(path)) // the build reports a file that cannot be read
		return string(data)
	}
	pairs := append([]string{}, sources.LiteralSources...)
	for _, path := range append([]string{sources.EnvSource}, sources.EnvSources...) {
		pairs = append(pairs, strings.Split(read(path), "\n")...)
	}
	for _, source := range sources.FileSources {
		key, path, hasKey := strings.Cut(source, "=")
		if !hasKey {
			key, path = filepath.Base(source), source
		}
		pairs = append(pairs, key+"="+read(path))
	}
	return func(secrets *redact.Secrets) {
		for _, pair := range pairs {
			key, value, _ := strings.Cut(pair, "=")
			secrets.AddValue(key, strings.Trim(value, "\"'\r"))
			// A further line of a value is taken for a key.
			hasValue := strings.Trim(value, "=\r") != ""
			if !variableOrComment.MatchString(key) && (!hasValue || !plainKey.MatchString(key)) {
				secrets.AddValue("", key)
			}
		}
	}
}

var (
	variableOrComment = regexp.MustCompile(`^\s*(?:#.*|[A-Z_]+)$`)
	plainKey          = regexp.MustCompile(`^\s*[\w.-]+$`)
)

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
