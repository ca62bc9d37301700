# Helm, also inside of Flux and of operators.

- kind: NotOwnedByRelease
  pattern: (?P<objectKind>\w+) "(?P<name>[^"]+)" in namespace "(?P<namespace>[^"]*)" exists and cannot be imported(?:(?s).*release-name" must equal "[^"]*". current value is "(?P<value>[^"]+)")?
  samples:
    - text: 'Role "a" in namespace "b" exists and cannot be imported into the current release: key "meta.helm.sh/release-name" must equal "c": current value is "d"'
      objectKind: Role
      name: a
      namespace: b
      value: d
    - text: 'Unable to continue with install: ClusterRole "agent" in namespace "" exists and cannot be imported into the current release: invalid ownership metadata'
      objectKind: ClusterRole
      name: agent
  counterSample: ClusterRole "agent" exists

# Before Helm 3.2.
- kind: NotOwnedByRelease
  pattern: 'existing resource conflict: (?:kind: (?P<objectKind>\w+), )?namespace: (?P<namespace>[^,]*), name: (?P<name>[^,\s]+)(?:, existing_kind: \S+ Kind=(?P<objectKind>\w+))?|no (?P<objectKind>[A-Z]\w+) with the name "(?P<name>[^"]+)" found'
  samples:
    - text: 'existing resource conflict: namespace: a, name: web, existing_kind: /v1, Kind=Service'
      namespace: a
      name: web
      objectKind: Service
  counterSample: there is no resource conflict

- kind: HelmTooOld
  pattern: /templates/.*function "(?P<name>\w+)" not defined|/templates/.*(?:unclosed action|unexpected "=" in operand|\):\s"-"$)|apiVersion 'v2' is not valid|at <\.(?:Capabilities|Release)\.[\w.]+>:\scan't evaluate field \w+ in type (?:\*|chartutil)|/templates/.*wrong type for value; expected [^;]+; got interface \{\}
  samples:
    - text: 'parse error at (web/templates/_helpers.tpl:12): function "dig" not defined'
      name: dig
  counterSample: 'template: page.tmpl:1: function "dig" not defined'

- kind: DefineMissing
  pattern: no template "(?P<name>[^"]+)" associated with template
  samples:
    - text: 'template: no template "common.name" associated with template "gotpl"'
      name: common.name
  counterSample: no template is there

- kind: RenderedKeyTwice
  pattern: post render.*mapping key "(?P<key>[^"]+)" already defined
  samples:
    - text: 'error while running post render on files: line 22: mapping key "app" already defined at line 18'
      key: app
  counterSample: mapping key "app" already defined

- kind: ChartReferenceInvalid
  pattern: non-absolute URLs should be in form of repo_name/path_to_chart|could not find protocol handler for
  samples:
    - text: 'non-absolute URLs should be in form of repo_name/path_to_chart, got: web'
  counterSample: the URL is absolute

- kind: TemplateNilPointer
  pattern: '(?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>[^>]+)>:\s+nil pointer'
  samples:
    - text: "web/templates/a.yaml:5:15\n  executing \"web/templates/a.yaml\" at <.Values.a.b>:\n    nil pointer evaluating interface {}.b"
      path: web/templates/a.yaml:5
      field: .Values.a.b
    - text: 'template: web/templates/ingress.yaml:1:14: executing "web/templates/ingress.yaml" at <.Values.ingress.enabled>: nil pointer evaluating interface {}.enabled'
      path: web/templates/ingress.yaml:1
      field: .Values.ingress.enabled
  counterSample: invalid memory address or nil pointer dereference

- kind: ChartRefusesValues
  pattern: '(?s)execution error at \((?P<path>[^)]+)\):\s*(?P<detail>.*)'
  samples:
    - text: 'execution error at (web/templates/secret.yaml:8:14): a password is required'
      path: web/templates/secret.yaml:8:14
      detail: a password is required
  counterSample: execution error at line 8

- kind: ChartRefusesValues
  pattern: '(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?: executing "[^"]*" at <(?:fail|required) .*>: error calling (?:fail|required): (?P<detail>.*)'
  samples:
    - text: 'template: web/templates/a.yaml:5:6: executing "web/templates/a.yaml" at <fail "no">: error calling fail: no'
      path: web/templates/a.yaml:5
      detail: 'no'
  counterSample: 'error calling fail: no'

- kind: TemplateUnparsable
  pattern: 'parse error at \((?P<path>[^)]+)\): (?P<detail>.*)'
  samples:
    - text: 'parse error at (web/templates/_helpers.tpl:12): unexpected EOF'
      path: web/templates/_helpers.tpl:12
      detail: unexpected EOF
  counterSample: parse error at char 3

- kind: TemplateFailed
  pattern: '(?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>[^>]+)>:\s+(?P<detail>[^\n]*)'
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

- kind: ChartNotDownloaded
  pattern: 'failed to download "(?P<name>[^"]+)"(?: at version "(?P<version>[^"]+)")?|chart "(?P<name>[^"]+)" (?:matching|version) "?(?P<version>[^"\s]*)"? not found in'
  samples:
    - text: 'Error: failed to download "acme/web" at version "9.9"'
      name: acme/web
      version: '9.9'
  counterSample: failed to download openapi

