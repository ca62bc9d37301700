# Helm, while it renders a chart.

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
