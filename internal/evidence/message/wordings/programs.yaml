# What runs in containers: libraries, shells, language runtimes and servers.

- kind: Harmless
  pattern: Neither --kubeconfig nor --master
  samples:
    - text: Neither --kubeconfig nor --master was specified.  Using the inClusterConfig.  This might not work.
  counterSample: --kubeconfig is invalid

- kind: Harmless
  pattern: TLS handshake error from \S+ (?:EOF|.*connection reset)
  samples:
    - text: 'http: TLS handshake error from 10.0.3.1:41822: EOF'
  counterSample: 'http: TLS handshake error from 10.0.3.1:41822: remote error: tls: bad certificate'

- kind: Harmless
  pattern: can not modify /etc/nginx
  samples:
    - text: '10-listen-on-ipv6-by-default.sh: info: can not modify /etc/nginx/conf.d/default.conf (read-only file system?)'
  counterSample: can not modify /data

- kind: Harmless
  pattern: 'maxprocs: '
  samples:
    - text: 'maxprocs: Leaving GOMAXPROCS=4: CPU quota undefined'
  counterSample: GOMAXPROCS is invalid

- kind: ModeTooOpen
  pattern: (?i)must be accessible by owner only|permissions on \S+ are too open|has group or world access|permissions \d+ for .* are too open
  samples:
    - text: Cookie file /data/.cookie must be accessible by owner only
  counterSample: the file is accessible

- kind: NotInCluster
  pattern: \w+_SERVICE_HOST and \w+_SERVICE_PORT must be defined
  samples:
    - text: unable to load in-cluster configuration, KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be defined
    - text: SHOP_SERVICE_HOST and SHOP_SERVICE_PORT must be defined
  counterSample: KUBERNETES_SERVICE_HOST is 10.96.0.1

- kind: TokenRefused
  pattern: (?:[Ff]ailed to (?:list|watch) \*\w+\.\w+|client-ca-file|resource lock \S+):\sUnauthorized
  samples:
    - text: 'Failed to list *v1.Pod: Unauthorized'
  counterSample: Failed to list the pods

- kind: KeyDoesNotDecrypt
  pattern: (?i)cipher:\smessage authentication failed|fernet\.InvalidToken|(?:failed|unable) to decrypt|bad decrypt
  samples:
    - text: 'cipher: message authentication failed'
  counterSample: the message is decrypted

- kind: NameUnset
  pattern: resource name may not be empty|an empty namespace may not be set
  samples:
    - text: 'cannot get the node: resource name may not be empty'
  counterSample: the name is empty

- kind: SelfLinkGone
  pattern: selfLink was empty
  samples:
    - text: selfLink was empty, can't make reference
  counterSample: selfLink is set

- kind: AggregationOff
  pattern: cluster doesn't provide requestheader-client-ca-file
  samples:
    - text: cluster doesn't provide requestheader-client-ca-file
  counterSample: requestheader-client-ca-file is read

- kind: OwnerFinalizersForbidden
  pattern: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can.t set finalizers on
  samples:
    - text: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on
  counterSample: blockOwnerDeletion is set

- kind: WindowsLineEnds
  pattern: '\$''\w*\\r'': command not found'
  samples:
    - text: 'run.sh: line 2: $''\r'': command not found'
  counterSample: 'run.sh: line 2: jq: command not found'

- kind: PluginMissing
  pattern: '(?i)(?:didn''t|did not|could not) find a registered [\w ]*implementation for (?:name|type):? {quote}(?P<name>[\w./-]+)|unknown (?:input|output|filter|parser|buffer) plugin {quote}(?P<name>[\w.-]+)|unknown type: "(?P<name>\w+)" for id|extension "(?P<name>[\w-]+)" is not available|could not open extension control file "\S*/(?P<name>[\w-]+)\.control'
  samples:
    - text: Unknown output plugin 'queue'
      name: queue
    - text: extension "trigram" is not available
      name: trigram
    - text: 'Didn''t find a registered implementation for name: ''filters.audit'''
      name: filters.audit
  counterSample: loaded the output plugin 'queue'

- kind: HostUnset
  pattern: (?:ENOTFOUND|lookup|UnknownHostException:|host name) {quote}(?:undefined|null|None|nil|<nil>)\b
  samples:
    - text: getaddrinfo ENOTFOUND undefined
  counterSample: getaddrinfo ENOTFOUND db

- kind: NoRegion
  pattern: MissingRegion|Missing Region|[Yy]ou must specify a region|the region \S+ is wrong|BucketRegionError
  samples:
    - text: 'MissingRegion: could not find region configuration'
  counterSample: the region is eu-west-1

- kind: NoToken
  pattern: 'serviceaccount/(?:token|namespace){quote}: no such file|No such file or directory: {quote}/var/run/secrets/kubernetes.io/serviceaccount|Service token file does not exist'
  samples:
    - text: 'unable to load in-cluster config: open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory'
  counterSample: 'open /etc/token: no such file or directory'

