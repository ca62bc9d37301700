# Helm, about its command and its releases.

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

- kind: ReleasePending
  pattern: another operation \(install/upgrade/rollback\) is in progress
  samples:
    - text: 'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress'
  counterSample: the operation is in progress

- kind: ReleaseNameInUse
  pattern: cannot re-?use a name that is still in use|a release named \S+ already exists
  samples:
    - text: 'INSTALLATION FAILED: cannot re-use a name that is still in use'
    - text: 'Error: a release named web already exists.'
  counterSample: the name is in use

- kind: ReleaseNeverDeployed
  pattern: '"(?P<name>[^"]+)" has no deployed releases'
  samples:
    - text: 'UPGRADE FAILED: "web" has no deployed releases'
      name: web
  counterSample: '"web" has 2 deployed releases'

- kind: LocalFileNotFound
  pattern: '^(?:Error|error): (?:\w+ FAILED: )?(?:open (?P<path>[^/\s]\S*\.ya?ml): no such file|(?:the )?path "(?P<path>[^"]+)" (?:not found|does not exist))'
  samples:
    - text: 'Error: open prod/values.yaml: no such file or directory'
      path: prod/values.yaml
  counterSample: 'Error: open /etc/app.yaml: no such file or directory'

- kind: OtherHelmSyntax
  pattern: 'must either provide a name or specify --generate-name|\bError: unknown flag: --(?:name|purge|tiller-namespace)(?:$|[^\w-])|This command needs \d arguments?: |unknown command "(?:init|serve|reset)" for "helm"'
  samples:
    - text: 'Error: must either provide a name or specify --generate-name'
    - text: 'Error: unknown flag: --name'
  counterSample: 'Error: unknown flag: --names'

- kind: HelmFlagUnknown
  pattern: '\bError: unknown flag: (?P<name>--(?:create-namespace|generate-name|atomic|wait-for-jobs|reset-then-reuse-values|take-ownership|set-json|include-crds|dependency-update))\b'
  samples:
    - text: 'Error: unknown flag: --create-namespace'
      name: '--create-namespace'
  counterSample: 'Error: unknown flag: --workers'

- kind: HelmArgumentsMiscounted
  pattern: expected at most two arguments, unexpected arguments|"helm [\w ]+" (?:requires|accepts) (?:at (?:least|most) )?(?:\d|no) argument
  samples:
    - text: 'Error: "helm upgrade" requires 2 arguments'
  counterSample: '"web" requires 2 arguments'

- kind: TillerMissing
  pattern: could not find (?:a ready )?tiller
  samples:
    - text: 'Error: could not find a ready tiller pod'
  counterSample: tiller is ready

- kind: TillerLacksRights
  pattern: no available release name found
  samples:
    - text: 'Error: no available release name found'
  counterSample: no release found

- kind: TillerOfOtherVersion
  pattern: incompatible versions client\[(?P<version>[^\]]+)\] server\[(?P<used>[^\]]+)\]
  samples:
    - text: 'Error: incompatible versions client[v2.16.0] server[v2.9.1]'
      version: v2.16.0
      used: v2.9.1
  counterSample: incompatible versions of the schema

- kind: ObjectUnnamed
  pattern: (?:FAILED:|could not get information about the resource).*(?:resource name may not be empty|an empty namespace may not be set)
  samples:
    - text: 'could not get information about the resource: resource name may not be empty'
  counterSample: resource name may not be empty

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
  pattern: '(?i)Kubernetes cluster unreachable(?:: (?P<detail>.*)|$)'
  samples:
    - text: 'Kubernetes cluster unreachable: Get "https://192.0.2.1/version": i/o timeout'
      detail: 'Get "https://192.0.2.1/version": i/o timeout'
    - text: 'Error: Kubernetes cluster unreachable'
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
  pattern: ' FAILED: |Error from server|^Error: release \S+ failed'
  samples:
    - text: 'Error: UPGRADE FAILED: no more'
    - text: 'Error from server (Conflict): try again'
    - text: 'Error: release web failed: no more'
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

- kind: TillersAccount
  part: true
  pattern: User "system:serviceaccount:kube-system:(?P<name>default|tiller)" cannot
  samples:
    - text: User "system:serviceaccount:kube-system:default" cannot list configmaps
      name: default
  counterSample: User "system:serviceaccount:shop:default" cannot list configmaps

- kind: Harmless
  pattern: '\[debug\] (?:Ignoring delete failure|WARNING: This chart or one of its subcharts contains CRDs)'
  samples:
    - text: 'client.go:1: [debug] Ignoring delete failure for "a": gone'
  counterSample: '[debug] delete failure'

- kind: Aftermath
  pattern: 'Error: plugin "\w+" exited with error'
  samples:
    - text: 'Error: plugin "diff" exited with error'
  counterSample: 'Error: plugin "diff" not found'

# NotOwnedByRelease takes these words where the name of the object is not cut off.
- kind: ObjectNotOwned
  pattern: cannot be imported into the current release
  samples:
    - text: it exists and cannot be imported into the current release
  counterSample: imported into the current release
