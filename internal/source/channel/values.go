package channel

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// aliases are the names that templates of the cluster-addons project have for some values.
var aliases = map[string]string{"dnsDomain": "DNSDomain", "dnsIP": "DNSIP", "corefile": corefileName}

// values returns all that the templates see, or nil if a file of values is broken.
func (p *filled) values(options Options) (map[string]any, []finding.Finding, error) {
	var shipped helm.Values
	if _, err := os.Stat(filepath.Join(p.folder, DefaultsFile)); err == nil {
		shipped.Files = []string{filepath.Join(p.folder, DefaultsFile)}
	}
	defaults, brokenDefaults, defaultsErr := shipped.Merge()
	given, broken, err := options.Values.Merge()
	if broken, err = append(brokenDefaults, broken...), cmp.Or(defaultsErr, err); err != nil || len(broken) > 0 {
		return nil, broken, err
	}
	values := loader.MergeMaps(defaults, given)
	values["Release"] = map[string]any{"Name": options.Release, "Namespace": cmp.Or(options.Namespace, metav1.NamespaceDefault)}
	facts := map[string]any{"DNSDomain": cmp.Or(options.Facts.DNSDomain, usualDomain), "DNSIP": cmp.Or(options.Facts.DNSIP, usualDNSIP)}
	for key, alias := range aliases {
		if value := values[key]; value != nil && value != "" {
			values[alias] = value
		}
	}
	return loader.MergeMaps(facts, values), p.unused(given, defaults, options.Values), nil
}

// unused finds the top-level values that no template names.
func (p *filled) unused(given, defaults map[string]any, supplied helm.Values) []finding.Finding {
	var findings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(given)) {
		_, isUsed := defaults[key]
		for name, file := range p.sources {
			isUsed = isUsed || name == aliases[key] || strings.Contains(file.Text, "{{") && regexp.MustCompile(`[."](`+regexp.QuoteMeta(key)+`|`+cmp.Or(aliases[key], `\z`)+`)\b`).MatchString(file.Text)
		}
		if isUsed {
			continue
		}
		found := rule.UnusedValue.New("the package has no use for the value %s", key).InFile(cmp.Or(supplied.Locate(manifest.Field(key), manifest.AtKey), manifest.Location{File: p.folder})).WithFix("remove it")
		if likely, isNear := suggest.Closest(key, slices.Values(slices.AppendSeq(slices.Sorted(maps.Keys(defaults)), maps.Keys(aliases)))); isNear {
			found = found.WithFix("did you mean %s?", likely)
		}
		findings = append(findings, found)
	}
	return findings
}
