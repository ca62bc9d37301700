# Helm, while it fetches and loads a chart.

- kind: ChartReferenceInvalid
  pattern: non-absolute URLs should be in form of repo_name/path_to_chart|could not find protocol handler for
  samples:
    - text: 'non-absolute URLs should be in form of repo_name/path_to_chart, got: web'
  counterSample: the URL is absolute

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