- kind: AwaitsLease
  pattern: (?i)attempting to acquire leader lease(?:\.*\s*$| +(?P<namespace>[a-z0-9-]+)/(?P<name>[a-z0-9.-]*[a-z0-9]))
  samples:
    - text: attempting to acquire leader lease kube-system/certs-controller...
      namespace: kube-system
      name: certs-controller
  counterSample: successfully acquired lease kube-system/certs-controller

- kind: StatusForbidden
  pattern: '403 Forbidden|\(403\)|[Ss]tatus(?: code)?:? 403|error: 403'
  samples:
    - text: 'wget: server returned error: HTTP/1.1 403 Forbidden'
  counterSample: synced 403 records

- kind: CommandNotFound
  pattern: 'env: (?:can''t execute )?{quote}(?P<path>[\w.\\]+){quote}: No such file|(?:sh|\.sh): (?:(?:exec: )?(?:line )?\d+: )?(?:exec: )?(?P<path>[^\s:]+): (?:command )?not found'
  samples:
    - text: '/usr/bin/env: ''python'': No such file or directory'
      path: python
    - text: '/bin/sh: 1: curl: not found'
      path: curl
  counterSample: 'GET /a: not found'

- kind: LibraryNotFound
  pattern: (?:No module named|Cannot find module|ClassNotFoundException:|NoClassDefFoundError:|Could not find or load main class) {quote}(?P<name>[^\s'"]+)
  samples:
    - text: 'ModuleNotFoundError: No module named ''psycopg2'''
      name: psycopg2
  counterSample: loaded the module psycopg2

- kind: UnknownFlag
  pattern: 'flag provided but not defined: (?P<name>-\S+)'
  samples:
    - text: 'flag provided but not defined: -enable-leader-election'
      name: -enable-leader-election
  counterSample: the flag is defined

- kind: UnknownFlag
  pattern: Unrecognized VM option '(?P<name>[^']+)|(?i)(?:unknown (?:long |short |shorthand )?(?:flag|option|argument)|unrecognized (?:option|arguments?|flag)|no such option|unexpected argument|invalid option):? {quote}(?P<name>--?[\w.-]*\w)
  samples:
    - text: 'Error: unknown flag: --logtostderr'
      name: --logtostderr
    - text: 'prometheus: error: unknown long flag ''--storage.local.path'''
      name: --storage.local.path
  counterSample: unknown option in the file

- kind: UnknownFlag
  pattern: 'failed to decode configuration from flags: field not found, node: (?P<name>\w+)|unknown command "(?P<name>[^"]+)'
  samples:
    - text: 'command traefik error: failed to decode configuration from flags: field not found, node: entrypoint'
      name: entrypoint
    - text: 'Error: unknown command "serve" for "controller"'
      name: serve
  counterSample: field not found

- kind: BadFlagValue
  pattern: invalid (?:boolean )?(?:value|argument) ".*" for (?:flag )?"?(?:-\w, )?(?P<name>--?[\w.-]+)
  samples:
    - text: 'invalid value "30" for flag -sync-period: parse error'
      name: -sync-period
  counterSample: invalid value "30" for the key size

- kind: BadFlagValue
  pattern: '(?i)(?:invalid|illegal|bad) (?:\w+ )?(?:value|argument)(?: \S+)? for (?:option |flag )?{quote}(?P<name>--[\w.-]*\w)|argument (?P<name>--[\w-]+): (?:invalid|expected)|expected argument for flag {quote}(?P<name>--[\w.-]*\w)|flag needs an argument: (?P<name>-[\w.-]+)|flag {quote}(?P<name>[\w.-]+){quote} cannot be repeated'
  samples:
    - text: 'error: argument --workers: invalid int value: ''two'''
      name: '--workers'
  counterSample: the argument --workers is 2

- kind: UsagePrinted
  pattern: '(?m)^(?:Usage(?: of \S*)?:|usage: \S|USAGE:)'
  samples:
    - text: 'Usage of /agent:'
  counterSample: 'Memory usage: 12 MiB'

- kind: TemplateOfOtherVersion
  pattern: 'template: (?P<path>[\w./-]+):\d+(?::\d+)?: .*(?:function "(?P<name>\w+)" not defined|can''t evaluate field (?P<name>\w+))'
  samples:
    - text: 'template: proxy.tmpl:12: function "buildZones" not defined'
      path: proxy.tmpl
      name: buildZones
  counterSample: 'template: proxy.tmpl:12: unexpected EOF'

- kind: AddressNotLocal
  pattern: (?i)(?:listen(?:ing)? \w+ |bind\w*(?:\(\))? (?:to |on )?)(?P<host>\d+\.\d+\.\d+\.\d+)\b.*cannot assign requested address|listen tcp\d?:\slookup {host}
  samples:
    - text: 'listen tcp 10.1.0.9:9090: bind: cannot assign requested address'
      host: '10.1.0.9'
  counterSample: 'dial tcp 10.1.0.9:80: connect: cannot assign requested address'

