# The API server, its admission plugins, and the decoders and clients of apimachinery.

- kind: Harmless
  pattern: the object has been modified
  samples:
    - text: 'Operation cannot be fulfilled on leases.coordination.k8s.io "lock": the object has been modified; please apply your changes to the latest version and try again'
  counterSample: the file has been modified

- kind: WebhookDenied
  pattern: '(?s)admission webhook "(?P<name>[^"]+)" denied the request(?: without explanation|:)?\s*(?P<detail>.*)'
  samples:
    - text: 'error when creating "ingress.yaml": admission webhook "validate.ingress.test" denied the request: the host is taken'
      name: validate.ingress.test
      detail: the host is taken
  counterSample: admission webhook "a.test" does not support dry run

- kind: ConversionFailed
  pattern: 'conversion webhook for \S+ Kind=(?P<objectKind>\w+) failed: (?P<detail>.*)'
  samples:
    - text: 'conversion webhook for x.io/v1, Kind=Dial failed: connection refused'
      objectKind: Dial
      detail: connection refused
  counterSample: the conversion webhook has started

- kind: WebhookCallFailed
  pattern: '(?s)failed calling (?:admission )?webhook "(?P<name>[^"]+)"?:? ?(?:failed to call webhook: )?(?:Post "?(?P<path>https://\S+?)"?: )?(?P<detail>.*)'
  samples:
    - text: 'Internal error occurred: failed calling webhook "certs.test": failed to call webhook: Post "https://hook.certs.svc:443/validate?timeout=30s": context deadline exceeded'
      name: certs.test
      path: https://hook.certs.svc:443/validate?timeout=30s
      detail: context deadline exceeded
  counterSample: calling webhook certs.test

- kind: PolicyDenied
  pattern: '(?s)ValidatingAdmissionPolicy ''(?P<name>[^'']+)'' with binding ''(?P<value>[^'']+)'' denied request: (?P<detail>.*)'
  samples:
    - text: 'deployments.apps "web" is forbidden: ValidatingAdmissionPolicy ''replicas'' with binding ''replicas-in-prod'' denied request: at most 5 replicas'
      name: replicas
      value: replicas-in-prod
      detail: at most 5 replicas
  counterSample: 'Validation failed for ValidatingAdmissionPolicy ''replicas'' with binding ''warn'': at most 5'

- kind: Forbidden
  pattern: 'User "(?P<user>[^"]+)" cannot (?P<verb>\w+) resource "(?P<resource>[^"]+)" in API group "(?P<group>[^"]*)"(?: in the namespace "(?P<namespace>[^"]+))?'
  samples:
    - text: 'pods is forbidden: User "system:serviceaccount:edge:proxy" cannot list resource "pods" in API group "" at the cluster scope'
      user: system:serviceaccount:edge:proxy
      verb: list
      resource: pods
    - text: User "ci" cannot update resource "widgets/status" in API group "x.test" in the namespace "a"
      user: ci
      verb: update
      resource: widgets/status
      group: x.test
      namespace: a
  counterSample: User "ci" cannot log in

# Before Kubernetes 1.12.
- kind: Forbidden
  pattern: User "(?P<user>[^"]+)" cannot (?P<verb>\w+) (?P<resource>[a-z/]+)(?:\.(?P<group>[a-z0-9.-]+))? (?:at the cluster scope|in the namespace "(?P<namespace>[^"]+))
  samples:
    - text: User "system:serviceaccount:ci:runner" cannot list deployments.apps in the namespace "ci"
      user: system:serviceaccount:ci:runner
      verb: list
      resource: deployments
      group: apps
      namespace: ci
  counterSample: User "ci" cannot get path "/metrics"

- kind: ForbiddenCutShort
  pattern: '\b(?P<resource>[a-z][a-z0-9.-]+) (?:"[^"]*" )?is forbidden: User "(?P<user>[^"]+)" cannot (?P<verb>\w+)'
  samples:
    - text: 'nodes "n1" is forbidden: User "system:serviceaccount:a:b" cannot patch'
      resource: nodes
      user: system:serviceaccount:a:b
      verb: patch
  counterSample: 'nodes "n1" is forbidden: it is locked'

- kind: Escalation
  pattern: user "(?P<user>[^"]+)".* is attempting to grant RBAC permissions not currently held|attempt to grant extra privileges
  samples:
    - text: 'roles.rbac.authorization.k8s.io "agent" is forbidden: user "system:serviceaccount:ops:manager" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held'
      user: system:serviceaccount:ops:manager
    - text: 'roles.rbac.authorization.k8s.io "a" is forbidden: attempt to grant extra privileges'
  counterSample: user "ci" is attempting to log in

