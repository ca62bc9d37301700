# Helm, also inside of Flux and of operators.

- kind: NotOwnedByRelease
  pattern: (?P<objectKind>\w+) "(?P<name>[^"]+)" in namespace "(?P<namespace>[^"]*)" exists and cannot be imported into the current release
  samples:
    - text: 'Unable to continue with install: ClusterRole "agent" in namespace "" exists and cannot be imported into the current release: invalid ownership metadata'
      objectKind: ClusterRole
      name: agent
  counterSample: ClusterRole "agent" exists

- kind: TemplateNilPointer
  pattern: '(?s).*template: (?P<path>\S+?:\d+)(?::\d+)?: executing "[^"]*" at <(?P<field>[^>]+)>: nil pointer evaluating'
  samples:
    - text: 'template: web/templates/ingress.yaml:1:14: executing "web/templates/ingress.yaml" at <.Values.ingress.enabled>: nil pointer evaluating interface {}.enabled'
      path: web/templates/ingress.yaml:1
      field: .Values.ingress.enabled
  counterSample: invalid memory address or nil pointer dereference

- kind: ChartRefusesValues
  pattern: '(?s)execution error at \((?P<path>[^)]+)\): (?P<detail>.*)'
  samples:
    - text: 'execution error at (web/templates/secret.yaml:8:14): a password is required'
      path: web/templates/secret.yaml:8:14
      detail: a password is required
  counterSample: execution error at line 8

- kind: TemplateUnparsable
  pattern: 'parse error at \((?P<path>[^)]+)\): (?P<detail>.*)'
  samples:
    - text: 'parse error at (web/templates/_helpers.tpl:12): function "dig" not defined'
      path: web/templates/_helpers.tpl:12
      detail: function "dig" not defined
  counterSample: parse error at char 3

- kind: TemplateFailed
  pattern: '(?s).*template: (?P<path>\S+?:\d+)(?::\d+)?: executing "[^"]*" at <(?P<field>[^>]+)>: (?P<detail>[^\n]*)'
  samples:
    - text: 'template: web/templates/pod.yaml:20:18: executing "web/templates/pod.yaml" at <.name>: can''t evaluate field name in type interface {}'
      path: web/templates/pod.yaml:20
      field: .name
      detail: can't evaluate field name in type interface {}
  counterSample: executing "migrate" at start

- kind: RenderedInvalidYAML
  pattern: 'YAML parse error on (?P<path>\S+): (?:error converting YAML to JSON: )?(?:yaml: )?(?P<detail>.*)'
  samples:
    - text: 'YAML parse error on web/templates/deployment.yaml: error converting YAML to JSON: yaml: line 31: did not find expected key'
      path: web/templates/deployment.yaml
      detail: 'line 31: did not find expected key'
  counterSample: a YAML parse error

- kind: ValuesBreakSchema
  pattern: (?s)specifications of the schema\(s\) in the following chart\(s\):\s*(?P<detail>.*)
  samples:
    - text: "values don't meet the specifications of the schema(s) in the following chart(s):\nweb:\n- replicas: Invalid type"
      detail: "web:\n- replicas: Invalid type"
  counterSample: see the specifications of the schema

- kind: KubeVersionMismatch
  pattern: 'requires kubeVersion: (?P<limit>.*) which is incompatible with Kubernetes (?P<version>\S+)'
  samples:
    - text: 'chart requires kubeVersion: >=1.25.0 which is incompatible with Kubernetes v1.27.3-eks-a5565ad'
      limit: '>=1.25.0'
      version: v1.27.3-eks-a5565ad
  counterSample: 'kubeVersion: >=1.25.0'

- kind: ChartDependencyMissing
  pattern: 'missing in charts/ directory: (?P<detail>.*)'
  samples:
    - text: 'found in Chart.yaml, but missing in charts/ directory: postgresql'
      detail: postgresql
  counterSample: 'found in charts/ directory: postgresql'

- kind: ReleasePending
  pattern: another operation \(install/upgrade/rollback\) is in progress
  samples:
    - text: 'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress'
  counterSample: the operation is in progress

- kind: ReleaseNameInUse
  pattern: cannot re-?use a name that is still in use
  samples:
    - text: 'INSTALLATION FAILED: cannot re-use a name that is still in use'
  counterSample: the name is in use

- kind: ReleaseNeverDeployed
  pattern: '"(?P<name>[^"]+)" has no deployed releases'
  samples:
    - text: 'UPGRADE FAILED: "web" has no deployed releases'
      name: web
  counterSample: '"web" has 2 deployed releases'

- kind: ClusterUnreachable
  pattern: '(?i)Kubernetes cluster unreachable: (?P<detail>.*)'
  samples:
    - text: 'Kubernetes cluster unreachable: Get "http://localhost:8080/version": dial tcp 127.0.0.1:8080: connect: connection refused'
      detail: 'Get "http://localhost:8080/version": dial tcp 127.0.0.1:8080: connect: connection refused'
  counterSample: the Redis cluster is unreachable

- kind: HookJobFailed
  part: true
  pattern: job (?:(?P<name>\S+) )?failed|resource Job/\S*?(?P<name>[\w.-]+) not ready
  samples:
    - text: 'pre-upgrade hooks failed: job migrate failed: BackoffLimitExceeded'
      name: migrate
    - text: 'resource Job/shop/migrate not ready. status: Failed'
      name: migrate
  counterSample: job migrate has completed

- kind: InstallerGaveUp
  part: true
  pattern: timed out waiting for the condition|context deadline exceeded|BackoffLimitExceeded|retries exhausted
  samples:
    - text: 'INSTALLATION FAILED: context deadline exceeded'
  counterSample: waiting for the rollout

- kind: ToolFailed
  part: true
  pattern: ' FAILED: |Error from server'
  samples:
    - text: 'Error: UPGRADE FAILED: no more'
    - text: 'Error from server (Conflict): try again'
  counterSample: 'Error: no more'
