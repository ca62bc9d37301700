package redact

import (
	"path"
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

// clientOf takes the name or the path of a program.
func clientOf(program string) (client, bool) {
	name := path.Base(program)
	i := slices.IndexFunc(clients, func(c client) bool { return slices.Contains(c.programs, name) })
	if i < 0 {
		return client{}, false
	}
	return clients[i], true
}

// valueIn returns the part of a word that the flag takes, given the word before it. It is empty for any other word.
func (c client) valueIn(before, word string) string {
	value, isJoined := strings.CutPrefix(word, c.flag)
	if isJoined && c.takesJoined || c.takesNext && before == c.flag && !strings.HasPrefix(word, "-") {
		return strings.Trim(value, `"'\`)
	}
	return ""
}

func isLiteral(value string) bool { return !isPlaceholder(value) && !shellVariable.MatchString(value) }

var (
	// shellVariable matches a variable, also one that is escaped or that a template goes on from, and a command's output.
	shellVariable = regexp.MustCompile(`^(?:\$+(?:[({]|\w+(?:$|\{\{))|\x60)`)
	// commandWord matches a word of a script, or of a list as JSON, YAML and Go print it, or else what ends a command.
	// Quotes hold a word together only if it has no flag in it, since they also stand around a whole script.
	commandWord = regexp.MustCompile(`\\\r?\n|[\n;|&]|(?:-[a-zA-Z]{1,2})?(?:"(?:[^"\s]| [^-"\s])+"|'(?:[^'\s]| [^-'\s])+')` +
		`|[^\s"',;|&\[\]]+(?:,[^\s"',;|&\[\]]+)*`)
)

// findClientPasswords returns the passwords in the commands of a text.
func findClientPasswords(text string) []span {
	if !strings.Contains(text, "-") || !slices.ContainsFunc(clients, func(c client) bool { return c.mayRunIn(text) }) {
		return nil
	}
	var spans []span
	var running client
	before := ""
	for _, at := range commandWord.FindAllStringIndex(text, -1) {
		written := text[at[0]:at[1]]
		word := strings.Trim(written, `"'`)
		next, isClient := clientOf(strings.TrimLeft(word, "$(`"))
		switch value := running.valueIn(before, word); {
		case strings.HasPrefix(written, "\\") && strings.HasSuffix(written, "\n"):
			continue
		case len(written) == 1 && strings.Contains("\n;|&", written):
			running = client{}
		case value != "":
			if start := at[0] + strings.LastIndex(written, value); isLiteral(value) {
				spans = append(spans, span{start, start + len(value)})
			}
			running = client{} // another program may follow, as with sshpass
		case isClient && (running.flag == "" || !strings.HasPrefix(before, "-")): // a host may have a client's name
			running = next
		}
		before = word
	}
	return spans
}

func (c client) mayRunIn(text string) bool {
	return strings.Contains(text, c.flag) && containsAny(text, c.programs)
}

// mostArguments is how far a password may stand from its program in a list.
const mostArguments = 64

// isClientPassword reports whether an item of a command is a password, or a flag that is joined to one.
// The program may be named outside the list.
func isClientPassword(program string, items []any, i int) bool {
	var before string
	if i > 0 {
		before, _ = items[i-1].(string)
	}
	word, _ := items[i].(string)
	if !strings.HasPrefix(word, "-") && !strings.HasPrefix(before, "-") {
		return false
	}
	running, isClient := clientOf(program)
	if !isClient {
		running, _ = clientOf(programIn(items[max(0, i-mostArguments):i]))
	}
	return isLiteral(running.valueIn(before, word))
}

// programIn returns the first item that names a client, if any does.
func programIn(items []any) string {
	for _, item := range items {
		word, _ := item.(string)
		if _, isClient := clientOf(word); isClient {
			return word
		}
	}
	return ""
}