- kind: PodSecurityViolated
  pattern: 'violates PodSecurity "(?P<value>[^":]+)[^"]*": (?P<detail>.*)'
  samples:
    - text: 'pods "agent" is forbidden: violates PodSecurity "baseline:latest": host namespaces (hostPID=true)'
      value: baseline
      detail: host namespaces (hostPID=true)
  counterSample: 'Warning: would violate PodSecurity "restricted:latest": privileged'

- kind: NoSecurityPolicyFits
  pattern: (?P<detail>unable to validate against any (?:security context constraint|pod security policy).*|spec\.\S+:\sInvalid value:\s.* not allowed to be used.*)
  samples:
    - text: 'pods "agent-" is forbidden: unable to validate against any security context constraint: [runAsUser: 0 is not allowed]'
      detail: 'unable to validate against any security context constraint: [runAsUser: 0 is not allowed]'
  counterSample: unable to validate against the schema

- kind: QuotaExceeded
  pattern: 'exceeded quota: (?P<name>[^,]+), requested: (?P<value>\S+), used: (?P<used>\S+), limited: (?P<limit>\S+)'
  samples:
    - text: 'services "web" is forbidden: exceeded quota: team, requested: services=1, used: services=5, limited: services=5'
      name: team
      value: services=1
      used: services=5
      limit: services=5
  counterSample: exceeded quota for the API

- kind: QuotaNeedsResources
  pattern: 'failed quota: (?P<name>[^:]+): (?P<detail>.*)'
  samples:
    - text: 'pods "web" is forbidden: failed quota: team: must specify limits.cpu for: web'
      name: team
      detail: 'must specify limits.cpu for: web'
  counterSample: failed quota check

- kind: QuotaNotReady
  pattern: 'status unknown for quota: (?P<name>[^,\s]+)'
  samples:
    - text: 'pods "web" is forbidden: status unknown for quota: team, resources: pods'
      name: team
  counterSample: status unknown for pod web

- kind: LimitRangeViolated
  pattern: (?P<detail>(?:(?:minimum|maximum) \S+ usage per \w+ is|\S+ max limit to request ratio).*)
  samples:
    - text: 'pods "web" is forbidden: maximum cpu usage per Container is 1, but limit is 2'
      detail: maximum cpu usage per Container is 1, but limit is 2
    - text: 'pods "web" is forbidden: memory max limit to request ratio per Container is 2, but provided ratio is 4.000000'
      detail: memory max limit to request ratio per Container is 2, but provided ratio is 4.000000
  counterSample: cpu usage per node is high

- kind: NotResizable
  pattern: only dynamically provisioned pvc can be resized
  samples:
    - text: only dynamically provisioned pvc can be resized and the storageclass must support resize
  counterSample: the pvc is resized

- kind: NamespaceTerminating
  pattern: in namespace (?P<namespace>\S+) because it is being terminated
  samples:
    - text: 'secrets "a" is forbidden: unable to create new content in namespace shop because it is being terminated'
      namespace: shop
  counterSample: the pod is being terminated

- kind: NotAnObject
  pattern: (?:apiVersion|kind) not set|Object '(?:Kind|apiVersion)' is missing in|missing Resource metadata
  samples:
    - text: 'error validating "values.yaml": error validating data: [apiVersion not set, kind not set]'
    - text: Object 'Kind' is missing in '{"a":1}'
  counterSample: the kind is not set in stone

