package logs

import "strings"

// A pattern is one way in which programs word a fault.
type pattern struct {
	fault Fault
	// hints are separated by "|". A line has one of them in lower case, or the expression is not tried.
	hints string
	// expression names its groups after the details of a Clue.
	expression string
	// sample is in the wording of real software. A test finds that it has this fault.
	sample string
}

var shorthands = strings.NewReplacer(
	// The expressions share these parts. {q} is an optional quote.
	"{path}", `(?P<path>\.{0,2}/[^\s'"‘’:,;)]*)`,
	"{host}", `\[?(?P<host>[\w.-]+|::1)\]?`,
	"{port}", `(?P<port>\d+)`,
	"{q}", "['\"‘’`]?",
)

// patterns are tried in order, so a narrow one comes before a broad one.
var patterns = [][]pattern{harmlessPatterns, apiPatterns, startPatterns, networkPatterns, filePatterns, settingPatterns, aftermathPatterns}

var harmlessPatterns = []pattern{
	{Harmless, "--kubeconfig nor", `Neither --kubeconfig nor --master`, `Neither --kubeconfig nor --master was specified.  Using the inClusterConfig.  This might not work.`},
	{Harmless, "has been modified", `the object has been modified`, `Operation cannot be fulfilled on leases.coordination.k8s.io "lock": the object has been modified; please apply your changes to the latest version and try again`},
	{Harmless, "tls handshake error", `TLS handshake error from \S+ (?:EOF|.*connection reset)`, `http: TLS handshake error from 10.0.3.1:41822: EOF`},
	{Harmless, "can not modify", `can not modify /etc/nginx`, `10-listen-on-ipv6-by-default.sh: info: can not modify /etc/nginx/conf.d/default.conf (read-only file system?)`},
	{Harmless, "maxprocs", `maxprocs: `, `maxprocs: Leaving GOMAXPROCS=4: CPU quota undefined`},
}

var apiPatterns = []pattern{
	{Forbidden, " cannot ", `User \\*"(?P<user>[^"\\]+)\\*" cannot (?P<verb>\w+) resource \\*"(?P<resource>[^"\\]+)\\*" in API group \\*"(?P<group>[^"\\]*)\\*"(?: in the namespace \\*"(?P<namespace>[^"\\]+))?`,
		`failed to list *v1.Pod: pods is forbidden: User "system:serviceaccount:edge:proxy" cannot list resource "pods" in API group "" at the cluster scope`},
	{Forbidden, " cannot ", `User \\*"(?P<user>[^"\\]+)\\*" cannot (?P<verb>\w+) (?P<resource>[a-z/]+)(?:\.(?P<group>[a-z0-9.-]+))? (?:at the cluster scope|in the namespace \\*"(?P<namespace>[^"\\]+))`,
		`deployments.apps is forbidden: User "system:serviceaccount:ci:runner" cannot list deployments.apps in the namespace "ci"`},
	{Escalation, "attempting to grant", `user \\*"(?P<user>[^"\\]+)\\*".* is attempting to grant RBAC permissions not currently held`,
		`roles.rbac.authorization.k8s.io "agent" is forbidden: user "system:serviceaccount:ops:manager" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held`},
	{WebhookFails, "failed calling webhook", `failed calling webhook \\*"(?P<name>[^"\\]+)`,
		`Internal error occurred: failed calling webhook "webhook.cert-manager.io": failed to call webhook: Post "https://cert-manager-webhook.cert-manager.svc:443/validate?timeout=30s": context deadline exceeded`},
	{NoSuchAPI, "no matches for kind", `no matches for kind \\*"(?P<kind>\w+)\\*" in (?:version|group) \\*"(?P<group>[^"\\]+)`, `if kind is a CRD, it should be installed before calling Start: no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"`},
	{NoSuchAPI, "could not find the requested resource", `could not find the requested resource \(\w+ (?P<resource>[a-z]+)\.(?P<group>[a-z0-9.-]+)`, `the server could not find the requested resource (get volumesnapshots.snapshot.storage.k8s.io)`},
	{NoSuchAPI, "could not find the requested resource", `[Ff]ailed to (?:list|watch) \*(?P<group>v\w+)\.(?P<kind>\w+): the server could not find the requested resource`, `Failed to watch *v1beta1.Ingress: failed to list *v1beta1.Ingress: the server could not find the requested resource`},
	{NoSuchObject, `" not found`, `\b(?P<resource>(?i:secret|configmap|service|serviceaccount|namespace|job|deployment|statefulset|persistentvolumeclaim))s?(?:\.\w+)? \\*"(?P<name>[a-z0-9][a-z0-9.-]*)\\*" not found`, `could not read the signing key: secrets "signing-key" not found`},
	{NoToken, "serviceaccount/token|serviceaccount/namespace|token file does not exist", `serviceaccount/(?:token|namespace){q}: no such file|No such file or directory: {q}/var/run/secrets/kubernetes.io/serviceaccount|Service token file does not exist`,
		`unable to load in-cluster config: open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory`},
	{AwaitsLease, "acquire leader lease", `(?i)attempting to acquire leader lease(?:\.*\s*$| +(?P<namespace>[a-z0-9-]+)/(?P<name>[a-z0-9.-]*[a-z0-9]))`, `attempting to acquire leader lease kube-system/cert-manager-controller...`},
	{ForbiddenSomething, "403", `403 Forbidden|\(403\)|[Ss]tatus(?: code)?:? 403|error: 403`, `wget: server returned error: HTTP/1.1 403 Forbidden`},
}

