# Upgrades of a Helm release, which upgrade_test.go has both Berth and Helm judge.
#
#   chart, templates, values, crds  Chart.yaml and the rest. A line with "<" is only in the old chart, one with ">" only in the new
#   before, between                 shell lines for before the install, and for after it
#   install, upgrade, helm4         flags of the install, of the upgrade, and of the upgrade by Helm 4 only
#   storedStatus, storedManifest    the status of the last record, and more text in its manifest
#   refusedBy, rule                 the major versions of Helm that refuse it, and the rule of Berth's error
#   unknowable                      why Berth can only warn of it

# Objects

- name: a new image
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
    <         image: lab.test/busybox:1
    >         image: lab.test/busybox:2

- name: a new selector
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
    <   selector: {matchLabels: {app: web}}
    >   selector: {matchLabels: {app: web, tier: front}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a probe with another handler
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1
    <         readinessProbe: {tcpSocket: {port: 80}}
    >         readinessProbe: {httpGet: {port: 80}}

- name: the strategy Recreate over a default
  refusedBy: [4]
  rule: invalid-value
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
    >   strategy: {type: Recreate}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a variable that moves to a field
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1
    <         env: [{name: POD, value: web}]
    >         env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]

- name: a variable twice
  refusedBy: [4]
  rule: duplicate-list-item
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1
    <         env: [{name: A, value: a}]
    >         env: [{name: A, value: a}, {name: A, value: a}]

- name: an unknown field
  refusedBy: [4]
  rule: unknown-field
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
    >   replica: 2
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a larger claim template
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      serviceName: web
      volumeClaimTemplates:
      - metadata: {name: data}
    <     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
    >     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Mi}}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a claim that loses its volume
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Mi}}
    <   storageClassName: ""
    <   volumeName: none

- name: a Job with a new image
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: once}
    spec:
      suspend: true
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: app
    <         image: lab.test/busybox:1
    >         image: lab.test/busybox:2

- name: a Job that is named by the revision
  templates: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: "once-{{ .Release.Revision }}"}
    spec:
      suspend: true
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: app
    <         image: lab.test/busybox:1
    >         image: lab.test/busybox:2

- name: a Service that turns headless
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      ports: [{port: 80}]
    >   clusterIP: None

- name: a Service that gives up its node port
  templates: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      ports: [{port: 80}]
    <   type: NodePort
    >   type: ClusterIP

- name: a node port outside the range
  refusedBy: [3, 4]
  rule: invalid-value
  unknowable: the range is a flag of the API server, and a dry run allocates no port
  templates: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      type: NodePort
    <   ports: [{port: 80}]
    >   ports: [{port: 80, nodePort: 80}]

- name: a port that keeps its name
  templates: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
    <   ports: [{name: http, port: 80}]
    >   ports: [{name: http, port: 8080}]

- name: a Secret of another type
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: v1
    kind: Secret
    metadata: {name: a}
    stringData: {username: shop}
    > type: kubernetes.io/basic-auth

- name: an immutable ConfigMap
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    immutable: true
    < data: {a: b}
    > data: {a: c}

- name: a binding to another role
  refusedBy: [3, 4]
  rule: immutable-field
  templates: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: a}
    subjects: [{kind: ServiceAccount, name: default}]
    < roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    > roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}

- name: an object that is pruned
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    < ---
    < {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {a: b}}

# The render
- name: a chart that stops an upgrade
  refusedBy: [3, 4]
  rule: template-fails
  templates: |
    {{ if .Release.IsUpgrade }}{{ fail "give the current password" }}{{ end }}
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

- name: a password that is looked up
  templates: |
    {{ $old := lookup "v1" "Secret" .Release.Namespace "login" }}
    {{ if and .Release.IsUpgrade (not $old) }}{{ fail "give the current password" }}{{ end }}
    apiVersion: v1
    kind: Secret
    metadata: {name: login}
    immutable: true
    data:
      password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) $old }}

- name: a password that is gone
  refusedBy: [3, 4]
  rule: template-fails
  between: |
    kubectl -n NAMESPACE delete secret login
  templates: |
    {{ $old := lookup "v1" "Secret" .Release.Namespace "login" }}
    {{ if and .Release.IsUpgrade (not $old) }}{{ fail "give the current password" }}{{ end }}
    apiVersion: v1
    kind: Secret
    metadata: {name: login}
    immutable: true
    data:
      password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) $old }}

- name: a lookup of an API that is not served
  refusedBy: [3, 4]
  rule: template-fails
  templates: |
    > {{ $_ := lookup "absent.test/v1" "Widget" "" "a" }}
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

- name: a chart for a later Kubernetes
  refusedBy: [3, 4]
  rule: invalid-chart
  chart: |
    > kubeVersion: ">=1.99.0-0"
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

# Values
- name: no values, and so the stored ones
  install: ["--set=host=shop.test"]
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ required "set a host" .Values.host }}

- name: other values, and so not the stored ones
  refusedBy: [3, 4]
  rule: template-fails
  install: ["--set=host=shop.test"]
  upgrade: ["--set=other=1"]
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ required "set a host" .Values.host }}

- name: values that are reset
  refusedBy: [3, 4]
  rule: template-fails
  install: ["--set=host=shop.test"]
  upgrade: ["--reset-values"]
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ required "set a host" .Values.host }}

- name: values that are reused
  install: ["--set=host=shop.test"]
  upgrade: ["--reuse-values", "--set=other=1"]
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ required "set a host" .Values.host }}

- name: a reused value that is removed
  refusedBy: [3, 4]
  rule: template-fails
  install: ["--set=host=shop.test"]
  upgrade: ["--reset-then-reuse-values", "--set=host=null"]
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ required "set a host" .Values.host }}