- kind: RepositoryNotAdded
  pattern: '\brepo (?P<name>[\w.-]+) not found|no repository definition for (?P<name>[^\s,]*\w)|no cached repo(?:sitory)? (?:for \S+ )?found'
  samples:
    - text: 'Error: INSTALLATION FAILED: repo acme not found'
      name: acme
  counterSample: the repo was found

- kind: RepositoryInvalid
  pattern: 'looks like "(?P<path>[^"]+)" is not a valid chart repository or cannot be reached: (?P<detail>.*)'
  samples:
    - text: 'looks like "https://charts.test" is not a valid chart repository or cannot be reached: 404'
      path: https://charts.test
      detail: '404'
  counterSample: it looks like a chart repository

- kind: LocalFileNotFound
  pattern: '^(?:Error|error): (?:\w+ FAILED: )?(?:open (?P<path>[^/\s]\S*\.ya?ml): no such file|(?:the )?path "(?P<path>[^"]+)" (?:not found|does not exist)|(?P<path>Chart\.yaml) file is missing)'
  samples:
    - text: 'Error: open prod/values.yaml: no such file or directory'
      path: prod/values.yaml
  counterSample: 'Error: open /etc/app.yaml: no such file or directory'

- kind: OtherHelmSyntax
  pattern: 'must either provide a name or specify --generate-name|^Error: unknown flag: --(?:name|purge|tiller-namespace)\b|This command needs \d arguments?: |could not find (?:a ready )?tiller'
  samples:
    - text: 'Error: must either provide a name or specify --generate-name'
    - text: 'Error: unknown flag: --name'
  counterSample: 'Error: unknown flag: --names'

- kind: NotAChart
  pattern: 'manifest does not contain (?:minimum number of descriptors|a layer with mediatype)|could not load config with mediatype|does not appear to be a (?:gzipped|valid chart) (?:archive|file)|\.tgz.*gzip: invalid header'
  samples:
    - text: 'manifest does not contain minimum number of descriptors (2), descriptors found: 1'
    - text: file 'web.tgz' does not appear to be a gzipped archive; got 'text/html'
  counterSample: 'gzip: invalid header'

- kind: ChartMetadataInvalid
  pattern: 'validation: chart\.metadata\.?(?P<field>[\w.]*) (?P<detail>.*)'
  samples:
    - text: 'Error: validation: chart.metadata.version "NEXT" is invalid'
      field: version
      detail: '"NEXT" is invalid'
  counterSample: the chart metadata is read

- kind: RegistryRefusesChart
  pattern: '^Error: (?:\w+ FAILED: )?(?:failed to (?:authorize|perform "FetchReference")|unexpected status (?:from \w+ request|code)|(?:GET|HEAD) "https://\S+/v2/|pulling from host).*?(?P<reason>40[13]|not found|denied|unauthorized)'
  samples:
    - text: 'Error: INSTALLATION FAILED: failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden'
      reason: '403'
  counterSample: 'Error: failed to authorize the plan'

- kind: ReleaseNameInvalid
  pattern: invalid release name, must match|release name "[^"]+" exceeds max length|release name is invalid
  samples:
    - text: 'Error: release name "My_App": invalid release name, must match regex'
  counterSample: the release name is valid

- kind: SetUnparsable
  pattern: 'failed parsing --set(?:-\w+)? data: (?P<detail>.*)'
  samples:
    - text: 'failed parsing --set data: key "b" has no value'
      detail: key "b" has no value
  counterSample: parsing --set data

- kind: ExecPluginOutdated
  pattern: 'exec plugin: invalid apiVersion "(?P<version>[^"]+)"'
  samples:
    - text: 'Kubernetes cluster unreachable: exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"'
      version: client.authentication.k8s.io/v1alpha1
  counterSample: 'exec plugin: started'

- kind: NoKubeconfig
  pattern: '"?http://localhost:8080/(?:version|apis?|openapi/v\d)(?:\?|").*refused'
  samples:
    - text: 'Kubernetes cluster unreachable: Get "http://localhost:8080/version": dial tcp [::1]:8080: connect: connection refused'
  counterSample: 'Get "http://localhost:8080/health": connection refused'

- kind: ClusterUnreachable
  pattern: '(?i)Kubernetes cluster unreachable: (?P<detail>.*)'
  samples:
    - text: 'Kubernetes cluster unreachable: Get "https://192.0.2.1/version": i/o timeout'
      detail: 'Get "https://192.0.2.1/version": i/o timeout'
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

- kind: InHook
  part: true
  pattern: (?i)\bhooks? (?:pre|post)-|failed (?:pre|post)-|(?:pre|post)-\w+ hooks? failed
  samples:
    - text: 'failed pre-install: no more'
  counterSample: failed to install

- kind: ReleaseUnreadable
  part: true
  pattern: current release manifest
  samples:
    - text: 'unable to build kubernetes objects from current release manifest: no matches'
  counterSample: objects from release manifest
