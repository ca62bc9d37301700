# Databases, their clients, and the tools that migrate schemas.

- kind: RightInDatabase
  pattern: permission denied (?:for (?:schema|database|table|relation|sequence)|to create (?:extension|database|role))|must be (?:owner of|superuser to) \w+
  samples:
    - text: permission denied for schema public
  counterSample: permission denied for the file

- kind: DataOfOtherVersion
  pattern: initialized by PostgreSQL version (?P<used>[\d.]*\d), which is not compatible with this version (?P<version>[\d.]*\d)
  implies: {name: PostgreSQL}
  samples:
    - text: The data directory was initialized by PostgreSQL version 14, which is not compatible with this version 17.2.
      name: PostgreSQL
      used: '14'
      version: '17.2'
  counterSample: initialized by PostgreSQL version 14

- kind: DataOfOtherVersion
  pattern: (?i)cannot (?:be )?(?:up|down)grade\w* (?:a node )?from (?:version )?\[?(?P<used>[\d.]*\d)\]? (?:directly )?to (?:version )?\[?(?P<version>[\d.]*\d)|version of the data \((?P<used>[\d.]+)\) is higher than the docker image version \((?P<version>[\d.]+)\)
  samples:
    - text: cannot downgrade a node from version [8.6.0] to version [8.5.1]
      used: '8.6.0'
      version: '8.5.1'
  counterSample: upgraded from version 8.5.1 to 8.6.0

- kind: DataOfOtherVersion
  pattern: (?i)Can't handle RDB format version|no migration found for version|Can't locate revision identified by|is for a newer \w+|cannot be downgraded|downgrad(?:e|ing) is not supported|(?:database|schema|data|storage)\b.{0,40}\b(?:is newer than|is too new|is ahead of|by a (?:newer|later) version)|upgrade schema.*file does not exist
  implies: {reason: newer}
  samples:
    - text: Can't handle RDB format version 12
      reason: newer
    - text: the database schema (41) is newer than this build knows
      reason: newer
  counterSample: the schema is up to date

- kind: DataOfOtherVersion
  pattern: (?i)redo log was created with \w+ (?P<used>[\d.]*\d)|(?:database|schema|data|storage)\b.{0,40}\b(?:is too old|by an older version)|between multiple major versions
  implies: {reason: older}
  samples:
    - text: Upgrade after a crash is not supported. The redo log was created with MariaDB 10.4.8.
      reason: older
      used: '10.4.8'
  counterSample: the redo log was created

- kind: DataOfOtherVersion
  pattern: (?i)database files are incompatible|(?:invalid|wrong|unsupported).{0,30}featureCompatibilityVersion|UPGRADE PROBLEM|incompatible_feature_flags|disabled_required_feature_flag|(?:incompatible|unsupported) (?:database|schema|data|storage|on-disk) (?:format|version)
  samples:
    - text: database files are incompatible with server
  counterSample: the database files are compatible

- kind: UpgradeStepSkipped
  pattern: (?i)(?:up(?:grade|date)|migrate) to (?:\w+ )?v?(?P<version>\d[\w.]*\w|\d) (?:first|before)|must (?:first )?(?:be )?upgraded? to (?:\w+ )?v?(?P<version>\d[\w.]*\w) first
  samples:
    - text: 'cannot start: upgrade to release 4.1 before this one'
      version: '4.1'
  counterSample: upgraded to 4.1

- kind: MigrationUnfinished
  pattern: (?i)Dirty database version (?P<version>\d+)|Detected failed migration to version (?P<version>[\d.]*\d)|found failed migrations|Could not acquire change log lock|Waiting for changelog lock|migration (?:table )?is (?:already )?locked
  samples:
    - text: Dirty database version 7. Fix and force version.
      version: '7'
  counterSample: database version 7

- kind: SchemaMissing
  pattern: 'relation "(?P<name>[^"]+)" does not exist|no such table: (?P<name>\w+)|Table ''(?P<name>[^'']+)'' doesn''t exist|(?i:unapplied migrations|migrations are pending|pending migrations|new migrations available|(?:database|schema) needs (?:to be )?(?:bootstrap|migrat|initiali|upgrad)|migrations (?:have not|need to) (?:be|been) (?:run|applied)|you need to (?:upgrade|initialize|migrate) the database)'
  samples:
    - text: 'pq: relation "orders" does not exist'
      name: orders
  counterSample: relation "orders" already exists

- kind: DatabaseMissing
  pattern: (?P<resource>database|role) "(?P<name>[^"]+)" does not exist|Unknown (?P<resource>database) '(?P<name>[^']+)'|(?i:(?P<resource>keyspace|bucket) {quote}(?P<name>[\w.-]*){quote} ?does not exist)
  samples:
    - text: 'FATAL: database "shop" does not exist'
      resource: database
      name: shop
    - text: 'NoSuchBucket: The specified bucket does not exist'
      resource: bucket
  counterSample: the database exists

