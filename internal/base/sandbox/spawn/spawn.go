// Package spawn starts a copy of this program that has no environment and waits for a task.
// It imports next to nothing, so that it is initialised before the packages of Kubernetes.
package spawn

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
)

const childVariable = "BERTH_CHILD"

// IsChild reports whether this process is such a copy.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// A Child is a running copy. It ends when its input does.
type Child struct {
	*exec.Cmd
	Input  io.WriteCloser
	Output io.Reader
	Errors bytes.Buffer
}

var early atomic.Pointer[Child]

// To start takes this program as long as to render most charts. So the check of one starts its child now, on another core.
func init() { //nolint:gochecknoinits // main would be too late
	isChart := func(argument string) bool {
		_, err := os.Stat(filepath.Join(argument, "Chart.yaml"))
		return err == nil
	}
	if len(os.Args) > 1 && (os.Args[1] == "check" || os.Args[1] == "render") && (slices.ContainsFunc(os.Args[2:], isChart) || isChart(".")) {
		if child, err := Start(); err == nil { // or else the render reports it
			early.Store(child)
		}
	}
}

// Start returns a child that has done nothing yet.
func Start() (*Child, error) {
	if child := early.Swap(nil); child != nil {
		return child, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := &Child{Cmd: exec.Command(self)}
	// After a change of mount namespace, only PWD leads to the working folder.
	child.Env, child.Stderr = []string{childVariable + "=1", "PWD=" + os.Getenv("PWD")}, &child.Errors
	var inputErr, outputErr error
	child.Input, inputErr = child.StdinPipe()
	child.Output, outputErr = child.StdoutPipe()
	return child, errors.Join(inputErr, outputErr, child.Start())
}
