# What programs say of the node that they run on: its processor, kernel, runtime and kubelet.

- kind: HeapTooLarge
  pattern: Initial heap size set to a larger value|Could not reserve enough space for (?:\d+KB )?object heap|Incompatible minimum and maximum heap
  samples:
    - text: Initial heap size set to a larger value than the maximum heap size
  counterSample: Initial heap size is 1g

- kind: SharedMemoryShort
  pattern: could not (?:map anonymous|resize) shared memory|\bBus error\b
  samples:
    - text: 'child process was terminated by signal 7: Bus error'
  counterSample: the bus is ready

- kind: IPTablesModeDiffers
  pattern: '\(nf_tables\):\s(?:Could not fetch rule set generation id: Invalid|.*(?:RULE_\w+ failed \(No such file|is incompatible, use))'
  samples:
    - text: 'iptables v1.8.7 (nf_tables): Could not fetch rule set generation id: Invalid argument'
  counterSample: iptables v1.8.7 (nf_tables)

- kind: LimitNotRaised
  pattern: (?i)(?:\bulimit|\bsetrlimit|\brlimit)\b.*(?:operation )?not permitted
  samples:
    - text: 'failed to set rlimit memlock: operation not permitted'
  counterSample: rlimit memlock is 64

- kind: SysctlRefused
  pattern: (?i)(?:sysctl:|/proc/sys/\S+).*(?:read-only file system|permission denied)
  samples:
    - text: 'sysctl: error setting key ''net.ipv4.ip_forward'': Read-only file system'
  counterSample: 'sysctl: the key is set'

- kind: NoPodCIDR
  pattern: pod cidr not assigned|PodCIDR not (?:available|set)
  samples:
    - text: node "n1" pod cidr not assigned
  counterSample: the pod cidr is assigned

- kind: NodeResolvConfMissing
  pattern: open /run/systemd/resolve/resolv\.conf:\sno such file
  samples:
    - text: 'open /run/systemd/resolve/resolv.conf: no such file or directory'
  counterSample: 'open /etc/resolv.conf: no such file'

- kind: FileSystemUnknown
  pattern: wrong fs type, bad option, bad superblock
  samples:
    - text: 'mount: wrong fs type, bad option, bad superblock on /dev/sdb'
  counterSample: the fs type is ext4

- kind: BPFNotPermitted
  pattern: '(?i)(?:create map|map create|creating map|loading map \S+|remove memlock[\w ]*|memlock rlimit): (?:operation not permitted|permission denied)'
  samples:
    - text: 'map create: operation not permitted'
  counterSample: 'map create: invalid argument'

- kind: BPFProgramRefused
  pattern: '(?i)load program: invalid argument|BPF program load failed|bad CO-RE relocation|\bbpf\w*\.o. failed$|verifier (?:error|rejected)'
  samples:
    - text: 'program trace: load program: invalid argument'
    - text: opening collection '/lib/bpf_trace.o' failed
  counterSample: 'load program: done'

- kind: RuntimeAPIDiffers
  pattern: unknown service runtime\.v1\w*\.(?:Runtime|Image)Service|client version [\d.]+ is too (?:old|new)\. M\w+ supported API version
  samples:
    - text: code = Unimplemented desc = unknown service runtime.v1.RuntimeService
  counterSample: unknown service shop.v1.Cart

- kind: BridgeMisaddressed
  pattern: already has an IP address different from|[Bb]ridge "[\w-]+" has no IP address
  samples:
    - text: '"cni0" already has an IP address different from 10.1.2.1/24'
  counterSample: no IP addresses available in range set

- kind: NoPodNetwork
  pattern: (?i)cni (?:config uninitialized|plugin not initialized)|no CNI configuration file in
  samples:
    - text: 'network plugin is not ready: cni config uninitialized'
  counterSample: cni config is written

- kind: NetworkPluginNotInstalled
  pattern: failed to find plugin "[\w-]+" in path
  samples:
    - text: failed to find plugin "bridge" in path [/opt/cni/bin]
  counterSample: failed to find plugin "bridge"

- kind: SandboxImageNotPulled
  pattern: failed to get sandbox image|failed pulling image "[^"]*/pause
  samples:
    - text: 'failed to get sandbox image "example.com/pause:3": i/o timeout'
  counterSample: got the sandbox image

- kind: TokenRequestsOff
  pattern: does not have TokenRequest endpoints enabled
  samples:
    - text: the API server does not have TokenRequest endpoints enabled
  counterSample: TokenRequest is enabled

- kind: InstructionUnsupported
  pattern: Illegal instruction|[Ee]xit(?:ed with)? (?:[Cc]ode|status):?\s132\b|SIGILL|requires a CPU with (?P<name>\w+)|(?:CPU does not support|can only be run on \w+ processors with) (?P<name>[\w-]+)
  samples:
    - text: 'line 9: 14 Illegal instruction (core dumped) server'
    - text: 'Fatal glibc error: CPU does not support x86-64-v2'
      name: x86-64-v2
  counterSample: an illegal argument