- name: a reused number that loses its quotes
  refusedBy: [3, 4]
  rule: wrong-type
  install: ["--set=port=80"]
  upgrade: ["--reuse-values"]
  values: |
    port: auto
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
    <   port: {{ .Values.port | quote }}
    >   port: {{ .Values.port }}

- name: a new default that reuse hides
  refusedBy: [3, 4]
  rule: template-fails
  upgrade: ["--reuse-values"]
  values: |
    host: shop.test
    > metrics: {path: /metrics}
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ .Values.host }}
    >   path: {{ .Values.metrics.path }}

- name: a new default under reused values
  upgrade: ["--reset-then-reuse-values"]
  values: |
    host: shop.test
    > metrics: {path: /metrics}
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      host: {{ .Values.host }}
    >   path: {{ .Values.metrics.path }}

# Other writers
- name: a field that kubectl has changed
  refusedBy: [4]
  rule: installer-fails
  between: |
    kubectl -n NAMESPACE set image deployment/web app=lab.test/busybox:3
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a conflict that is forced
  helm4: ["--force-conflicts"]
  between: |
    kubectl -n NAMESPACE set image deployment/web app=lab.test/busybox:3
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a workload that was scaled
  refusedBy: [4]
  rule: installer-fails
  between: |
    kubectl -n NAMESPACE scale deployment/web --replicas=1
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

- name: a field that kubectl has added
  between: |
    kubectl -n NAMESPACE set env deployment/web DEBUG=1
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
    <         image: lab.test/busybox:1
    >         image: lab.test/busybox:2

- name: a new object that exists
  refusedBy: [3, 4]
  rule: not-owned-by-release
  between: |
    kubectl -n NAMESPACE create configmap b
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    > ---
    > {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {a: b}}

- name: an object that is taken over
  upgrade: ["--take-ownership"]
  between: |
    kubectl -n NAMESPACE create configmap b
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    > ---
    > {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {a: b}}

- name: an object with half of the marks
  refusedBy: [3, 4]
  rule: not-owned-by-release
  between: |
    kubectl -n NAMESPACE create configmap b
    kubectl -n NAMESPACE annotate configmap b meta.helm.sh/release-name=shop meta.helm.sh/release-namespace=NAMESPACE
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    > ---
    > {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {a: b}}

- name: an object with all of the marks
  between: |
    kubectl -n NAMESPACE create configmap b
    kubectl -n NAMESPACE annotate configmap b meta.helm.sh/release-name=shop meta.helm.sh/release-namespace=NAMESPACE
    kubectl -n NAMESPACE label configmap b app.kubernetes.io/managed-by=Helm
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    > ---
    > {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {a: b}}

- name: an own object that has lost its marks
  between: |
    kubectl -n NAMESPACE annotate configmap a meta.helm.sh/release-name-
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

- name: an own object that was deleted
  between: |
    kubectl -n NAMESPACE delete deployment web
  templates: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 0
    <   selector: {matchLabels: {app: web}}
    >   selector: {matchLabels: {tier: front}}
      template:
        metadata: {labels: {app: web, tier: front}}
        spec:
          containers:
          - name: app
            image: lab.test/busybox:1

# Hooks
- name: a hook that is deleted first
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: hook
      annotations:
        helm.sh/hook: pre-install,pre-upgrade
    immutable: true
    < data: {a: b}
    > data: {a: c}

- name: a hook that is left from the install
  refusedBy: [3]
  rule: installer-fails
  templates: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: hook
      annotations:
        helm.sh/hook: pre-install,pre-upgrade
        helm.sh/hook-delete-policy: hook-failed

- name: an invalid upgrade hook
  refusedBy: [3, 4]
  rule: wrong-type
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: hook
      annotations:
        helm.sh/hook: post-upgrade
    data: {port: 80}

- name: an invalid install hook
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: hook
      annotations:
        helm.sh/hook: pre-install
    > data: {port: 80}

# Custom resources
- name: a CRD that is new in the folder crds
  refusedBy: [3, 4]
  rule: missing-crd
  crds: |
    > apiVersion: apiextensions.k8s.io/v1
    > kind: CustomResourceDefinition
    > metadata: {name: widgets.NAMESPACE.test}
    > spec:
    >   group: NAMESPACE.test
    >   scope: Namespaced
    >   names: {kind: Widget, plural: widgets}
    >   versions:
    >   - name: v1
    >     served: true
    >     storage: true
    >     schema:
    >       openAPIV3Schema:
    >         type: object
    >         properties:
    >           size: {type: integer}
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
    > ---
    > apiVersion: NAMESPACE.test/v1
    > kind: Widget
    > metadata: {name: a}
    > size: 1

- name: a schema that crds does not upgrade
  refusedBy: [3, 4]
  rule: invalid-value
  crds: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.NAMESPACE.test}
    spec:
      group: NAMESPACE.test
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
    <           size: {type: integer, maximum: 1}
    >           size: {type: integer}
  templates: |
    apiVersion: NAMESPACE.test/v1
    kind: Widget
    metadata: {name: a}
    < size: 1
    > size: 2

- name: a custom resource that changes
  crds: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.NAMESPACE.test}
    spec:
      group: NAMESPACE.test
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              size: {type: integer}
  templates: |
    apiVersion: NAMESPACE.test/v1
    kind: Widget
    metadata: {name: a}
    < size: 1
    > size: 2

# The records
- name: a pending upgrade
  refusedBy: [3, 4]
  rule: installer-fails
  storedStatus: pending-upgrade
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

- name: a failed upgrade
  storedStatus: failed
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}

- name: a removed API in the stored manifest
  refusedBy: [3, 4]
  rule: removed-api
  storedManifest: |
    {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1}}
  templates: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
