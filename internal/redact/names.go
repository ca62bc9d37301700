package redact

import (
	"regexp"
	"slices"
	"strings"
)

// passwordEndings end every key that passwordKey or secretKey matches. They spare most keys the expressions.
var passwordEndings = []string{
	"word", "pass", "wd", "pw", "phrase", "code", "pin", "salt", "token", "secret", "key", "base", "auth",
	"credential", "credentials", "sig", "signature", "authorization", "cookie",
}

var (
	// passwordKey matches the keys whose value is a credential.
	passwordKey = regexp.MustCompile(`(?i:pass(?:word|wd|phrase|code)|token|requirepass|masterauth|authorization` +
		`|erlang[_.-]?cookie` +
		`|(?:^|[_.-])(?:pass|pwd?|pin|salt|sig)|(?:db|admin|root|user)(?:pass|pwd?)|amz-signature` +
		`|(?:client|app|api|cookie|jwt|shared|hmac|session|signing|consumer)[_.-]?secret` +
		`|secret[_.-]key(?:[_.-]base)?|secretkeybase` +
		`|(?:api|access|private|licen[cs]e|encryption|signing|master|account|app|auth|shared)[_.-]?key)$` +
		`|(?:[a-z](?:Pass|Pwd?|Salt)|(?:^|_)SECRET)$`)
	// secretKey matches those whose value is either a credential, or the name of a Secret or of one of its keys.
	secretKey = regexp.MustCompile(`(?i)(?:secret|secretkey|credentials?)$`)
	// secretGroupKey matches those of a map in which any key may have a credential.
	secretGroupKey = regexp.MustCompile(`(?i)^(?:extra)?(?:secrets|credentials|passwords|tokens|secretEnvs?|envSecrets?|secretData)$`)
	// lookalikeKey matches those that only look like either.
	lookalikeKey = regexp.MustCompile(`(?i:(?:proxy|cgi|wsgi|grpc|memcached|by)_pass` +
		`|(?:tls|cert|pull|existing\w*?)[_.-]?secret)$|^(?:OLD)?PWD$|^[a-z]+:token$`)
	// descriptiveKey matches those that say where something is, or what it is called.
	descriptiveKey = regexp.MustCompile(`(?i)(?:names?|namespaces?|users?|hosts?|servers?` +
		`|addr(?:ess)?|endpoints?|domain|database|db` +
		`|bucket|region|image|repository|registry|tag|labels?|service|project|path|dir|file)$`)
	// optionKey matches those that choose among a few words.
	optionKey = regexp.MustCompile(`(?i)(?:type|kind|mode|level|scheme` +
		`|protocol|driver|provider|format|version|env|environment)$`)
)

func hasPasswordEnding(key string) bool {
	return slices.ContainsFunc(passwordEndings, func(ending string) bool {
		start := len(key) - len(ending)
		return start >= 0 && key[start]|0x20 == ending[0] && strings.EqualFold(key[start:], ending)
	})
}

// holdsPassword reports whether a setting, a variable or a flag has a credential as its value.
func holdsPassword(key, value string) bool {
	switch {
	case !hasPasswordEnding(key), isPlaceholder(value), filePath.MatchString(value):
		return false
	case lookalikeKey.MatchString(key):
		return false
	case passwordKey.MatchString(key):
		return true
	}
	return secretKey.MatchString(key) && !reference.MatchString(value)
}

var (
	// placeholder matches a switch, a variable, a template, a mask, and the start of a block.
	placeholder = regexp.MustCompile(`^(?:(?i:true|false|yes|no|on|off|null|nil|none)|~|\*+|[|>][-+\d]*|[{\[]\s*[}\]]?` +
		`|\$\(\w+\)|\$\{\w+\}|\$[A-Z_]{3,}[A-Z_\d]*|%[sv]|<[a-zA-Z_ -]+>)$` +
		`|^\$\((?:<|(?:cat|echo|base64|openssl|kubectl|curl)\b)|^\$\{[A-Z_]+[:}]|^(?:\{\{|ENC\[|\*\*\* \(|\(hidden[)#])`)
	// filePath wants two parts, since a password may start with a slash.
	filePath = regexp.MustCompile(`^\.{0,2}/[a-z][a-z_.-]*(?:/[\w.-]+)+/?$`)
	// reference matches the usual name of an object or of a key, with or without a namespace.
	reference = regexp.MustCompile(`^(?:[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+(?:_[A-Z]+)+` +
		`|(?:\$\(\w+\)|[a-z\d]+)(?:[-./_][a-z\d]+)+)$`)
	// plainWord matches what could stand in a sentence.
	plainWord = regexp.MustCompile(`^[A-Z]?[a-z]+$`)
	// shortPhrase matches two or three such words, as a file has them to match a message.
	shortPhrase = regexp.MustCompile(`^[A-Z]?[a-z]+(?: [a-z]+){1,2}$`)
	// lowerCaseName matches names of objects, hosts, users and files.
	lowerCaseName = regexp.MustCompile(`^[a-z\d_/][a-z\d_.:/-]*$`)
	// smallNumber matches ports, counts and durations.
	smallNumber = regexp.MustCompile(`^\d{1,5}(?:\.\d{1,2})?(?:[smhd]|ms|[KMG]i?)?$`)
)

func isShortWord(text string) bool { return len(text) <= longestWord && plainWord.MatchString(text) }

func isPlaceholder(value string) bool { return value == "" || placeholder.MatchString(value) }

// commonWords are so frequent in reports that a mask in their place would tell the value.
var commonWords = []string{
	"password", "secret", "token", "default", "hidden", "http", "https", "name", "value", "user", "host",
}
