version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - exptostd
    - fatcontext
    - forbidigo
    - funlen
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nakedret
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - whitespace
  settings:
    # The layers of docs/architecture.md. Each rule lists what its packages may import of Berth.
    depguard:
      rules:
        api:
          files: ['**/api/v1alpha1/*.go']
          deny: [{pkg: github.com/berth-dev/berth/internal, desc: api/ is public}]
        base:
          files: ['**/internal/base/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
          allow:
            - github.com/berth-dev/berth/internal/base
        text:
          files: ['**/internal/evidence/{message,logs}/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
            - {pkg: k8s.io, desc: the test of a wording runs in seconds}
          allow:
            - github.com/berth-dev/berth/internal/evidence/message
        model:
          files: ['**/internal/{manifest,finding,kube,rule}/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
            - {pkg: k8s.io/kubernetes, desc: it takes minutes to build}
          allow:
            - github.com/berth-dev/berth/internal/base
            - github.com/berth-dev/berth/internal/evidence/message
            - github.com/berth-dev/berth/internal/manifest
            - github.com/berth-dev/berth/internal/finding
            - github.com/berth-dev/berth/internal/kube
            - github.com/berth-dev/berth/internal/rule
        input:
          files: ['**/internal/{cluster,source,config,redact,edit,release/record}/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
          allow:
            - github.com/berth-dev/berth/internal/base
            - github.com/berth-dev/berth/internal/evidence/message
            - github.com/berth-dev/berth/internal/manifest
            - github.com/berth-dev/berth/internal/finding
            - github.com/berth-dev/berth/internal/kube
            - github.com/berth-dev/berth/internal/rule
            - github.com/berth-dev/berth/internal/cluster
            - github.com/berth-dev/berth/internal/source
            - github.com/berth-dev/berth/internal/config
            - github.com/berth-dev/berth/internal/redact
            - github.com/berth-dev/berth/internal/release/record
        paste:
          files: ['**/internal/evidence/paste/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
            - {pkg: k8s.io/kubernetes, desc: it takes minutes to build}
          allow:
            - github.com/berth-dev/berth/internal/base
            - github.com/berth-dev/berth/internal/evidence
            - github.com/berth-dev/berth/internal/manifest
            - github.com/berth-dev/berth/internal/kube
            - github.com/berth-dev/berth/internal/cluster
            - github.com/berth-dev/berth/internal/source/plain
        predict:
          files: ['**/internal/predict/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
          allow:
            - github.com/berth-dev/berth/internal/base
            - github.com/berth-dev/berth/internal/evidence/message
            - github.com/berth-dev/berth/internal/manifest
            - github.com/berth-dev/berth/internal/finding
            - github.com/berth-dev/berth/internal/kube
            - github.com/berth-dev/berth/internal/rule
            - github.com/berth-dev/berth/internal/cluster
            - github.com/berth-dev/berth/internal/source
            - github.com/berth-dev/berth/internal/config
            - github.com/berth-dev/berth/internal/redact
            - github.com/berth-dev/berth/internal/release/record
            - github.com/berth-dev/berth/internal/predict
        graph:
          files: ['**/internal/diagnose/graph/**', '!$test']
          list-mode: lax
          deny:
            - {pkg: github.com/berth-dev/berth/internal, desc: see the layers in docs/architecture.md}
          allow:
            - github.com/berth-dev/berth/internal/finding
            - github.com/berth-dev/berth/internal/manifest
        diagnose:
          files: ['**/internal/diagnose/**', '!$test']
          deny:
            - pkg: github.com/berth-dev/berth/internal/check
            - pkg: github.com/berth-dev/berth/internal/why
            - pkg: github.com/berth-dev/berth/internal/release$
            - pkg: github.com/berth-dev/berth/internal/report
            - pkg: github.com/berth-dev/berth/internal/operator
            - pkg: github.com/berth-dev/berth/internal/cli
        jobs:
          files: ['**/internal/{check,fix,why,release,rendered}/**', '!$test']
          deny:
            - pkg: github.com/berth-dev/berth/internal/report
            - pkg: github.com/berth-dev/berth/internal/operator
            - pkg: github.com/berth-dev/berth/internal/cli
        fronts:
          files: ['**/internal/{report,operator,lsp,mcp}/**', '!$test']
          deny:
            - pkg: github.com/berth-dev/berth/internal/cli
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^finding\.Finding\.(Message|Fix)$
          msg: decide by the finding's rule, cause or target, and quote it with Text or Advice
    exhaustive:
      default-signifies-exhaustive: true
      # Upstream's enums, such as reflect.Kind, have many members that never matter here.
      ignore-enum-types: '^(reflect|go\.yaml\.in|k8s\.io|sigs\.k8s\.io|helm\.sh|text/template)\b'
    funlen:
      lines: 70
      statements: 50
    gocognit:
      min-complexity: 30
    misspell:
      # Berth's tests and messages are full of deliberate misspellings.
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tables of cases are long.
      - path: _test\.go$
        linters: [funlen]
      # These word, print or test findings.
      - path: (internal/(finding|report)/|_test\.go$)
        linters: [forbidigo]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/berth-dev/berth]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
