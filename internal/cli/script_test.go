package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/schemas"
)

func TestMain(m *testing.M) {
	gitops.ServeIfChild()
	testscript.Main(m, map[string]func(){"berth": func() {
		// No test may reach the real catalog.
		schemas.Catalog = cmp.Or(os.Getenv("CATALOG"), "no-catalog-{{.ResourceKind}}.json")
		os.Exit(Main())
	}})
}

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/scripts",
		UpdateScripts: *update,
		Setup:         func(env *testscript.Env) error { env.Setenv("EXAMPLES", examples); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"action-step": actionStep, "exits": exits, "capped": capped, "repeat": repeat, "resave": resave, "serve": serve, "publish": publish,
			"github": github,
		},
	})
}

// exits runs berth, and checks its exit status: exits 1 check a.yaml.
func exits(script *testscript.TestScript, _ bool, args []string) {
	expectStatus(script, args[0], "berth", args[1:]...)
}

// capped runs a command with 2 GiB of data and a minute of processor time, and wants no stack trace: capped 1 berth check a.yaml.
func capped(script *testscript.TestScript, _ bool, args []string) {
	expectStatus(script, args[0], "sh", append([]string{"-c", `ulimit -d 2097152 && ulimit -t 60 && exec "$@"`, "sh"}, args[1:]...)...)
	if strings.Contains(script.ReadFile("stdout")+script.ReadFile("stderr"), "goroutine ") {
		script.Fatalf("the output has a stack trace")
	}
}

// repeat writes a long file from texts with Go's escapes: repeat FILE HEAD TEXT COUNT TAIL.
func repeat(script *testscript.TestScript, _ bool, args []string) {
	unescape := func(text string) string {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		script.Check(err)
		return text
	}
	count, err := strconv.Atoi(args[3])
	script.Check(err)
	script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(unescape(args[1])+strings.Repeat(unescape(args[2]), count)+unescape(args[4])), 0o600))
}

func expectStatus(script *testscript.TestScript, want, program string, args ...string) {
	status := 0
	if err := script.Exec(program, args...); err != nil {
		exit, isExit := errors.AsType[*exec.ExitError](err)
		if !isExit {
			script.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != want {
		script.Fatalf("exit status %d, want %s", status, want)
	}
}

// resave rewrites files as Windows tools do, with CRLF and a byte order mark: resave utf-16 a.yaml.
func resave(script *testscript.TestScript, _ bool, args []string) {
	encoder := map[string]encoding.Encoding{"utf-8": unicode.UTF8BOM, "utf-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}[args[0]].NewEncoder()
	for _, name := range args[1:] {
		text, err := encoder.String(strings.ReplaceAll(script.ReadFile(name), "\n", "\r\n"))
		script.Check(err)
		script.Check(os.WriteFile(script.MkAbs(name), []byte(text), 0o600))
	}
}

// actionStep writes the script of a step of the GitHub Action to a file: action-step ID FILE.
func actionStep(script *testscript.TestScript, _ bool, args []string) {
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	script.Check(yaml.Unmarshal([]byte(script.ReadFile(filepath.Join(script.Getenv("EXAMPLES"), "..", "action.yml"))), &action))
	for _, step := range action.Runs.Steps {
		if step.ID == args[0] {
			script.Check(os.WriteFile(script.MkAbs(args[1]), []byte(step.Run), 0o600))
		}
	}
}

func TestTheManualOfRulesIsCurrent(t *testing.T) {
	written, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(written) != rule.Manual() {
		t.Error(`docs/rules.md is out of date: run "make generate"`)
	}
}
