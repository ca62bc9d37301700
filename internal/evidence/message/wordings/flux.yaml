# Flux's controllers.

- kind: SourcePathNotFound
  pattern: 'kustomization path not found: stat (?:/tmp/[^/]+/)?(?P<path>\S+):'
  samples:
    - text: 'kustomization path not found: stat /tmp/kustomization-2291/apps/prod: no such file or directory'
      path: apps/prod
  counterSample: path not found

- kind: ChartVersionNotFound
  pattern: no '(?P<name>[^']+)' chart with version matching '(?P<version>[^']+)' found
  samples:
    - text: 'invalid chart reference: no ''podinfo'' chart with version matching ''9.x'' found'
      name: podinfo
      version: 9.x
  counterSample: pulled 'podinfo' chart with version '6.1.0'

- kind: CheckoutFailed
  pattern: 'failed to checkout and determine revision: (?P<detail>.*)'
  samples:
    - text: 'failed to checkout and determine revision: unable to clone ''https://git.test/apps'': authentication required'
      detail: 'unable to clone ''https://git.test/apps'': authentication required'
  counterSample: failed to checkout the basket

- kind: WaitedInVain
  part: true
  pattern: deadline exceeded|timed? ?out|stalled resources|not ready|hooks? failed|failed (?:pre|post)-
  samples:
    - text: 'health check failed after 5m: timeout waiting for: [Deployment/shop/web]'
  counterSample: Deployment/shop/web dry-run failed