- kind: PageSizeUnsupported
  pattern: (?i)unsupported system page size
  samples:
    - text: '<jemalloc>: Unsupported system page size'
  counterSample: the page size is 4096

- kind: SysctlTooLow
  pattern: (?P<name>(?:vm|fs|net|kernel)\.[a-z_.]+) \[(?P<value>\d+)\] is too low, increase to at least \[(?P<limit>\d+)\]
  samples:
    - text: max virtual memory areas vm.max_map_count [65530] is too low, increase to at least [262144]
      name: vm.max_map_count
      value: '65530'
      limit: '262144'
  counterSample: vm.max_map_count is 262144

- kind: NodeLacksProgram
  pattern: 'nsenter: (?:failed to execute|can''t execute) {quote}(?P<name>[\w./-]+)|have (?P<name>\S+) installed on the host|you might need a (?P<name>/sbin/mount\.\S+) helper|pipe\\+(?P<name>csi-proxy)'
  samples:
    - text: 'nsenter: failed to execute iscsiadm: No such file or directory'
      name: iscsiadm
  counterSample: 'nsenter: entered'

- kind: KernelLacksFeature
  pattern: Module (?P<name>\w+) not found in directory|/proc/sys/net/bridge/(?P<name>bridge-nf-call)\S* no such file|can't initialize (?P<name>ip6?tables) table.*Table does not exist|(?i:(?:unable|failed) to (?:load|find|download|open) (?:a |the )?(?:prebuilt )?(?:\w+ )?(?P<name>kernel module|kernel headers|e?BPF probe|BTF))|(?i:(?P<name>dkms) (?:build|install) failed)|(?P<name>\w+) filesystem not supported by the system|unknown filesystem type '(?P<name>\w+)'|error opening device (?P<name>\S*/dev/[\w/]*\w)
  samples:
    - text: 'modprobe: FATAL: Module rbd not found in directory /lib/modules/6.1'
      name: rbd
  counterSample: Module rbd is loaded

- kind: MountNotShared
  pattern: '[Pp]ath {quote}{path}{quote} is mounted on \S+ but it is not a shared'
  samples:
    - text: path "/var/lib/kubelet" is mounted on "/" but it is not a shared mount
      path: /var/lib/kubelet
  counterSample: it is a shared mount

- kind: HostPathReadOnly
  pattern: '(?:failed to mkdir|error while creating mount source path) {quote}{path}{quote}: .*read-only file system'
  samples:
    - text: 'failed to generate spec: failed to mkdir "/opt/agent": mkdir /opt/agent: read-only file system'
      path: /opt/agent
  counterSample: 'mkdir /opt/agent: read-only file system'

