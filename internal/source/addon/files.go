package addon

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/channels"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// slashInKey stands for "/", which the key of a ConfigMap cannot have.
const slashInKey = "__"

// files are those of a source.
type files struct {
	fetch.Download
	// holder is the ConfigMap that has them, if one does.
	holder *manifest.Object
}

// Address returns the sort of a source (builtin, configmap, oci or chart), and its URL if it has one.
func Address(source v1alpha1.Source) (sort, url string) {
	switch {
	case source.OCI != nil:
		return "oci", source.OCI.URL
	case source.Chart != nil:
		return "chart", source.Chart.Repository
	case source.ConfigMap != nil:
		return "configmap", ""
	}
	return "builtin", ""
}

// Remote returns the source as a user downloads it, with the logins of Helm and Docker. It is nil for one without an address.
func (r Request) Remote() fetch.Remote {
	switch source := r.Spec.Source; {
	case source.OCI != nil:
		artifact := fetch.ArtifactAt(source.OCI.URL, r.artifactVersion())
		artifact.PlainHTTP = source.OCI.PlainHTTP
		return artifact
	case source.Chart != nil:
		return fetch.ChartIn(source.Chart.Repository, source.Chart.Name, r.Spec.Version)
	}
	return nil
}

func (r Request) artifactVersion() string {
	if r.Spec.Source.Package != "" {
		return "" // the version is that of the package
	}
	return r.Spec.Version
}

func (r Request) findFiles(ctx context.Context, read Reader) (files, error) {
	switch source := r.Spec.Source; {
	case r.Downloaded != "":
		return files{Download: fetch.CopyOf(r.Downloaded)}, nil
	case source.ConfigMap != nil:
		holder, err := read(ctx, kube.Key(kube.ConfigMap, r.sourceNamespace, source.ConfigMap.Name))
		if err != nil {
			return files{}, &inputError{manifest.Field("source", "configMap", "name"), err}
		}
		return files{filesIn(holder), holder}, nil
	case source.OCI != nil:
		return r.download(ctx, read, source.OCI.SecretRef, func(login fetch.Login) (fetch.Download, error) {
			return fetch.Artifact{URL: source.OCI.URL, Version: r.artifactVersion(), PlainHTTP: source.OCI.PlainHTTP, Login: login}.Find(ctx)
		})
	case source.Chart != nil:
		return r.download(ctx, read, source.Chart.SecretRef, func(login fetch.Login) (fetch.Download, error) {
			chart := fetch.ListedChart{Repository: source.Chart.Repository, Name: source.Chart.Name, Version: r.Spec.Version}
			chart.Login, chart.ChecksDigest = login, true
			return chart.Find(ctx)
		})
	}
	return files{Download: fetch.Download{Digest: builtInDigest(), Save: func(_ context.Context, folder string) (string, error) {
		return folder, os.CopyFS(folder, channels.Files)
	}}}, nil
}

func (r Request) download(ctx context.Context, read Reader, secret *v1alpha1.Reference, find func(fetch.Login) (fetch.Download, error)) (files, error) {
	var login fetch.Login
	if secret != nil {
		holder, err := read(ctx, kube.Key(kube.Secret, r.sourceNamespace, secret.Name))
		if err != nil {
			return files{}, err
		}
		redact.From(ctx).AddObjects(holder)
		entries := holder.Entries()
		// A value that comes from a file or from echo ends in a line break.
		login.Username, login.Password = strings.TrimSpace(entries[corev1.BasicAuthUsernameKey].Text), strings.TrimRight(entries[corev1.BasicAuthPasswordKey].Text, "\r\n")
		if config, isThere := entries[corev1.DockerConfigJsonKey]; isThere {
			login.DockerConfig = []byte(config.Text)
		} else if login.Username+login.Password == "" {
			return files{}, fmt.Errorf("%s has none of the keys username, password and %s", holder, corev1.DockerConfigJsonKey)
		}
	}
	found, err := find(login)
	if _, url := Address(r.Spec.Source); err != nil {
		return files{}, fmt.Errorf("%s: %w", url, err)
	}
	return files{Download: found}, nil
}

func filesIn(holder *manifest.Object) fetch.Download {
	entries := holder.Entries()
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		parts = append(parts, key, entries[key].Text)
	}
	digest := digestOf(parts...)
	return fetch.Download{Version: digest[:8], Digest: digest, Save: func(_ context.Context, folder string) (_ string, err error) {
		for key, file := range entries {
			err = cmp.Or(err, fetch.WriteFile(folder, strings.ReplaceAll(key, slashInKey, "/"), []byte(file.Text)))
		}
		return folder, err
	}}
}

// builtInDigest changes with the channels of a new operator.
var builtInDigest = sync.OnceValue(func() string {
	var parts []string
	_ = fs.WalkDir(channels.Files, ".", func(name string, _ fs.DirEntry, _ error) error { // nothing embedded fails
		data, _ := fs.ReadFile(channels.Files, name) // a folder has none
		parts = append(parts, name, string(data))
		return nil
	})
	return digestOf(parts...)
})
