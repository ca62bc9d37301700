# Helm, while it fetches and loads a chart.

- kind: ChartReferenceInvalid
  pattern: non-absolute URLs should be in form of repo_name/path_to_chart|could not find protocol handler for
  samples:
    - text: 'non-absolute URLs should be in form of repo_name/path_to_chart, got: web'
  counterSample: the URL is absolute

- kind: KubeVersionMismatch
  pattern: 'requires kube(?:rnetes)?Version: (?P<limit>.*) which is incompatible with Kubernetes (?P<version>\S+)'
  samples:
    - text: 'chart requires kubeVersion: >=1.25.0 which is incompatible with Kubernetes v1.27.3-eks-a5565ad'
      limit: '>=1.25.0'
      version: v1.27.3-eks-a5565ad
    - text: 'Chart requires kubernetesVersion: >=1.20 which is incompatible with Kubernetes v1.18.2'
      limit: '>=1.20'
      version: v1.18.2
  counterSample: 'kubeVersion: >=1.25.0'

- kind: ChartDependencyMissing
  pattern: 'missing in charts/ directory: (?P<detail>.*)'
  samples:
    - text: 'found in Chart.yaml, but missing in charts/ directory: postgresql'
      detail: postgresql
  counterSample: 'found in charts/ directory: postgresql'

- kind: ChartArchiveMissing
  pattern: '[Ff]ailed to fetch (?P<path>\S+\.tgz) ?: (?P<code>40[134])'
  samples:
    - text: 'failed to fetch https://example.com/web-1.0.0.tgz : 404 Not Found'
      path: https://example.com/web-1.0.0.tgz
      code: 404
  counterSample: 'failed to fetch https://example.com/index.yaml : 404 Not Found'

- kind: ChartNotDownloaded
  pattern: 'FAILED: (?P<name>[\w-]+\.[\w.-]+/[\w./-]+):(?P<version>v?\d[\w.+-]*): not found|locate any tags in provided repository: (?P<name>\S+)|locate a version matching provided version string ?(?P<version>\S*)|get a valid version for (?:repositories|\d+ subchart\(s\):) "?(?P<name>[\w-]+)'
  samples:
    - text: 'Error: UPGRADE FAILED: example.com/charts/web:1.2.3: not found'
      name: example.com/charts/web
      version: '1.2.3'
    - text: can't get a valid version for repositories db. Try changing the version constraint
      name: db
  counterSample: 'example.com/web:1.2.3: not found'

- kind: ChartNotDownloaded
  pattern: 'failed to download "(?P<name>[^"]+)"(?: at version "(?P<version>[^"]+)")?|chart "(?P<name>[^"]+)" (?:matching|version) "?(?P<version>[^"\s]*)"? not found in'
  samples:
    - text: 'Error: failed to download "acme/web" at version "9.9"'
      name: acme/web
      version: '9.9'
  counterSample: failed to download openapi

- kind: RepositoryNotAdded
  pattern: '\brepo (?P<name>[\w.-]+) not found|no repository definition for (?P<name>[^\s,]*\w)|no repositories found\. You must add|no cached repo(?:sitory)? (?:for \S+ )?found|repository/(?P<name>[\w.-]+)-index\.yaml: no such file'
  samples:
    - text: 'Error: INSTALLATION FAILED: repo acme not found'
      name: acme
    - text: 'open /home/a/.cache/helm/repository/shop-index.yaml: no such file or directory'
      name: shop
  counterSample: the repo was found

- kind: RepositoryInvalid
  pattern: '[Ll]ooks like "(?P<path>[^"]+)" is not a valid chart repository or cannot be reached: (?P<detail>.*)'
  samples:
    - text: 'looks like "https://charts.test" is not a valid chart repository or cannot be reached: 404'
      path: https://charts.test
      detail: '404'
    - text: 'Looks like "https://example.com" is not a valid chart repository or cannot be reached: 404'
      path: https://example.com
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

- kind: RepositoryRetired
  pattern: repo "(?P<path>[^"]+)" is no longer available; try "(?P<value>[^"]+)"
  samples:
    - text: repo "https://old.example.com" is no longer available; try "https://example.com" instead
      path: https://old.example.com
      value: https://example.com
  counterSample: the flag is no longer available

- kind: RepositoryNameTaken
  pattern: repository name \((?P<name>[^)]+)\) already exists
  samples:
    - text: repository name (shop) already exists, please specify a different name
      name: shop
  counterSample: '"shop" already exists with the same configuration'

- kind: SubchartBroken
  pattern: 'error unpacking (?:subchart )?(?:tar )?(?P<name>\S+) in (?P<value>\S+): (?P<detail>[^\\"]*\w)'
  samples:
    - text: 'error unpacking common in web: Chart.yaml file is missing'
      name: common
      value: web
      detail: Chart.yaml file is missing
  counterSample: error unpacking the layer

- kind: ChartFileMissing
  pattern: '[Cc]hart\.yaml file is missing|no Chart\.yaml exists in directory|chart metadata \(Chart\.yaml\) missing'
  samples:
    - text: 'Error: Chart.yaml file is missing'
    - text: no Chart.yaml exists in directory "/src"
  counterSample: Chart.yaml is there

- kind: ChartLockStale
  pattern: (?:Chart|requirements)\.lock\)? is out of sync
  samples:
    - text: the lock file (Chart.lock) is out of sync with the dependencies file
  counterSample: Chart.lock is written

- kind: LibraryChart
  pattern: library charts are not installable
  samples:
    - text: 'Error: library charts are not installable'
  counterSample: library charts are useful

- kind: ChartTooLarge
  pattern: 'chart file "[^"]+" is larger than the maximum|decompressed chart is larger than'
  samples:
    - text: chart file "dump.json" is larger than the maximum file size 5242880
  counterSample: the chart is large

- kind: OCIUnsupported
  pattern: set HELM_EXPERIMENTAL_OCI=1 in your environment|scheme "oci" not supported
  samples:
    - text: 'Error: scheme "oci" not supported'
  counterSample: scheme "ftp" not supported
