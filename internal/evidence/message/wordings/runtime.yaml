# Container runtimes, the loader, and the registries that runtimes quote.

- kind: WrongArchitecture
  pattern: '(?i)(?:exec {path}: )?exec format error'
  samples:
    - text: 'exec /usr/local/bin/manager: exec format error'
      path: /usr/local/bin/manager
  counterSample: format error in line 2

- kind: CommandNotFound
  pattern: 'exec: "(?P<path>[^"]+)": (?:executable file not found|stat .*no such file)|executable file {quote}(?P<path>[^\s''"`]+){quote} not found'
  samples:
    - text: 'unable to start container process: exec: "manager": executable file not found in $PATH: unknown'
      path: manager
    - text: 'exec: "/app/run": stat /app/run: no such file or directory'
      path: /app/run
  counterSample: the file is executable

- kind: CommandNotExecutable
  pattern: 'exec: "(?P<path>[^"]+)": (?P<detail>permission denied|is a directory)'
  samples:
    - text: 'unable to start container process: exec: "/scripts/run.sh": permission denied: unknown'
      path: /scripts/run.sh
      detail: permission denied
  counterSample: 'open /scripts/run.sh: permission denied'

- kind: InterpreterNotFound
  pattern: '^exec {path}: no such file|exec user process caused:? "?no such file|{path}(?:\^M|\r)?: bad interpreter'
  samples:
    - text: 'exec /entrypoint.sh: no such file or directory'
      path: /entrypoint.sh
    - text: '/bin/bash^M: bad interpreter: No such file or directory'
      path: /bin/bash^M
  counterSample: 'open /entrypoint.sh: no such file or directory'

- kind: LibraryTooOld
  pattern: 'version .(?P<name>(?:GLIBC|GLIBCXX|CXXABI|OPENSSL)_[\d.]+). not found(?: \(required by {path})?|Error relocating {path}: \S+ symbol not found'
  samples:
    - text: 'libc.so.6: version `GLIBC_2.38'' not found (required by /opt/agent)'
      name: GLIBC_2.38
      path: /opt/agent
  counterSample: version `2.38' is found

- kind: RuntimeTooOld
  pattern: UnsupportedClassVersionError|compiled by a more recent version of the Java
  samples:
    - text: 'java.lang.UnsupportedClassVersionError: app/Main'
  counterSample: the class version is 61

- kind: LibraryNotFound
  pattern: (?i)error (?:while )?loading shared librar(?:ies:|y) (?P<name>[^\s:]+)
  samples:
    - text: '/app/server: error while loading shared libraries: libssl.so.1.1: cannot open shared object file: No such file or directory'
      name: libssl.so.1.1
  counterSample: loading shared libraries

- kind: NoCommand
  part: true
  pattern: no command specified
  samples:
    - text: 'failed to generate spec: no command specified'
  counterSample: no user specified

- kind: WorkingDirectoryDenied
  part: true
  pattern: chdir to cwd \({quote}{path}{quote}\).*permission denied
  samples:
    - text: 'chdir to cwd ("/home/app") set in config.json failed: permission denied'
      path: /home/app
  counterSample: 'chdir to cwd ("/home/app") set in config.json failed: no such file'

- kind: KilledAtStart
  part: true
  pattern: OOM-killed|memory limit too low|unable to set memory limit|Minimum memory limit allowed
  samples:
    - text: container init was OOM-killed (memory limit too low?)
  counterSample: container init was killed

- kind: MountNotADirectory
  part: true
  pattern: not a directory
  samples:
    - text: 'error mounting "/var/lib/kubelet/a" to rootfs at "/etc/app.conf": not a directory'
  counterSample: it is a directory

- kind: MountInReadOnly
  part: true
  pattern: (?i)mount.*read-only file system
  samples:
    - text: 'error mounting "/a" to rootfs at "/etc/app/tls": mkdir /etc/app/tls: read-only file system'
  counterSample: 'open /tmp/a: read-only file system'

- kind: StartFailed
  part: true
  pattern: OCI runtime|failed to start container|failed to generate (?:container \S+ )?spec.*(?:mount|mkdir)
  samples:
    - text: 'OCI runtime create failed: no more'
  counterSample: the runtime is ready

- kind: NoImageForPlatform
  part: true
  pattern: no match for platform|no matching manifest for|no image found in (?:manifest list|image index)
  samples:
    - text: 'no match for platform in manifest: not found'
  counterSample: manifest unknown

- kind: PullRateLimited
  part: true
  pattern: (?i)toomanyrequests|429 Too Many|QPS exceeded
  samples:
    - text: 429 Too Many Requests
  counterSample: 404 Not Found

- kind: RegistryUntrusted
  part: true
  pattern: 'x509: '
  samples:
    - text: 'tls: failed to verify certificate: x509: certificate signed by unknown authority'
  counterSample: TLS handshake timeout

- kind: RegistrySpeaksHTTP
  part: true
  pattern: HTTP response to HTTPS
  samples:
    - text: 'http: server gave HTTP response to HTTPS client'
  counterSample: unexpected HTTP status

- kind: RegistryNotResolved
  part: true
  pattern: no such host
  samples:
    - text: 'dial tcp: lookup registry.test: no such host'
  counterSample: no such image

# containerd starts with "failed to authorize" whatever has gone wrong on the way to the token server.
- kind: TokenServerUnreachable
  part: true
  pattern: 'failed to (?:authorize|fetch \w+ token).*(?:timeout|deadline exceeded|connection re(?:fused|set)|unreachable|no route to host|server misbehaving|EOF|: 5\d\d [A-Z]|: 408 )'
  samples:
    - text: 'failed to authorize: failed to fetch anonymous token: dial tcp 192.0.2.7:443: i/o timeout'
  counterSample: 'failed to authorize: failed to fetch anonymous token: 401 Unauthorized'

# Registries give one answer to both, so as not to tell which private repositories there are.
- kind: PullDenied
  part: true
  pattern: '(?i)pull access denied|repository does not exist|unauthorized|403 Forbidden|no basic auth|authentication required|failed to authorize|denied: '
  samples:
    - text: pull access denied, repository does not exist or may require authorization
  counterSample: 'web:1: not found'

- kind: ImageNotFound
  part: true
  pattern: '(?i): not found|manifest unknown|code = NotFound|manifest for \S+ not found|name unknown|deleted or has expired|not found in repository|tag not found'
  samples:
    - text: 'registry.test/web:1: not found'
  counterSample: the image was found

- kind: RegistryUnreachable
  part: true
  pattern: timeout|deadline exceeded|connection re(?:fused|set)|unreachable|no route to host|server misbehaving|EOF
  samples:
    - text: 'dial tcp 192.0.2.7:443: i/o timeout'
  counterSample: manifest unknown

- kind: NoSpaceForImage
  part: true
  pattern: no space left
  samples:
    - text: 'write /var/lib/containerd/a: no space left on device'
  counterSample: 12 GiB of space left

- kind: ImageFormatRetired
  part: true
  pattern: (?i)schema ?1\b|Docker Image Format v1|manifest\.v1\+prettyjws
  samples:
    - text: pulling schema 1 images is disabled
  counterSample: schema 2

- kind: ImageNameAmbiguous
  part: true
  pattern: short[- ]name\b.*(?:did not resolve|ambiguous|enforcing)
  samples:
    - text: short-name "web:1" did not resolve to an alias
  counterSample: the name did not resolve
