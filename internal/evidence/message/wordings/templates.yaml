# Helm, while it renders a chart.

- kind: TemplateValueUnset
  pattern: (?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>\$?\.Values[\w.]+)>:\s+wrong type for value; expected \w+; got interface \{\}
  samples:
    - text: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <.Values.tls.ca>: wrong type for value; expected string; got interface {}'
      path: web/templates/a.yaml:3
      field: '.Values.tls.ca'
  counterSample: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <.Values.tls.ca>: wrong type for value; expected string; got bool'

- kind: TemplateValueUnset
  pattern: '(?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>[^>]+)>:\s+(?:invalid value; expected|error calling \w+: \w+ of (?:untyped nil|nil pointer))'
  samples:
    - text: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <b64enc>: invalid value; expected string'
      path: web/templates/a.yaml:3
      field: b64enc
    - text: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <len .Values.hosts>: error calling len: len of nil pointer'
      path: web/templates/a.yaml:3
      field: len .Values.hosts
  counterSample: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <len 3>: error calling len: len of type int'

- kind: HelmTooOld
  pattern: at <\$?(?P<field>\.Chart\.IsRoot)>:\s+can't evaluate field IsRoot|at <\$?(?P<field>\.Subcharts)\.\w+>:\s+nil pointer|at <(?P<field>(?:eq|ne) [^>]*\bnil)\b[^>]*>:\s+error calling (?:eq|ne)
  samples:
    - text: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <.Chart.IsRoot>: can''t evaluate field IsRoot in type interface {}'
      field: '.Chart.IsRoot'
    - text: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <ne $size nil>: error calling ne: incompatible types for comparison'
      field: ne $size nil
  counterSample: 'template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at <ne $size 1>: error calling ne: incompatible types for comparison'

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
  pattern: (?:post render|\{\}\(nil\):\syaml)(?s:.*)mapping key "(?P<key>[^"]+)" already defined
  samples:
    - text: 'error while running post render on files: line 22: mapping key "app" already defined at line 18'
      key: app
    - text: "map[string]interface {}(nil): yaml: unmarshal errors:\n  line 9: mapping key \"tier\" already defined at line 7"
      key: tier
  counterSample: mapping key "app" already defined

- kind: TemplateNilPointer
  pattern: '(?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>(?:[^>]|>[^:])+)>:\s+nil pointer'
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
  pattern: '(?s)(?:.*\s|^)(?P<path>\S+/templates/\S+?:\d+)(?::\d+)?:?\s+executing "[^"]*" at <(?P<field>(?:[^>]|>[^:])+)>:\s+(?P<detail>[^\n]*)'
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

- kind: ScopeLost
  part: true
  pattern: '<\.(?:Release|Chart|Capabilities|Template|Files)\.\w+>:\s+nil pointer|can''t evaluate field (?:Values|Release|Chart|Capabilities|Files) in type'
  samples:
    - text: '<.Release.Name>: nil pointer evaluating interface {}.Name'
    - text: can't evaluate field Values in type string
  counterSample: '<.Values.a.b>: nil pointer evaluating interface {}.b'

- kind: LookupEmpty
  part: true
  pattern: at <[^>]*\blookup "
  samples:
    - text: 'at <(lookup "v1" "Secret" "shop" "a").data>: nil pointer'
  counterSample: 'lookup db: no such host'

- kind: TypesIncomparable
  part: true
  pattern: incompatible types for comparison|invalid type for comparison
  samples:
    - text: 'error calling gt: incompatible types for comparison'
  counterSample: missing argument for comparison

- kind: NotASemanticVersion
  part: true
  pattern: '(?i)error calling semver\w*: invalid semantic version'
  samples:
    - text: 'error calling semverCompare: Invalid Semantic Version'
  counterSample: 'error calling semverCompare: improper constraint'

- kind: NumberForString
  part: true
  pattern: expected string; got (?:float64|int64|int|bool|json.Number)\b
  samples:
    - text: wrong type for value; expected string; got float64
  counterSample: expected string; got interface {}

- kind: ValueNotInSchema
  part: true
  pattern: (?i)additional propert(?:y|ies) .* not allowed
  samples:
    - text: '(root): Additional property size is not allowed'
    - text: 'at '''': additional properties ''size'' not allowed'
  counterSample: 'size: Invalid type'

- kind: SchemaNotLoaded
  part: true
  pattern: failing loading "|invalid file url|\bGet "https?://
  samples:
    - text: 'failing loading "https://example.com/schema.json": invalid file url'
  counterSample: size is required

- kind: DetailsFollow
  part: true
  pattern: (?m)(?:in the following chart\(s\)|execution error at \([^)]+\)):(?:$| \S+:$| [A-Z ]+:$)
  samples:
    - text: 'in the following chart(s):'
    - text: 'execution error at (web/templates/NOTES.txt:4:2):'
  counterSample: 'execution error at (web/templates/a.yaml:4:2): give a password'
