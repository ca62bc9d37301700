package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A credentialForm is a way to write a credential that gives it away.
type credentialForm struct {
	// hints are in lower case. A line without any is spared the expression.
	hints []string
	// expression has the credential in its last group. If it has two, the first is a key that must be a password's name.
	expression *regexp.Regexp
	// requires, if set, must match the line too.
	requires *regexp.Regexp
	// except, if set, matches what only looks like a credential there.
	except *regexp.Regexp
}

var passwordHints = []string{"pass", "pw", "secret", "token", "key"}

var credentialForms = []credentialForm{
	{ // the password in a URL
		hints:      []string{"@"},
		expression: regexp.MustCompile(`://[^\s:/@"]*:([^\s@"]+(?:@[^\s@"/,]+)*)@`),
		except:     regexp.MustCompile(`^\d+[/,]|://`),
	},
	{ // a token in place of the user
		hints:      []string{"@"},
		expression: regexp.MustCompile(`https?://([^\s:/@"]{8,})(?::|:x-oauth-basic)?@`),
		except:     regexp.MustCompile(`^[a-z._-]+$`),
	},
	{ // the address of a MySQL database
		hints:      []string{"@tcp("},
		expression: regexp.MustCompile(`\w:([^\s:"]+)@tcp\(`),
	},
	{ // a flag, with its value as the next word or item
		hints:      passwordHints,
		expression: regexp.MustCompile(`(?:^|[\s"'\[])(--[\w.-]+)(?:["'],?)? +("[^"]+"|'[^']+'|[^\s"'\]-][^\s"',\]]*)`),
		except:     regexp.MustCompile(`^(?:[a-z]{1,4}|string|cannot|requires|needs|should|option|instead)[.:]?$`),
	},
	{ // the same in a list of YAML, where neither has quotes
		hints:      passwordHints,
		expression: regexp.MustCompile(`[\[, ](--[\w.-]+), +("[^"]+"|'[^']+'|[^\s"'\]-][^\s"',\]]*)(?:,|\])`),
		requires:   regexp.MustCompile(`\[.*--`),
	},
	{ // a struct or a map, as Go prints it
		hints:      passwordHints,
		expression: regexp.MustCompile(`(?:\{|map\[|:\S* )(\w*(?i:password|passwd|token|secret|key)):([^\s"'{}\[\]]+)`),
		requires:   regexp.MustCompile(`(?:^|[^$])\{\w+:\S|map\[`),
	},
	{ // a variable with a suffix, such as DB_PASSWORD_RO
		hints:      []string{"password_"},
		expression: regexp.MustCompile(`PASSWORD_[A-Z\d]+(?:=|: )["']?([^\s"'/$]*(?:\pL\d+\pL|\pL\d{3}|\d{3}\pL)[^\s"']*)`),
		except:     regexp.MustCompile(`(?i)^(?:sha|argon|pbkdf)`),
	},
	{ // a directive, as in redis.conf and .netrc
		hints:      []string{"requirepass", "masterauth", "machine "},
		expression: regexp.MustCompile(`(?:\brequirepass|\bmasterauth|\bmachine .* password) +(\S+)\s*$`),
	},
	{ // a directive whose value is not a word
		hints:      passwordHints,
		expression: regexp.MustCompile(`^[\s+-]*([\w.-]+)[ \t]+([^\s=:]\S*)\s*$`),
		except:     regexp.MustCompile(`^["']?[a-zA-Z][a-z./-]*["']?\W*$`),
	},
	{ // SQL
		hints:      []string{"password '", "identified "},
		expression: regexp.MustCompile(`(?:PASSWORD|(?i:with password|identified (?:with \w+ )?by)) '([^']+)'`),
	},
	{ // kubectl create secret
		hints:      []string{"create secret"},
		expression: regexp.MustCompile(`--from-literal[= ]["']?[\w.-]+=("[^"]+"|'[^']+'|[^\s"']+)`),
	},
	{ // curl
		hints:      []string{"curl "},
		expression: regexp.MustCompile(`\s(?:-u|--user) +["']?[^\s:]+:([^\s"']+)`),
	},
	{ // an HTTP header
		hints:      []string{"bearer", "basic"},
		expression: regexp.MustCompile(`(?i)\b(?:bearer|authorization\W+basic) +([\w.~+/=-]{12,})`),
		except:     regexp.MustCompile(`^[a-z]{1,15}$`),
	},
	{ // a JSON Web Token, and the tokens of AWS, GitHub, GitLab and Slack
		hints: []string{"eyj", "akia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox"},
		expression: regexp.MustCompile(`\b(eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]*|AKIA[0-9A-Z]{16}\b` +
			`|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,})`),
	},
	{ // a webhook of Slack
		hints:      []string{"hooks.slack.com"},
		expression: regexp.MustCompile(`hooks\.slack\.com/services/([\w/]{20,})`),
	},
}

var (
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(.+?)(?:-----END|$)`)
	// authScheme matches the start of a header's value, which is no secret.
	authScheme = regexp.MustCompile(`^(?:Bearer|Basic)(?: +|$)`)
)

// shortestToken is the least length of a token of a known form.
const shortestToken = 15

// findCredentials returns the places that a name or a form marks as a credential, whether or not a Secret has it.
func findCredentials(text string) []span {
	// Most fields of an object are one short word, which is neither a setting nor a token.
	if len(text) < shortestToken && !strings.ContainsAny(text, "=:> \t") {
		return nil
	}
	var spans []span
	lower := strings.ToLower(text)
	if containsAny(lower, passwordEndings) {
		for found := range settingsIn(text, mayNamePassword) {
			found.start += len(authScheme.FindString(text[found.start:min(found.end, found.start+longestLineStart)]))
			if holdsPassword(found.key, text[found.start:found.end]) {
				spans = append(spans, found.span)
			}
		}
	}
	for _, form := range credentialForms {
		if containsAny(lower, form.hints) {
			spans = append(spans, form.find(text)...)
		}
	}
	spans = append(spans, findClientPasswords(text)...)
	if strings.Contains(lower, "private key") {
		for _, match := range privateKey.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	return spans
}

func (f credentialForm) find(text string) []span {
	var spans []span
	offset := 0
	for line := range strings.Lines(text) {
		if containsAny(strings.ToLower(line), f.hints) && (f.requires == nil || f.requires.MatchString(line)) {
			for _, match := range f.expression.FindAllStringSubmatchIndex(line, -1) {
				at := span{match[len(match)-2], match[len(match)-1]}
				if f.isCredential(line[match[2]:match[3]], strings.Trim(line[at.start:at.end], `"'`)) {
					spans = append(spans, span{offset + at.start, offset + at.end})
				}
			}
		}
		offset += len(line)
	}
	return spans
}

func (f credentialForm) isCredential(firstGroup, value string) bool {
	if isPlaceholder(value) || f.except != nil && f.except.MatchString(value) {
		return false
	}
	return f.expression.NumSubexp() == 1 || holdsPassword(firstGroup, value)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