- kind: NotAnObject
  pattern: cannot unmarshal (?P<value>string|array|number|!!str|!!seq)\b.* into (?:Go value of type )?(?:map\[string\]interface|[\w.]*(?:SimpleHead|detector|Unstructured|TypeMeta)|struct \{ APIVersion)
  samples:
    - text: 'json: cannot unmarshal string into Go value of type map[string]interface {}'
      value: string
  counterSample: 'json: cannot unmarshal string into Go value of type int'

- kind: ListUndecodable
  pattern: '[Ff]ailed to (?:list|watch) \*v\w+\.(?P<objectKind>\w+): v\w+\.\w+List[.:]'
  samples:
    - text: 'Failed to list *v1.Lease: v1.LeaseList.Items: []v1.Lease: cannot read'
      objectKind: Lease
  counterSample: 'Failed to list *v1.Lease: Unauthorized'

# Up to 1.22, the API server decodes with json-iterator, which names Go types and quotes the JSON around the fault.
- kind: ValueUnquoted
  pattern: '(?P<field>\w+\.\w+): ReadString: expects " or n, but found [-\dtf].*bigger context .*?"name":"(?P<name>[^"]+)","value":(?P<value>true|false|-?[\d.]+)'
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.EnvVar.Value: ReadString: expects " or n, but found 8, bigger context ...|{"name":"A","value":"1"},{"name":"PORT","value":80}|...'
      field: EnvVar.Value
      name: PORT
      value: '80'
  counterSample: 'v1.EnvVar.Value: ReadString: expects " or n, but found {'

- kind: ValueUnquoted
  pattern: '(?P<field>\w+\.(?:Labels|Annotations|Data|NodeSelector)): ReadString: expects " or n, but found [-\dtf].*bigger context .*?"(?P<name>[^"]+)":(?P<value>true|false|-?[\d.]+)'
  samples:
    - text: 'v1.ObjectMeta.Labels: ReadString: expects " or n, but found t, bigger context ...|{"app":"web","canary":true}|...'
      field: ObjectMeta.Labels
      name: canary
      value: 'true'
  counterSample: 'v1.ObjectMeta.Labels: ReadMapCB: expect { or n'

- kind: ValueUnquoted
  pattern: '(?P<field>\w+\.\w+): ReadString: expects " or n, but found [-\dtf]|patch.*unrecognized type: string'
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.Container.Image: ReadString: expects " or n, but found 2'
      field: Container.Image
    - text: 'patch: Invalid value: "{}": unrecognized type: string'
  counterSample: 'unrecognized type: string'

- kind: WrongType
  pattern: '(?:cannot be handled as|unable to decode|cannot patch|patch: Invalid value|error when).*\b(?P<field>[A-Z]\w+\.[A-Z]\w+): (?:\[\]string: )?ReadString'
  implies: {detail: string}
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.Container.Args: []string: ReadString: expects " or n, but found {'
      detail: string
      field: Container.Args
  counterSample: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.Container.Args: EOF'

- kind: WrongType
  pattern: '(?:cannot be handled as|unable to decode|cannot patch|patch: Invalid value|error when).*\b(?P<field>[A-Z]\w+\.[A-Z]\w+): (?:\[\]\S+ )?(?:decode slice|ReadArrayCB)'
  implies: {detail: list}
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.Container.Env: []v1.EnvVar: decode slice: expect [ or n, but found {'
      detail: list
      field: Container.Env
  counterSample: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.Container.Env: EOF'

- kind: WrongType
  pattern: '(?:cannot be handled as|unable to decode|cannot patch|patch: Invalid value|error when).*\b(?P<field>[A-Z]\w+\.[A-Z]\w+): (?:ReadMapCB|readObjectStart|ReadObject)'
  implies: {detail: map}
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.PodSpec.NodeSelector: ReadMapCB: expect { or n, but found ['
      detail: map
      field: PodSpec.NodeSelector
  counterSample: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.PodSpec.NodeSelector: EOF'

- kind: WrongType
  pattern: '(?:cannot be handled as|unable to decode|cannot patch|patch: Invalid value|error when).*\b(?P<field>[A-Z]\w+\.[A-Z]\w+): read(?:Ui|I)nt'
  implies: {detail: integer}
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.ContainerPort.HostPort: readUint32: unexpected character'
      detail: integer
      field: ContainerPort.HostPort
  counterSample: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.ContainerPort.HostPort: EOF'

- kind: WrongType
  pattern: '(?:cannot be handled as|unable to decode|cannot patch|patch: Invalid value|error when).*\b(?P<field>[A-Z]\w+\.[A-Z]\w+): ReadBool'
  implies: {detail: boolean}
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.PodSpec.HostPID: ReadBool: expect t or f'
      detail: boolean
      field: PodSpec.HostPID
  counterSample: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: v1.PodSpec.HostPID: EOF'

- kind: QuantityInvalid
  pattern: (?:cannot be handled as|cannot patch|error when|FAILED:).*(?:quantities must match the regular expression|unable to parse quantity.s suffix)
  samples:
    - text: 'Pod in version "v1" cannot be handled as a Pod: v1.Pod.Spec: quantities must match the regular expression'
  counterSample: quantities must match

- kind: NullInMap
  pattern: unknown object type "nil" in (?P<field>[\w.\[\]/-]*\w(?:\[\d+\])?)
  samples:
    - text: 'error validating data: [unknown object type "nil" in ConfigMap.data.MODE]'
      field: ConfigMap.data.MODE
  counterSample: unknown object type "Dial"

- kind: MergeKeyMissing
  pattern: 'does not contain declared merge key: (?P<key>\w+)|has an element that omits key field "(?P<key>\w+)"'
  samples:
    - text: 'map: map[] does not contain declared merge key: name'
      key: name
    - text: associative list with keys has an element that omits key field "protocol"
      key: protocol
  counterSample: the merge key is name

- kind: DefinitionTerminating
  pattern: not allowed while custom resource definition is terminating
  samples:
    - text: create not allowed while custom resource definition is terminating
  counterSample: the pod is terminating

- kind: Invalid
  pattern: '(?s)(?P<objectKind>[A-Z]\w+)(?:\.[a-z0-9.-]+)? "(?P<name>[^"]*)" is invalid:?\s*(?P<detail>.*: (?:Required value|Invalid value|Unsupported value|Forbidden|Too long|Too many|Duplicate value|Not found).*)'
  samples:
    - text: 'The Service "web" is invalid: spec.ports[1].name: Required value'
      objectKind: Service
      name: web
      detail: 'spec.ports[1].name: Required value'
  counterSample: 'the Token "a" is invalid: it has expired'

- kind: UnknownField
  pattern: 'ValidationError\((?P<objectKind>\w+)\.?(?P<path>[\w.\[\]]*)\): unknown field "(?P<field>[^"]+)"'
  samples:
    - text: 'ValidationError(Deployment.spec): unknown field "replica" in io.k8s.api.apps.v1.DeploymentSpec'
      objectKind: Deployment
      path: spec
      field: replica
  counterSample: 'ValidationError: the field is too short'

- kind: UnknownField
  pattern: '(?:decoding error: |", )unknown field "(?P<field>[^"]+)|\.(?P<field>[\w.\[\]="/-]+): field not declared in schema'
  samples:
    - text: 'strict decoding error: unknown field "spec.replica"'
      field: spec.replica
    - text: 'failed to create typed patch object: .spec.replica: field not declared in schema'
      field: spec.replica
  counterSample: 'json: unknown field "port"'

- kind: UnknownField
  pattern: found invalid field (?P<field>\w+) for v\w+\.(?P<objectKind>\w+)
  samples:
    - text: 'error validating data: found invalid field tier for v1.PodSpec'
      field: tier
      objectKind: PodSpec
  counterSample: found an invalid field

- kind: KindNotServed
  pattern: no matches for kind "(?P<objectKind>\w+)" in (?:version "(?:(?P<group>[^"/]+)/)?(?P<version>[^"/]+)"|group "(?P<group>[^"]+))
  samples:
    - text: no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"
      objectKind: ServiceMonitor
      group: monitoring.coreos.com
      version: v1
    - text: no matches for kind "Route" in group "route.test"
      objectKind: Route
      group: route.test
  counterSample: no matches for Id Deployment.v1.apps/web

- kind: KindNotServed
  pattern: could not find the requested resource \(\w+ (?P<resource>[a-z]+)\.(?P<group>[a-z0-9.-]+)
  samples:
    - text: the server could not find the requested resource (get volumesnapshots.snapshot.storage.k8s.io)
      resource: volumesnapshots
      group: snapshot.storage.k8s.io
  counterSample: the server could not find the requested resource (get pods)

- kind: KindNotServed
  pattern: '[Ff]ailed to (?:list|watch) \*(?P<version>v\w+)\.(?P<objectKind>\w+): the server could not find the requested resource'
  samples:
    - text: 'failed to list *v1beta1.Ingress: the server could not find the requested resource'
      version: v1beta1
      objectKind: Ingress
  counterSample: 'failed to list *v1.Pod: Unauthorized'

- kind: KindNotServed
  pattern: 'GroupVersion "(?P<group>[^"/]+)/(?P<version>[^"]+)"(?:: the server could not find| not found)|custom resource (?P<objectKind>[A-Z]\w+) not found in .*API group (?P<group>[\w.-]+)/(?P<version>v\w+)|no matches for (?P<group>[\w.-]+)/(?P<version>v\w*), Resource=(?P<resource>\w*)'
  samples:
    - text: 'error listing resources in GroupVersion "dns.test/v1": the server could not find the requested resource'
      group: dns.test
      version: v1
    - text: custom resource Vault not found in the API group safe.test/v1
      objectKind: Vault
      group: safe.test
      version: v1
  counterSample: GroupVersion "dns.test/v1" is served

- kind: KindNotServed
  pattern: (?:Received 404|[Cc]ode:? ?404).*/apis/(?P<group>[\w.-]+)/(?P<version>v\w+)/(?:namespaces/[\w-]+/)?(?P<resource>[a-z]+)(?:[?\s]|$)|customresourcedefinitions?\.apiextensions\.k8s\.io "(?P<resource>[a-z0-9]+)\.(?P<group>[^"]+)" not found|doesn.t have a resource type "(?P<resource>\w+)
  samples:
    - text: 'Received 404 on websocket. GET at: https://10.96.0.1/apis/mq.test/v1/queues?watch=true'
      group: mq.test
      version: v1
      resource: queues
  counterSample: Received 404 from /apis/mq.test/v1/queues/orders

- kind: KindNotServed
  pattern: (?i)server could not find the requested resource\W*$|if kind is a CRD, it should be installed|\bCRDs?\b.{0,60}\b(?:not (?:been )?(?:found|installed|present)|missing)
  samples:
    - text: 'unable to create controller: the server could not find the requested resource'
  counterSample: the server could not find the requested resource (get pods web)

# The line may be cut short.
- kind: KindNotServed
  pattern: no matches for kind "(?P<objectKind>\w+)"
  samples:
    - text: 'unable to recognize "": no matches for kind "Dial" i'
      objectKind: Dial
  counterSample: no matches for that kind

- kind: VersionNotServed
  pattern: apiVersion "(?P<version>[^"]+)" in (?P<path>\S+) is not available|no matches for (?P<version>[\w.-]+)/, Kind=(?P<objectKind>\w+)
  samples:
    - text: apiVersion "x.io/v1" in web/templates/dial.yaml is not available
      version: x.io/v1
      path: web/templates/dial.yaml
    - text: no matches for x.io/, Kind=Dial
      version: x.io
      objectKind: Dial
  counterSample: the apiVersion is not available

