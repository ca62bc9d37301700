package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	helmcli "helm.sh/helm/v4/pkg/cli"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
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
	// IsRange means that Version is one, even if a tag is spelt like it. It is among the tags that TagFilter, a regular expression, matches.
	IsRange   bool
	TagFilter string
	// MediaType selects the layer. By default that is the chart, or else the first.
	MediaType string
	PlainHTTP bool
	Login     Login
	// isChart means that a range is resolved as by Helm.
	isChart bool
}

// Find asks the registry for the version to take.
func (a Artifact) Find(ctx context.Context) (Download, error) {
	repository, err := a.connect()
	if err != nil {
		return Download{}, err
	}
	found, err := a.findManifest(ctx, repository)
	if err != nil {
		return Download{}, err
	}
	layer, err := a.layerOf(found)
	if err != nil {
		return Download{}, err
	}
	return Download{Version: found.reference, Digest: found.digest, Save: func(ctx context.Context, folder string) (string, error) {
		data, err := content.FetchAll(ctx, repository, layer)
		switch {
		case err != nil:
			return "", err
		case layer.MediaType == helmregistry.ChartLayerMediaType:
			return saveChart(data, folder)
		}
		return folder, unpack(data, folder)
	}}, nil
}

// An imageManifest is what a registry has under a tag or a digest.
type imageManifest struct {
	reference, digest string
	layers            []ocispec.Descriptor
}

func fetchManifest(ctx context.Context, repository *remote.Repository, reference string) (imageManifest, error) {
	described, data, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return imageManifest{}, err
	}
	var manifest ocispec.Manifest
	if json.Unmarshal(data, &manifest) != nil || len(manifest.Layers) == 0 {
		return imageManifest{}, fmt.Errorf("%s has no layer", reference)
	}
	return imageManifest{reference, described.Digest.String(), manifest.Layers}, nil
}

// findManifest lists the tags only if the version is none of them, since a registry may forbid that.
func (a Artifact) findManifest(ctx context.Context, repository *remote.Repository) (imageManifest, error) {
	// A tag cannot have a plus, so Helm writes an underscore.
	exact := registry.Reference{Reference: strings.ReplaceAll(a.Version, "+", "_")}
	if written := repository.Reference.Reference; written != "" {
		if a.Version != "" && exact.Reference != written {
			return imageManifest{}, errors.New("the address has a tag or a digest, and another version is given too")
		}
		return fetchManifest(ctx, repository, written)
	}
	if !a.IsRange && (exact.ValidateReferenceAsTag() == nil || exact.ValidateReferenceAsDigest() == nil) {
		if found, err := fetchManifest(ctx, repository, exact.Reference); !errors.Is(err, errdef.ErrNotFound) {
			return found, err
		}
	}
	tags, err := registry.Tags(ctx, repository)
	if err != nil {
		return imageManifest{}, err
	}
	tag, err := a.chooseTag(tags)
	if err != nil {
		return imageManifest{}, err
	}
	return fetchManifest(ctx, repository, tag)
}

func (a Artifact) layerOf(found imageManifest) (ocispec.Descriptor, error) {
	wanted := cmp.Or(a.MediaType, helmregistry.ChartLayerMediaType)
	i := slices.IndexFunc(found.layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == wanted })
	if i < 0 && a.MediaType != "" {
		return ocispec.Descriptor{}, fmt.Errorf("%s has no layer of the media type %s", found.reference, wanted)
	}
	layer := found.layers[max(0, i)]
	if limit.Bytes(layer.Size) > limit.Archive.Max() {
		return ocispec.Descriptor{}, limit.Archive.Exceeded()
	}
	return layer, nil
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

// chooseTag takes only whole versions for a range, so that a tag such as 4817305 is none.
// Flux and Argo CD allow a "v" before them, and Helm does not.
func (a Artifact) chooseTag(tags []string) (string, error) {
	filter, err := regexp.Compile(a.TagFilter)
	if err != nil {
		return "", fmt.Errorf("the filter of tags: %w", err)
	}
	var plain, all []string
	for _, tag := range tags {
		version := strings.ReplaceAll(tag, "_", "+")
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err != nil || !filter.MatchString(tag) {
			continue
		}
		if all = append(all, version); !strings.HasPrefix(version, "v") {
			plain = append(plain, version)
		}
	}
	if _, err := choose(plain, a.Version); err == nil && a.isChart {
		all = plain
	}
	switch i, err := choose(all, a.Version); {
	case err == nil:
		return strings.ReplaceAll(all[i], "+", "_"), nil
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
