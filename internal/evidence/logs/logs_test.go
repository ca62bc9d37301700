package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

func TestEachSampleHasTheFaultOfItsRow(t *testing.T) {
	for i, row := range slices.Concat(patterns...) {
		if got := Read(row.sample).Fault; got != row.fault {
			t.Errorf("%q has the fault %d, want %d", row.sample, got, row.fault)
		}
		if own := compiled()[i]; !ContainsAny(strings.ToLower(row.sample), own.hints) || !own.expression().MatchString(row.sample) {
			t.Errorf("%q does not match its own row", row.sample)
		}
	}
}

func details(c Clue) string {
	return strings.Join(strings.Fields(strings.Join([]string{c.User, c.Verb, c.Resource, c.Kind, c.Group, c.Namespace, c.Name, c.Host, c.Port, c.Path}, " ")), " ")
}

func TestDetails(t *testing.T) {
	for text, want := range map[string]string{
		`User \"system:serviceaccount:a:b\" cannot update resource \"widgets/status\" in API group \"x.io\" in the namespace \"a\"`: "system:serviceaccount:a:b update widgets/status x.io a",
		`nginx: [emerg] mkdir() "/var/cache/nginx/client_temp" failed (30: Read-only file system)`:                                  "/var/cache/nginx/client_temp",
		`Error: EACCES: permission denied, mkdir '/home/node/.npm'`:                                                                 "/home/node/.npm",
		`Errno::EROFS: Read-only file system @ dir_s_mkdir - /tmp/fluentd`:                                                          "/tmp/fluentd",
		`java.io.FileNotFoundException: /opt/app/logs/app.log (Permission denied)`:                                                  "/opt/app/logs/app.log",
		`Connection refused: kafka/10.96.4.4:9092`:                                                                                  "10.96.4.4 9092",
		`Error 111 connecting to redis:6379. Connection refused.`:                                                                   "redis 6379",
		`dial tcp [::1]:5432: connect: connection refused`:                                                                          "::1 5432",
		`nginx: [emerg] host not found in upstream "api:8080" in /etc/nginx/nginx.conf:9`:                                           "api",
		`nginx: [emerg] unknown directive "lisen" in /etc/nginx/conf.d/site.conf:2`:                                                 "lisen /etc/nginx/conf.d/site.conf",
		`/etc/coredns/Corefile:4 - Error during parsing: Unknown directive 'proxy'`:                                                 "proxy /etc/coredns/Corefile",
		`prometheus: error: unknown long flag '--storage.local.path'`:                                                               "--storage.local.path",
		`Error: listen EADDRINUSE: address already in use :::3000`:                                                                  "3000",
		`KeyError: 'DATABASE_URL'`:                "DATABASE_URL",
		`httpd: bad address 'tcp://10.96.0.9:80'`: "",
	} {
		if got := details(Read(text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// Each file of the archive is a log. Its name is what its cause says, and after " @ " the frame.
func TestCause(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/causes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		stamped := strings.ReplaceAll("\n"+string(file.Data), "\n", "\n2026-01-02T03:04:05.678Z ")
		for _, text := range []string{string(file.Data), stamped, strings.ReplaceAll(string(file.Data), "\n", "\r\n")} {
			got := "nothing"
			if cause, found := Parse(text).Cause(); found {
				got = strings.TrimSuffix(cause.Text()+" @ "+cause.Frame, " @ ")
			}
			if got != file.Name {
				t.Errorf("got  %s\nwant %s", got, file.Name)
			}
		}
	}
}

func TestListeners(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":"info","msg":"starting server","name":"health probe","addr":"[::]:8081"}`:                   " [::] 8081 false",
		`level=info msg="Serving metrics" address=:9090`:                                                      "  9090 true",
		`INFO:     Uvicorn running on http://127.0.0.1:8000 (Press CTRL+C to quit)`:                           "http 127.0.0.1 8000 false",
		`2024-03-01 10:00:00.123  INFO 1 --- [main] TomcatWebServer : Tomcat started on port(s): 8080 (http)`: "  8080 false",
		`LOG:  listening on IPv4 address "0.0.0.0", port 5432`:                                                " 0.0.0.0 5432 false",
		`I0301 10:00:00.000000       1 secure_serving.go:210] Serving securely on [::]:10250`:                 " [::] 10250 false",
		`Starting server at 12:30:45`:                                                                         "",
		`connecting to server db:5432`:                                                                        "",
		`listen tcp :80: bind: permission denied`:                                                             "",
	} {
		var listeners []string
		for _, l := range Parse(line).Listeners() {
			listeners = append(listeners, fmt.Sprint(l.Scheme, " ", l.Host, " ", l.Port, " ", l.IsAuxiliary))
		}
		if got := strings.Join(listeners, ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestJoinedErrorsComeApart(t *testing.T) {
	for joined, want := range map[string][]string{
		"sync users: create user: the password is too short\nsync roles: not found":                         {"the password is too short", "sync roles: not found"},
		"2 errors occurred:\n\t* bucket: its name is taken already\n\t* queue: the region does not exist\n": {"its name is taken already", "the region does not exist"},
		`apply: [get zone: no zone has that name, save: spec.ttl: Invalid value: 0: must be 1, 2 or 3]`:     {"no zone has that name", "spec.ttl: Invalid value: 0: must be 1, 2 or 3"},
		`POST /users returned 400: {"error":{"message":"email: not an address"}}`:                           {"email: not an address"},
	} {
		var got []string
		for _, part := range Split(joined) {
			got = append(got, Innermost(part))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", joined, diff)
		}
	}
}

func TestIsAbout(t *testing.T) {
	for line, want := range map[string]bool{
		`{"level":"error","msg":"Reconciler error","controllerKind":"Zone","Zone":{"name":"eu","namespace":"dns"}}`:        true,
		`E0301 10:00:00.000000       1 controller.go:316] "Reconciler error" err="no" controllerKind="Zone" Zone="dns/eu"`: true,
		`E0301 10:00:00.000000       1 worker.go:80] error syncing zone 'dns/eu': no`:                                      true,
		`{"level":"error","msg":"Reconciler error","controllerKind":"Record","name":"eu","namespace":"dns"}`:               false,
		`{"level":"error","msg":"Reconciler error","controllerKind":"Zone","name":"eu","namespace":"other"}`:               false,
		`E0301 10:00:00.000000       1 worker.go:80] error syncing zone 'dns/eu-west': no`:                                 false,
	} {
		if got := Parse(line)[0].IsAbout("Zone", "dns", "eu"); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestStillRecurs(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds ...int) (clues []Clue) {
		for _, second := range seconds {
			clues = append(clues, Clue{Entry: Entry{Time: start.Add(time.Duration(second) * time.Second)}})
		}
		return clues
	}
	now := start.Add(300 * time.Second)
	if !StillRecurs(at(10, 20, 40, 80, 160), now) {
		t.Error("a back-off that has not run out counts as over")
	}
	if StillRecurs(at(150, 152, 154, 156, 158, 160), now) {
		t.Error("retries that have stopped count as going on")
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range slices.Concat(patterns...) {
		f.Add(row.sample)
	}
	f.Add("{\n \"msg\": \"a\"\n}\nE0301 10:00:00.0 1 a.go:1] \"b\" c={\"d\":1}\npanic: e\n\t/f.go:1\nTraceback (most recent call last):\n g\nh")
	f.Fuzz(func(t *testing.T, text string) {
		log := Parse(text)
		log.Listeners()
		if cause, found := log.Cause(); found && cause.Line > strings.Count(text, "\n") {
			t.Errorf("the cause is on line %d", cause.Line)
		}
		for _, part := range Split(text) {
			Innermost(part)
		}
	})
}
