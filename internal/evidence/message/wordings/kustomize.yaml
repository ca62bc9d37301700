# kustomize, also inside of kubectl, Flux and Argo CD.

- kind: PatchTargetNotFound
  pattern: failed to find unique target for patch (?P<name>\S+)|no resource matches strategic merge patch "(?P<name>[^"]+)"
  samples:
    - text: failed to find unique target for patch Deployment.v1.apps/web.[noNs]
      name: Deployment.v1.apps/web.[noNs]
    - text: 'no resource matches strategic merge patch "Deployment.v1.apps/web.[noNs]": no matches'
      name: Deployment.v1.apps/web.[noNs]
  counterSample: applied the strategic merge patch

- kind: DuplicateResource
  pattern: 'already registered id: (?P<name>[^\s'']+)'
  samples:
    - text: 'may not add resource with an already registered id: Namespace.v1.[noGrp]/shop.[noNs]'
      name: Namespace.v1.[noGrp]/shop.[noNs]
  counterSample: the metric is already registered

- kind: KustomizeTooOld
  pattern: couldn't make loader for .*must be a directory to be a root|rawResources failed to read Resources.*must be a file
  samples:
    - text: 'couldn''t make loader for a.yaml: got file ''a.yaml'', but ''/x/a.yaml'' must be a directory to be a root'
    - text: 'rawResources failed to read Resources: ''../base'' must be a file'
  counterSample: it must be a directory

- kind: FileOutsideRoot
  pattern: security; file '(?P<path>[^']+)' is not in or below
  samples:
    - text: security; file '/repo/common/ns.yaml' is not in or below '/repo/overlay'
      path: /repo/common/ns.yaml
  counterSample: file '/repo/ns.yaml' is not in the list

- kind: ResourcePathNotFound
  pattern: 'accumulating resources from ''(?P<path>[^'']+)'': (?:evalsymlink failure|open )[^\n]*?no such file or directory'
  samples:
    - text: 'accumulating resources from ''svc.yaml'': evalsymlink failure on ''/repo/svc.yaml'' : lstat /repo/svc.yaml: no such file or directory'
      path: svc.yaml
  counterSample: 'accumulating resources from ''svc.yaml'': it is empty'

- kind: UnknownKustomizationField
  pattern: '(?:accumulat|Kustomization).*json: unknown field "(?P<field>\w+)"'
  samples:
    - text: 'accumulating components: couldn''t make target for path ''/repo/base'': json: unknown field "replacements"'
      field: replacements
  counterSample: 'json: unknown field "port"'

- kind: HelmNotEnabled
  pattern: must specify --enable-helm
  samples:
    - text: 'trouble configuring builtin HelmChartInflationGenerator with config: must specify --enable-helm'
  counterSample: run it with --enable-helm

- kind: UnknownKustomizationField
  pattern: '^[Ee]rror: json: unknown field "(?P<field>replacements|components|helmCharts|labels|envs|sortOptions|replicas|includeSelectors)"'
  samples:
    - text: 'error: json: unknown field "components"'
      field: components
  counterSample: 'error: json: unknown field "colour"'

- kind: NoKustomization
  pattern: unable to find one of 'kustomization.yaml'.* in directory '(?P<path>[^']+)'
  samples:
    - text: unable to find one of 'kustomization.yaml' or 'Kustomization' in directory '/src'
      path: /src
  counterSample: unable to find 'values.yaml'

- kind: PatchPathMissing
  pattern: 'operation does not apply: doc is missing (?:path|key): "?(?P<field>[^\s":]+)'
  samples:
    - text: 'add operation does not apply: doc is missing path: "/spec/args/-": missing value'
      field: /spec/args/-
  counterSample: the doc is missing

- kind: GeneratorBaseMissing
  pattern: Name:"(?P<name>[^"]+)".* does not exist; cannot merge or replace
  samples:
    - text: id resid.ResId{Name:"settings", Namespace:""} does not exist; cannot merge or replace
      name: settings
  counterSample: '"settings" does not exist'

- kind: RemoteBaseNotFetched
  pattern: no 'git' program on path|hit \S+ timeout running '\S*git |trouble cloning \S+
  samples:
    - text: 'accumulating resources: hit 27s timeout running ''/usr/bin/git fetch origin'''
  counterSample: git has fetched
