# The kubelet.

- kind: KeyNotFound
  pattern: 'couldn''t find key (?P<key>\S+) in (?P<resource>Secret|ConfigMap) (?P<namespace>[^/]+)/(?P<name>\S+)|references non-existent (?:secret|config) key: (?P<key>\S+)'
  samples:
    - text: couldn't find key token in Secret shop/login
      key: token
      resource: Secret
      namespace: shop
      name: login
    - text: 'configmap references non-existent config key: app.yaml'
      key: app.yaml
  counterSample: couldn't find key token in the cache

- kind: RunsAsUserZero
  pattern: breaks non-root policy
  samples:
    - text: container's runAsUser breaks non-root policy
  counterSample: it runs as non-root

- kind: ImageUserNotNumeric
  pattern: has runAsNonRoot and image has non-numeric user
  samples:
    - text: container has runAsNonRoot and image has non-numeric user (app), cannot verify user is non-root
  counterSample: container has runAsNonRoot and image will run as root

- kind: ImageRunsAsRoot
  pattern: has runAsNonRoot and image
  samples:
    - text: container has runAsNonRoot and image will run as root
  counterSample: the image will run as root

- kind: KubeletCacheTimedOut
  pattern: '(?:secret|configmap) cache: timed out'
  samples:
    - text: 'failed to sync secret cache: timed out waiting for the condition'
  counterSample: 'the DNS cache: timed out'

- kind: WrongHostPathType
  pattern: 'hostPath type check failed: (?P<path>\S+) (?P<detail>is not a .*)'
  samples:
    - text: 'hostPath type check failed: /var/lib/kubelet/plugins is not a directory'
      path: /var/lib/kubelet/plugins
      detail: is not a directory
  counterSample: /var/lib is not a directory

- kind: CSIDriverNotFound
  pattern: driver name (?P<name>\S+) not found in the list of registered CSI drivers
  samples:
    - text: driver name disk.csi.test not found in the list of registered CSI drivers
      name: disk.csi.test
  counterSample: registered the CSI driver disk.csi.test

- kind: MultiAttach
  pattern: Multi-Attach|Waiting for detach for volume
  samples:
    - text: Waiting for detach for volume "pvc-1" Volume is already used by pod(s) db-0
    - text: Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) db-0
  counterSample: AttachVolume.Attach succeeded

- kind: VolumeFailed
  part: true
  pattern: '(?s)^(?:MountVolume\.\w+(?: initialization)?|AttachVolume\.Attach) failed for volume "(?P<name>[^"]+)" ?: (?:rpc error: code = \w+ desc = )?(?P<detail>.*)'
  samples:
    - text: 'MountVolume.SetUp failed for volume "data" : rpc error: code = Internal desc = the disk is gone'
      name: data
      detail: the disk is gone
    - text: 'MountVolume.NewMounter initialization failed for volume "pv" : path "/mnt/a" does not exist'
      name: pv
      detail: path "/mnt/a" does not exist
  counterSample: MountVolume.SetUp succeeded for volume "data"

- kind: WaitTimedOut
  part: true
  pattern: timed out waiting for the condition|timeout expired waiting for volumes|failed to sync \w+ cache
  samples:
    - text: 'Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition'
  counterSample: waiting for the condition

- kind: SandboxFailed
  part: true
  pattern: '(?s)^Failed (?:to )?create pod sandbox: (?:rpc error: code = \w+ desc = )?(?:failed to (?:setup network for sandbox|set up sandbox container) "\w+":? )?(?P<detail>.*)'
  samples:
    - text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "a1": no plugin'
      detail: no plugin
  counterSample: Pod sandbox changed

- kind: NoPodAddress
  part: true
  pattern: no (?:more |available |free )?IP address|(?:assign|allocate) (?:an? )?IP address
  samples:
    - text: no IP addresses available in range set
  counterSample: no plugin

- kind: NoNetworkPlugin
  part: true
  pattern: NetworkReady=false
  samples:
    - text: 'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady'
  counterSample: NetworkReady=true

- kind: NodeLowOnResource
  part: true
  pattern: 'The node was low on resource: (?P<resource>[\w-]+)|(?:node had condition|Pod was rejected: The node had condition): \[(?P<reason>\w+)'
  samples:
    - text: 'The node was low on resource: ephemeral-storage. Threshold quantity: 1Gi'
      resource: ephemeral-storage
    - text: 'Pod was rejected: The node had condition: [DiskPressure].'
      reason: DiskPressure
  counterSample: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.

- kind: StorageLimitExceeded
  part: true
  pattern: exceed(?:s the|ed its local)
  samples:
    - text: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.
  counterSample: 'The node was low on resource: memory.'

