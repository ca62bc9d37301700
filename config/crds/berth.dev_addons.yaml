---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: addons.berth.dev
spec:
  group: berth.dev
  names:
    kind: Addon
    listKind: AddonList
    plural: addons
    singular: addon
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An Addon is an install that the operator keeps, as the release
          of that name in that namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: An AddonSpec says what to install. All that it names is in
              its own namespace.
            properties:
              allowSuspectInput:
                description: AllowSuspectInput goes on although the files or the values
                  look incomplete, and prunes what they lack.
                type: boolean
              channel:
                description: Channel is the one to follow, for a source with a package.
                  Without a version, it is "stable".
                minLength: 1
                type: string
              dependsOn:
                description: DependsOn names the Addons that must be ready before
                  this one is installed or upgraded.
                items:
                  description: A Reference names an object in the same namespace.
                  properties:
                    name:
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
              interval:
                default: 1m
                description: Interval is the time between two looks at the source,
                  the values and the objects.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a time of at least 1s, such as 10m
                  rule: duration(self) >= duration('1s')
              patches:
                description: Patches change what the source renders to, as those of
                  a kustomization do.
                items:
                  description: A Patch is a strategic merge patch or a JSON patch,
                    in YAML.
                  properties:
                    patch:
                      minLength: 1
                      type: string
                    target:
                      description: Target is needed for a JSON patch.
                      properties:
                        annotationSelector:
                          type: string
                        group:
                          type: string
                        kind:
                          type: string
                        labelSelector:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        version:
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                type: array
              serviceAccountName:
                default: default
                description: ServiceAccountName is the account as which all is read,
                  checked and applied.
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              skipCRDs:
                description: SkipCRDs leaves out a chart's crds/.
                type: boolean
              source:
                description: A Source is where the files of an Addon come from.
                properties:
                  chart:
                    description: A ChartSource is a chart in a Helm repository.
                    properties:
                      name:
                        minLength: 1
                        type: string
                      repository:
                        pattern: ^https?://[^@]+$
                        type: string
                      secretRef:
                        description: SecretRef has the keys username and password.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - name
                    - repository
                    type: object
                  configMap:
                    description: ConfigMap has a file in each key. In a key, "__"
                      stands for "/".
                    properties:
                      name:
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  oci:
                    description: An OCISource is a chart in a registry, or an artifact
                      whose first layer is a gzipped tar archive.
                    properties:
                      plainHTTP:
                        description: PlainHTTP talks to the registry without TLS.
                        type: boolean
                      secretRef:
                        description: SecretRef has the keys username and password,
                          or .dockerconfigjson.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL may end in a tag or a digest.
                        pattern: ^oci://.+
                        type: string
                    required:
                    - url
                    type: object
                  package:
                    description: Package means that the files are a folder of channels.
                      Alone, it names a package of the built-in ones.
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: name only one of oci, chart and configMap
                  rule: '[has(self.oci), has(self.chart), has(self.configMap)].filter(x,
                    x).size() <= 1'
                - message: name a package, or one of oci, chart and configMap
                  rule: has(self.__package__) || has(self.oci) || has(self.chart)
                    || has(self.configMap)
                - message: a chart has no packages
                  rule: '!has(self.__package__) || !has(self.chart)'
              suspend:
                description: Suspend leaves the release as it is, also when the Addon
                  is deleted.
                type: boolean
              takeOwnership:
                default: false
                description: TakeOwnership takes over objects that exist and belong
                  to someone else. They survive the Addon.
                type: boolean
              timeout:
                default: 5m
                description: Timeout bounds each hook, the rollout, and a rollback
                  after it.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a time of at least 1s, such as 10m
                  rule: duration(self) >= duration('1s')
              values:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              valuesFrom:
                description: ValuesFrom are merged in order, and Values last.
                items:
                  description: A ValuesReference names a file of values.
                  properties:
                    key:
                      default: values.yaml
                      type: string
                    kind:
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      minLength: 1
                      type: string
                    optional:
                      description: Optional passes over an object or a key that does
                        not exist.
                      type: boolean
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 32
                type: array
              version:
                description: Version pins that of a package. For a chart or an artifact,
                  it may also be a range, and is the newest by default.
                minLength: 1
                type: string
            required:
            - source
            type: object
            x-kubernetes-validations:
            - message: follow a channel or pin a version, not both
              rule: '!has(self.channel) || !has(self.version)'
            - message: only a source with a package has channels
              rule: '!has(self.channel) || has(self.source.__package__)'
            - message: a ConfigMap without a package has no versions
              rule: '!has(self.version) || has(self.source.__package__) || !has(self.source.configMap)'
          status:
            default:
              observedGeneration: -1
            description: An AddonStatus is also that of each object of an AddonKind.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              findings:
                description: Findings are the causes of a failure, the root cause
                  first, and the warnings of the last check.
                items:
                  description: A Finding is one fault, as in Berth's JSON reports.
                  properties:
                    evidence:
                      items:
                        description: Evidence is text that a finding rests on, in
                          the words of its source.
                        properties:
                          source:
                            type: string
                          text:
                            type: string
                        required:
                        - source
                        - text
                        type: object
                      type: array
                    field:
                      type: string
                    fix:
                      type: string
                    manifest:
                      description: Manifest has the roles and bindings that give an
                        account all rights that it lacks.
                      type: string
                    message:
                      type: string
                    object:
                      description: An ObjectReference without a name stands for all
                        objects of its kind.
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      type: object
                    rule:
                      type: string
                    severity:
                      type: string
                    stage:
                      type: string
                  required:
                  - message
                  - rule
                  - severity
                  type: object
                type: array
              lastAttempt:
                description: LastAttempt is the operator's own memory, and may change
                  its form.
                properties:
                  failure:
                    description: Failure is set if the revision has failed.
                    properties:
                      causes:
                        description: Causes are the objects that bear on the cause,
                          and Digest is one of their content at that time.
                        items:
                          description: An ObjectReference without a name stands for
                            all objects of its kind.
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                          type: object
                        type: array
                      digest:
                        type: string
                      retries:
                        description: RetryAt is set for a cause that time alone may
                          remove. It is further off the more Retries there were.
                        format: int32
                        type: integer
                      retryAt:
                        format: date-time
                        type: string
                    type: object
                  inputs:
                    description: Inputs is a digest of the files, the values and the
                      settings.
                    type: string
                  objects:
                    description: Objects is a digest of the release's objects after
                      the last run. While it holds, nothing has drifted.
                    type: string
                type: object
              observedGeneration:
                format: int64
                type: integer
              release:
                description: Release is the name that "berth history" takes, and Revision
                  its last one.
                type: string
              revision:
                format: int32
                type: integer
              version:
                description: Version is the one that is deployed.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'the name is that of a release: up to 53 characters, and no dot'
          rule: size(self.metadata.name) <= 53 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
