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
  pattern: '(?:(?:error parsing|failed to parse) (?P<path>\S+): )?error converting YAML to JSON: (?:yaml: )?(?P<detail>.*)'
  samples:
    - text: 'error parsing app.yaml: error converting YAML to JSON: yaml: line 12: mapping values are not allowed in this context'
      path: app.yaml
      detail: 'line 12: mapping values are not allowed in this context'
  counterSample: converting YAML to JSON

# The errors follow on lines of their own.
- kind: ListFollows
  part: true
  pattern: '" is invalid:$'
  samples:
    - text: 'The Deployment "web" is invalid:'
  counterSample: 'The Deployment "web" is invalid: spec.selector: Required value'
