// Package sandbox limits the time and memory of a task, which it watches or runs in a copy of this program with no environment.
// A template can loop or recurse without end, and Go can stop neither from inside.
package sandbox

import (
	"context"
	"errors"
	"os"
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
	limited, cancel := context.WithTimeout(ctx, time.Duration(limit.RenderTime.Max()))
	defer cancel()
	child, err := start(limited, t.Name)
	if err != nil {
		return result, err
	}
	last, err := t.converse(child, job, oracle)
	if err != nil {
		return result, child.failure(ctx, limited, err)
	}
	_ = child.end() // it has answered
	return last.Result, errorOf(last.Err)
}

func (Task[Job, Question, Result]) converse(child *process, job Job, oracle Oracle[Question]) (message[Question, Result], error) {
	for err := child.out.Encode(job); ; {
		var next message[Question, Result]
		if err == nil {
			err = child.in.Decode(&next)
		}
		if err != nil || !next.IsQuestion {
			return next, err
		}
		answer, failure := oracle(next.Question)
		err = child.out.Encode(reply{answer, textOf(failure)})
	}
}
