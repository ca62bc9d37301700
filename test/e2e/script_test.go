//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/tools/clientcmd"
)

// runScripts runs each file of a folder in testdata, with $NS as the namespace of its kubeconfig.
// Programs are looked for in the given folders first.
func runScripts(t *testing.T, folder string, programs ...string) {
	t.Helper()
	c := connect(t)
	root, err := filepath.Abs("../..")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder),
		Setup: func(env *testscript.Env) error {
			namespace := c.newNamespace(t)
			config, err := clientcmd.LoadFromFile(c.kubeconfig)
			if err != nil {
				return err
			}
			config.Contexts[config.CurrentContext].Namespace = namespace
			env.Setenv("KUBECONFIG", filepath.Join(env.WorkDir, ".kubeconfig"))
			env.Setenv("NS", namespace)
			env.Setenv("ROOT", root)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PATH", strings.Join(append(slices.Clip(programs), pathWithBerth()), string(filepath.ListSeparator)))
			return errors.Join(clientcmd.ResolveLocalPaths(config), fillIn(t, env.WorkDir, namespace), clientcmd.WriteToFile(*config, env.Getenv("KUBECONFIG")))
		},
		Condition: func(name string) (bool, error) { return name == "lab" && os.Getenv("LAB_NAME") != "", nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "until": until, "replace": replace, "publish": publish},
	})
}

func pathWithBerth() string {
	return filepath.Dir(os.Getenv("E2E_BERTH")) + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// fillIn puts the namespace and the images into the files of a script.
func fillIn(t *testing.T, folder, namespace string) error {
	t.Helper()
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		return cmp.Or(err, os.WriteFile(path, []byte(withImages(t, strings.ReplaceAll(string(data), "NAMESPACE", namespace))), 0o600))
	})
}

// exits runs berth, and checks its exit status: exits 1 diff shop chart.
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, isExit := errors.AsType[*exec.ExitError](script.Exec("berth", args[1:]...)); isExit {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// until runs a command again and again, until its output matches: until '^1$' kubectl get ...
func until(script *testscript.TestScript, _ bool, args []string) {
	wanted := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(time.Second) {
		_ = script.Exec(args[1], args[2:]...) // a failure is output like any other
		if wanted.MatchString(script.ReadFile("stdout") + script.ReadFile("stderr")) {
			return
		} else if time.Now().After(deadline) {
			script.Fatalf("gave up waiting for %s", args[0])
		}
	}
}

// replace edits a file: replace a.yaml old new.
func replace(script *testscript.TestScript, _ bool, args []string) {
	text := script.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		script.Fatalf("%s has no %q", args[0], args[1])
	}
	script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