- kind: PortInUse
  pattern: (?i)(?:bind|listen)\w*\b.*(?::|\bport ){port}\b.*address (?:already )?in use|address (?:already )?in use.*(?::|\bport ){port}\b
  samples:
    - text: 'Could not create server TCP listening socket *:6379: bind: Address already in use'
      port: 6379
  counterSample: listening on port 6379

- kind: PortInUse
  pattern: '(?i):{port}(?:: bind:| failed \(98:) address (?:already )?in use|EADDRINUSE.*:{port}|port {port} (?:was|is) already in use|address (?:already )?in use'
  samples:
    - text: 'listen tcp :9100: bind: address already in use'
      port: 9100
    - text: 'Error: listen EADDRINUSE: address already in use :::3000'
      port: 3000
  counterSample: the name is already in use

- kind: PrivilegedPort
  pattern: '(?i):{port}(?:: bind:| failed \(13:) permission denied|listen EACCES: permission denied \S*:{port}|Permission denied: .*could not bind to address \S*:{port}'
  samples:
    - text: 'nginx: [emerg] bind() to 0.0.0.0:80 failed (13: Permission denied)'
      port: 80
  counterSample: 'open /data: permission denied'

- kind: OutOfMemory
  pattern: '\bOutOfMemoryError|heap out of memory|runtime: out of memory|^MemoryError'
  samples:
    - text: 'java.lang.OutOfMemoryError: Java heap space'
  counterSample: java -XX:+ExitOnOutOfMemoryError

- kind: ForwardLoop
  pattern: 'plugin/loop: (?:Loop .* detected|Forwarding loop detected)'
  samples:
    - text: '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."'
  counterSample: plugin/loop is on

- kind: HostNotFound
  pattern: '(?i)(?:Failed to resolve(?: host)? ''{host}''|connecting to {host}:{port}\.).*(?:Name (?:or service not known|does not resolve)|No address associated)|{host} could not be resolved \(3:|getaddrinfo(?: for {host})? failed: Name|no such host is known'
  samples:
    - text: Failed to resolve 'stock' ([Errno -2] Name or service not known)
      host: stock
    - text: Error -2 connecting to cache:6379. Name or service not known.
      host: cache
      port: 6379
  counterSample: Failed to resolve 'stock' ([Errno -3] Try again)

- kind: HostNotFound
  pattern: 'lookup {host}(?: on \S+)?: no such host'
  samples:
    - text: 'dial tcp: lookup redis-master on 10.96.0.10:53: no such host'
      host: redis-master
  counterSample: 'lookup redis-master: i/o timeout'

- kind: DNSFailed
  pattern: 'lookup {host}(?: on (?P<value>[^\s:]+):\d+| on \S+)?: (?:(?:read|write|dial) (?:udp|tcp) .*(?:i/o timeout|connection refused|unreachable)|i/o timeout|server misbehaving)'
  samples:
    - text: 'dial tcp: lookup api.example.com on 10.96.0.10:53: read udp 10.244.0.5:40112->10.96.0.10:53: i/o timeout'
      host: api.example.com
      value: 10.96.0.10
  counterSample: 'lookup db on 10.96.0.10:53: no such host'

- kind: DNSFailed
  pattern: EAI_AGAIN {host}|Temporary failure in name resolution|no servers could be reached
  samples:
    - text: 'Error: getaddrinfo EAI_AGAIN registry'
      host: registry
  counterSample: 'Error: getaddrinfo ENOTFOUND registry'

- kind: HostNotFound
  pattern: (?:ENOTFOUND|UnknownHostException:|could not translate host name|[Cc]ould not resolve host:|bad address|host not found in upstream|can't resolve|server can't find|Unknown MySQL server host) {quote}(?P<host>[a-z0-9][\w.-]*)(?:$|[^:\w.-]|:(?:$|[^/]))
  samples:
    - text: 'could not translate host name "postgres" to address: Name or service not known'
      host: postgres
    - text: 'nginx: [emerg] host not found in upstream "api:8080" in /etc/nginx/nginx.conf:9'
      host: api
  counterSample: 'httpd: bad address ''tcp://10.96.0.9:80'''

- kind: HostNotFound
  pattern: (?i)Name or service not known|Name does not resolve|No address associated with hostname|NXDOMAIN\b.*(?:fail|error)|UnresolvedAddressException|No resolvable bootstrap urls
  samples:
    - text: '<urlopen error [Errno -2] Name or service not known>'
  counterSample: the name is known

- kind: DNSFailed
  pattern: 'Failed to resolve(?: host)? ''{host}''.*Try again|{host} could not be resolved \(110:|dial tcp: i/o timeout'
  samples:
    - text: Failed to resolve 'stock' ([Errno -3] Try again)
      host: stock
  counterSample: 'dial tcp 10.0.0.4:80: i/o timeout'