- kind: DataDirectoryNotEmpty
  pattern: data directory has files in it|directory "{path}" exists but is not empty|Found directory {path}lost\+found|lost\+found.*(?:not in the form|Permission denied)
  samples:
    - text: 'initdb: error: directory "/data/pg" exists but is not empty'
      path: /data/pg
  counterSample: the data directory is empty

- kind: DataOfOtherCluster
  pattern: (?i)InconsistentClusterId|Invalid cluster\.id in|cluster ID mismatch|different cluster uuid|database system identifier differs|has already been bootstrapped|InvalidCookieException|(?:instance|cluster) ?id\b.{0,60}(?:not matching|n.t match|not match)
  samples:
    - text: request cluster ID mismatch (got 1 want 2)
  counterSample: the cluster ID is 1

- kind: DataLocked
  pattern: (?i)lock DB directory|failed to obtain node locks|Unable to lock \S*ibdata|DBPathInUse|Cannot acquire directory lock|database is locked|lock file "[^"]+" already exists|Failed to acquire lock on file
  samples:
    - text: 'opening storage failed: lock DB directory: resource temporarily unavailable'
  counterSample: locked the DB directory

- kind: DataCorrupt
  pattern: (?i)could not locate a valid checkpoint|Bad file format reading the append only|database disk image is malformed|\bcorrupt(?:ed|ion in)\b.{0,40}\b(?:wal|segment|index|page|file|block|data)|\b(?:wal|segment|index|page|file|block|data(?:base)?)\b.{0,40}\bcorrupt(?:ed)?\b
  samples:
    - text: 'PANIC: could not locate a valid checkpoint record'
  counterSample: checkpoint complete

- kind: PermissionDenied
  pattern: data directory "{path}" has (?:wrong ownership|invalid permissions|group or world access)
  samples:
    - text: data directory "/data/pg" has wrong ownership
      path: /data/pg
  counterSample: data directory "/data/pg" is in use

- kind: TooManyConnections
  pattern: (?i)too many clients already|remaining connection slots are reserved|too many connections|max number of clients reached|exceeded the .max_user_connections
  samples:
    - text: 'FATAL: sorry, too many clients already'
  counterSample: accepting connections

- kind: DatabaseReadOnly
  pattern: in a read-only transaction|running with the --(?:super-)?read-only option|can't write against a read only|NotWritablePrimary|attempt to write a readonly database
  samples:
    - text: cannot execute INSERT in a read-only transaction
  counterSample: a read-only replica has joined

- kind: LoginMethodUnsupported
  pattern: SCRAM authentication requires libpq|authentication type 10 is not supported|authentication method 10 not supported|plugin {quote}caching_sha2_password{quote} (?:cannot be loaded|is not supported)|does not support authentication protocol requested
  samples:
    - text: SCRAM authentication requires libpq version 10 or above
  counterSample: SCRAM authentication succeeded

- kind: LoginFailed
  pattern: (?i)no password supplied|\bAuthentication required\.|must be called with the client already authenticated|invalid username-password pair|requires authentication|Login failed for user {quote}(?P<user>[\w.-]*)|SASL authentication fail|bad auth\b
  samples:
    - text: 'fe_sendauth: no password supplied'
  counterSample: a password was supplied

- kind: ClientNotAllowed
  pattern: no pg_hba\.conf entry for|is not allowed to connect to this \w+ server|running in protected mode
  samples:
    - text: 'FATAL: no pg_hba.conf entry for host "10.0.0.4", user "shop", no encryption'
  counterSample: loaded pg_hba.conf

- kind: NotUnsealed
  pattern: security barrier not initialized|Vault is sealed|seal configuration missing
  samples:
    - text: 'core: security barrier not initialized'
  counterSample: 'core: vault is unsealed'

- kind: AwaitsInit
  pattern: (?i)is itself waiting for init|awaiting .?\w+ init|(?:cluster|replica set) (?:has|is) not (?:yet )?(?:been )?initiali[sz]ed|NotYetInitialized
  samples:
    - text: db-2:26257 is itself waiting for init, will retry
  counterSample: the cluster is initialized

- kind: NoQuorum
  pattern: '(?i)(?:master|cluster-manager) not discovered|No cluster leader|etcdserver: no leader|not enough (?:active )?(?:members|replicas|nodes) (?:for|to)|timeout_waiting_for_tables|waiting for Mnesia tables'
  samples:
    - text: 'failed to sync: No cluster leader'
  counterSample: a new cluster leader is elected

- kind: NoCredentialsSent
  part: true
  pattern: '(?i)NOAUTH|Authentication required|no password supplied|requires authentication|already authenticated|using password: NO'
  samples:
    - text: NOAUTH Authentication required.
  counterSample: WRONGPASS the user is disabled
