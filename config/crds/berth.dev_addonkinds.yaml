---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: addonkinds.berth.dev
spec:
  group: berth.dev
  names:
    kind: AddonKind
    listKind: AddonKindList
    plural: addonkinds
    singular: addonkind
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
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
        description: An AddonKind defines a custom resource whose objects are Addons,
          with their spec as values.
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
            description: An AddonKindSpec is a CRD, and what its objects install.
            properties:
              addon:
                description: Addon is what each object stands for. Its account and
                  its values are in the namespace of the object.
                properties:
                  allowSuspectInput:
                    description: AllowSuspectInput goes on although the files or the
                      values look incomplete, and prunes what they lack.
                    type: boolean
                  channel:
                    description: Channel is the one to follow, for a source with a
                      package. Without a version, it is "stable".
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
                    description: Patches change what the source renders to, as those
                      of a kustomization do.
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
                    description: ServiceAccountName is the account as which all is
                      read, checked and applied.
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
                        description: An OCISource is a chart in a registry, or an
                          artifact whose first layer is a gzipped tar archive.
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
                        description: Package means that the files are a folder of
                          channels. Alone, it names a package of the built-in ones.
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
                    description: Suspend leaves the release as it is, also when the
                      Addon is deleted.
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
                          description: Optional passes over an object or a key that
                            does not exist.
                          type: boolean
                      required:
                      - kind
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  version:
                    description: Version pins that of a package. For a chart or an
                      artifact, it may also be a range, and is the newest by default.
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
              group:
                maxLength: 200
                type: string
                x-kubernetes-validations:
                - message: must be a domain of your own
                  rule: self.contains('.') && self != 'berth.dev'
              kind:
                maxLength: 50
                pattern: ^[A-Z][A-Za-z0-9]*$
                type: string
                x-kubernetes-validations:
                - message: is taken
                  rule: '!(self.lowerAscii() in [''addon'', ''addons''])'
              plural:
                default: ""
                description: Plural is by default made from the kind.
                maxLength: 63
                type: string
              schema:
                description: |-
                  Schema is the structural OpenAPI schema of an object's spec. The fields channel, version and suspend are
                  those of the Addon, and all others are values. Defaults apply also below a block that is left out.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              sourceNamespace:
                description: |-
                  SourceNamespace has the ConfigMap or the Secret of the source, if that is not the namespace of each object.
                  They too are read as the object's account.
                type: string
              valueMappings:
                description: ValueMappings move fields of an object's spec to the
                  keys that a chart has for them. Other fields keep their names.
                items:
                  description: A ValueMapping gives a field of an object's spec, if
                    that is set, to a chart as one value.
                  properties:
                    from:
                      description: From is the field below spec, with dots between
                        its keys.
                      maxLength: 250
                      pattern: ^[^.]+(\.[^.]+)*$
                      type: string
                    to:
                      description: 'To is the key of the value, as "helm --set" takes
                        it: ingress.hosts[0].host.'
                      maxLength: 250
                      pattern: ^([\w/-]|\\\.)+(\[\d\d?\])?(\.([\w/-]|\\\.)+(\[\d\d?\])?)*$
                      type: string
                  required:
                  - from
                  - to
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-map-keys:
                - to
                x-kubernetes-list-type: map
              version:
                default: v1alpha1
                maxLength: 63
                type: string
            required:
            - addon
            - group
            - kind
            - schema
            type: object
            x-kubernetes-validations:
            - message: the group, kind, version and plural cannot change
              rule: self.group == oldSelf.group && self.kind == oldSelf.kind && self.version
                == oldSelf.version && self.plural == oldSelf.plural
          status:
            default:
              observedGeneration: -1
            description: An AddonKindStatus says whether the kind is served.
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
              observedGeneration:
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