- kind: ConnectionRefused
  pattern: '(?:Connection refused|No route to host|Host is unreachable)\) while connecting to upstream.*upstream: "\w+://{host}:{port}'
  samples:
    - text: 'connect() failed (111: Connection refused) while connecting to upstream, client: 10.0.0.2, upstream: "http://10.96.0.7:80/a"'
      host: '10.96.0.7'
      port: 80
  counterSample: while connecting to upstream

- kind: ConnectionTimedOut
  pattern: 'timed out\) while connecting to upstream.*upstream: "\w+://{host}:{port}'
  samples:
    - text: 'upstream timed out (110: Connection timed out) while connecting to upstream, upstream: "http://10.96.0.7:80/a"'
      host: '10.96.0.7'
      port: 80
  counterSample: timed out) while reading from upstream

- kind: WrongProtocol
  pattern: (?i)server gave HTTP response to HTTPS|first record does not look like a TLS|wrong[ _]version[ _]number|server does not support SSL|SSL is not enabled on the server|NotSslRecordException|plaintext connection\?
  samples:
    - text: 'tls: first record does not look like a TLS handshake'
  counterSample: the TLS handshake is done

- kind: ConnectionRefused
  pattern: 'dial tcp {host}:{port}: connect: (?:connection refused|no route to host)|ECONNREFUSED {host}:{port}'
  samples:
    - text: 'dial tcp 10.96.14.2:5432: connect: connection refused'
      host: 10.96.14.2
      port: 5432
    - text: 'dial tcp [::1]:5432: connect: connection refused'
      host: ::1
      port: 5432
    - text: 'Error: connect ECONNREFUSED 10.96.8.31:6379'
      host: 10.96.8.31
      port: 6379
  counterSample: 'dial tcp 10.96.14.2:5432: i/o timeout'

- kind: ConnectionRefused
  pattern: 'server at "{host}"(?: \(\S+\))?, port {port} failed: Connection refused|host=''{host}'', port={port}.*Connection refused'
  samples:
    - text: 'connection to server at "db" (10.96.3.7), port 5432 failed: Connection refused'
      host: db
      port: 5432
  counterSample: 'connection to server at "db" (10.96.3.7), port 5432 failed: FATAL: no such role'

- kind: ConnectionRefused
  pattern: '(?i)connect(?:ion|ing)? to (?:the server |redis at )?{host}(?:/[\d.]+)?(?::| port ){port}.*refused|connection refused: (?:[\w.-]*/)?{host}(?:/[\d.]+)?:{port}|refused.*connect(?:ion|ing)? to {host}(?::| port ){port}'
  samples:
    - text: 'PSQLException: Connection to orders-db:5432 refused. Check that the hostname and port are correct'
      host: orders-db
      port: 5432
    - text: 'Connection refused: kafka/10.96.4.4:9092'
      host: 10.96.4.4
      port: 9092
    - text: Error 111 connecting to redis:6379. Connection refused.
      host: redis
      port: 6379
  counterSample: connecting to redis:6379

- kind: ConnectionRefused
  pattern: 'remote host \({host}\): Connection refused|(?i)connection refused'
  samples:
    - text: 'wget: can''t connect to remote host (10.96.0.77): Connection refused'
      host: 10.96.0.77
  counterSample: the login was refused

- kind: ConnectionRefused
  pattern: connect to MySQL server on '{host}(?::{port})?'|Failed to connect to {host} port {port}|^{host}:{port} - no response
  samples:
    - text: 'ERROR 2003 (HY000): Can''t connect to MySQL server on ''mysql:3306'' (111)'
      host: mysql
      port: 3306
    - text: db:5432 - no response
      host: db
      port: 5432
  counterSample: db:5432 - accepting connections

- kind: ConnectionTimedOut
  pattern: 'dial tcp {host}:{port}: (?:i/o timeout|connect: connection timed out)|ETIMEDOUT {host}:{port}|server at "{host}"(?: \(\S+\))?, port {port} failed: Connection timed out'
  samples:
    - text: 'Get "https://10.96.0.1:443/version": dial tcp 10.96.0.1:443: i/o timeout'
      host: 10.96.0.1
      port: 443
  counterSample: 'read tcp 10.0.0.4:41000->10.96.0.1:443: i/o timeout'

- kind: ConnectionTimedOut
  pattern: '"?https?://{host}(?::{port})?[^"\s]*"?: (?:context deadline exceeded|net/http: (?:request canceled|TLS handshake timeout))'
  samples:
    - text: 'Get "http://catalog:8080/items": context deadline exceeded (Client.Timeout exceeded while awaiting headers)'
      host: catalog
      port: 8080
  counterSample: 'sync: context deadline exceeded'