- kind: WatchNeverSynced
  pattern: 'failed to sync \*(?P<version>v\w+)\.(?P<objectKind>\w+): (?:context deadline|timed out)|timed out waiting for cache to be synced for Kind \*(?P<version>v\w+)\.(?P<objectKind>\w+)'
  samples:
    - text: 'failed to sync *v1.Node: context deadline exceeded'
      version: v1
      objectKind: Node
  counterSample: 'failed to sync the zone: context deadline exceeded'

- kind: RequestRefused
  pattern: 'does not allow access to the requested resource(?: \((?P<verb>\w+) (?P<resource>[a-z.]+))?|(?:[Ff]ailed to (?P<verb>watch|list) \*\w+\.(?P<objectKind>\w+)): unknown \(get'
  samples:
    - text: the server does not allow access to the requested resource (get nodes n1)
      verb: get
      resource: nodes
  counterSample: the server allows access

- kind: Unauthenticated
  pattern: You must be logged in to the server|server has asked for the client to provide credentials
  samples:
    - text: 'error: You must be logged in to the server (Unauthorized)'
  counterSample: you are logged in to the server

- kind: KubernetesUnsupported
  pattern: (?i)kubernetes (?:server )?version:? "?v?(?P<version>\d+\.\d+)\S* .{0,20}(?:not (?:compatible|supported)|unsupported|too old|below)(?:.*at least "?v?(?P<limit>\d+\.\d+))?|unsupported (?:kubernetes|k8s) version|(?:requires|needs) (?:at least )?kubernetes (?:version )?(?:>= ?)?v?(?P<limit>\d+\.\d+)
  samples:
    - text: kubernetes version "1.25.3" is not compatible, need at least "1.28.0-0"
      version: '1.25'
      limit: '1.28'
  counterSample: kubernetes version 1.30.1 is supported

