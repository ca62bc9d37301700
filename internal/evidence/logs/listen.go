package logs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// A Listener is an address at which a program says that it serves.
type Listener struct {
	Entry
	// Scheme and Host may be empty.
	Scheme, Host string
	Port         int32
	// IsAuxiliary means that it is for metrics, profiles or a webhook, so that the main server may come later.
	IsAuxiliary bool
}

var (
	speaksOfServing = regexp.MustCompile(`(?i)listen|serving|\b(?:server|service|application|app|tomcat|netty|jetty|api|endpoint|interface) (?:is |has )?(?:start|running|ready|available|up)|start(?:ing|ed)\b.*\b(?:server|on port)|running (?:on|at|mode)|bound to|binding to|accepting conn`)
	servedAddress   = regexp.MustCompile(`(?:^|[\s="'(,])(?:(https?|tcp)://)?(\d+\.\d+\.\d+\.\d+|localhost|\[[0-9a-f:]*\]|\*|\+|::|):(\d{2,5})\b`)
	servedPort      = regexp.MustCompile(`(?i)(?:(?:"(\d+\.\d+\.\d+\.\d+)", )?\bports?(?:\(s\))?[:= ]+|listening (?:on|at) )(\d{2,5})(?:$|[^\d.]|\.(?:$|\D))`)
	addressKeys     = []string{"addr", "address", "bindAddress", "bind_address", "listen", "listenAddress", "listen_address", "listen-address", "endpoint", "url", "target", "server"}
	auxiliaryWords  = []string{"metrics", "pprof", "profil", "debug", "jmx", "prometheus", "webhook", "gossip", "peer", "dt_socket", "admin"}
)

// Listeners returns the addresses that the log names, the oldest first.
func (l Log) Listeners() []Listener {
	var listeners []Listener
	for _, entry := range l {
		if entry.Level > Plain || entry.Error != "" || !speaksOfServing.MatchString(entry.Message) {
			continue
		}
		parts := []string{entry.Message}
		for _, key := range addressKeys {
			parts = append(parts, entry.Fields[key])
		}
		text := strings.Join(parts, " ")
		if port := entry.Fields["port"]; port != "" {
			text += " port " + port
		}
		next := Listener{Entry: entry}
		var port string
		if match := servedAddress.FindStringSubmatch(text); match != nil {
			next.Scheme, next.Host, port = strings.TrimPrefix(match[1], "tcp"), match[2], match[3]
		} else if match := servedPort.FindStringSubmatch(text); match != nil {
			next.Host, port = cmp.Or(match[1], entry.Fields["host"]), match[2]
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			next.Port = int32(number)
			next.IsAuxiliary = containsAny(strings.ToLower(entry.Message+entry.Fields["logger"]+entry.Fields["name"]+entry.Fields["kind"]), auxiliaryWords)
			listeners = append(listeners, next)
		}
	}
	return listeners
}