var startPatterns = []pattern{
	{WrongArchitecture, "exec format error", `(?i)(?:exec {path}: )?exec format error`, `exec /usr/local/bin/manager: exec format error`},
	{NoSuchCommand, "executable file", `exec: \\*"(?P<path>[^"\\]+)\\*": executable file not found|executable file {q}(?P<path>[^\s'"` + "`" + `]+){q} not found`, `unable to start container process: exec: "manager": executable file not found in $PATH: unknown`},
	{NoSuchCommand, "no such file", `exec: \\*"(?P<path>[^"\\]+)\\*": stat .*no such file|^exec {path}: no such file|exec user process caused:? "?no such file`, `exec /entrypoint.sh: no such file or directory`},
	{NoSuchCommand, "bad interpreter|env: ", `{path}(?:\^M|\r)?: bad interpreter|env: (?:can't execute )?{q}(?P<path>[\w.\\]+){q}: No such file`, `/usr/bin/env: 'python': No such file or directory`},
	{NoSuchCommand, ": not found|command not found", `(?:sh|\.sh): (?:(?:exec: )?(?:line )?\d+: )?(?:exec: )?(?P<path>[^\s:]+): (?:command )?not found`, `/bin/sh: 1: curl: not found`},
	{NoSuchLibrary, "shared librar", `(?i)error (?:while )?loading shared librar(?:ies:|y) (?P<name>[^\s:]+)`, `/app/server: error while loading shared libraries: libssl.so.1.1: cannot open shared object file: No such file or directory`},
	{NoSuchLibrary, "no module named|cannot find module|classnotfound|noclassdeffound|main class", `(?:No module named|Cannot find module|ClassNotFoundException:|NoClassDefFoundError:|Could not find or load main class) {q}(?P<name>[^\s'"]+)`, `ModuleNotFoundError: No module named 'psycopg2'`},
	{UnknownFlag, "not defined", `flag provided but not defined: (?P<name>-\S+)`, `flag provided but not defined: -enable-leader-election`},
	{UnknownFlag, "unknown |unrecognized |no such option|unexpected argument|invalid option", `(?i)(?:unknown (?:long |short |shorthand )?(?:flag|option|argument)|unrecognized (?:option|arguments?|flag)|no such option|unexpected argument|invalid option):? {q}(?P<name>--?[\w.-]*\w)`, `Error: unknown flag: --logtostderr`},
	{UnknownFlag, "field not found", `failed to decode configuration from flags: field not found, node: (?P<name>\w+)`, `command traefik error: failed to decode configuration from flags: field not found, node: entrypoint`},
	{UnknownFlag, "unknown command", `unknown command \\*"(?P<name>[^"\\]+)`, `Error: unknown command "serve" for "controller"`},
	{BadFlagValue, "invalid value|invalid argument|invalid boolean", `invalid (?:boolean )?(?:value|argument) ".*" for (?:flag )?"?(?:-\w, )?(?P<name>--?[\w.-]+)`, `invalid value "30" for flag -sync-period: parse error`},
	{PortInUse, "already in use|address in use|eaddrinuse", `(?i):{port}(?:: bind:| failed \(98:) address (?:already )?in use|EADDRINUSE.*:{port}|port {port} (?:was|is) already in use|address (?:already )?in use`, `listen tcp :9100: bind: address already in use`},
	{PrivilegedPort, "permission denied", `(?i):{port}(?:: bind:| failed \(13:) permission denied|listen EACCES: permission denied \S*:{port}|Permission denied: .*could not bind to address \S*:{port}`, `nginx: [emerg] bind() to 0.0.0.0:80 failed (13: Permission denied)`},
	{OutOfMemory, "outofmemory|out of memory|memoryerror", `OutOfMemoryError|heap out of memory|runtime: out of memory|^MemoryError`, `java.lang.OutOfMemoryError: Java heap space`},
}