- kind: AlreadyExists
  pattern: \b(?P<resource>[a-z]+s(?:\.[a-z0-9.-]+)?) "(?P<name>[a-z0-9][a-z0-9.:-]*)" already exists
  samples:
    - text: 'warning: Hook pre-install a/templates/job.yaml failed: jobs.batch "seed" already exists'
      resource: jobs.batch
      name: seed
  counterSample: the file already exists

- kind: NotFound
  pattern: 'error looking up service account (?P<namespace>[^/\s]+)/(?P<name>[^:\s]+): serviceaccounts? "[^"]+" not found'
  implies: {resource: serviceaccount}
  samples:
    - text: 'pods "web" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found'
      resource: serviceaccount
      namespace: shop
      name: runner
  counterSample: 'error looking up service account shop/runner: timeout'

- kind: NotFound
  pattern: no (?P<resource>PriorityClass) with name (?P<name>\S+) was found
  samples:
    - text: 'pods "web" is forbidden: no PriorityClass with name critical was found'
      resource: PriorityClass
      name: critical
  counterSample: no PriorityClass is the default

- kind: NotFound
  pattern: \b(?P<resource>(?i:secret|configmap|service|serviceaccount|namespace|job|deployment|statefulset|persistentvolumeclaim|runtimeclass|storageclass))s?(?:\.[a-z0-9.]+)? "(?P<name>[a-z0-9<][^"\s]*)" not found
  samples:
    - text: 'could not read the signing key: secrets "signing-key" not found'
      resource: secret
      name: signing-key
    - text: storageclass.storage.k8s.io "fast" not found
      resource: storageclass
      name: fast
    - text: 'pod rejected: RuntimeClass "kata" not found'
      resource: RuntimeClass
      name: kata
  counterSample: user "ada" not found

