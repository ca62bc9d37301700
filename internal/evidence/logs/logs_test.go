package logs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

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
			if cause, found := Parse(text).Clues().Cause(); found {
				got = strings.TrimSuffix(cause.Text()+" @ "+cause.Frame, " @ ")
			}
			if got != file.Name {
				t.Errorf("got  %s\nwant %s", got, file.Name)
			}
		}
	}
}

func TestRivals(t *testing.T) {
	const db, exporter = "level=error msg=\"dial tcp db:80: connect: connection refused\"\n", "ERROR dial tcp 10.0.0.9:4317: i/o timeout\n"
	for text, want := range map[string]string{
		db + db + exporter:                                 "db",
		db + "FATAL the licence has expired\n":             "",
		db + "FATAL unknown flag: --x\n":                   "",
		strings.Replace(db, "error", "warn", 1) + exporter: "",
	} {
		clues := Parse(text).Clues()
		cause, _ := clues.Cause()
		var hosts []string
		for _, rival := range clues.Rivals(cause) {
			hosts = append(hosts, rival.Said.Host)
		}
		if got := strings.Join(hosts, ""); got != want {
			t.Errorf("%s\ngot the rivals %q, want %q", text, got, want)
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
	at := func(seconds ...int) (clues Clues) {
		for _, second := range seconds {
			clues = append(clues, Clue{Entry: Entry{Time: start.Add(time.Duration(second) * time.Second)}})
		}
		return clues
	}
	now := start.Add(300 * time.Second)
	if !at(10, 20, 40, 80, 160).StillRecur(now) {
		t.Error("a back-off that has not run out counts as over")
	}
	if at(150, 152, 154, 156, 158, 160).StillRecur(now) {
		t.Error("retries that have stopped count as going on")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("{\n \"msg\": \"a\"\n}\nE0301 10:00:00.0 1 a.go:1] \"b\" c={\"d\":1}\npanic: e\n\t/f.go:1\nTraceback (most recent call last):\n g\nh")
	f.Fuzz(func(t *testing.T, text string) {
		log := Parse(text)
		log.Listeners()
		if cause, found := log.Clues().Cause(); found && cause.Line > strings.Count(text, "\n") {
			t.Errorf("the cause is on line %d", cause.Line)
		}
	})
}
