# kubectl.

- kind: ClientTooOld
  pattern: 'SchemaError\(\S+\): invalid object doesn''t have additional properties'
  samples:
    - text: 'error: SchemaError(io.k8s.api.apps.v1.Deployment): invalid object doesn''t have additional properties'
  counterSample: 'SchemaError: a is required'

- kind: NoServerSideApply
  pattern: Server-side apply not available on the server
  samples:
    - text: 'Server-side apply not available on the server: (415: Unsupported Media Type)'
  counterSample: serverside-applied

- kind: NoKubeconfig
  pattern: connection to the server localhost:8080 was refused
  samples:
    - text: The connection to the server localhost:8080 was refused - did you specify the right host or port?
  counterSample: The connection to the server 10.0.0.1:6443 was refused

- kind: InvalidYAML
  pattern: '(?:(?:error parsing|failed to parse|cannot load) (?P<path>\S+): )?error converting YAML to JSON: (?:yaml: )?(?P<detail>.*)'
  samples:
    - text: 'error parsing app.yaml: error converting YAML to JSON: yaml: line 12: mapping values are not allowed in this context'
      path: app.yaml
      detail: 'line 12: mapping values are not allowed in this context'
    - text: 'cannot load values.yaml: error converting YAML to JSON: yaml: line 2: no key'
      path: values.yaml
      detail: 'line 2: no key'
  counterSample: converting YAML to JSON

# The errors follow on lines of their own.
- kind: ListFollows
  part: true
  pattern: '" is invalid:$'
  samples:
    - text: 'The Deployment "web" is invalid:'
  counterSample: 'The Deployment "web" is invalid: spec.selector: Required value'

- kind: GeneratedNameApplied
  pattern: cannot use generate name with apply
  samples:
    - text: 'error: from run-: cannot use generate name with apply'
  counterSample: cannot use that name

- kind: NoManifestsInFolder
  pattern: 'error reading \[(?P<path>[^\]]+)\]: recognized file extensions are'
  samples:
    - text: 'error reading [deploy]: recognized file extensions are [.json .yaml .yml]'
      path: deploy
  counterSample: 'error reading [deploy]: EOF'

- kind: Harmless
  pattern: a container name must be specified for pod
  samples:
    - text: 'error: a container name must be specified for pod web-0, choose one of: [a b]'
  counterSample: a name must be specified

- kind: Aftermath
  pattern: no objects passed to (?:apply|create)
  samples:
    - text: 'error: no objects passed to apply'
  counterSample: no objects found

- kind: ServerNotReached
  part: true
  pattern: '^Unable to connect to the server: (?P<detail>.*)|failed to download openapi: (?P<detail>[^;]*)|^The (?P<detail>connection to the server \S+ was refused)'
  samples:
    - text: 'Unable to connect to the server: EOF'
      detail: EOF
    - text: The connection to the server 192.0.2.1:6443 was refused - did you specify the right host or port?
      detail: connection to the server 192.0.2.1:6443 was refused
  counterSample: Unable to connect to the database

- kind: CredentialPluginFailed
  part: true
  pattern: 'getting credentials: exec'
  samples:
    - text: 'getting credentials: exec: executable login-helper not found'
  counterSample: 'getting credentials: done'

- kind: KubeconfigUnreadable
  part: true
  pattern: error loading config file|no configuration has been provided|context "[^"]*" does not exist
  samples:
    - text: 'error loading config file "/etc/admin.conf": permission denied'
  counterSample: loading config file

- kind: HostOfManifests
  part: true
  pattern: '\b(?P<host>(?:\w+\.)?(?:githubusercontent|github|gitlab)\.com)\b'
  samples:
    - text: 'dial tcp: lookup raw.githubusercontent.com: no such host'
      host: raw.githubusercontent.com
  counterSample: 'lookup api.example.com: no such host'

- kind: TemplateAsYAML
  part: true
  pattern: 'invalid map key: map\['
  samples:
    - text: 'yaml: invalid map key: map[interface {}]interface {}{"a":nil}'
  counterSample: 'yaml: invalid map key'
