# Families of words, for an error whose exact wording is not known. Classify tries them in this order.

- kind: WordsOfAServiceLink
  part: true
  pattern: (?i:invalid|not an integer|pars\w+|convert).*\b[A-Z][A-Z0-9_]*_PORT(?:_NUMBER)?\b|\b[A-Z][A-Z0-9_]*_PORT\b.*(?i:not an? (?:integer|number)|invalid)
  samples:
    - text: an invalid port is in the variable WEB_PORT
  counterSample: WEB_PORT is 80

- kind: WordsOfAnIssuer
  part: true
  pattern: (?i)(?:OIDC|openid).{0,40}(?:discover|provider|configuration)|discover.{0,20}(?:OIDC|openid)|issuer did not match
  samples:
    - text: 'failed to discover OIDC configuration: 404'
  counterSample: OIDC is off

- kind: WordsOfAStrainedAPIServer
  part: true
  pattern: 'etcdserver: (?:request timed out|leader changed|too many requests)|request did not complete within|stream ID \d+; INTERNAL_ERROR|unable to return a response in the time allotted'
  samples:
    - text: 'etcdserver: request timed out'
  counterSample: the request timed out

- kind: WordsOfASilentAggregatedAPI
  part: true
  pattern: the server is currently unable to handle the request
  samples:
    - text: the server is currently unable to handle the request
  counterSample: the server has handled the request

- kind: WordsOfAValueOfOtherShape
  part: true
  pattern: cannot overwrite table with non table|destination for \S+ is a table\. Ignoring non-table|skipped value for \S+ Not a table
  samples:
    - text: 'warning: cannot overwrite table with non table for env'
  counterSample: cannot overwrite the table

- kind: WordsOfAMissingScheme
  part: true
  pattern: 'unsupported protocol scheme|first path segment in URL cannot contain colon|missing protocol scheme|MalformedURLException: no protocol|No (?:scheme|schema) supplied'
  samples:
    - text: 'Get "db:80/a": unsupported protocol scheme "db"'
  counterSample: unsupported protocol version

- kind: WordsOfAMalformedAddress
  part: true
  pattern: too many colons in address|missing port in address
  samples:
    - text: 'address fd00::1:80: too many colons in address'
  counterSample: too many addresses

- kind: WordsOfAnUnescapedPassword
  part: true
  pattern: invalid port "[^"]*" after host|invalid userinfo|invalid URL escape|must be escaped according to RFC 3986|Password contains unescaped
  samples:
    - text: 'net/url: invalid userinfo'
  counterSample: invalid port

- kind: WordsOfAStrayNewline
  part: true
  pattern: invalid header field value|invalid control character in URL|Invalid header value|Invalid character in header content
  samples:
    - text: 'net/http: invalid header field value for "Authorization"'
  counterSample: invalid header