var networkPatterns = []pattern{
	{ForwardLoop, "plugin/loop", `plugin/loop: (?:Loop .* detected|Forwarding loop detected)`, `[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."`},
	{NoSuchHost, "no such host", `lookup {host}(?: on \S+)?: no such host`, `dial tcp: lookup redis-master on 10.96.0.10:53: no such host`},
	{DNSDown, "lookup ", `lookup {host}(?: on \S+)?: (?:(?:read|write|dial) (?:udp|tcp) .*(?:i/o timeout|connection refused|unreachable)|i/o timeout|server misbehaving)`, `dial tcp: lookup api.example.com on 10.96.0.10:53: read udp 10.244.0.5:40112->10.96.0.10:53: i/o timeout`},
	{DNSDown, "eai_again|temporary failure in name|no servers could be reached", `EAI_AGAIN {host}|Temporary failure in name resolution|no servers could be reached`, `Error: getaddrinfo EAI_AGAIN registry`},
	{NoSuchHost, "enotfound|unknownhost|translate host|resolve host|bad address|host not found|can't resolve|can't find|unknown mysql", `(?:ENOTFOUND|UnknownHostException:|could not translate host name|[Cc]ould not resolve host:|bad address|host not found in upstream|can't resolve|server can't find|Unknown MySQL server host) {q}(?P<host>[a-z0-9][\w.-]*)(?:$|[^:\w.-]|:(?:$|[^/]))`, `could not translate host name "postgres" to address: Name or service not known`},
	{Refused, "connection refused|no route to host", `dial tcp {host}:{port}: connect: (?:connection refused|no route to host)`, `dial tcp 10.96.14.2:5432: connect: connection refused`},
	{Refused, "econnrefused", `ECONNREFUSED {host}:{port}`, `Error: connect ECONNREFUSED 10.96.8.31:6379`},
	{Refused, "connection refused", `server at "{host}"(?: \(\S+\))?, port {port} failed: Connection refused|host='{host}', port={port}.*Connection refused`, `psycopg2.OperationalError: connection to server at "db" (10.96.3.7), port 5432 failed: Connection refused`},
	{Refused, "refused", `(?i)(?:connect(?:ion|ing)? to (?:the server |redis at )?|connection refused: (?:[\w.-]*/)?){host}(?:/[\d.]+)?(?::| port ){port}`, `org.postgresql.util.PSQLException: Connection to orders-db:5432 refused. Check that the hostname and port are correct`},
	{Refused, "connection refused", `remote host \({host}\): Connection refused|(?i)connection refused`, `wget: can't connect to remote host (10.96.0.77): Connection refused`},
	{Refused, "connect to mysql|failed to connect to| - no response", `connect to MySQL server on '{host}(?::{port})?'|Failed to connect to {host} port {port}|^{host}:{port} - no response`, `ERROR 2003 (HY000): Can't connect to MySQL server on 'mysql:3306' (111)`},
	{TimedOut, "i/o timeout|timed out|etimedout", `dial tcp {host}:{port}: (?:i/o timeout|connect: connection timed out)|ETIMEDOUT {host}:{port}|server at "{host}"(?: \(\S+\))?, port {port} failed: Connection timed out`, `Get "https://10.96.0.1:443/version": dial tcp 10.96.0.1:443: i/o timeout`},
	{TimedOut, "deadline exceeded|client.timeout", `"https?://{host}(?::{port})?[^"]*": (?:context deadline exceeded|net/http: request canceled)`, `Get "http://catalog:8080/items": context deadline exceeded (Client.Timeout exceeded while awaiting headers)`},
	{Untrusted, "x509: |certificate_verify_failed|pkix path|self signed cert|self-signed cert", `x509: (?:certificate|cannot validate)|CERTIFICATE_VERIFY_FAILED|PKIX path building failed|self.signed certificate in`, `tls: failed to verify certificate: x509: certificate signed by unknown authority`},
	{LoginFailed, "authentication failed|access denied for|noauth|wrongpass|access_refused", `password authentication failed for user \\*"(?P<user>[^"\\]+)|Access denied for user '(?P<user>[^']+)|NOAUTH |WRONGPASS |ACCESS_REFUSED|[Aa]uthentication failed`, `FATAL: password authentication failed for user "keycloak"`},
}

