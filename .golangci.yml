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
    # The layers of docs/architecture.md. Each rule keeps one layer out of those before it.
    depguard:
      rules:
        api:
          files: ['**/api/v1alpha1/*.go']
          deny: [{pkg: github.com/berth-dev/berth/internal, desc: api/ is public}]
        sources:
          files: ['**/internal/{collector,limit,memo,parallel,suggest,manifest,generated,finding,bounds,sandbox,logs}/**']
          deny:
            - pkg: github.com/berth-dev/berth/internal/config
            - pkg: github.com/berth-dev/berth/internal/fetch
            - pkg: github.com/berth-dev/berth/internal/kubeapi
            - pkg: github.com/berth-dev/berth/internal/cluster
            - pkg: github.com/berth-dev/berth/internal/record
            - pkg: github.com/berth-dev/berth/internal/redact
            - pkg: github.com/berth-dev/berth/internal/source
            - pkg: github.com/berth-dev/berth/internal/webhook
            - pkg: github.com/berth-dev/berth/internal/policy
        judges:
          files: ['**/internal/{collector,limit,memo,parallel,suggest,manifest,generated,finding,bounds,sandbox,logs,config,fetch,kubeapi,cluster,record,redact,source,webhook,policy}/**', '!**/internal/cluster/paste/**']
          deny:
            - pkg: github.com/berth-dev/berth/internal/rehearse
            - pkg: github.com/berth-dev/berth/internal/rules
            - pkg: github.com/berth-dev/berth/internal/toolerror
            - pkg: github.com/berth-dev/berth/internal/gitops
            - pkg: github.com/berth-dev/berth/internal/diagnose
            - pkg: github.com/berth-dev/berth/internal/addon
        jobs:
          files: ['**/internal/{collector,limit,memo,parallel,suggest,manifest,generated,finding,bounds,sandbox,logs,config,fetch,kubeapi,cluster,record,redact,source,webhook,policy,rehearse,rules,toolerror,gitops,diagnose,addon}/**']
          deny:
            - pkg: github.com/berth-dev/berth/internal/check
            - pkg: github.com/berth-dev/berth/internal/catalog
            - pkg: github.com/berth-dev/berth/internal/snapshot
            - pkg: github.com/berth-dev/berth/internal/postmortem
            - pkg: github.com/berth-dev/berth/internal/release
        fronts:
          files: ['**/internal/{collector,limit,memo,parallel,suggest,manifest,generated,finding,bounds,sandbox,logs,config,fetch,kubeapi,cluster,record,redact,source,webhook,policy,rehearse,rules,toolerror,gitops,diagnose,addon,check,catalog,snapshot,postmortem,release}/**']
          deny:
            - pkg: github.com/berth-dev/berth/internal/report
            - pkg: github.com/berth-dev/berth/internal/operator
        cli:
          files: ['**/internal/{collector,limit,memo,parallel,suggest,manifest,generated,finding,bounds,sandbox,logs,config,fetch,kubeapi,cluster,record,redact,source,webhook,policy,rehearse,rules,toolerror,gitops,diagnose,addon,check,catalog,snapshot,postmortem,release,report,operator}/**']
          deny:
            - pkg: github.com/berth-dev/berth/internal/cli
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

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/berth-dev/berth]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
