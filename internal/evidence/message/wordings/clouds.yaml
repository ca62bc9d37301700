# The APIs and SDKs of clouds. The name is that of the cloud.

- kind: CloudRoleNotAssumed
  pattern: sts:AssumeRoleWithWebIdentity|InvalidIdentityToken|WebIdentityErr
  implies: {name: AWS}
  samples:
    - text: 'WebIdentityErr: failed to retrieve credentials: AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity'
      name: AWS
  counterSample: using a web identity

- kind: CloudRoleNotAssumed
  pattern: iam\.serviceAccounts\.getAccessToken|Unable to generate access token
  implies: {name: Google Cloud}
  samples:
    - text: Permission 'iam.serviceAccounts.getAccessToken' denied on resource
      name: Google Cloud
  counterSample: generated an access token

- kind: CloudRoleNotAssumed
  pattern: AADSTS70021|No matching federated identity
  implies: {name: Azure}
  samples:
    - text: 'AADSTS700213: No matching federated identity record found for presented assertion subject'
      name: Azure
  counterSample: a federated identity matches

- kind: CloudKeyRefused
  pattern: InvalidAccessKeyId|SignatureDoesNotMatch|InvalidClientTokenId|ExpiredToken|UnrecognizedClientException|Access Key Id you provided does not exist|request signature we calculated does not match
  implies: {name: AWS or S3}
  samples:
    - text: 'InvalidAccessKeyId: no such key'
      name: AWS or S3
  counterSample: the access key is set

- kind: CloudKeyRefused
  pattern: AADSTS(?:7000215|7000222|700016)
  implies: {name: Azure}
  samples:
    - text: 'AADSTS7000215: Invalid client secret provided'
      name: Azure
  counterSample: AADSTS50000

- kind: CloudAccessDenied
  pattern: '(?:User: (?P<user>arn:aws\S+) is )?not authorized to perform:? (?P<verb>[a-z0-9-]+:\w+)'
  implies: {name: AWS}
  samples:
    - text: 'AccessDenied: User: arn:aws:sts::1:assumed-role/nodes/i-1 is not authorized to perform: s3:GetObject on resource'
      name: AWS
      user: arn:aws:sts::1:assumed-role/nodes/i-1
      verb: s3:GetObject
  counterSample: not authorized to perform this

- kind: CloudAccessDenied
  pattern: 'UnauthorizedOperation|(?:api error |\()AccessDenied|AccessDenied(?:Exception)?: (?:Access Denied|User)|<Code>AccessDenied'
  implies: {name: AWS}
  samples:
    - text: 'could not attach: UnauthorizedOperation: You are not authorized to perform this operation.'
      name: AWS
  counterSample: 'java.nio.file.AccessDeniedException: /data'

- kind: CloudAccessDenied
  pattern: '(?P<user>\S+@\S+gserviceaccount\.com) does not have (?P<verb>[\w.]+) access|(?:Required|Permission) {quote}(?P<verb>\w+\.\w+\.\w+){quote} (?:permission|denied)|insufficient authentication scopes|googleapi: Error 403'
  implies: {name: Google Cloud}
  samples:
    - text: agent@p.iam.gserviceaccount.com does not have storage.objects.list access to the bucket
      name: Google Cloud
      user: agent@p.iam.gserviceaccount.com
      verb: storage.objects.list
    - text: Required 'compute.disks.create' permission for the zone
      name: Google Cloud
      verb: compute.disks.create
  counterSample: 'googleapi: Error 404'

- kind: CloudAccessDenied
  pattern: client '(?P<user>[^']+)'.* does not have authorization to perform action '(?P<verb>[^']+)'|AuthorizationPermissionMismatch
  implies: {name: Azure}
  samples:
    - text: The client 'c1' with object id 'o1' does not have authorization to perform action 'Microsoft.Compute/disks/write' over scope
      name: Azure
      user: c1
      verb: Microsoft.Compute/disks/write
  counterSample: the client 'c1' has authorization

- kind: CloudIdentityMissing
  pattern: NoCredentialProviders|no EC2 IMDS role found|Unable to (?:locate|load) (?:AWS )?credentials|failed to refresh cached credentials|Could not load credentials from any providers
  implies: {name: AWS}
  samples:
    - text: 'NoCredentialProviders: no valid providers in chain'
      name: AWS
  counterSample: refreshed the credentials

- kind: CloudIdentityMissing
  pattern: could not find default credentials|GCE metadata "instance/service-accounts\S+ not defined|default credentials were not found
  implies: {name: Google Cloud}
  samples:
    - text: 'google: could not find default credentials'
      name: Google Cloud
  counterSample: found default credentials

- kind: CloudIdentityMissing
  pattern: (?:DefaultAzure|ManagedIdentity)Credential\b.*(?:failed|unavailable)|\bIdentity not found
  implies: {name: Azure}
  samples:
    - text: 'DefaultAzureCredential: failed to acquire a token'
      name: Azure
  counterSample: using DefaultAzureCredential

- kind: MetadataUnreachable
  pattern: EC2MetadataError|operation error ec2imds|169\.254\.169\.254.*(?:timeout|timed out|deadline|refused|unreachable)
  samples:
    - text: 'EC2MetadataError: failed to make EC2Metadata request'
  counterSample: ec2 metadata is available