- kind: PullFailed
  part: true
  pattern: '[Ff]ailed to pull (?:and unpack )?image|ErrImagePull: |from daemon: (?:manifest for|pull access denied)'
  samples:
    - text: 'Failed to pull image "web:1": not found'
    - text: 'Error response from daemon: manifest for web:2 not found'
  counterSample: Pulling image "web:1"

- kind: PullBackOff
  part: true
  pattern: Back-off pulling image
  samples:
    - text: Back-off pulling image "web:1"
  counterSample: Back-off restarting failed container

- kind: RestartBackOff
  part: true
  pattern: Back-off (?:\S+ )?restarting
  samples:
    - text: Back-off restarting failed container web
  counterSample: Back-off pulling image "web:1"

- kind: NamedImage
  part: true
  pattern: image (?:tag |name )?"(?P<name>[^"]+)"
  samples:
    - text: 'Failed to apply default image tag "web:": invalid reference format'
      name: 'web:'
  counterSample: the image is present

- kind: ProbeFailed
  part: true
  pattern: (?s)(?P<reason>Startup|Liveness|Readiness) probe (?:failed|errored[^:]*):? ?(?P<detail>.*)
  samples:
    - text: 'Readiness probe failed: HTTP probe failed with statuscode: 503'
      reason: Readiness
      detail: 'HTTP probe failed with statuscode: 503'
  counterSample: 'Readiness probe warning: a redirect'

- kind: KilledByProbe
  part: true
  pattern: failed (?P<reason>startup|liveness) probe
  samples:
    - text: Container web failed liveness probe, will be restarted
      reason: liveness
  counterSample: Stopping container web

- kind: ProbedAddress
  part: true
  pattern: (?:://|dial tcp |service ")[^\s/"]+:(?P<port>\d+)
  samples:
    - text: 'Get "http://10.0.0.4:8080/healthz": EOF'
      port: 8080
  counterSample: command "check" timed out

- kind: ProbePortUnknown
  part: true
  pattern: strconv\.Atoi|port "[^"]+" not found
  samples:
    - text: port "http" not found
    - text: 'strconv.Atoi: parsing "http": invalid syntax'
  counterSample: 'dial tcp 10.0.0.4:80: i/o timeout'

- kind: ProbeStatusCode
  part: true
  pattern: 'statuscode: (?P<code>\d+)'
  samples:
    - text: 'HTTP probe failed with statuscode: 404'
      code: 404
  counterSample: the exit code is 1

- kind: ServerSpeaksHTTP
  part: true
  pattern: HTTP response to HTTPS
  samples:
    - text: 'http: server gave HTTP response to HTTPS client'
  counterSample: Client sent an HTTP request to an HTTPS server.

- kind: ServerSpeaksTLS
  part: true
  pattern: malformed HTTP response "\\x15
  samples:
    - text: malformed HTTP response "\x15\x03\x01"
  counterSample: malformed HTTP response "SSH-2.0"

- kind: ProbeRefused
  part: true
  pattern: refused|failed to connect
  samples:
    - text: 'dial tcp 10.0.0.4:80: connect: connection refused'
    - text: 'timeout: failed to connect service "10.0.0.4:9090" within 1s'
  counterSample: 'HTTP probe failed with statuscode: 500'

- kind: NoAnswerInTime
  part: true
  pattern: (?i)deadline exceeded|timed out|timeout
  samples:
    - text: context deadline exceeded (Client.Timeout exceeded while awaiting headers)
  counterSample: connection reset by peer

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:MountVolume\.\w+ failed for volume).*)
  implies: {reason: FailedMount}
  samples:
    - text: 'I get MountVolume.SetUp failed for volume "a" : no more'
      reason: FailedMount
      detail: 'MountVolume.SetUp failed for volume "a" : no more'
  counterSample: the volume is mounted

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:AttachVolume\.Attach failed|Multi-Attach error|Waiting for detach for volume).*)
  implies: {reason: FailedAttachVolume}
  samples:
    - text: I get Multi-Attach error for volume "a"
      reason: FailedAttachVolume
      detail: Multi-Attach error for volume "a"
  counterSample: the volume is attached

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:Failed (?:to )?create pod sandbox).*)
  implies: {reason: FailedCreatePodSandBox}
  samples:
    - text: 'I get Failed to create pod sandbox: no plugin'
      reason: FailedCreatePodSandBox
      detail: 'Failed to create pod sandbox: no plugin'
  counterSample: it runs in a sandbox

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:(?:Liveness|Readiness|Startup) probe (?:failed|errored)).*)
  implies: {reason: Unhealthy}
  samples:
    - text: 'I get Liveness probe failed: EOF'
      reason: Unhealthy
      detail: 'Liveness probe failed: EOF'
  counterSample: my liveness probe fails

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:Back-off pulling image ").*)
  implies: {reason: BackOff}
  samples:
    - text: I get Back-off pulling image "web:1"
      reason: BackOff
      detail: Back-off pulling image "web:1"
  counterSample: it is pulling the image

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:[Ff]ailed to pull (?:and unpack )?image "|container has runAsNonRoot and|container's runAsUser breaks|couldn't find key \S+ in|OCI runtime create failed).*)
  implies: {reason: Failed}
  samples:
    - text: 'I get Failed to pull image "web:1": not found'
      reason: Failed
      detail: 'Failed to pull image "web:1": not found'
  counterSample: it failed to pull the image