- kind: WrongType
  pattern: '(?:cannot be handled as an? (?P<objectKind>\w+): .*)?cannot unmarshal (?P<value>\w+)[^"]* into Go struct field \w*\.(?P<field>\S+) of type (?P<detail>\S+)'
  samples:
    - text: 'Deployment in version "v1" cannot be handled as a Deployment: json: cannot unmarshal number into Go struct field EnvVar.spec.template.spec.containers.env.value of type string'
      objectKind: Deployment
      value: number
      field: spec.template.spec.containers.env.value
      detail: string
  counterSample: cannot unmarshal number into Go value of type string

- kind: WrongType
  pattern: 'ValidationError\((?P<objectKind>\w+)\.(?P<field>\S+)\): invalid type for \S+ got "(?P<value>\w+)", expected "(?P<detail>\w+)"'
  samples:
    - text: 'ValidationError(Deployment.spec.template.spec.containers): invalid type for io.k8s.api.core.v1.PodSpec.containers: got "map", expected "array"'
      objectKind: Deployment
      field: spec.template.spec.containers
      value: map
      detail: array
  counterSample: invalid type for the flag

- kind: WrongType
  pattern: 'typed patch object .*: \.(?P<field>\S+): expected (?P<detail>\w+)[^,]*, got '
  samples:
    - text: 'failed to create typed patch object (a/b; apps/v1, Kind=Deployment): .spec.replicas: expected numeric (int or float), got string'
      field: spec.replicas
      detail: numeric
  counterSample: failed to create typed patch object

- kind: FieldRequired
  pattern: 'ValidationError\((?P<path>\S+)\): missing required field "(?P<field>\w+)"'
  samples:
    - text: 'ValidationError(Deployment.spec): missing required field "selector" in io.k8s.api.apps.v1.DeploymentSpec'
      path: Deployment.spec
      field: selector
  counterSample: 'config: missing required field "port"'

- kind: InvalidBase64
  pattern: illegal base64 data at input byte
  samples:
    - text: 'Secret in version "v1" cannot be handled as a Secret: illegal base64 data at input byte 4'
  counterSample: the data is base64

- kind: DuplicateListItem
  pattern: duplicate entries for key \[(?P<key>\w+)="?(?P<value>[^"\],]+)|The order in patch list
  samples:
    - text: '.spec.containers[name="web"].env: duplicate entries for key [name="PORT"]'
      key: name
      value: PORT
  counterSample: no duplicate entries

- kind: NamespaceMismatch
  pattern: the namespace from the provided object "(?P<namespace>[^"]+)" does not match the namespace "(?P<value>[^"]+)"
  samples:
    - text: the namespace from the provided object "a" does not match the namespace "b"
      namespace: a
      value: b
  counterSample: the namespace does not match

- kind: URLNotRead
  pattern: unable to read URL "(?P<path>[^"]+)", server reported (?P<detail>\d+[\w ]*\w)
  samples:
    - text: 'error: unable to read URL "https://x.test/a.yaml", server reported 404 Not Found, status code=404'
      path: https://x.test/a.yaml
      detail: '404 Not Found'
  counterSample: unable to read URL

