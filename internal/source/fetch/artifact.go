package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	helmcli "helm.sh/helm/v4/pkg/cli"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/berth-dev/berth/internal/base/limit"
)

// An Artifact is a chart or an archive in an OCI registry.
type Artifact struct {
	// URL may end in a tag or a digest. Otherwise Version is a tag or a range, and the newest by default.
	URL, Version string
	PlainHTTP    bool
	Login        Login
}

// Find asks the registry for the version to take.
func (a Artifact) Find(ctx context.Context) (Download, error) {
	repository, err := a.connect()
	if err != nil {
		return Download{}, err
	}
	reference := repository.Reference.Reference
	if reference == "" {
		if reference, err = a.chooseTag(ctx, repository); err != nil {
			return Download{}, err
		}
	} else if a.Version != "" {
		return Download{}, errors.New("the address has a tag or a digest, and a version is given too")
	}
	described, data, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return Download{}, err
	}
	var manifest ocispec.Manifest
	if json.Unmarshal(data, &manifest) != nil || len(manifest.Layers) == 0 {
		return Download{}, fmt.Errorf("%s has no layer", reference)
	}
	chartLayer := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == helmregistry.ChartLayerMediaType })
	layer := manifest.Layers[max(0, chartLayer)]
	if limit.Bytes(layer.Size) > limit.Archive.Max() {
		return Download{}, limit.Archive.Exceeded()
	}
	return Download{Version: reference, Digest: described.Digest.String(), Save: func(ctx context.Context, folder string) (string, error) {
		data, err := content.FetchAll(ctx, repository, layer)
		switch {
		case err != nil:
			return "", err
		case chartLayer >= 0:
			return saveChart(data, folder)
		}
		return folder, unpack(data, folder)
	}}, nil
}

func (a Artifact) connect() (*remote.Repository, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(a.URL, "oci://"))
	if err != nil {
		return nil, err
	}
	login, err := a.Login.forRegistry(repository.Reference.Registry)
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP, repository.Client = a.PlainHTTP, &auth.Client{Client: web, Credential: login, Cache: auth.NewCache()}
	return repository, nil
}

func (l Login) forRegistry(host string) (auth.CredentialFunc, error) {
	switch {
	case l.isUser:
		options := credentials.StoreOptions{DetectDefaultNativeStore: true}
		helm, helmErr := credentials.NewStore(helmcli.New().RegistryConfig, options)
		docker, err := credentials.NewStoreFromDocker(options)
		if err = errors.Join(helmErr, err); err != nil {
			return nil, err
		}
		return credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker)), nil
	case l.DockerConfig != nil:
		store, err := credentials.NewMemoryStoreFromDockerConfig(l.DockerConfig)
		if err != nil {
			return nil, errors.New("the Docker configuration is malformed") // the parser's error may quote it
		}
		return credentials.Credential(store), nil
	}
	return auth.StaticCredential(host, auth.Credential{Username: l.Username, Password: l.Password}), nil
}

func (a Artifact) chooseTag(ctx context.Context, repository *remote.Repository) (string, error) {
	tags, err := registry.Tags(ctx, repository)
	if err != nil {
		return "", err
	}
	// A tag cannot have a plus, so Helm writes an underscore.
	versions := make([]string, len(tags))
	for i, tag := range tags {
		versions[i] = strings.ReplaceAll(tag, "_", "+")
	}
	switch i, err := choose(versions, a.Version); {
	case slices.Contains(tags, a.Version):
		return a.Version, nil
	case err == nil:
		return tags[i], nil
	case a.Version == "" && slices.Contains(tags, "latest"):
		return "latest", nil
	default:
		return "", err
	}
}

// choose returns the index of a version, or of the newest in a range. Without either, that is the newest release.
func choose(versions []string, wanted string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	if wanted == "" {
		wanted = "*"
	}
	allowed, err := semver.NewConstraint(wanted)
	if err != nil {
		return 0, fmt.Errorf("there is no version %q", wanted)
	}
	var newest *semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil && allowed.Check(version) && (newest == nil || version.GreaterThan(newest)) {
			newest = version
		}
	}
	if newest == nil {
		return 0, fmt.Errorf("there is no version that matches %q", wanted)
	}
	return slices.Index(versions, newest.Original()), nil
}
