package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/berth-dev/berth/internal/base/limit"
)

// A process is a running child.
type process struct {
	command *exec.Cmd
	stdin   io.Closer
	stderr  bytes.Buffer
	in      *gob.Decoder
	out     *gob.Encoder
}

// start starts a child, which the end of the context kills.
func start(ctx context.Context, task string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.CommandContext(ctx, self)}
	// After a change of mount namespace, only PWD leads to the working folder.
	p.command.Env = []string{taskVariable + "=" + task, limitsVariable + "=" + limit.Flag{}.String(), "PWD=" + os.Getenv("PWD")}
	p.command.Stderr = &p.stderr
	stdin, stdinErr := p.command.StdinPipe()
	stdout, stdoutErr := p.command.StdoutPipe()
	p.stdin, p.in, p.out = stdin, gob.NewDecoder(stdout), gob.NewEncoder(stdin)
	return p, errors.Join(stdinErr, stdoutErr, p.command.Start())
}

func (p *process) end() error {
	_ = p.stdin.Close() // this ends a child that is still there
	return p.command.Wait()
}

// failure ends a child that has not answered, and says why. Of the contexts, limited has the limit on time.
func (p *process) failure(ctx, limited context.Context, err error) error {
	switch exit := p.end(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return &OverrunError{limit.RenderTime.Exceeded().Error()}
	case bytes.Contains(p.stderr.Bytes(), []byte("stack overflow")):
		return &OverrunError{"a template or a value calls itself without end, probably through tpl"}
	case p.command.ProcessState.ExitCode() == exitMemory, bytes.Contains(p.stderr.Bytes(), []byte("out of memory")):
		return &OverrunError{limit.RenderMemory.Exceeded().Error()}
	default:
		return fmt.Errorf("%w: %.500s", errors.Join(exit, err), p.stderr.Bytes())
	}
}