- kind: WordsOfAWebPage
  part: true
  pattern: invalid character '<' looking for beginning|Unexpected token '?<'?,? |Unexpected character \('<'
  samples:
    - text: invalid character '<' looking for beginning of value
  counterSample: invalid character 'a' looking for beginning of value

- kind: WordsOfAnUnknownGate
  part: true
  pattern: (?:unrecognized|unknown) feature[ -]?gate
  samples:
    - text: 'unrecognized feature gate: Dials'
  counterSample: the feature gate is on

- kind: WordsOfABug
  part: true
  pattern: (?i)nil pointer|NullPointerException|index out of range|segmentation (?:fault|violation)|SIGSEGV|assignment to entry in nil map|slice bounds out of range|StackOverflowError|Cannot read propert|interface conversion:\s|concurrent map (?:read|write)
  samples:
    - text: 'runtime error: index out of range [1] with length 1'
    - text: 'panic: interface conversion: interface {} is nil, not string'
  counterSample: the port is out of range

- kind: WordsOfRemoval
  part: true
  pattern: (?i)no longer (?:supported|available|used|valid|exists|accepted)|(?:has|have) been (?:removed|renamed|replaced|moved)|was (?:removed|renamed)|\bdeprecated\b|\bobsolete\b
  samples:
    - text: the option cache_dir has been removed
  counterSample: removing the cache

- kind: WordsOfVersions
  part: true
  pattern: (?i)version mismatch|incompatible|(?:not|only) compatible|mismatch\w* version|(?:unsupported|wrong|minimum|unexpected) (?:\w+ ){0,2}version|version\b.{0,40}(?:not supported|unsupported|too (?:old|new|low)|required|instead found|does not match)|please upgrade|not a valid (?:\w+ ){1,3}version|cannot import name|NoSuchMethodError|AbstractMethodError|undefined symbol|requires? (?:at least )?(?:\w+ ){1,2}(?:>=? ?)?v?\d+\.\d+
  samples:
    - text: the server version 2.1 is too old
    - text: this tool is only compatible with v2 plugins
  counterSample: version 2.1 has started

- kind: WordsOfExpiry
  part: true
  pattern: (?i)\b(?P<name>licen[cs]e|certificate|token|key|trial|password)\b.{0,30}\bexpired|\bexpired (?P<name>licen[cs]e|certificate|token|key)
  samples:
    - text: the licence has expired
      name: licence
  counterSample: the lease has expired

- kind: WordsOfCredentials
  part: true
  pattern: (?i)unauthori[sz]ed|unauthenticated|\b401\b|(?:invalid|bad|wrong|incorrect) (?:\w+ )?(?:credentials?|token|password|api[ _-]?key|secret)|(?:credentials?|token|password|api[ _-]?key) (?:is |are )?(?:invalid|incorrect)|(?:failed|unable) to (?:authenticate|log ?in)|authentication (?:error|failure)
  samples:
    - text: 'the server answers: bad credentials'
  counterSample: the credentials are loaded

# No right is refused here.
- kind: WordsOfAnInvalidValue
  part: true
  pattern: (?i)(?:directive|option|key|section|property) (?:\S+ )?is not allowed (?:here|in)
  samples:
    - text: '"server" directive is not allowed here'
  counterSample: the user is not allowed here

- kind: WordsOfARefusedRight
  part: true
  pattern: (?i)\bdenied\b|forbidden|not (?:allowed|permitted|authori[sz]ed)|does not allow|\b403\b|insufficient (?:privileges?|permissions?|rights)|must be (?:owner|superuser)|(?:no|missing|lacks?) (?:the )?(?:required )?permissions?
  samples:
    - text: the action is not allowed for this account
  counterSample: the action is allowed

- kind: WordsOfARequiredSetting
  part: true
  pattern: (?i)\b(?:is|are) (?:required|mandatory)|\brequired (?:\w+ ){0,2}(?:field|flag|option|setting|parameter|variable|value|key|argument|property)|must (?:be (?:set|provided|specified|defined|configured|given|supplied)|specify|provide|set|have at least)|(?:can ?not|can't|must not|should not|may not) be (?:empty|blank|null|nil)|\bmissing\b|\b(?:is|was|are) (?:empty|unset)|\bnot (?:been )?(?:set|specified|provided|configured|given|supplied)\b|\bno (?:\S+ ){1,4}(?:specified|provided|configured|given|set|defined|supplied)\b|please (?:set|define|specify|provide|configure)|\bempty (?:\w+ )?(?:name|value|string|url|address|key|host)
  samples:
    - text: a region must be specified
  counterSample: the region is eu

- kind: WordsOfACertificate
  part: true
  pattern: (?i)\bPEM\b|private key|key ?pair|\bx509\b|certificate|keystore|\b(?:tls|ssl)\b.{0,20}(?:handshake|error|alert)
  samples:
    - text: failed to find any PEM data in the input
  counterSample: no data in the input

# A setting may have the name of a failure.
- kind: WordsOfAnInvalidValue
  part: true
  pattern: (?i)timeout\b.{0,20}\b(?:greater|longer|less|must|should)\b|invalid \w*timeout
  samples:
    - text: the timeout is greater than the interval
  counterSample: timeout while reading

- kind: WordsOfAnUnreachableServer
  part: true
  pattern: (?i)(?:can ?not|can't|could ?n[o']t|unable to|failed to|error|timed out|timeout) (?:\w+ )?(?:connect|reach|dial|contact|ping)|connection (?:\w+ )?(?:fail|error|reset|closed|timeout|timed out|lost|terminated)|unreachable|not reachable|no route to host|unavailable|communications link failure|no (?:available|reachable|healthy|living) \w+|timed out|timeout|deadline exceeded|\b50[234]\b|(?:returned|status|code):?\s500\b
  samples:
    - text: unable to reach the broker
  counterSample: reached the broker

- kind: WordsOfSomethingUnknown
  part: true
  pattern: (?i)(?:^|[^(=\s]|[^=]\s)\bunknown:?\s\S|\b(?:is|are) unknown|unrecogni[sz]ed|unsupported|not (?:supported|recogni[sz]ed|defined|registered|implemented)|undefined|unexpected (?:field|key|option|keyword|argument)|no such (?:option|key|field|plugin|module|command)|has no attribute|illegal (?:sub)?option|Bad directive
  samples:
    - text: unknown storage engine "rocks"
  counterSample: the engine is known

- kind: WordsOfAnInvalidValue
  part: true
  pattern: (?i)invalid|not (?:a |an )?(?:valid|IP address|number|integer|boolean|duration)|must (?:be|not|have|contain|match|start|end)|should be|(?:can ?not|can't|could not|unable to|failed to|error) (?:\w+ )?(?:pars|decod|unmarshal|convert|validat|deseriali)|pars(?:e|ing) error|syntax ?error|malformed|\bbad \w+|out of range|\billegal (?:\w+ )?(?:value|character|argument)|IllegalArgument|\bexpected\b|(?:greater|higher|larger|longer|less|lower|smaller) than|parsing \w+ file|too (?:long|short|small|large|big|low|high)|validation (?:failed|error)|NumberFormatException|wrong (?:type|number|format)
  samples:
    - text: the weight must be between 1 and 9
  counterSample: the weight is 1

- kind: WordsOfAWrongURL
  part: true
  pattern: '(?i)\b404 (?:page )?not found|status(?: code)?[:= ]+"?404\b'
  samples:
    - text: unexpected status 404 from the server
  counterSample: '404 items were read'

- kind: WordsOfAnUnusableFile
  part: true
  pattern: '(?i)(?:can ?not|can''t|could ?n[o'']t|unable to|failed to) (?:open|create|write(?: to)?) (?:\w+ ){0,2}(?:file|directory|dir|folder)\b'
  samples:
    - text: unable to open database file
  counterSample: opened the database file

- kind: WordsOfSomethingAbsent
  part: true
  pattern: (?i)not found|not exist|n't exist|no such|(?:can ?not|can't|could ?n[o']t|unable to|failed to) (?:find|locate)|\bno (?:\S+ ){1,4}found|\b404\b
  samples:
    - text: the tenant "a" was not found
  counterSample: found the tenant

- kind: WordsOfAConflict
  part: true
  pattern: (?i)already (?:exists?|in use|registered|defined|running|used)|duplicate|conflict|only (?:be \w+ )?once|more than once|found multiple|mutually exclusive|(?:can ?not|must not) (?:both )?be (?:used|set) (?:together|with)
  samples:
    - text: the name is already registered
  counterSample: the name is registered
