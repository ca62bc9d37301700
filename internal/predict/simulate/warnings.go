package simulate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// serverWarnings collects the texts for each object, from the linked code and from dry runs.
type serverWarnings struct {
	mutex sync.Mutex
	texts map[*manifest.Object][]string
}

func (w *serverWarnings) add(object *manifest.Object, texts ...string) {
	if len(texts) == 0 {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.texts == nil {
		w.texts = map[*manifest.Object][]string{}
	}
	w.texts[object] = append(w.texts[object], texts...)
}

// listen returns the context for the dry run of an object.
func (w *serverWarnings) listen(ctx context.Context, object *manifest.Object) context.Context {
	return cluster.OnWarning(ctx, func(text string) { w.add(object, text) })
}

// WarningFindings reports the API server's warnings, but for those that some other findings of the install cover.
// It must follow Apply.
func (s *Cluster) WarningFindings(others []finding.Finding) []finding.Finding {
	var findings []finding.Finding
	for _, object := range s.Objects {
		if s.refused[object] || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		warnings := s.Server.ReadWarnings(object, s.warnings.texts[object])
		for i, warning := range warnings {
			// A CRD's own words for a deprecated version come both from the CRD and from the server.
			isSaid := func(earlier apiserver.Warning) bool { return strings.HasSuffix(earlier.Upstream, warning.Upstream) }
			covers := func(other finding.Finding) bool { return other.Object == object.Ref() && covers(other, warning) }
			if !slices.ContainsFunc(warnings[:i], isSaid) && !slices.ContainsFunc(others, covers) {
				findings = append(findings, warningFinding(object, warning))
			}
		}
	}
	return findings
}

// covers reports whether a finding about the same object says what a warning does.
func covers(other finding.Finding, warning apiserver.Warning) bool {
	field := warning.Field.String()
	switch {
	case other.Is(rule.PodSecurity):
		return strings.Contains(warning.Upstream, "PodSecurity")
	case other.Is(rule.PolicyDenies):
		return strings.Contains(warning.Upstream, kube.AdmissionPolicy.Kind)
	case other.Is(rule.PortUsedTwice):
		return strings.Contains(warning.Upstream, "port definition")
	case other.Is(rule.DuplicateListItem):
		return field != "" && strings.HasPrefix(other.Field, warning.Field.Parent().String()+"[")
	}
	return field != "" && other.Stage == finding.Apply && (other.Field == field || strings.HasPrefix(other.Field, field+"."))
}

func warningFinding(object *manifest.Object, warning apiserver.Warning) finding.Finding {
	text := finding.Brief(warning.Upstream)
	if object.GroupKind() == kube.Secret && warning.Field == nil {
		text = withheld // a webhook may quote its values
	}
	at := warning.Field
	if at == nil {
		at = nameField
	}
	found := rule.ServerWarning.At(object, at, "the API server warns of %s: %s", object, text).
		For(finding.Target{Name: warning.Problem}).
		WithFix("%s", cmp.Or(warning.Fix, "change what the warning names"))
	if found.IsLeftover = warning.IsHarmless; warning.IsHarmless {
		return found.As(finding.Note).WithFix("%s", cmp.Or(warning.Fix, "change it when you can; it works as it is"))
	}
	return found
}