- kind: RequestTooLarge
  pattern: 'Request entity too large: limit is|etcdserver: request is too large'
  samples:
    - text: 'create: failed to create: Request entity too large: limit is 3145728'
  counterSample: the request is large

- kind: ApplyConflict
  pattern: 'Apply failed with \d+ conflicts?: conflicts? with "(?P<user>[^"]+)"[^:]*:\s*-?\s*(?P<field>\S+)'
  samples:
    - text: 'Apply failed with 1 conflict: conflict with "helm" using apps/v1: .spec.replicas'
      user: helm
      field: .spec.replicas
  counterSample: Apply failed with an error

- kind: DiscoveryFailed
  pattern: 'unable to retrieve the complete list of server APIs: (?P<group>[\w.-]+)/(?P<version>v\w+)'
  samples:
    - text: 'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request'
      group: metrics.k8s.io
      version: v1beta1
  counterSample: retrieved the list of server APIs

- kind: KindNotInScheme
  pattern: no kind "(?P<objectKind>\w+)" is registered for version "(?P<version>[^"]+)"
  samples:
    - text: no kind "Deployment" is registered for version "apps/v1"
      objectKind: Deployment
      version: apps/v1
  counterSample: no kind is registered for the type v1.Widget

- kind: ObjectForbidden
  part: true
  pattern: '(?s)(?P<resource>[\w.]+) "(?P<name>[^"]*)" is forbidden: (?P<detail>.*)'
  samples:
    - text: 'pods "web-" is forbidden: the node is not ready'
      resource: pods
      name: web-
      detail: the node is not ready
  counterSample: 'pods is forbidden: no name'

- kind: RoleNotFound
  part: true
  pattern: 'RBAC: \[?(?P<resource>clusterrole|role)\.rbac\.authorization\.k8s\.io "(?P<name>[^"]+)" not found'
  samples:
    - text: 'RBAC: clusterrole.rbac.authorization.k8s.io "reader" not found'
      resource: clusterrole
      name: reader
  counterSample: 'RBAC: access denied'

- kind: ServiceAddress
  part: true
  pattern: https://(?P<name>[a-z0-9-]+)\.(?P<namespace>[a-z0-9-]+)\.svc(?::(?P<port>\d+))?
  samples:
    - text: https://hook.certs.svc:443/validate
      name: hook
      namespace: certs
      port: 443
  counterSample: https://hook.example.test/validate

- kind: DryRunUnsupported
  part: true
  pattern: does not support dry run
  samples:
    - text: admission webhook "a.test" does not support dry run
  counterSample: the dry run has passed

- kind: SomethingAbsent
  part: true
  pattern: (?i)not found|not exist|n't exist|no such|not be found|missing
  samples:
    - text: the Issuer ca does not exist
  counterSample: the Issuer ca is not ready

- kind: ResourceNotServed
  part: true
  pattern: could not find the requested resource
  samples:
    - text: the server could not find the requested resource
  counterSample: could not find the file

- kind: FieldImmutable
  part: true
  pattern: immutable|updates to statefulset spec|may not change|cannot change roleRef
  samples:
    - text: field is immutable
    - text: updates to statefulset spec for fields other than 'replicas' are forbidden
  counterSample: must be positive

- kind: AlreadyAllocated
  part: true
  pattern: already allocated
  samples:
    - text: provided port is already allocated
  counterSample: provided port is not in the valid range

- kind: TypeMissingInSchema
  part: true
  pattern: must not be empty
  samples:
    - text: must not be empty for specified object fields
  counterSample: must be empty to be structural

- kind: GroupProtected
  part: true
  pattern: api-approved
  samples:
    - text: protected groups must have approval annotation "api-approved.kubernetes.io"
  counterSample: should be a domain with at least one dot

- kind: NoProbeHandler
  part: true
  pattern: must specify a handler type
  samples:
    - text: 'Required value: must specify a handler type'
  counterSample: may not specify more than 1 handler type

- kind: RequestAboveLimit
  part: true
  pattern: 'Invalid value: "(?P<value>[^"]+)": must be less than or equal to (?P<resource>\S+) limit(?: of (?P<limit>[\w.]+))?'
  samples:
    - text: 'spec.containers[0].resources.requests: Invalid value: "700m": must be less than or equal to cpu limit of 500m'
      value: 700m
      resource: cpu
      limit: 500m
  counterSample: 'Invalid value: "-1": must be greater than or equal to 0'

