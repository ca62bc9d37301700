package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	credentialName = regexp.MustCompile(`(?i)pass|pwd|secret|token|auth|cred`)
	// credentialURL has a password, which may be hidden.
	credentialURL = regexp.MustCompile(`://[^/\s]*:[^/\s]*@|(?i)password=`)
	readOnlyWord  = regexp.MustCompile(`(?i)[\w-]*read[-_]?only\w*`)
	limitWord     = regexp.MustCompile(`(?i)max[-_]?(?:user_)?(?:connections|clients)`)
	poolName      = regexp.MustCompile(`(?i)pool|max_?(?:open_?)?conn`)
)

// databasePorts are those of PostgreSQL, MySQL, Redis, MongoDB and SQL Server.
var databasePorts = []int32{5432, 3306, 6379, 27017, 1433}

// isDatabase tells a server, which logs the refusals that it gives, from a client that meets them.
func (p program) isDatabase() bool {
	return slices.ContainsFunc(p.Ports, func(port corev1.ContainerPort) bool { return slices.Contains(databasePorts, port.ContainerPort) })
}

// serverRefuses explains a client that reaches its server, and is turned away.
func (e examiner) serverRefuses(p program, said message.Message) graph.Result {
	text := finding.Brief(said.Text)
	switch said.Kind {
	case message.LoginFailed:
		return blame(e.loginRefused(p, said))
	case message.DatabaseReadOnly:
		found := rule.ServerRefuses.On(p.site(), "%s cannot write: its database is read-only", p).
			WithFix("make the database writable, or give the client the address of the primary and not that of a replica")
		return blame(e.atDatabase(found, p, readOnlyWord))
	case message.TooManyConnections:
		found := rule.ServerRefuses.On(p.site(), "%s gets no connection: its database has none left", p).
			WithFix("make the pools of all its clients smaller, or raise the database's limit").Transient()
		return blame(e.withPools(e.atDatabase(found, p, limitWord), p))
	case message.ClientNotAllowed:
		return blame(rule.ServerRefuses.On(p.site(), "the database does not let %s in from its address, or not without TLS: %s", p, text).
			WithFix("turn on TLS in the client if the server asks for it, or allow the pods' addresses in the server's access rules"))
	case message.DatabaseMissing:
		found := rule.ServerRefuses.On(p.settingSite(said.Name), "%s asks for %s, which its server does not have",
			p, withDetail("the "+strings.ToLower(said.Resource), " ", said.Name))
		return blame(found.WithFix("create it, or correct its name; an image creates the one in its settings only on an empty volume").Transient())
	default:
		return blame(rule.CannotConnect.On(p.site(), "%s and its server disagree about TLS: one speaks it, and the other does not", p).
			WithFix("turn TLS on or off on both sides, or correct the scheme or the port of the address"))
	}
}

func (e examiner) loginRefused(p program, said message.Message) finding.Finding {
	found := rule.CannotConnect.On(p.site(), "a server refuses the login of %s: %s", p, finding.Brief(said.Text)).
		WithFix("make the two sides' credentials agree; a database keeps the password that its volume was first set up with")
	all := where(e.inputsOf(p), func(in input) bool {
		isSecretURL := in.source().GroupKind == kube.Secret && addressName.MatchString(in.name)
		return !in.isFile && (credentialName.MatchString(in.name) || credentialURL.MatchString(in.text) || isSecretURL)
	})
	if ofUser := where(all, func(in input) bool { return hasWord(in.text, said.User) }); len(ofUser) > 0 {
		all = ofUser
	}
	switch {
	case said.User == "" && message.Says(said.Text, message.NoCredentialsSent):
		return found.WithFix("it sends no password, and the server requires one: give it that of the server")
	case len(all) == 1:
		return all[0].blamedBy(found).WithOtherFix("its credentials come from %s", all)
	case len(all) > 1:
		return found.WithOtherFix("its credentials come from %s", all)
	}
	return found
}

// databasesOf returns the containers of the databases whose Services the inputs of a client name.
func (e examiner) databasesOf(client program) []program {
	var texts []string
	for _, in := range e.inputsOf(client) {
		texts = append(texts, in.text)
	}
	var servers []program
	for _, service := range e.namedIn(client, texts) {
		for _, workload := range e.workloadsBehind(service) {
			servers = append(servers, where(e.programsOf(workload), program.isDatabase)...)
		}
	}
	return servers
}

// atDatabase points a finding at the setting of the client's database that it is about, if there is one.
func (e examiner) atDatabase(found finding.Finding, client program, setting *regexp.Regexp) finding.Finding {
	for _, server := range e.databasesOf(client) {
		for _, in := range e.inputsOf(server) {
			name := setting.FindString(in.name + " " + withoutComments(in.text))
			if name != "" && in.source().GroupKind != kube.Secret {
				found = in.blamedBy(found).For(finding.Target{Object: server.workload.Key(), Name: name})
				return found.WithOtherFix("%s is given %s, in %s", server.workload, name, in.holder)
			}
		}
	}
	return found
}

var comment = regexp.MustCompile(`(?m)^\s*#.*`)

func withoutComments(text string) string { return comment.ReplaceAllString(text, "") }

// withPools names the workloads beside a client that set the size of a pool, since any of them may hold the connections.
func (e examiner) withPools(found finding.Finding, client program) finding.Finding {
	if client.source == nil {
		return found
	}
	var pools []string
	for _, workload := range e.serversIn(client.namespace()) {
		for field, text := range settingsIn(workload, kube.PodField(workload)) {
			if _, err := strconv.Atoi(text); err == nil && poolName.MatchString(settingName(workload, field)) {
				pools = append(pools, fmt.Sprintf("%s has %s=%s", workload, settingName(workload, field), text))
			}
		}
	}
	if len(pools) == 0 {
		return found
	}
	return found.WithOtherFix("%s", finding.List(pools))
}

// notInitialized explains a server that runs, and waits for its operator or for its peers.
func notInitialized(p program, said message.Message) graph.Result {
	if said.Is(message.NotUnsealed) {
		return blame(rule.NotInitialized.On(p.site(), "%s is not initialized, or is sealed, and stays unready until someone does that", p).
			WithFix("initialize it once and unseal each pod, or set up automatic unsealing"))
	}
	if said.Is(message.AwaitsInit) {
		return blame(rule.NotInitialized.On(p.site(), "%s waits for its cluster to be initialized, which nothing has done", p).
			WithFix("see whether the Job that does has run: a post-install hook never starts while --wait waits for these pods"))
	}
	return blame(rule.NotInitialized.On(p.site(), "%s finds too few of its peers to elect a leader", p).
		WithFix("see why its other pods do not run, and that its settings have their number and their addresses; " +
			"their Service needs publishNotReadyAddresses: true"))
}