- kind: ConnectionTimedOut
  pattern: (?i)connect(?:ion)? timed out|timed? ?out (?:while |when )?connecting|ConnectTimeout|connection timeout|(?:^|[^'])ETIMEDOUT|TLS handshake timeout|Client\.Timeout exceeded while awaiting|network is unreachable
  samples:
    - text: 'java.net.SocketTimeoutException: connect timed out'
  counterSample: the query timed out

- kind: ConnectionRefused
  pattern: (?i)actively refused|Error 111 connecting|(?:^|[^'])ECONNREFUSED|no route to host
  samples:
    - text: 'connect: no route to host'
  counterSample: the route to the host

- kind: CertificateUntrusted
  pattern: 'x509: (?:certificate|cannot validate)|CERTIFICATE_VERIFY_FAILED|PKIX path building failed|self.signed certificate in'
  samples:
    - text: 'tls: failed to verify certificate: x509: certificate signed by unknown authority'
  counterSample: generated a self-signed certificate

- kind: LoginFailed
  pattern: password authentication failed for user "(?P<user>[^"]+)|Access denied for user '(?P<user>[^']+)|NOAUTH |WRONGPASS |ACCESS_REFUSED|[Aa]uthentication failed
  samples:
    - text: 'FATAL: password authentication failed for user "shop"'
      user: shop
    - text: WRONGPASS the user is disabled
  counterSample: authentication is on

- kind: ReadOnlyFilesystem
  pattern: (?i){before}read-only file system|read-only file system{after}|read-only file system
  samples:
    - text: 'OSError: [Errno 30] Read-only file system: ''/app/.cache'''
      path: /app/.cache
    - text: 'nginx: [emerg] mkdir() "/var/cache/nginx/client_temp" failed (30: Read-only file system)'
      path: /var/cache/nginx/client_temp
    - text: 'Errno::EROFS: Read-only file system @ dir_s_mkdir - /tmp/fluentd'
      path: /tmp/fluentd
  counterSample: the database is read-only

- kind: PermissionDenied
  pattern: (?i){before}permission denied|permission denied{after}|permission denied
  samples:
    - text: 'mkdir: cannot create directory ''/var/lib/grafana/plugins'': Permission denied'
      path: /var/lib/grafana/plugins
    - text: 'Error: EACCES: permission denied, mkdir ''/home/node/.npm'''
      path: /home/node/.npm
    - text: 'java.io.FileNotFoundException: /opt/app/logs/app.log (Permission denied)'
      path: /opt/app/logs/app.log
  counterSample: permission granted

- kind: PermissionDenied
  pattern: 'AccessDeniedException: {path}|{path}{quote} is not writable'
  samples:
    - text: 'java.nio.file.AccessDeniedException: /usr/share/elasticsearch/data/nodes'
      path: /usr/share/elasticsearch/data/nodes
  counterSample: 'AccessDeniedException: User is not authorized'

- kind: IsDirectory
  pattern: (?i){before}is a directory|is a directory{after}|is a directory
  samples:
    - text: 'read /etc/agent/config.yaml: is a directory'
      path: /etc/agent/config.yaml
  counterSample: /etc/agent is not a directory

- kind: DiskFull
  pattern: (?i){before}no space left on device|no space left on device{after}|no space left on device
  samples:
    - text: 'write /prometheus/wal/00000012: no space left on device'
      path: /prometheus/wal/00000012
  counterSample: 12 GiB of space left on device

- kind: FileNotFound
  pattern: '(?i)(?:(?:failed|unable) to|cannot|could not|can.t) (?:find|locate)\b[\w ]{0,30}file:? {quote}{path}|\bfile {quote}{path}{quote} (?:not found|does not exist)|{path}{quote} does not exist|NoSuchFileException: {path}|cannot load certificate (?:key )?"{path}".*(?:No such file|no such file)'
  samples:
    - text: 'Failed to find the config file: /etc/app/app.py'
      path: /etc/app/app.py
  counterSample: 'found the config file: /etc/app/app.py'

- kind: FileNotFound
  pattern: (?i){before}no such file or directory|no such file or directory{after}|no such file or directory
  samples:
    - text: 'open /tmp/k8s-webhook-server/serving-certs/tls.crt: no such file or directory'
      path: /tmp/k8s-webhook-server/serving-certs/tls.crt
  counterSample: no such table

- kind: NotPermitted
  pattern: (?i){before}operation not permitted|operation not permitted{after}|operation not permitted
  samples:
    - text: 'chown: changing ownership of ''/var/lib/postgresql/data'': Operation not permitted'
      path: /var/lib/postgresql/data
  counterSample: the operation is permitted

- kind: TooManyOpenFiles
  pattern: (?i)too many open files
  samples:
    - text: 'failed to create fsnotify watcher: too many open files'
  counterSample: too many requests

- kind: BadConfiguration
  pattern: '(?i)unrecognized configuration parameter "(?P<name>[\w.]+)"(?: in file "{path}")?|unknown (?:variable|setting) [''\[](?P<name>[\w.-]+)|>>> ''(?P<name>[\w-]+)[^'']*''\s+Bad directive|(?:{path}.*)?field not found, node: (?P<name>\w+)|(?:{path}.*)?\bfield (?P<name>[\w.-]+) not found'
  samples:
    - text: unrecognized configuration parameter "wal_size" in file "/etc/pg.conf" line 4
      name: wal_size
      path: /etc/pg.conf
    - text: unknown setting [node.master] please check that any required plugins are installed
      name: node.master
  counterSample: a recognized configuration parameter

