// Package sandbox limits the time and memory of a task, which it watches or runs in a copy of this program with no environment.
// A template can loop or recurse without end, and Go can stop neither from inside.
package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/berth-dev/berth/internal/base/sandbox/spawn"
)

// A Task is work on input that is not to be trusted. Its types must suit encoding/gob.
type Task[Job, Question, Result any] struct {
	Name string
	// IsReusable lets a child do one job after another. It suits work that leaves nothing behind for the next job to see.
	IsReusable bool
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

// A request of the parent is a job, or else the answer to a question.
type request[Job any] struct {
	Job  Job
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

// grace is how long a reusable child may go on with a job that is cancelled, so that the next job need not start another.
const grace = time.Second

// Run has a child do a job, and waits for its result. The oracle may be nil for a job that asks nothing.
func (t Task[Job, Question, Result]) Run(ctx context.Context, job Job, oracle Oracle[Question]) (result Result, err error) {
	if spawn.IsChild() {
		return t.Work(job, oracle)
	}
	if !t.IsReusable || oracle != nil {
		return t.run(ctx, job, oracle)
	}
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var answer Result
	done := make(chan error, 1)
	go func() {
		defer cancel()
		var err error
		answer, err = t.run(graced, job, nil)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		time.AfterFunc(grace, cancel)
		return result, ctx.Err()
	}
}

func (t Task[Job, Question, Result]) run(ctx context.Context, job Job, oracle Oracle[Question]) (result Result, err error) {
	child, err := reuseOrStart(assign(t.Name))
	if err != nil {
		return result, err
	}
	var last message[Question, Result]
	err = child.exchange(ctx, func() (err error) {
		last, err = t.converse(child, job, oracle)
		return err
	})
	if err != nil {
		return result, err
	}
	if t.IsReusable {
		keep(child)
	} else {
		_ = child.end() // it has answered
	}
	return last.Result, errorOf(last.Err)
}

func (Task[Job, Question, Result]) converse(child *process, job Job, oracle Oracle[Question]) (message[Question, Result], error) {
	for err := child.out.Encode(request[Job]{Job: job}); ; {
		var next message[Question, Result]
		if err == nil {
			err = child.in.Decode(&next)
		}
		if err != nil || !next.IsQuestion {
			return next, err
		}
		answer, failure := oracle(next.Question)
		err = child.out.Encode(request[Job]{JSON: answer, Err: textOf(failure)})
	}
}
