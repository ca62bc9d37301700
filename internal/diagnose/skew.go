package diagnose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// versionSkew explains a program that does not go with something that it is run with.
func (e examiner) versionSkew(p program, said message.Message) graph.Result {
	image := p.site("image")
	switch said.Kind {
	case message.LibraryTooOld:
		needed := cmp.Or(said.Name, "another C library")
		return blame(rule.VersionSkew.On(image, "%s cannot run %s: that was built for %s, which its image does not have",
			p, cmp.Or(said.Path, "its program"), needed).
			WithFix("use an image with a newer C library (glibc); if an init container copies the binary in, " +
				"take that from an older or a statically linked build"))
	case message.RuntimeTooOld:
		return blame(rule.VersionSkew.On(image, "%s loads classes that were built for a newer Java than its image has", p).
			WithFix("use an image with a newer Java, or an older build of that plugin or agent"))
	case message.TemplateOfOtherVersion:
		found := rule.VersionSkew.On(p.site("volumeMounts"), "the template %s of %s uses %s, which this version of the program does not have",
			said.Path, p, said.Name)
		return blame(found.WithFix("a custom template that is mounted was written for another version: " +
			"make your changes again in that of this image, or remove it"))
	case message.KubernetesUnsupported:
		return blame(kubernetesUnsupported(p, said))
	default:
		found := rule.VersionSkew.On(image, "%s prints its usage in place of doing its work: it does not know its subcommand or an argument", p)
		result := blame(found.WithFix("use the version of the image that the chart or manifest was written for; an overridden tag is often why"))
		if p.source == nil {
			return result.Doubted("someone may have asked it for its help")
		}
		return result
	}
}

func kubernetesUnsupported(p program, said message.Message) finding.Finding {
	cluster := withDetail("this cluster's Kubernetes", ", ", said.Version)
	if said.Limit == "" {
		return rule.VersionSkew.On(p.site("image"), "%s does not support %s", p, cluster).
			WithFix("use a release of it whose supported versions include the cluster's")
	}
	return rule.VersionSkew.On(p.site("image"), "%s needs Kubernetes %s or later, and so does not support %s", p, said.Limit, cluster).
		WithFix("upgrade the cluster, or use an older release of the program")
}

// compareVersions reads as much of two versions as is numbers. It is false if one has none.
func compareVersions(a, b string) (order int, areKnown bool) {
	first, firstErr := version.ParseGeneric(leadingVersion.FindString(a) + ".0")
	second, secondErr := version.ParseGeneric(leadingVersion.FindString(b) + ".0")
	switch {
	case firstErr != nil || secondErr != nil:
		return 0, false
	case first.LessThan(second):
		return -1, true
	case first.GreaterThan(second):
		return 1, true
	}
	return 0, true
}

var leadingVersion = regexp.MustCompile(`^v?\d+(?:\.\d+)*`)

// tagOf is empty for an image without one.
func tagOf(image string) string {
	name, _, _ := strings.Cut(path.Base(image), "@")
	_, tag, _ := strings.Cut(name, ":")
	return tag
}

// withImageSkew says where the image of a pod's main container is not of the version that its chart was written for.
func withImageSkew(p program) func(finding.Finding) finding.Finding {
	return func(found finding.Finding) finding.Finding {
		if !rule.Of(found).MayBeSkew || len(p.Pod.Spec.Containers) == 0 || p.Pod.Spec.Containers[0].Name != p.Name {
			return found
		}
		meant, tag := cmp.Or(p.Pod.Labels[kube.VersionLabel], p.workload.GetLabels()[kube.VersionLabel]), tagOf(p.Image)
		switch order, areKnown := compareVersions(tag, meant); {
		case tag == "latest":
			return found.WithRemark("its image has the tag latest, which moves on while the manifest stays")
		case !areKnown || order == 0 || strings.HasPrefix(strings.TrimPrefix(meant, "v"), leadingVersion.FindString(tag)+"."):
			return found
		case order < 0:
			return found.WithRemark("its chart is for %s, and its image is the older %s: if the chart's defaults are refused, upgrade the image", meant, tag)
		}
		return found.WithRemark("its chart is for %s, and its image is the newer %s: if the chart's defaults are refused, upgrade the chart", meant, tag)
	}
}