- kind: LivenessFailed
  part: true
  pattern: Liveness probe (?:failed|errored)
  samples:
    - text: 'Liveness probe failed: HTTP probe failed with statuscode: 500'
  counterSample: 'Readiness probe failed: HTTP probe failed with statuscode: 500'

- kind: BareReason
  part: true
  pattern: '^(?:Error: )?\w*$'
  samples:
    - text: 'Error: ErrImagePull'
  counterSample: 'Error: secret "a" not found'

- kind: ContainerError
  part: true
  pattern: '(?s)^Error: (?P<detail>.*)'
  samples:
    - {text: 'Error: no more', detail: no more}
  counterSample: no more

# It is the whole answer to a request for a log, with a status of 200.
- kind: LogUnavailable
  part: true
  pattern: ^(?:unable to retrieve container logs|failed to try resolving symlinks)
  samples:
    - text: unable to retrieve container logs for containerd://1
  counterSample: the agent is unable to retrieve container logs

- kind: ServerSpeaksHTTP2
  part: true
  pattern: malformed HTTP response "\\x00\\x00
  samples:
    - text: malformed HTTP response "\x00\x00\x06\x04"
  counterSample: malformed HTTP response "\x15\x03"

- kind: ProbeCutOff
  part: true
  pattern: '"https?://\S+":\s(?:EOF|.*connection reset by peer)$'
  samples:
    - text: 'Readiness probe failed: Get "http://10.0.0.1:5432/": EOF'
  counterSample: 'Get "http://10.0.0.1:80/": connection refused'

- kind: ServerSpeaksOther
  part: true
  pattern: malformed HTTP (?:response|status code|version)
  samples:
    - text: malformed HTTP response "-ERR"
  counterSample: a malformed header

- kind: ServerLacksGRPC
  part: true
  pattern: does not implement the grpc health protocol|error reading server preface
  samples:
    - text: this server does not implement the grpc health protocol (grpc.health.v1.Health)
  counterSample: service unhealthy

- kind: RuntimeDown
  part: true
  pattern: container runtime is down|PLEG is not healthy|container runtime status check may not have completed
  samples:
    - text: container runtime is down, PLEG is not healthy
  counterSample: the container runtime is up

- kind: NetworkPluginDown
  part: true
  pattern: (?i)plugin type="(?P<name>[\w-]+)"|(?P<name>calico|cilium|flannel|multus|weave|antrea|istio-cni|linkerd-cni)
  samples:
    - text: 'plugin type="bridge" failed (add): no more'
      name: bridge
  counterSample: no runtime

- kind: ExportRefused
  part: true
  pattern: 'access denied by server while mounting|reason given by server: No such file|mount error\(13\)'
  samples:
    - text: 'mount.nfs: access denied by server while mounting nas:/a'
  counterSample: access denied

- kind: StorageUnreachable
  part: true
  pattern: mount(?:\.\w+)?(?::| error\(\d+\):) (?:Connection (?:timed out|refused)|No route to host|Failed to resolve server|Host is down)
  samples:
    - text: 'mount.nfs: Connection timed out'
  counterSample: Connection timed out

- kind: LocalPathMissing
  part: true
  pattern: '^path "[^"]+" does not exist'
  samples:
    - text: path "/mnt/a" does not exist
  counterSample: the path is there

- kind: QuotedEvent
  part: true
  pattern: '(?P<detail>Error response from daemon: (?:manifest for|pull access denied).*)'
  implies: {reason: Failed}
  samples:
    - text: 'Error response from daemon: pull access denied for web'
      reason: Failed
      detail: 'Error response from daemon: pull access denied for web'
  counterSample: 'Error response from daemon: no such container'
