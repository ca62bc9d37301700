# Kubernetes' own controllers, and the words in which operators report a status.

- kind: CreateFailed
  part: true
  pattern: '(?s)^(?:Error creating(?: job)?: |(?i:create) \w+ \S+ (?:for Pod \S+ )?in StatefulSet \S+ failed error: |Failed to create new replica set "[^"]*": )(?P<detail>.*)'
  samples:
    - text: 'Error creating: no more'
      detail: no more
    - text: 'create Pod db-0 in StatefulSet db failed error: no more'
      detail: no more
  counterSample: 'Created pod: web-1'

- kind: PodCreated
  part: true
  pattern: 'Created pod: (?P<name>\S+)'
  samples:
    - text: 'Created pod: migrate-x7k2p'
      name: migrate-x7k2p
  counterSample: 'Deleted pod: migrate-x7k2p'

- kind: AwaitsProvisioner
  part: true
  pattern: external provisioner ['"](?P<name>[^'"]+)
  samples:
    - text: Waiting for a volume to be created either by the external provisioner 'disk.csi.test' or manually
      name: disk.csi.test
  counterSample: External provisioner is provisioning volume

- kind: ResourcesRemain
  part: true
  pattern: (?P<resource>[a-z0-9]+)\.(?P<group>[a-z0-9.-]*) has \d+ resource instances
  samples:
    - text: 'Some resources are remaining: zones.dns.test has 2 resource instances'
      resource: zones
      group: dns.test
  counterSample: All content successfully removed

- kind: StaleAPI
  part: true
  pattern: '(?P<group>[a-z0-9.-]+)/(?P<version>v\w+): '
  samples:
    - text: '1 failing: metrics.k8s.io/v1beta1: stale GroupVersion discovery'
      group: metrics.k8s.io
      version: v1beta1
  counterSample: All resources successfully discovered

- kind: StatusReady
  part: true
  pattern: (?i)^(?:ready|running|active|healthy|available|succeeded|complete\w*|bound|valid|green|deployed|ok)$|healthy state
  samples:
    - text: Running
    - text: Cluster in healthy state
  counterSample: NotReady

- kind: StatusFailed
  part: true
  pattern: (?i)fail|error|degraded|invalid|denied|reject|forbidden|not ?found|unhealthy|^red$
  samples:
    - text: ReconcileFailed
  counterSample: Scheduled

- kind: StatusBusy
  part: true
  pattern: (?i)pending|progress|creating|provisioning|initiali[sz]ing|starting|waiting|reconciling|installing|upgrading|updating|issuing|setting up
  samples:
    - text: Provisioning
  counterSample: Paused

- kind: QuotedEvent
  part: true
  pattern: '(?P<detail>(?:Error creating: |create Pod \S+ in StatefulSet|pods "[a-z0-9.-]+-\w{0,5}" is forbidden: [^U]).*)'
  implies: {reason: FailedCreate}
  samples:
    - text: 'I see: Error creating: no more'
      reason: FailedCreate
      detail: 'Error creating: no more'
  counterSample: 'pods "web-x7k2p" is forbidden: User "ci" cannot get it'

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:no persistent volumes available for this claim).*)
  implies: {reason: FailedBinding}
  samples:
    - text: It says no persistent volumes available for this claim
      reason: FailedBinding
      detail: no persistent volumes available for this claim
  counterSample: we have no persistent volumes

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:failed to provision volume with|storageclass.storage.k8s.io ").*)
  implies: {reason: ProvisioningFailed}
  samples:
    - text: It says failed to provision volume with StorageClass "fast"
      reason: ProvisioningFailed
      detail: failed to provision volume with StorageClass "fast"
  counterSample: we provision volumes by hand

- kind: QuotedEvent
  part: true
  pattern: '(?:^|message: )(?P<detail>Pod "[a-z0-9.-]+-[b-z0-9]{6,10}-[b-z0-9]{5}" is invalid: .*)'
  implies: {reason: FailedCreate}
  samples:
    - text: 'Pod "web-5d8f7c9b6d-x2k4q" is invalid: spec.containers[0].image: Required value'
      reason: FailedCreate
      detail: 'Pod "web-5d8f7c9b6d-x2k4q" is invalid: spec.containers[0].image: Required value'
  counterSample: 'The Pod "web" is invalid: spec.containers[0].image: Required value'

# The name is that of the controller, from which the pod's is generated.
- kind: GeneratedPod
  part: true
  pattern: '[Pp]ods? "(?P<name>[a-z0-9.-]+)-[a-z0-9]{0,5}" is'
  samples:
    - text: 'Error creating: pods "web-5d8f7c9b6d-" is forbidden: exceeded quota'
      name: web-5d8f7c9b6d
  counterSample: 'Error creating: pods "web" is forbidden: exceeded quota'

- kind: CombinedEvents
  part: true
  pattern: '(?s)^\(combined from similar events\): (?P<detail>.*)'
  samples:
    - {text: '(combined from similar events): no more', detail: no more}
  counterSample: combined 2 events

# controller-runtime.
- kind: ReconcileFailed
  part: true
  pattern: ^Reconciler error$
  samples:
    - text: Reconciler error
  counterSample: Reconciler errors are counted

- kind: StatefulSetRefused
  part: true
  pattern: in StatefulSet (?P<name>\S+) failed
  samples:
    - text: 'create Pod db-0 in StatefulSet db failed error: no more'
      name: db
  counterSample: create Pod db-0 in StatefulSet db successful

# kubectl describe puts it before the message.
- kind: EventFieldPath
  part: true
  pattern: (?s)^spec\.(?:initC|c)ontainers\{(?P<name>[^}]+)\}:? +(?P<detail>.*)
  samples:
    - text: 'spec.containers{web}: Started'
      name: web
      detail: Started
  counterSample: 'spec.containers[0].image: Required value'

- kind: AccessModeUnsupported
  pattern: (?i)MULTI_NODE_MULTI_WRITER.{0,20}not supported|(?:access ?modes?|volume capabilit\w+)\b.{0,60}(?:not supported|are supported)|only support\w* ReadWriteOnce
  samples:
    - text: Volume capabilities MULTI_NODE_MULTI_WRITER not supported
  counterSample: the access mode is ReadWriteOnce

- kind: CriticalPriorityRefused
  pattern: insufficient quota to match these scopes|priorityClass is not permitted in
  samples:
    - text: 'insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]'
  counterSample: the quota matches these scopes
