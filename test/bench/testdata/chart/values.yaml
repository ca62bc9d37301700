component:
  enabled: true
  replicas: 1
  image: {repository: registry.example/shop/component, tag: "", pullSecrets: []}
  account: {create: true, name: "", annotations: {}}
  podAnnotations: {}
  podLabels: {}
  resources: {}
    # requests:
    #   cpu: 100m
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  service: {type: ClusterIP, port: 80, nodePort: null, annotations: {}}
  ingress:
    enabled: false
    className: ""
    annotations: {}
    hosts: [component.example.com]
    tls: []
  autoscaling: {enabled: false, maxReplicas: 5}
  budget: {enabled: false, maxUnavailable: 1}
