package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A client is a family of programs that take a password with a short flag, which means something else to other programs.
type client struct {
	flag string
	// takesJoined means that the password may be a part of the flag's word, and takesNext that it may be the next word.
	takesJoined, takesNext bool
	programs               []string
}

var clients = []client{
	{flag: "-p", takesJoined: true, programs: []string{
		"mysql", "mysqladmin", "mysqlcheck", "mysqldump", "mysqlimport", "mysqlsh", "mysqlshow",
		"mariadb", "mariadb-admin", "mariadb-check", "mariadb-dump", "mariabackup", "xtrabackup",
	}},
	{flag: "-p", takesJoined: true, takesNext: true, programs: []string{
		"mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "rabbitmqadmin", "sshpass",
	}},
	{flag: "-p", takesNext: true, programs: []string{"cypher-shell", "login"}}, // as in "docker login" and "helm registry login"
	{flag: "-P", takesJoined: true, takesNext: true, programs: []string{"sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub"}},
	{flag: "-a", takesNext: true, programs: []string{"redis-cli", "redis-benchmark", "valkey-cli", "keydb-cli"}},
	{flag: "-w", takesNext: true, programs: []string{"ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"}},
	{flag: "-pw", takesNext: true, programs: []string{"nodetool"}},
}

var (
	// programPath matches a program's name, by itself or in a folder of programs.
	programPath = regexp.MustCompile(`^(?:\./|.*bin/)?[\w-]+$`)
	// namesNoProgram matches a word after which the name of a client is that of a host, a database or a workload.
	namesNoProgram = regexp.MustCompile(`^(?:-[hdn]|--(?:host|database)|deploy(?:ment)?|statefulset|sts|pod|svc|service)$`)
)

// clientOf returns the client that a word starts, if any, given the word before it.
func clientOf(before, word string) (client, bool) {
	word = word[strings.LastIndexAny(word, "(`")+1:]
	name := word[strings.LastIndexByte(word, '/')+1:]
	i := slices.IndexFunc(clients, func(c client) bool { return slices.Contains(c.programs, name) })
	if i < 0 || !programPath.MatchString(word) || namesNoProgram.MatchString(before) {
		return client{}, false
	}
	return clients[i], true
}

// A command is read word by word. Its zero value is ready.
type command struct {
	running client
	before  string
}

// next returns the password in a word, if it has one.
func (c *command) next(word string) (password string) {
	before := c.before
	c.before = strings.Trim(word, `"'`)
	if value := c.running.valueIn(before, word); value != "" {
		c.running = client{} // another program may follow, as with sshpass
		return literalIn(value, before)
	}
	// A later name wins, since the first may be that of a pod. But "login" may well be a database or a table.
	if started, isClient := clientOf(before, c.before); isClient && (c.running.flag == "" || c.before != "login") {
		c.running = started
	}
	return ""
}

// valueIn returns the part of a word that the flag takes, given the word before it. It is empty for any other word.
func (c client) valueIn(before, word string) string {
	if c.takesNext && before == c.flag && !strings.HasPrefix(word, "-") {
		return word
	}
	if unquoted := strings.Trim(word, `"'`); strings.HasPrefix(unquoted, "-") && !strings.HasPrefix(word, "-") {
		word = unquoted
	}
	if value, isJoined := strings.CutPrefix(word, c.flag); isJoined && c.takesJoined {
		return value
	}
	return ""
}

// shellVariable matches a variable, also one that is escaped or that a template goes on from, and a command's output.
var shellVariable = regexp.MustCompile(`^(?:\$+(?:[({]|\w+(?:$|\{\{))|\x60)`)

// literalIn returns a value without its quotes, or nothing for a reference. Other programs take a port or a patch with -p.
func literalIn(value, before string) string {
	literal := strings.Trim(value, `"'\`)
	if literal == value && !strings.Contains(value, "(") {
		literal = strings.TrimRight(value, ")`") // as in $(mysql -pSECRET)
	}
	isVariable := shellVariable.MatchString(literal) && !strings.HasPrefix(value, "'")
	isForOthers := before == "-p" && (smallNumber.MatchString(literal) || strings.HasPrefix(literal, "{"))
	if isPlaceholder(literal) || isVariable || isForOthers {
		return ""
	}
	return literal
}

// commandWord matches a word of a script, or of a list as JSON, YAML and Go print it, or else what ends a command.
// Quotes hold a word together only if it has no flag in it, since they also stand around a whole script.
var commandWord = regexp.MustCompile(`\\\r?\n|\d?>&\d|[\n;|&]|(?:-[a-zA-Z]{1,2})?(?:"(?:[^"\s]| [^-"\s])+"|'(?:[^'\s]| [^-'\s])+')` +
	`|(?:\\.|[^\s"',;|&\[\]\\])+(?:,[^\s"',;|&\[\]]+)*`)

// findClientPasswords returns the passwords in the commands of a text.
func findClientPasswords(text string) []span {
	mayRun := func(c client) bool { return strings.Contains(text, c.flag) && containsAny(text, c.programs) }
	if !strings.Contains(text, "-") || !slices.ContainsFunc(clients, mayRun) {
		return nil
	}
	var spans []span
	var c command
	for _, at := range commandWord.FindAllStringIndex(text, -1) {
		switch word := text[at[0]:at[1]]; word {
		case "\\\n", "\\\r\n":
		case "\n", ";", "|", "&":
			c = command{}
		default:
			if password := c.next(word); password != "" {
				start := at[0] + strings.LastIndex(word, password)
				spans = append(spans, span{start, start + len(password)})
			}
		}
	}
	return spans
}

// mostArguments is how far a password may stand from its program in a list.
const mostArguments = 64

// isClientPassword reports whether an item of a list is a password, or a flag that is joined to one.
// The key of the list counts as its first word.
func isClientPassword(key string, items []any, i int) bool {
	isFlag := func(item any) bool {
		word, _ := item.(string)
		return strings.HasPrefix(word, "-")
	}
	if !slices.ContainsFunc(items[max(0, i-1):i+1], isFlag) {
		return false
	}
	var c command
	password := c.next(key)
	for _, item := range items[max(0, i-mostArguments) : i+1] {
		word, _ := item.(string)
		password = c.next(word)
	}
	return password != ""
}

// clientIn returns the name of the client that a container's command starts, if any.
func clientIn(items []any) string {
	var c command
	for _, item := range items {
		word, _ := item.(string)
		c.next(word)
	}
	if c.running.flag == "" {
		return ""
	}
	return c.running.programs[0]
}