- kind: NamedFile
  part: true
  pattern: (?:error (?:validating|parsing)|unable to decode|when creating|parse error on|accumulating resources from|file) ["']?(?P<path>[\w./-]*[\w-][./][\w./-]*\w)
  samples:
    - text: 'error validating "chart/values.yaml": kind not set'
      path: chart/values.yaml
  counterSample: 'error validating data: kind not set'

- kind: QuotedContent
  part: true
  pattern: (?s)is missing in '(?P<detail>.*)'|!!str `(?P<detail>.*)`|(?:manifest|yaml|content|raw)"?[:=] ?"(?P<detail>.*)
  samples:
    - text: Object 'Kind' is missing in '{"a":1}'
      detail: '{"a":1}'
  counterSample: kind not set

- kind: APIRequest
  part: true
  pattern: https://[^/\s]+/(?:api|apis|version|openapi)\b
  samples:
    - text: 'Get "https://10.96.0.1:443/api/v1/namespaces/shop/pods": dial tcp 10.96.0.1:443: i/o timeout'
  counterSample: 'Get "https://192.168.0.1:443/v1/auth/login": dial tcp 192.168.0.1:443: i/o timeout'

- kind: PatchUnreadable
  part: true
  pattern: typed patch
  samples:
    - text: 'failed to create typed patch object: .spec.replicas: expected numeric'
  counterSample: failed to patch

- kind: LimitPerContainer
  part: true
  pattern: per Container
  samples:
    - text: maximum cpu usage per Container is 1, but limit is 2
  counterSample: maximum cpu usage per Pod is 1, but limit is 2

- kind: NamedObjectMissing
  part: true
  pattern: (?P<objectKind>\w+)\.[a-z0-9.-]+ "(?P<name>[^"]+)" not found
  samples:
    - text: Dial.x.io "main" not found
      objectKind: Dial
      name: main
  counterSample: '"main" not found'

- kind: NameTooLong
  part: true
  pattern: must be no more than (?:52|63) (?:characters|bytes)
  samples:
    - text: must be no more than 63 characters
  counterSample: must be no more than 5

- kind: Harmless
  pattern: 'is waiting to start: (?:PodInitializing|ContainerCreating)'
  samples:
    - text: 'container "web" in pod "web-0" is waiting to start: PodInitializing'
  counterSample: 'is waiting to start: image cannot be pulled'

- kind: RuleFunctionUnknown
  part: true
  pattern: compilation failed.*(?:undeclared reference|unsupported syntax|no matching overload)
  samples:
    - text: 'compilation failed: ERROR: <input>:1:5: undeclared reference to ''isIP'''
  counterSample: 'compilation failed: Syntax error'

- kind: FieldsExclusive
  part: true
  pattern: may not be specified when|may not specify more than (?:1|one)|may not be used when
  samples:
    - text: may not specify more than 1 handler type
  counterSample: may not be empty

- kind: PrivilegedDisallowed
  part: true
  pattern: disallowed by (?:cluster )?policy
  samples:
    - text: disallowed by cluster policy
  counterSample: allowed by the policy

- kind: OutsideNodePortRange
  part: true
  pattern: port is not in the valid range
  samples:
    - text: provided port is not in the valid range
  counterSample: provided port is already allocated

- kind: HookUndecodable
  part: true
  pattern: 'unable to decode "": no kind'
  samples:
    - text: 'unable to decode "": no kind "Dial" is registered'
  counterSample: no kind "Dial" is registered

- kind: FieldOfKustomization
  part: true
  pattern: Go struct field Kustomization\.
  samples:
    - text: cannot unmarshal string into Go struct field Kustomization.patches
  counterSample: Go struct field Container.args

# Invalid takes these words where the start of the error is not cut off.
- kind: StatefulSetImmutable
  pattern: updates to statefulset spec for fields other than
  samples:
    - text: updates to statefulset spec for fields other than 'replicas' are forbidden
  counterSample: updates to the spec are applied

- kind: NamespaceManaged
  pattern: the namespace "[^"]+" is managed and the request
  samples:
    - text: the namespace "kube-system" is managed and the request is denied
  counterSample: the namespace "shop" is managed by Helm

- kind: ClaimShrinks
  part: true
  pattern: can not be less than (?:previous value|status.capacity)
  samples:
    - text: field can not be less than previous value
  counterSample: must be less than 3