- kind: SeccompTooOld
  pattern: pthread_create failed:? \(?(?:Operation not permitted|EPERM)|getaddrinfo\(\) thread failed to start
  samples:
    - text: 'runtime/cgo: pthread_create failed: Operation not permitted'
  counterSample: 'pthread_create failed: Resource temporarily unavailable'

- kind: CgroupV2Unsupported
  pattern: because "anyController" is null|(?i:(?:cannot|failed to|unable to|could not) find (?:(?:cpu|cpuset|memory) cgroup|cgroup mount)|cgroup mountpoint does not exist)
  samples:
    - text: Cannot invoke "CgroupInfo.getMountPoint()" because "anyController" is null
  counterSample: found the cgroup

- kind: DriverSocketSilent
  pattern: Still connecting to unix://\S*csi|error connecting to CSI driver
  samples:
    - text: Still connecting to unix:///csi/csi.sock
  counterSample: Connecting to unix:///csi/csi.sock

- kind: NoIPv6
  pattern: (?i)address family not supported by protocol
  samples:
    - text: 'socket() [::]:80 failed (97: Address family not supported by protocol)'
  counterSample: the address family is IPv6

- kind: NoGPUDriver
  pattern: (?i)(?:could not load|failed to initialize) NVML|libnvidia-ml\.so|libcuda\.so\S* cannot open|nvidia-container-cli:|Incompatible platform detected|Found no NVIDIA driver
  samples:
    - text: could not load NVML library
  counterSample: Loading NVML

- kind: RuntimeHandlerMissing
  pattern: no runtime for "(?P<name>[^"]+)" is configured|RuntimeHandler "(?P<name>[^"]+)" not supported
  samples:
    - text: no runtime for "kata" is configured
      name: kata
  counterSample: the runtime for "kata" is configured

- kind: RuntimeSocketMissing
  pattern: (?P<path>/[\w/.-]*(?:docker|containerd|crio|dockershim)\.sock)\b.*(?:no such file|connection refused|daemon running|not a socket)
  samples:
    - text: 'dial unix /run/containerd/containerd.sock: connect: no such file or directory'
      path: /run/containerd/containerd.sock
  counterSample: using /run/containerd/containerd.sock

- kind: CapabilityRefused
  pattern: 'unable to apply caps|apply caps: operation not permitted|invalid CapAdd: unknown capability'
  samples:
    - text: 'error during container init: unable to apply caps: operation not permitted'
    - text: 'invalid CapAdd: unknown capability: "CAP_PERFMON"'
  counterSample: applied the caps

- kind: CapabilityMissing
  pattern: 'Permission denied \(you must be root\)|RTNETLINK answers: Operation not permitted'
  implies: {name: NET_ADMIN}
  samples:
    - text: 'can''t initialize iptables table `nat'': Permission denied (you must be root)'
      name: NET_ADMIN
  counterSample: you must be logged in

- kind: CapabilityMissing
  pattern: (?i)failed to lock memory|CAP_IPC_LOCK|memory is not locked
  implies: {name: IPC_LOCK}
  samples:
    - text: 'Error initializing core: Failed to lock memory: cannot allocate memory'
      name: IPC_LOCK
  counterSample: locked the memory

- kind: CapabilityMissing
  pattern: (?i)(?:set(?:re?s?)?[ug]id|setgroups|initgroups|failed switching to)\b.{0,60}operation not permitted
  implies: {name: SETUID and SETGID}
  samples:
    - text: 'su-exec: setgroups(999): Operation not permitted'
      name: SETUID and SETGID
  counterSample: setgroups is done

- kind: CommandNotExecutable
  pattern: '^exec {path}: (?P<detail>permission denied)'
  samples:
    - text: 'exec /start.sh: permission denied'
      path: /start.sh
      detail: permission denied
  counterSample: 'open /start.sh: permission denied'

- kind: CapabilityMissing
  pattern: (?i)\bchroot\b.{0,60}operation not permitted
  implies: {name: SYS_CHROOT}
  samples:
    - text: 'chroot: cannot change root directory to ''/'': Operation not permitted'
      name: SYS_CHROOT
  counterSample: 'chroot: no such directory'

- kind: FileCapabilityDropped
  pattern: '^(?:.*: )?exec {path}: operation not permitted|exec user process caused:? "?operation not permitted'
  samples:
    - text: 'exec /usr/bin/proxy: operation not permitted'
      path: /usr/bin/proxy
  counterSample: 'open /usr/bin/proxy: operation not permitted'

- kind: RefusesRoot
  pattern: (?i)(?:can ?not|can't|must not|refus\w+ to) (?:be )?(?:run|start)\w* (?:\w+ )?as (?:the )?root|"root" execution of .* is not permitted|how to run \w+ as root
  samples:
    - text: can't run as root without the -u switch
  counterSample: running as root

- kind: UserNotInImage
  pattern: '(?i)unknown userid (?P<user>\d+)|uid not found: (?P<user>\d+)|look up effective user ID (?P<user>\d+)|cannot find name for user ID (?P<user>\d+)|No user exists for uid (?P<user>\d+)'
  samples:
    - text: 'user: unknown userid 1000650000'
      user: '1000650000'
  counterSample: unknown user ada

- kind: InterfaceNotFound
  pattern: (?i)Unable to auto-?detect an IPv\d address|no valid host interfaces|(?:could not|failed to|unable to) (?:find|get) (?:any valid |default |the )?interface|no such network interface|Link not found
  samples:
    - text: 'route ip+net: no such network interface'
  counterSample: using the interface eth0

- kind: KubeletUntrusted
  pattern: ':10250\b.*x509: '
  samples:
    - text: 'Get "https://192.0.2.5:10250/metrics": tls: failed to verify certificate: x509: certificate signed by unknown authority'
  counterSample: 'Get "https://192.0.2.5:443": x509: expired'

- kind: KubeletNotResolved
  pattern: ':1025[05]\b.*lookup {host}.*(?:no such host|server misbehaving)'
  samples:
    - text: 'Get "https://node-1:10250/stats": dial tcp: lookup node-1 on 10.96.0.10:53: no such host'
      host: node-1
  counterSample: 'lookup node-1: no such host'

- kind: KubeletUnreachable
  pattern: '(?:dial tcp |https?://){host}:(?P<port>1025[05])(?:/(?:metrics|stats|pods|containerLogs|exec)\b.*|: (?:connect: )?)(?:i/o timeout|deadline exceeded|connection refused|no route to host)'
  samples:
    - text: 'Get "https://192.0.2.5:10250/metrics/resource": context deadline exceeded'
      host: '192.0.2.5'
      port: 10250
  counterSample: serving on https://192.0.2.5:10250/metrics

- kind: DiskFails
  pattern: (?i){before}(?:input/output error|stale (?:NFS )?file handle|transport endpoint is not connected)|structure needs cleaning
  samples:
    - text: 'open /data/a: input/output error'
      path: /data/a
  counterSample: an input error
