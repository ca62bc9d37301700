package checks

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source"
)

// A call is an address that may be that of a Service, in a container's settings or command, or in a ConfigMap that pods read.
type call struct {
	kube.Reference
	kube.Address
	// caller is the first workload that is given the address.
	caller *simulate.Workload
	// setting names the flag, the variable or the file.
	setting string
	// line is where a file has the address, counted from the start of that file.
	line manifest.Location
}

// notCalled matches the names of settings whose address is compared, listened on or handed out, or only looks like one.
var notCalled = regexp.MustCompile(`(?i)no.?proxy|dns.?name|alt.?name|server.?name|domain|issuer|audience|(\b|_)sans?(\b|_)|subj|` +
	`origin|cors|allowed|external|advertis|public|redirect|callback|listen|bind|image|chown|example|\becho\b`)

// Most workloads have the same names for their settings, and the expression is slow.
var uncalledNames = memo.Recent[string, bool]{Capacity: 1 << 20}

func (s setting) isNeverCalled() bool {
	return uncalledNames.Get(s.name, len(s.name), func() bool { return notCalled.MatchString(s.name) })
}

// allCalls returns those of the workloads of the install.
func (p *pass) allCalls() []call {
	if p.calls != nil {
		return p.calls
	}
	p.calls = []call{}
	isRead := map[*manifest.Object]bool{}
	for _, w := range p.valid() {
		for container := range w.Containers() {
			p.addCallsOf(w, container)
		}
		for _, used := range p.sourcesOf(w) {
			if file := p.Own(used.To); file != nil && used.To.GroupKind == kube.ConfigMap && !isRead[file] {
				isRead[file] = true
				p.addCallsIn(w, file)
			}
		}
	}
	return p.calls
}

func (p *pass) addCallsOf(w *simulate.Workload, container kube.Container) {
	settings := p.settingsOf(w, container)
	for _, s := range settings {
		for _, address := range s.addresses(settings) {
			p.addCall(call{Reference: kube.Reference{From: w.Object, Field: s.field()}, Address: address, caller: w, setting: s.name})
		}
	}
	words := wordsOf(container)
	for i, word := range words {
		isSetting := strings.HasPrefix(word.text, "-") || i > 0 && strings.HasPrefix(words[i-1].text, "--")
		if !isSetting {
			p.addCallsInText(call{Reference: kube.Reference{From: w.Object, Field: word.field}, caller: w, setting: "its command"}, word.text)
		}
	}
}

func (p *pass) addCallsIn(w *simulate.Workload, configMap *manifest.Object) {
	entries := configMap.Entries()
	var variables []setting
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[key]
		if strings.Contains(entry.Text, "\n") {
			p.addCallsInText(call{Reference: kube.Reference{From: configMap, Field: entry.Field}, caller: w, setting: key}, entry.Text)
		} else {
			variables = append(variables, newSetting(key, entry.Text, func() manifest.Path { return entry.Field }))
		}
	}
	for _, s := range variables {
		for _, address := range s.addresses(variables) {
			p.addCall(call{Reference: kube.Reference{From: configMap, Field: s.field()}, Address: address, caller: w, setting: s.name})
		}
	}
}

// comment matches one in most languages of settings and scripts.
var comment = regexp.MustCompile(`(^\s*(;|\*|/\*|<!--)|(^|\s)(#|//)).*`)

// addCallsInText reads a file or a script. A bare name in a URL may be defined in the same text, as that of an nginx upstream is.
func (p *pass) addCallsInText(c call, text string) {
	number := 0
	for line := range strings.Lines(text) {
		if number++; !kube.MayHoldAddress(line) {
			continue
		}
		for _, address := range kube.Addresses(comment.ReplaceAllString(line, "")) {
			before, _, _ := strings.Cut(line, address.Host)
			if (address.Port != 0 || address.IsQualified()) && !notCalled.MatchString(before) {
				c.Address, c.line = address, manifest.Location{Line: number, Text: strings.TrimRight(line, "\r\n")}
				p.addCall(c)
			}
		}
	}
}

func (p *pass) addCall(c call) {
	isAlias := func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, c.Host) }
	service, isService := c.Service(c.caller.GetNamespace(), p.Namespace)
	if isService && !kube.IsLoopback(c.Host) && !slices.ContainsFunc(c.caller.Pod.Spec.HostAliases, isAlias) {
		c.To = service
		p.calls = append(p.calls, c)
	}
}

// addresses returns those that a setting tells its program to call. A host may have its port in another setting.
func (s setting) addresses(all []setting) []kube.Address {
	addresses := kube.Addresses(s.value)
	if len(addresses) == 0 && s.namesHost() {
		if address, isValid := kube.ParseAddress(s.value); isValid && address.Host == s.value {
			addresses = append(addresses, address)
		}
	}
	if len(addresses) == 0 || s.isNeverCalled() || manifest.SpeaksOfSecret(s.name) && addresses[0].Scheme == "" {
		return nil
	}
	if len(addresses) == 1 && addresses[0].Port == 0 {
		addresses[0].Port = s.portAmong(all)
	}
	return addresses
}

// namesHost reports whether a bare word is a host for the setting. A HOST alone is most often the program's own.
func (s setting) namesHost() bool {
	isService := s.has("service", "svc") && s.has("webhook", "headless", "discovery") && s.endsWith("service", "svc", "name")
	return isService || len(s.parts) > 1 && s.endsWith("host", "hostname", "addr", "address", "server", "endpoint")
}

// portAmong returns the value of DB_PORT for DB_HOST, or 0.
func (s setting) portAmong(all []setting) int32 {
	for _, other := range all {
		if len(s.parts) > 1 && other.endsWith("port") && slices.Equal(other.parts[:len(other.parts)-1], s.parts[:len(s.parts)-1]) {
			if port, err := strconv.ParseUint(other.value, 10, 16); err == nil {
				return int32(port)
			}
		}
	}
	return 0
}

// atLineOf points a finding at the line of a file that has a call. A template's lines are not those of what it renders.
func (p *pass) atLineOf(c call, found finding.Finding) finding.Finding {
	if c.line.Line > 0 && p.Kind != source.Chart {
		found.Location = c.From.Inside(c.Field, c.line)
	}
	return found
}
