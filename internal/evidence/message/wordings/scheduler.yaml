# The scheduler. Its filters give the parts.

- kind: NoNodes
  pattern: no nodes available
  samples:
    - text: no nodes available to schedule pods
  counterSample: 0/3 nodes are available

- kind: NoNodeFits
  pattern: '(?s)^0/(?P<count>\d+) nodes are available: (?P<detail>.*)'
  samples:
    - text: '0/3 nodes are available: 3 Insufficient cpu.'
      count: 3
      detail: 3 Insufficient cpu.
  counterSample: 3/3 nodes are available

- kind: InsufficientResource
  part: true
  pattern: ^Insufficient (?P<resource>\S+)
  samples:
    - text: Insufficient example.test/gpu
      resource: example.test/gpu
  counterSample: Sufficient cpu

- kind: TooManyPods
  part: true
  pattern: Too many pods
  samples:
    - text: Too many pods
  counterSample: Too many requests

- kind: NodeCordoned
  part: true
  pattern: were unschedulable
  samples:
    - text: node(s) were unschedulable
  counterSample: the pod is unschedulable

- kind: TaintNotTolerated
  part: true
  pattern: 'taint \{(?P<key>[^:}]+): ?(?P<value>[^}]*)\}|taint'
  samples:
    - text: 'node(s) had untolerated taint {dedicated: gpu}'
      key: dedicated
      value: gpu
    - text: node(s) had untolerated taint(s)
  counterSample: node(s) had no room

- kind: NodeAffinityNotMet
  part: true
  pattern: affinity/selector|node selector
  samples:
    - text: node(s) didn't match Pod's node affinity/selector
  counterSample: node(s) didn't match pod affinity rules

- kind: AntiAffinityNotMet
  part: true
  pattern: anti-affinity
  samples:
    - text: node(s) didn't match pod anti-affinity rules
    - text: node(s) didn't satisfy existing pods anti-affinity rules
  counterSample: node(s) didn't match pod affinity rules

- kind: PodAffinityNotMet
  part: true
  pattern: pod affinity
  samples:
    - text: node(s) didn't match pod affinity rules
  counterSample: node(s) had volume node affinity conflict

- kind: TopologySpreadNotMet
  part: true
  pattern: topology spread
  samples:
    - text: node(s) didn't match pod topology spread constraints
  counterSample: the topology is unknown

- kind: HostPortTaken
  part: true
  pattern: free ports
  samples:
    - text: node(s) didn't have free ports for the requested pod ports
  counterSample: node(s) did not have enough free storage

- kind: VolumeElsewhere
  part: true
  pattern: volume node affinity|PersistentVolume's node affinity|volume zone
  samples:
    - text: node(s) didn't match PersistentVolume's node affinity
    - text: node(s) had no available volume zone
  counterSample: node(s) didn't match Pod's node affinity/selector

- kind: ClaimUnbound
  part: true
  pattern: has unbound|persistent volumes to bind|VolumeBinding
  samples:
    - text: pod has unbound immediate PersistentVolumeClaims
    - text: node(s) didn't find available persistent volumes to bind
  counterSample: the claim is bound

- kind: TooManyVolumes
  part: true
  pattern: exceed max volume count
  samples:
    - text: node(s) exceed max volume count
  counterSample: the volume count is 3

- kind: ClaimInUse
  part: true
  pattern: ReadWriteOncePod
  samples:
    - text: node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod
  counterSample: the access mode is ReadWriteOnce

- kind: NoStorageCapacity
  part: true
  pattern: enough free storage
  samples:
    - text: node(s) did not have enough free storage
  counterSample: node(s) didn't have free ports

- kind: QuotedEvent
  part: true
  pattern: (?P<detail>(?:0/\d+ nodes are available|pod has unbound|no nodes available to schedule).*)
  implies: {reason: FailedScheduling}
  samples:
    - text: 'I get 0/3 nodes are available: 3 Too many pods.'
      reason: FailedScheduling
      detail: '0/3 nodes are available: 3 Too many pods.'
  counterSample: we have 3 nodes

- kind: AboutVolumes
  part: true
  pattern: (?i)persistent ?volume|VolumeBinding
  samples:
    - text: '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.'
    - text: 'running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded'
  counterSample: '0/3 nodes are available: 3 Insufficient cpu.'