// kindNotServed explains a program that asks for a kind which the cluster does not have, or not in that version.
func (e examiner) kindNotServed(p program, said message.Message) graph.Result {
	kind, groupVersion := cmp.Or(said.ObjectKind, said.Resource), strings.Trim(said.Group+"/"+said.Version, "/")
	found := rule.KindMissing(p.site(), p.name+" cannot work", kind, groupVersion).During(finding.Run).As(finding.Error)
	if crd := e.definitionOf(said); crd != nil {
		versions := crd.Texts("spec.versions.*.name")
		if said.Version == "" || slices.Contains(versions, said.Version) {
			return e.definedSince(crd)
		}
		return blame(found.Confirmed().
			WithRemark("the cluster has that kind only as %s", finding.List(versions)).
			WithFix("install the CRDs of the same release as the program; Helm does not upgrade a chart's crds/"))
	}
	if skew, isBuiltIn := builtInKindNotServed(p, said); isBuiltIn {
		return blame(skew.During(finding.Run).As(finding.Error))
	}
	if kind+said.Group == "" {
		return blame(found.WithFix("install the CRDs of its release, which `helm upgrade` does not; " +
			"if it asks for an API that Kubernetes has removed, upgrade the program"))
	}
	return blame(found.WithFix("install the CRDs of the same release as the program, or turn off what needs them; " +
		"`helm upgrade` does not add or upgrade a chart's crds/"))
}

// builtInKindNotServed tells from the lifetime of an API whether the program or the cluster is too old.
func builtInKindNotServed(p program, said message.Message) (finding.Finding, bool) {
	apis := where(lifetime.All(), func(api lifetime.API) bool {
		isKind := strings.EqualFold(api.Kind, said.ObjectKind) || api.Resource == said.Resource
		return isKind && (said.Group == "" || api.Group == said.Group) && (said.Version == "" || api.Version == said.Version)
	})
	if len(apis) == 0 {
		return finding.Finding{}, false
	}
	// Without a version, it is far more often the program that lags behind.
	if i := slices.IndexFunc(apis, func(api lifetime.API) bool { return !api.Has(lifetime.Newest) }); i >= 0 {
		return rule.RemovedAPI.On(p.site("image"), "%s asks for %s in %s, which Kubernetes has removed in 1.%d",
			p, apis[i].Kind, cmp.Or(said.Version, "an old version such as "+apis[i].Version), apis[i].Until).
			WithFix("upgrade the program: it is older than the cluster"), true
	}
	return rule.UnavailableAPI.On(p.site("image"), "%s asks for %s in %s, which this cluster does not serve", p, apis[0].Kind, apis[0].GroupVersion()).
		WithFix("upgrade Kubernetes, or use an older release of the program"), true
}

// definedSince is silent about a CRD that was there at the program's last try.
func (e examiner) definedSince(outline *manifest.Object) graph.Result {
	if crd := e.get(outline.Key()); crd != nil && !e.isWithin(progressDeadline, created(crd)) {
		return graph.Result{}
	}
	return awaitsRetry("%s exists now", outline)
}

func (d *Diagnoser) definitionOf(said message.Message) *manifest.Object {
	for _, crd := range d.list(kube.CRD, "") {
		kind := manifest.KindDefinedBy(crd)
		isNamed := kind.Kind == said.ObjectKind || crd.Text(manifest.Field("spec", "names", "plural")) == said.Resource
		if kind.Group == said.Group && isNamed {
			return crd
		}
	}
	return nil
}
