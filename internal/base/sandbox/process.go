package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/sandbox/spawn"
)

// An assignment is the first that a child is told: its task, and the parent's limits and working folder.
type assignment struct{ Task, Limits, Folder string }

func assign(task string) assignment {
	folder, _ := os.Getwd() // without one, only absolute paths work in either process
	return assignment{Task: task, Limits: limit.Flag{}.String(), Folder: folder}
}

// A process is a running child.
type process struct {
	*spawn.Child
	assignment
	in  *gob.Decoder
	out *gob.Encoder
}

func start(a assignment) (*process, error) {
	child, err := spawn.Start()
	if err != nil {
		return nil, err
	}
	p := &process{Child: child, assignment: a, in: gob.NewDecoder(child.Output), out: gob.NewEncoder(child.Input)}
	return p, p.out.Encode(a)
}

func (p *process) end() error {
	_ = p.Input.Close() // this ends a child that is still there
	return p.Wait()
}

// exchange runs one request to a child, which is killed at the limit on time or the end of the context. After an error it has ended.
func (p *process) exchange(ctx context.Context, talk func() error) error {
	limited, cancel := context.WithTimeout(ctx, time.Duration(limit.RenderTime.Max()))
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = p.Process.Kill() }) // it may have ended already
	err := talk()
	if isSpared := spare(); isSpared && err == nil {
		return nil
	}
	switch exit := p.end(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return &OverrunError{limit.RenderTime.Exceeded().Error()}
	case bytes.Contains(p.Errors.Bytes(), []byte("stack overflow")):
		return &OverrunError{"a template or a value calls itself without end, probably through tpl"}
	case p.ProcessState.ExitCode() == exitMemory, bytes.Contains(p.Errors.Bytes(), []byte("out of memory")):
		return &OverrunError{limit.RenderMemory.Exceeded().Error()}
	default:
		return fmt.Errorf("%w: %.500s", errors.Join(exit, err), p.Errors.Bytes())
	}
}