- kind: BadSetting
  pattern: '(?i)invalid value for parameter "(?P<name>[\w.]+)": "(?P<value>[^"]*)"|>>> ''(?P<name>[\w-]+) ?(?P<value>[^'']*)''|(?:in duration|duration string:|invalid duration|strconv\.\w+: parsing|For input string:|parsing time) "(?P<value>[^"]*)"|unknown unit \S+ in (?P<value>\d\w*)|invalid literal for int\(\) with base 10: ''(?P<value>[^'']*)''|could not be converted to type\b'
  samples:
    - text: 'invalid value for parameter "work_mem": "4Mi"'
      name: work_mem
      value: '4Mi'
    - text: 'time: unknown unit "d" in duration "7d"'
      value: '7d'
  counterSample: the parameter "work_mem" is "4MB"

- kind: BadConfiguration
  pattern: (?i)(?:{path}(?::\d+)?.*)?(?:(?:unknown (?:field|key|directive|property)|unrecognized field|invalid keys:) {quote}(?P<name>[\w.-]+)|field (?P<name>[\w.-]+) not found in type)(?:{quote} in {path})?
  samples:
    - text: 'parsing YAML file /etc/prometheus/prometheus.yml: yaml: unmarshal errors: line 9: field scrape_intervall not found in type config.plain'
      path: /etc/prometheus/prometheus.yml
      name: scrape_intervall
    - text: 'nginx: [emerg] unknown directive "lisen" in /etc/nginx/conf.d/site.conf:2'
      name: lisen
      path: /etc/nginx/conf.d/site.conf
    - text: '/etc/coredns/Corefile:4 - Error during parsing: Unknown directive ''proxy'''
      path: /etc/coredns/Corefile
      name: proxy
  counterSample: an unknown error

- kind: BadConfiguration
  pattern: '(?:{path}(?::\d+)?.*)?(?:yaml: (?:line \d+|unmarshal errors)|cannot unmarshal|Error during parsing|toml: |yaml\.\w+\.(?:Scanner|Parser)Error)'
  samples:
    - text: 'error loading /etc/loki/config.yaml: yaml: line 14: mapping values are not allowed in this context'
      path: /etc/loki/config.yaml
  counterSample: loading /etc/loki/config.yaml

- kind: BadConfiguration
  pattern: '(?:^|\s)(?P<path>/[\w./-]+\.(?:conf|ya?ml|toml|json|hcl|ini|cfg)):\d+(?::\d+)?: \S'
  samples:
    - text: 'server: /etc/web/web.conf:31:1: a bool is no integer'
      path: /etc/web/web.conf
  counterSample: '/src/main.go:31:1: started'

- kind: SettingMissing
  pattern: required flag\(s\) "(?P<name>[\w.-]+)"
  samples:
    - text: 'Error: required flag(s) "cluster-name" not set'
      name: cluster-name
  counterSample: no flag is required

