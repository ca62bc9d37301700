# Valid values for the fields of Kubernetes, and for the names that charts commonly give to values.
# A name that means several things has a value for each, the commonest first.

# Metadata
- {names: [annotations], values: [{example.com/note: example}]}
- {names: [labels, matchLabels, nodeSelector], values: [{example.com/team: example}]}
- {names: [selector, podSelector, objectSelector, labelSelector], values: [{matchLabels: {example.com/team: example}}, {example.com/team: example}]}
- {names: [namespaceSelector], values: [{matchLabels: {example.com/team: example}}, {matchNames: [example]}]}
- {names: [matchExpressions], values: [[{key: example.com/team, operator: Exists}]]}
- {names: [finalizers], values: [[example.com/example]]}
- {names: [objects, manifests, deploy], values: [[{apiVersion: v1, kind: ConfigMap, metadata: {name: example}}]]}

# Pods
- {names: [tolerations], values: [[{key: example, operator: Exists}]]}
- names: [affinity]
  values: [{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: example, operator: Exists}]}]}}}]
- names: [nodeAffinity]
  values: [{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: example, operator: Exists}]}]}}]
- {names: [podAffinity, podAntiAffinity], values: [{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}]}
- {names: [topologySpreadConstraints], values: [[{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]]}
- {names: [topologyKey], values: [kubernetes.io/hostname]}
- {names: [hostAliases], values: [[{ip: 192.0.2.1, hostnames: [app.example.com]}]]}
- {names: [dnsConfig], values: [{nameservers: [192.0.2.1]}]}
- {names: [dnsPolicy], values: [ClusterFirst]}
- {names: [imagePullSecrets, pullSecrets, secrets], values: [[{name: example}], [example]]}
- {names: [volumes], values: [[{name: example, emptyDir: {}}]]}
- {names: [emptyDir], values: [{sizeLimit: 1Gi}]}
- {names: [medium], values: [Memory]}
- {names: [containers, initContainers, sidecars], values: [[{name: example, image: example.com/example:1}]]}
- {names: [securityContext], values: [{runAsGroup: 1000}]}
- {names: [seccompProfile], values: [{type: RuntimeDefault}]}
- {names: [seLinuxOptions], values: [{level: s0}]}
- {names: [capabilities], values: [{drop: [ALL]}]}
- {names: [sysctls], values: [[{name: net.ipv4.tcp_syncookies, value: "1"}]]}
- {names: [supplementalGroups], values: [[1000]]}
- {names: [runAsUser, runAsGroup, fsGroup, uid, gid], values: [1000]}
- {names: [fsGroupChangePolicy], values: [OnRootMismatch]}
- {names: [readinessGates], values: [[{conditionType: example.com/ready}]]}
- {names: [schedulingGates], values: [[{name: example.com/gate}]]}
- {names: [restartPolicy], values: [Always, OnFailure]}
- names: [automountServiceAccountToken, enableServiceLinks, shareProcessNamespace, hostUsers, hostNetwork, hostPID, readOnly, enabled, create,
    publishNotReadyAddresses, allocateLoadBalancerNodePorts, honorLabels, honorTimestamps, enableHttp2, followRedirects, insecureSkipVerify]
  values: [true]

# Containers
- {names: [image], values: [example.com/example:1]}
- {names: [repository], values: [example.com/example]}
- {names: [registry], values: [example.com]}
- {names: [tag, version], values: [1.2.3]}
- {names: [digest], values: ["sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]}
- {names: [sha], values: [0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef]}
- {names: [imagePullPolicy, pullPolicy], values: [Always]}
- {names: [command], values: [[example]]}
- {names: [args, arguments, flags], values: [[--example]]}
- {names: [env, envs, envVars], values: [[{name: EXAMPLE, value: example}], {EXAMPLE: example}]}
- {names: [envFrom], values: [[{configMapRef: {name: example}}]]}
- {names: [valueFrom], values: [{secretKeyRef: {name: example, key: example}}]}
- {names: [volumeMounts, mounts], values: [[{name: example, mountPath: /example}]]}
- {names: [mountPropagation], values: [HostToContainer]}
- {names: [resources], values: [{requests: {memory: 16Mi}}, {requests: {storage: 1Gi}}, [pods]]}
- {names: [requests, minAllowed], values: [{memory: 16Mi}]}
- {names: [limits, maxAllowed], values: [{memory: 64Gi}]}
- {names: [cpu], values: [500m]}
- {names: [memory], values: [512Mi]}
- {names: [resizePolicy], values: [[{resourceName: cpu, restartPolicy: NotRequired}]]}
- {names: [livenessProbe, readinessProbe, startupProbe, probe], values: [{exec: {command: [example]}}, {periodSeconds: 10}]}
- {names: [httpHeaders], values: [[{name: Example, value: example}]]}
- {names: [lifecycle, lifecycleHooks], values: [{preStop: {exec: {command: [example]}}}]}
- {names: [preStop, postStart], values: [{exec: {command: [example]}}]}
- {names: [terminationMessagePolicy], values: [FallbackToLogsOnError]}
- {names: [ports], values: [[{name: example, port: 8765}], [{name: example, containerPort: 8765}], [{port: 8765}]]}
- {names: [containerPorts], values: [[{name: example, containerPort: 8765}]]}
- {names: [port, containerPort, targetPort, hostPort, number], values: [8765]}
- {names: [protocol], values: [TCP]}

# Workloads
- {names: [strategy, updateStrategy], values: [{type: RollingUpdate}]}
- {names: [rollingUpdate], values: [{maxUnavailable: 1}]}
- {names: [podManagementPolicy], values: [Parallel]}
- {names: [persistentVolumeClaimRetentionPolicy], values: [{whenDeleted: Retain}]}
- names: [volumeClaimTemplates]
  values: [[{metadata: {name: example}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]]
- {names: [schedule], values: ["0 0 * * *"]}
- {names: [timeZone], values: [Etc/UTC]}
- {names: [concurrencyPolicy], values: [Forbid]}
- {names: [minAvailable, maxUnavailable, maxSurge, successThreshold], values: [1]}
- {names: [unhealthyPodEvictionPolicy], values: [AlwaysAllow]}
- {names: [replicas, count, limit, threshold, weight, priority], values: [3]}
- {names: [seconds, ttlSecondsAfterFinished, percentage, utilization, averageUtilization], values: [60]}
- {names: [behavior], values: [{scaleDown: {stabilizationWindowSeconds: 60}}]}
- {names: [metrics], values: [[{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]]}
- {names: [updatePolicy], values: [{updateMode: Initial}]}
- {names: [controlledResources], values: [[memory]]}

# Storage
- {names: [accessModes], values: [[ReadWriteOnce]]}
- {names: [accessMode], values: [ReadWriteOnce]}
- {names: [size, storage, sizeLimit], values: [1Gi]}
- {names: [dataSource], values: [{kind: PersistentVolumeClaim, name: example}]}
- {names: [defaultMode], values: [420]}
- {names: [items], values: [[{key: example, path: example}]]}
- {names: [subPath], values: [example]}
- {names: [path, mountPath, dir, directory, file], values: [/example]}

# Networking
- {names: [nodePort, healthCheckNodePort], values: [30765]}
- {names: [clusterIP], values: [None]}
- {names: [ip], values: [192.0.2.1]}
- {names: [ips, externalIPs], values: [[192.0.2.1]]}
- {names: [cidr], values: [192.0.2.0/24]}
- {names: [cidrs, ranges, loadBalancerSourceRanges], values: [[192.0.2.0/24]]}
- {names: [loadBalancerClass], values: [example.com/example]}
- {names: [externalTrafficPolicy, internalTrafficPolicy], values: [Local]}
- {names: [trafficDistribution], values: [PreferClose]}
- {names: [sessionAffinity], values: [ClientIP]}
- {names: [sessionAffinityConfig], values: [{clientIP: {timeoutSeconds: 60}}]}
- {names: [ipFamilies], values: [[IPv4]]}
- {names: [ipFamilyPolicy], values: [PreferDualStack]}
- {names: [host, hostname, domain, externalName], values: [app.example.com]}
- {names: [hosts, hostnames, domains, dnsNames], values: [[app.example.com]]}
- {names: [url, endpoint, address], values: ["https://app.example.com"]}
- {names: [pathType], values: [Prefix]}
- {names: [paths], values: [[{path: /example, pathType: Prefix, backend: {service: {name: example, port: {number: 80}}}}], [/example]]}
- {names: [tls], values: [[{secretName: example, hosts: [app.example.com]}]]}
- {names: [ingress], values: [[{from: [{podSelector: {}}]}]]}
- {names: [egress], values: [[{to: [{podSelector: {}}]}]]}
- {names: [from, to], values: [[{podSelector: {}}]]}
- {names: [parentRefs], values: [[{name: example}]]}
- {names: [matches], values: [[{path: {type: PathPrefix, value: /example}}]]}
- {names: [filters], values: [[{type: RequestHeaderModifier, requestHeaderModifier: {remove: [Example]}}]]}

# Access, admission and monitoring
- names: [rules]
  values:
    - [{apiGroups: [""], resources: [pods], verbs: [get]}]
    - [{alert: Example, expr: up == 0}]
    - [{host: app.example.com}]
    - [{backendRefs: [{name: example, port: 80}]}]
- {names: [groups], values: [[{name: example, rules: [{alert: Example, expr: up == 0}]}]]}
- {names: [subjects], values: [[{kind: Group, name: example}]]}
- {names: [namespaces, matchNames], values: [[example]]}
- {names: [failurePolicy], values: [Ignore]}
- {names: [matchConditions], values: [[{name: example, expression: "true"}]]}
- {names: [caBundle], values: [ZXhhbXBsZQ==]}
- {names: [issuerRef], values: [{name: example}]}
- {names: [relabelings, metricRelabelings], values: [[{action: drop, regex: example}]]}
- {names: [targetLabels, podTargetLabels], values: [[example]]}
- {names: [tlsConfig], values: [{insecureSkipVerify: true}]}
- {names: [scheme], values: [https, HTTPS]}
- {names: [interval, timeout, duration, renewBefore], values: [30s]}
