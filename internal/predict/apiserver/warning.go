package apiserver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiserver/pkg/endpoints/deprecation"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Warning is what the API server says of an object that it accepts.
type Warning struct {
	// Field is nil if the warning names none. Problem is the text without it.
	Field   manifest.Path
	Problem string
	// Upstream is the whole text.
	Upstream string
	// IsHarmless means that the object works as it is written, as with most that is deprecated.
	IsHarmless bool
	Fix        string
}

// A warningKind is what is known of the warnings that match a pattern.
type warningKind struct {
	pattern *regexp.Regexp
	// isIdle marks what no user can or need act on.
	isIdle, isHarmless bool
	// since is the first release that warns, where the text names none and the linked code does not ask.
	since int
	// field is the one that is meant, where the text does not start with it.
	field manifest.Path
	fix   string
}

// warningKinds are tried in order. A warning that matches none is taken to be of harm.
var warningKinds = []warningKind{
	// CRD generators write formats such as int32, which are ignored. An unknown field has a rule of its own.
	{pattern: regexp.MustCompile(`^unrecognized format|^x-kubernetes-list-type|^(?:unknown|duplicate) field "`), isIdle: true},
	{pattern: regexp.MustCompile(`fractional byte value "\d+m"`), fix: `write a whole number of bytes: "m" is a thousandth of a byte, and "Mi" a mebibyte`},
	{pattern: regexp.MustCompile(`non-functional|disabled by default`), fix: "remove it, or use what has taken its place"},
	{pattern: regexp.MustCompile(`matching no pod`), fix: "add a labelSelector"},
	{pattern: regexp.MustCompile(`hides previous definition`), isHarmless: true, fix: "keep one of the two"},
	{pattern: regexp.MustCompile(`^tls: `), field: manifest.Field("type"), fix: "give it a certificate and the key that belongs to that"},
	{pattern: regexp.MustCompile(`^spec.externalIPs is deprecated`), isHarmless: true, since: 36},
	{pattern: regexp.MustCompile(`^spec.trafficDistribution: .* is deprecated`), isHarmless: true, since: 35},
	{pattern: regexp.MustCompile(`^spec.SessionAffinity`), isHarmless: true, field: manifest.Field("spec", "sessionAffinity"), fix: "remove it"},
	{pattern: regexp.MustCompile(`is ignored|invalid empty name|: duplicate (?:name|ip) `), isHarmless: true, fix: "remove it"},
	// Those labels are still set on nodes. A policy that only warns is named in its own words.
	{pattern: regexp.MustCompile(`(?i)deprecated|is recommended|prefer a domain-qualified|canonical format|duplicate port name|would violate PodSecurity`), isHarmless: true},
}

var (
	leadingField   = regexp.MustCompile(`^((?:spec|metadata|subsets|endpoints|webhooks)[.\[]\S*?)(?::| is) `)
	namedField     = regexp.MustCompile(`^(annotation|volume) "?([^\s"]+)`)
	firstRelease   = regexp.MustCompile(`\bv1\.(\d+)`)
	deprecatedKind = regexp.MustCompile(`^\S+ \w+ is deprecated`)
)

// ReadWarnings reads the texts that the linked code or a running server gives for an object.
func (s *Server) ReadWarnings(object *manifest.Object, texts []string) []Warning {
	var warnings []Warning
	for _, text := range texts {
		var kind warningKind
		if i := slices.IndexFunc(warningKinds, func(kind warningKind) bool { return kind.pattern.MatchString(text) }); i >= 0 {
			kind = warningKinds[i]
		}
		if kind.isIdle || slices.ContainsFunc(warnings, func(known Warning) bool { return known.Upstream == text }) {
			continue
		}
		warning := Warning{Problem: text, Upstream: text, IsHarmless: kind.isHarmless, Fix: kind.fix}
		if warning.locate(object); kind.field != nil {
			warning.Field = kind.field
		}
		// A Pod's requests default to its limits, which have the warning themselves.
		isCopy := warning.Field.Parent().LastKey() == "requests" && !object.Has(warning.Field)
		if max(kind.since, releaseIn(text)) <= s.version.Minor() && !isCopy && !awaitsCertificate(object) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// releaseIn returns the release since which a text says that something is deprecated or does nothing, or 0.
func releaseIn(text string) (minor int) {
	if match := firstRelease.FindStringSubmatch(text); match != nil && (strings.Contains(text, "deprecated") || strings.Contains(text, "non-functional")) {
		minor, _ = strconv.Atoi(match[1]) // a number that is too long is no release
	}
	return minor
}

// awaitsCertificate is true of a Secret that holds no PEM at all: a controller or a tool fills such a one in.
func awaitsCertificate(object *manifest.Object) bool {
	if object.GroupKind() != kube.Secret || object.Text(manifest.Field("type")) != "kubernetes.io/tls" {
		return false
	}
	entries := object.Entries()
	return !strings.Contains(entries["tls.crt"].Text, "-----BEGIN") || !strings.Contains(entries["tls.key"].Text, "-----BEGIN")
}

func (w *Warning) locate(object *manifest.Object) {
	if match := leadingField.FindStringSubmatch(w.Upstream); match != nil {
		w.Field = manifest.ParsePath(match[1], object.Object)
		w.Problem = strings.TrimLeft(strings.TrimPrefix(w.Upstream, match[1]), ": ")
		return
	}
	switch match := namedField.FindStringSubmatch(w.Upstream); {
	case match != nil && match[1] == "annotation":
		w.Field = manifest.Field("metadata", "annotations", match[2])
	case match != nil:
		w.Field = kube.Workload{Object: object}.Named("volumes", match[2])
	case deprecatedKind.MatchString(w.Upstream):
		w.Field = apiVersionField
	}
}

// deprecationOf returns the warning for the API of an object, which the server's handler adds to those of the strategy.
func (s *Server) deprecationOf(object *manifest.Object) []string {
	gvk := object.GroupVersionKind()
	if definition, isCustom := s.definitions[gvk.GroupKind()]; isCustom {
		crd := definition.Object
		for version := range crd.Items(manifest.Field("spec", "versions")) {
			if crd.Text(version.Child("name")) == gvk.Version && crd.IsTrue(version.Child("deprecated")) {
				text := fmt.Sprintf("%s %s is deprecated", gvk.GroupVersion(), gvk.Kind)
				if own := crd.Text(version.Child("deprecationWarning")); strings.HasPrefix(own, text) {
					text = own
				} else if own != "" {
					text += ": " + own
				}
				return []string{text}
			}
		}
		return nil
	}
	typed, err := scheme().New(gvk)
	if err != nil || !deprecation.IsDeprecated(typed, 1, s.version.Minor()) {
		return nil
	}
	typed.GetObjectKind().SetGroupVersionKind(gvk)
	return []string{deprecation.WarningMessage(typed)}
}
