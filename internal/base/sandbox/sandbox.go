// Package sandbox limits the time and memory of a task, which it watches or runs in a copy of this program with no environment.
// A template can loop or recurse without end, and Go can stop neither from inside.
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
	"time"

	"github.com/berth-dev/berth/internal/base/limit"
)

// A child has only these variables: what it is for, and the parent's limits.
const (
	taskVariable   = "BERTH_TASK"
	limitsVariable = "BERTH_TASK_LIMITS"
)

// A Task is work on input that is not to be trusted. Its types must suit encoding/gob.
type Task[Job, Question, Result any] struct {
	Name string
	// Work runs in the child. What it needs to know of the cluster, it asks the parent.
	Work func(Job, Oracle[Question]) (Result, error)
}

// An Oracle answers in JSON.
type Oracle[Question any] func(Question) ([]byte, error)

// An OverrunError says which limit a task went past, in a sentence about "it".
type OverrunError struct{ Reason string }

func (e *OverrunError) Error() string { return e.Reason }

// A message of the child is a question, or else its last.
type message[Question, Result any] struct {
	IsQuestion bool
	Question   Question
	Result     Result
	Err        string
}

type reply struct {
	JSON []byte
	Err  string
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func errorOf(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}

// Run starts a child and waits for its result. The oracle may be nil for a job that asks nothing.
func (t Task[Job, Question, Result]) Run(ctx context.Context, job Job, oracle Oracle[Question]) (result Result, err error) {
	if os.Getenv(taskVariable) != "" {
		return t.Work(job, oracle) // this is a child already
	}
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(limit.RenderTime.Max()))
	defer cancel()
	var stderr bytes.Buffer
	child := exec.CommandContext(limited, self)
	// After a change of mount namespace, only PWD leads to the working folder.
	child.Env, child.Stderr = []string{taskVariable + "=" + t.Name, limitsVariable + "=" + limit.Flag{}.String(), "PWD=" + os.Getenv("PWD")}, &stderr
	stdin, stdinErr := child.StdinPipe()
	stdout, stdoutErr := child.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, child.Start()); err != nil {
		return result, err
	}
	last, err := t.converse(stdin, stdout, job, oracle)
	_ = stdin.Close() // this ends a child that is still there

	switch exit := child.Wait(); {
	case err == nil:
		return last.Result, errorOf(last.Err)
	case ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		return result, &OverrunError{limit.RenderTime.Exceeded().Error()}
	case bytes.Contains(stderr.Bytes(), []byte("stack overflow")):
		return result, &OverrunError{"a template or a value calls itself without end, probably through tpl"}
	case child.ProcessState.ExitCode() == exitMemory, bytes.Contains(stderr.Bytes(), []byte("out of memory")):
		return result, &OverrunError{limit.RenderMemory.Exceeded().Error()}
	default:
		return result, fmt.Errorf("%w: %.500s", errors.Join(exit, err), stderr.Bytes())
	}
}

func (Task[Job, Question, Result]) converse(to io.Writer, from io.Reader, job Job, oracle Oracle[Question]) (message[Question, Result], error) {
	out, in := gob.NewEncoder(to), gob.NewDecoder(from)
	for err := out.Encode(job); ; {
		var next message[Question, Result]
		if err == nil {
			err = in.Decode(&next)
		}
		if err != nil || !next.IsQuestion {
			return next, err
		}
		answer, failure := oracle(next.Question)
		err = out.Encode(reply{answer, textOf(failure)})
	}
}
