package gitops

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
)

var anySource = schema.GroupKind{Group: kube.GitRepository.Group}

// defaultBranch is what source-controller takes without a ref, whatever the repository's HEAD is.
const defaultBranch = "master"

// fluxTree returns the files of the source that a block names. For a chart in a registry, its root is the archive.
func (r *render) fluxTree(ctx context.Context, holder *manifest.Object, block manifest.Path) (tree, error) {
	key := referent(holder, block, anySource)
	name := key.Namespace + "/" + key.Name
	if key.Name == "" {
		return tree{}, r.stopWithoutSource(holder, block)
	}
	if key.Kind == "ExternalArtifact" {
		return r.artifactTree(ctx, holder, block, key)
	}
	source := r.lookUp(address{r.home, key})
	if _, isAtHand := r.options.Checkout().folderOf("", name); source == nil && isAtHand {
		source = manifest.Sketch(key)
	} else if source = r.find(holder, block, key, forSources); source == nil {
		return tree{}, errStopped
	}
	t, err := r.filesOf(ctx, source)
	if err != nil || isFile(t.root) {
		return t, err
	}
	if source.Has(spec("include")) || source.IsTrue(spec("recurseSubmodules")) && !r.isElsewhere(t.root) {
		t.doubt = source.String() + " takes in other repositories, which Berth does not"
	}
	if source.Text(spec("layerSelector", "operation")) == "copy" {
		return t, nil // the layer is handed on as it is
	}
	return r.withIgnore(t, source.Text(spec("ignore"))), nil
}

// stopWithoutSource is sure only below a bootstrap: a parent often patches the same source into all its Kustomizations.
func (r *render) stopWithoutSource(holder *manifest.Object, block manifest.Path) error {
	if !r.root.isBootstrap {
		return r.skip(r.subject, "it has no %s, unless a patch that Berth does not see adds that", block.Child("name"))
	}
	return r.stop(rule.SourceUnavailable.AtKey(holder, block, "%s names no source", holder).WithFix("set the kind and the name in %s", block))
}

func (r *render) filesOf(ctx context.Context, source *manifest.Object) (tree, error) {
	url, name := source.Text(spec("url")), source.GetNamespace()+"/"+source.GetName()
	ref := func(key string) string { return source.Text(spec("ref", key)) }
	if source.GetKind() == kube.GitRepository.Kind {
		remote := fetch.Git{URL: url, Revision: cmp.Or(ref("commit"), ref("name"), ref("semver"), ref("tag"), ref("branch"), defaultBranch)}
		remote.WithSubmodules = source.IsTrue(spec("recurseSubmodules"))
		return r.gitTree(ctx, remote, name, source, spec("url"))
	}
	if folder, isAtHand := r.options.Checkout().folderOf(url, name); isAtHand {
		return tree{root: folder, doubt: source.String() + " may hold only a part of this checkout"}, nil
	}
	if source.GetKind() != "OCIRepository" {
		return tree{}, r.skip(r.subject, "Berth cannot read a %s", source.GetKind())
	}
	remote := fetch.ArtifactAt(url, cmp.Or(ref("semver"), ref("tag"), "latest"))
	if ref("semver") != "" {
		remote.IsRange, remote.TagFilter = true, ref("semverFilter")
	}
	if digest := ref("digest"); digest != "" {
		remote = fetch.ArtifactAt(url+"@"+digest, "")
	}
	remote.MediaType = source.Text(spec("layerSelector", "mediaType"))
	remote.PlainHTTP = remote.PlainHTTP || source.IsTrue(spec("insecure"))
	root, err := r.download(ctx, remote, source, spec("url"))
	return tree{root: root}, err
}
