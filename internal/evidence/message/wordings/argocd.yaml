# Argo CD.

- kind: SourcePathNotFound
  pattern: '(?P<path>[^\s:]+): app path does not exist'
  samples:
    - text: 'ComparisonError: rpc error: code = Unknown desc = apps/prod: app path does not exist'
      path: apps/prod
  counterSample: the app does not exist

- kind: NotPermittedInProject
  pattern: (?P<detail>(?:resource|namespace|application repo) \S+) is not permitted in project '?(?P<name>[\w-]+)
  samples:
    - text: resource rbac.authorization.k8s.io:ClusterRole is not permitted in project team-a
      detail: resource rbac.authorization.k8s.io:ClusterRole
      name: team-a
  counterSample: the operation is not permitted