- kind: SettingMissing
  pattern: (?:^|[\s'"$])(?P<name>[A-Z][A-Z0-9]*_[A-Z0-9_]+|--[\w.-]+){quote}:? (?:env(?:ironment)? var(?:iable)? |flag |variable )?(?:(?:is |was )?(?:not set|not defined|missing|must be (?:set|provided|specified)|unbound variable|parameter not set)|is required)
  samples:
    - text: 'failed to get watch namespace: WATCH_NAMESPACE must be set'
      name: WATCH_NAMESPACE
  counterSample: WATCH_NAMESPACE is set

- kind: SettingMissing
  pattern: '(?:KeyError:|Could not resolve placeholder (?:\$\{)?|[Mm]issing (?:required )?env\w*(?: var\w*)?:?) ?{quote}(?P<name>[A-Z][A-Z0-9_]+)'
  samples:
    - text: 'KeyError: ''DATABASE_URL'''
      name: DATABASE_URL
  counterSample: 'KeyError: ''id'''

- kind: SettingMissing
  pattern: '(?i:missing (?:required )?(?:field|flag|option|setting|parameter|argument|config\w*(?: value| key)?|property))[,:]? {quote}(?P<name>-{0,2}[A-Za-z]+(?:[-_.][\w.-]*\w|[a-z][A-Z]\w*))|validation for ''(?P<name>\w+)'' failed on the ''required''|(?i:(?:please|must|need to) (?:define|set|specify|provide) (?:an? |the )?(?:env\w* variable )?){quote}(?P<name>[A-Z][A-Z0-9]*_[A-Z0-9_]+)|(?i:env\w* var\w*) {quote}(?P<name>[A-Z][A-Z0-9_]+){quote} (?:is |was )?(?:undefined|empty|not (?:set|found|defined|provided)|missing|required|must be)|required (?:flag|key) {quote}(?P<name>[\w.-]+){quote} (?:not provided|missing)|Could not resolve placeholder ''(?P<name>[\w.-]+)'
  samples:
    - text: 'validating options: missing field, zone-id'
      name: zone-id
    - text: Environment variable STAGE is undefined
      name: STAGE
  counterSample: a missing field is ignored

- kind: Stopped
  part: true
  pattern: (?i)caught SIG(?:TERM|WINCH)|Received SIGTERM|still starting up, cannot shut down|received (?:fast|smart) shutdown request
  samples:
    - text: caught SIGTERM, shutting down
  counterSample: handles SIGTERM

- kind: Aftermath
  pattern: '(?i)did not exit normally|^Traceback \(most recent call last\):$|^(?:halting|aborting|exiting|terminating)\b.{0,30}$|configuration file \S+ (?:test failed|contains errors)|(?:see|check) (?:the )?(?:logs?|above|previous \w+) for|database system is shut down|^command terminated with|Fatal error during \w+ shutdown|^make(?:\[\d\])?: \*\*\*|^Fatal error loading the DB'
  samples:
    - text: configuration file "/etc/pg.conf" contains errors
  counterSample: the configuration file is loaded

- kind: Aftermath
  pattern: (?i)(?:wait\w* for|populating|failed to sync).* caches?|caches? (?:did not|to|failed to) sync|informer to sync
  samples:
    - text: 'problem running manager: failed to wait for certificate caches to sync: timed out waiting for cache to be synced'
  counterSample: caches are synced

- kind: Aftermath
  pattern: (?i)leader ?election lost|lost leader|failed to renew lease
  samples:
    - text: 'problem running manager: leader election lost'
  counterSample: became the leader

- kind: Aftermath
  pattern: (?i)context canceled|after stop sequence|shutting down|SIGTERM|Server closed|use of closed network connection
  samples:
    - text: 'error received after stop sequence was engaged: context canceled'
  counterSample: context deadline exceeded

- kind: Aftermath
  pattern: (?i)^(?:\W*(?:error|fatal)\W*)?(?:exit status \d+|exiting\W*|aborting\W*)$|exited with (?:exit )?(?:code|status)|^npm (?:ERR!|error)|Application (?:startup|run) failed\W*(?:Exiting\W*)?$|the above exception
  samples:
    - text: npm ERR! Failed at the app@1.0.0 start script.
    - text: 'Error: exit status 1'
  counterSample: exiting, since the licence has expired

# Client libraries log these at the level of information.
- kind: QuietTrouble
  part: true
  pattern: forbidden|leader lease|refused|no such host|i/o timeout|invalid value for|unrecognized config|barrier not initialized|waiting for init|type:\s'Warning'|changelog lock|could not bind|syntax error in
  samples:
    - text: 'retrying: connection refused'
  counterSample: retrying in 2s

- kind: LeaseAcquired
  part: true
  pattern: (?i)acquired lease
  samples:
    - text: successfully acquired lease kube-system/certs-controller
  counterSample: attempting to acquire leader lease

- kind: PlainRequestToTLS
  part: true
  pattern: HTTP request to an HTTPS
  samples:
    - text: 'http: TLS handshake error: client sent an HTTP request to an HTTPS server'
  counterSample: an HTTPS request

- kind: CertificateExpired
  part: true
  pattern: expired
  samples:
    - text: 'x509: certificate has expired or is not yet valid'
  counterSample: 'x509: certificate signed by unknown authority'

- kind: ServiceLinkAsPort
  part: true
  pattern: (?i)(?:invalid|pars|number|integer|atoi|bad address).*tcp://(?P<host>\d+\.\d+\.\d+\.\d+):{port}
  samples:
    - text: 'strconv.Atoi: parsing "tcp://10.96.0.9:80": invalid syntax'
      host: 10.96.0.9
      port: 80
  counterSample: connected to tcp://10.96.0.9:80

- kind: ServiceLink
  part: true
  pattern: tcp://(?:{host}:{port})?
  samples:
    - text: bad port tcp://10.96.0.9:80
      host: 10.96.0.9
      port: 80
  counterSample: bad port 80

- kind: UnexpandedVariable
  part: true
  pattern: \$\((?P<name>\w*)
  samples:
    - text: cannot resolve $(DB_HOST)
      name: DB_HOST
  counterSample: cannot resolve db

- kind: NilPointer
  part: true
  pattern: nil pointer
  samples:
    - text: 'runtime error: invalid memory address or nil pointer dereference'
  counterSample: index out of range

- kind: TerminalError
  part: true
  pattern: terminal error
  samples:
    - text: 'terminal error: the zone is invalid'
  counterSample: the zone is invalid

- kind: AnswersRequest
  part: true
  pattern: \b(?:GET|404|kube-probe)\b| HTTP/\d
  samples:
    - text: GET /healthz 200
  counterSample: deployed the application

- kind: VerificationFailed
  part: true
  pattern: '(?s)tls: failed to verify certificate: (?P<detail>.*)'
  samples:
    - {text: 'tls: failed to verify certificate: x509: expired', detail: 'x509: expired'}
  counterSample: 'x509: expired'

- kind: Address
  part: true
  pattern: '\b(?:https?|grpc|tcp|redis|amqp|postgres(?:ql)?|mysql|mongodb|nats)://(?:[^@/\s]*@)?{host}(?::{port})?|host=''{host}'', port={port}|server at "{host}"(?: \(\S+\))?, port {port}|(?:^|[\s(="''])(?P<host>[a-z][a-z0-9-]*(?:\.(?:[a-z0-9-]{3,}|io))*|\d+\.\d+\.\d+\.\d+):(?P<port>\d{2,5})\b'
  samples:
    - text: GET http://stock:8080/a has failed
      host: stock
      port: 8080
    - text: 'no answer (tried: db:5432)'
      host: db
      port: 5432
  counterSample: at main.go:120 and 12:30

- kind: NamedPath
  part: true
  pattern: '(?:^|[\s"''(=\[])(?P<path>/[\w.-]+(?:/[\w.-]*\w)+)(?:(?::|"? line |: line )(?P<count>\d+))?'
  samples:
    - text: unexpected "}" in /etc/proxy/site.conf:12
      path: /etc/proxy/site.conf
      count: 12
  counterSample: GET http://a/b/c

- kind: NamedLine
  part: true
  pattern: (?i)\bline:? (?P<count>\d+)
  samples:
    - text: 'yaml: line 4: no more'
      count: 4
  counterSample: the line is long

- kind: ReloadFailed
  part: true
  pattern: (?i)(?:error|fail\w*|unable|cannot|could not)\b.{0,30}\breload|\breload\w*\b.{0,40}fail|contains errors; \w+ changes were applied|Corefile changed but|configuration (?:was )?(?:not reloaded|rejected)|keeping (?:the )?(?:old|previous) config|previous rule set restored
  samples:
    - text: 'Error reloading config: no more'
  counterSample: reloading the config

- kind: Reloaded
  part: true
  pattern: (?i)Completed loading of configuration|Reloading complete|(?:config\w*|successfully) reloaded|reload(?:ed)? (?:succe|complete|finished|done|config)
  samples:
    - text: Completed loading of configuration file
  counterSample: Loading configuration file

- kind: ChangeOfOwner
  part: true
  pattern: (?i)\bch(?:own|mod|grp)\b|chang(?:e|ing) (?:the )?(?:ownership|permissions)
  samples:
    - text: 'chown: /data: Operation not permitted'
  counterSample: 'open /data: Operation not permitted'

- kind: Creation
  part: true
  pattern: (?i)\b(?:creat\w+|mkdir|touch|writ\w+)\b|log file|/tmp/\S*\d{6}
  samples:
    - text: 'cannot create /tmp/a: No such file or directory'
  counterSample: 'open /tmp/a: No such file or directory'

- kind: NotFoundAnswer
  part: true
  pattern: '"(?:GET|POST|PUT|PATCH|DELETE) {path} HTTP/[\d.]+" 404\b|\b(?:GET|POST|PUT|PATCH|DELETE) {path} (?:-> |- )?404\b'
  samples:
    - text: '10.0.0.2 - - "POST /orders HTTP/1.1" 404 -'
      path: /orders
  counterSample: '"GET /orders HTTP/1.1" 200 404'

- kind: Downloading
  part: true
  pattern: (?i)^\W*(?:fetching|downloading|installing|pulling)\b.{0,100}\bhttps://(?P<host>[\w-]+(?:\.[\w-]+)+)
  samples:
    - text: Fetching the plugin from https://plugins.example.com/a.jar
      host: plugins.example.com
  counterSample: Fetched https://plugins.example.com/a.jar

- kind: CertificateOfOtherName
  part: true
  pattern: certificate is valid for .*, not \S|certificate is not valid for any names|contain any IP SANs
  samples:
    - text: 'x509: certificate is valid for a.example.com, not b.example.com'
  counterSample: 'x509: certificate signed by unknown authority'

- kind: CertificateWithoutSAN
  part: true
  pattern: relies on legacy Common Name
  samples:
    - text: 'x509: certificate relies on legacy Common Name field'
  counterSample: the Common Name is web

- kind: NamedPlugin
  part: true
  pattern: '^(?:plugin|module)[/ ](?P<name>\w+):\s'
  samples:
    - text: 'plugin/hosts: given twice'
      name: hosts
  counterSample: the plugin hosts is given twice

- kind: FileInWords
  part: true
  pattern: '\b(?:open|create|read|write) (?:the )?(?P<name>[a-z]{3,}) (?P<resource>file|dir)(?:ectory)?:'
  samples:
    - text: 'can''t open the log file: no such file'
      name: log
      resource: file
  counterSample: 'open /a: no such file: none'

- kind: Tolerated
  part: true
  pattern: (?i)\b(?:using|falling back|ignor(?:ed|ing)|skipp(?:ed|ing)|continuing|will retry)\b
  samples:
    - text: unknown zone, using the default
  counterSample: unknown zone