// fileFault matches the orders in which the C library's message and a path are written.
func fileFault(fault Fault, message, sample string) pattern {
	expression := `(?i){path}{q}(?::| failed \(\d+:| \(| ) ?(?:\w+ )?` + message + `|` + message + `(?:[:,]| @ \w+ -| -)(?: \w+)? {q}{path}|` + message
	return pattern{fault, message, expression, sample}
}

var filePatterns = []pattern{
	fileFault(ReadOnly, "read-only file system", `OSError: [Errno 30] Read-only file system: '/app/.cache'`),
	fileFault(NoPermission, "permission denied", `mkdir: cannot create directory '/var/lib/grafana/plugins': Permission denied`),
	{NoPermission, "accessdeniedexception|is not writable", `AccessDeniedException: {path}|{path}{q} is not writable`, `java.nio.file.AccessDeniedException: /usr/share/elasticsearch/data/nodes`},
	fileFault(IsFolder, "is a directory", `read /etc/agent/config.yaml: is a directory`),
	fileFault(DiskFull, "no space left on device", `write /prometheus/wal/00000012: no space left on device`),
	fileFault(NoSuchFile, "no such file or directory", `open /tmp/k8s-webhook-server/serving-certs/tls.crt: no such file or directory`),
	fileFault(NotPermitted, "operation not permitted", `chown: changing ownership of '/var/lib/postgresql/data': Operation not permitted`),
	{TooManyFiles, "too many open files", `too many open files`, `failed to create fsnotify watcher: too many open files`},
}

var settingPatterns = []pattern{
	{BadConfig, "unknown field|unknown key|unrecognized field|unknown directive|unknown property|not found in type|invalid keys", `(?i)(?:{path}(?::\d+)?.*)?(?:(?:unknown (?:field|key|directive|property)|unrecognized field|invalid keys:) \\*{q}(?P<name>[\w.-]+)|field (?P<name>[\w.-]+) not found in type)(?:\\*{q} in {path})?`,
		`parsing YAML file /etc/prometheus/prometheus.yml: yaml: unmarshal errors: line 9: field scrape_intervall not found in type config.plain`},
	{BadConfig, "yaml: |cannot unmarshal|error during parsing|toml: |scannererror|parsererror", `(?:{path}(?::\d+)?.*)?(?:yaml: (?:line \d+|unmarshal errors)|cannot unmarshal|Error during parsing|toml: |yaml\.\w+\.(?:Scanner|Parser)Error)`,
		`error loading /etc/loki/config.yaml: yaml: line 14: mapping values are not allowed in this context`},
	{MissingSetting, "required flag", `required flag\(s\) "(?P<name>[\w.-]+)"`, `Error: required flag(s) "cluster-name" not set`},
	{MissingSetting, "not set|must be set|is required|not defined|unbound variable|missing|keyerror|must be provided|must be specified",
		`(?:^|[\s'"$])(?P<name>[A-Z][A-Z0-9]*_[A-Z0-9_]+|--[\w.-]+){q}:? (?:env(?:ironment)? var(?:iable)? |flag |variable )?(?:is |was )?(?:not set|not defined|required|missing|must be (?:set|provided|specified)|unbound variable|parameter not set)|(?:KeyError:|[Mm]issing (?:required )?env\w*(?: var\w*)?:?) {q}(?P<name>[A-Z][A-Z0-9_]+)`,
		`failed to get watch namespace: WATCH_NAMESPACE must be set`},
}

var aftermathPatterns = []pattern{
	{Aftermath, "sync", `(?i)(?:wait\w* for|populating|failed to sync).* caches?|caches? (?:did not|to|failed to) sync|informer to sync`, `problem running manager: failed to wait for certificate caches to sync: timed out waiting for cache to be synced`},
	{Aftermath, "leader", `(?i)leader ?election lost|lost leader|failed to renew lease`, `problem running manager: leader election lost`},
	{Aftermath, "context canceled|stop sequence|shutting down|sigterm|server closed|closed network connection", `(?i)context canceled|after stop sequence|shutting down|SIGTERM|Server closed|use of closed network connection`, `error received after stop sequence was engaged: context canceled`},
	{Aftermath, "exit|aborting|npm |startup failed|run failed|above exception", `(?i)^(?:\W*(?:error|fatal)\W*)?(?:exit status \d+|exiting\W*|aborting\W*)$|exited with (?:exit )?(?:code|status)|^npm (?:ERR!|error)|Application (?:startup|run) failed\W*(?:Exiting\W*)?$|the above exception`, `npm ERR! Failed at the app@1.0.0 start script.`},
}
