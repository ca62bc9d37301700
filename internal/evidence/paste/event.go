package paste

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

const age = `(?:(?:\d+[smhdy])+|<(?:unknown|invalid)>)`

var (
	// eventRow fits the tables of describe, get events and events, of any release. Older ones have more columns before the type.
	eventRow = regexp.MustCompile(`^(?:([a-z0-9-]+)\s+)??(?:(` + age + `)(?: \(x\d+[^)]*\))?\s+(?:.{0,200}?\s)??)?(Normal|Warning)\s+([A-Z]\w+)\s+` +
		`(?:(` + age + `)(?: \(x\d+[^)]*\))?\s+(?:[a-z][\w./-]*,? (?:[\w.-]+ {2,})?)?|([A-Za-z.]+)/([a-z0-9][a-z0-9.-]*)\s|(?:kubelet|default-scheduler|[a-z-]+-controller)(?:, \S+)?\s)?\s*(.*)`)
	// wordyEventRow is a row of "kubectl get events" whose reason is a whole sentence, as some of kube-proxy's are.
	wordyEventRow = regexp.MustCompile(`^(?:([a-z0-9-]+)\s+)?(` + age + `)\s+(Normal|Warning)\s+(\S.*?) {2,}()([A-Za-z.]+)/([a-z0-9][a-z0-9.-]*)\s+(.*)`)
	agePart       = regexp.MustCompile(`(\d+)([smhdy])`)
	ageUnits      = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "y": 365 * 24 * time.Hour}
)

func isEventHeading(line string) bool {
	return strings.HasPrefix(line, "Type ") || strings.HasPrefix(line, "----") || strings.HasPrefix(line, "LAST SEEN") || strings.HasPrefix(line, "FirstSeen") || line == "Events:"
}

func (s *scanner) readEvent() bool {
	line := s.peek(s.next)
	if !isEventHeading(line) && (!strings.Contains(line, "Normal") && !strings.Contains(line, "Warning") || !s.addEvent(s.next, line)) {
		return false
	}
	s.next++
	return true
}

func (s *scanner) addEvent(line int, row string) bool {
	match := eventRow.FindStringSubmatch(row)
	if match == nil {
		match = wordyEventRow.FindStringSubmatch(row)
	}
	if match == nil {
		return false
	}
	e := &event{about: s.subject, reason: match[4], message: message.Unwrap(match[8], message.EventFieldPath), isWarning: match[3] == "Warning"}
	for _, part := range agePart.FindAllStringSubmatch(match[2]+match[5], -1) {
		e.age += time.Duration(number(part[1])) * ageUnits[part[2]]
	}
	if match[6] != "" {
		e.about = kube.Key(KindNamed(match[6]), cmp.Or(match[1], s.command.namespace), match[7])
	} else if e.about.Kind == "" {
		e.about = s.likelySubject(e)
	}
	s.add(line, piece{event: e})
	return true
}

// likelySubject tells what an event is about by the command above it, and by what it says.
func (s *scanner) likelySubject(e *event) manifest.Key {
	key := kube.Key(kube.Pod, s.command.namespace, "")
	switch e.reason {
	case "FailedCreate", "SuccessfulCreate":
		key.GroupKind = kube.ReplicaSet
		refused, _ := message.Find(e.message, message.GeneratedPod)
		key.Name = refused.Name
		if set, isOfSet := message.Find(e.message, message.StatefulSetRefused); isOfSet {
			key.GroupKind, key.Name = kube.StatefulSet, set.Name
		}
	case "ProvisioningFailed", "FailedBinding", "ExternalProvisioning", "WaitForFirstConsumer", "Provisioning":
		key.GroupKind = kube.PersistentVolumeClaim
	case "BackoffLimitExceeded":
		key.GroupKind = kube.Job
	case "SyncLoadBalancerFailed", "AllocationFailed", "EnsuringLoadBalancer":
		key.GroupKind = kube.Service
	}
	if kinds := s.command.kinds(); s.command.verb == "describe" && len(kinds) == 1 {
		key.GroupKind = kinds[0]
		if name := s.command.words[len(s.command.words)-1]; len(s.command.words) > 1 || strings.Contains(name, "/") {
			key.Name = objectName.FindString(name[strings.LastIndex(name, "/")+1:])
		}
	}
	return key
}

// readQuotedEvent finds the message of an event in a sentence.
func (s *scanner) readQuotedEvent(line string) bool {
	said, isQuoted := message.Find(line, message.QuotedEvent)
	if !isQuoted {
		return false
	}
	e := &event{reason: said.Reason, message: strings.TrimRight(said.Detail, "`*"), isWarning: true}
	e.about = s.likelySubject(e)
	s.add(s.next, piece{event: e})
	return true
}
