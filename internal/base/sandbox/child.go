package sandbox

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/berth-dev/berth/internal/base/limit"
)

const (
	exitMemory   = 3
	deepestStack = 32 << 20
)

// Serve does the task and exits, if Run has started this process to do so.
// A program that calls Run must call it first, and so must its tests.
func (t Task[Job, Question, Result]) Serve() {
	if os.Getenv(taskVariable) != t.Name {
		return
	}
	debug.SetMaxStack(deepestStack)
	if err := t.serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (t Task[Job, Question, Result]) serve() error {
	if err := (limit.Flag{}).Set(os.Getenv(limitsVariable)); err != nil {
		return err
	}
	go exitAbove(limit.RenderMemory.Max())
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var job Job
	if err := in.Decode(&job); err != nil {
		return err
	}
	replies := make(chan reply)
	go func() {
		// The input ends when the parent dies, and no one would then stop an endless loop.
		for {
			var next reply
			if in.Decode(&next) != nil {
				os.Exit(1)
			}
			replies <- next
		}
	}()
	result, err := t.Work(job, func(question Question) ([]byte, error) {
		if err := out.Encode(message[Question, Result]{IsQuestion: true, Question: question}); err != nil {
			return nil, err
		}
		answer := <-replies
		return answer.JSON, errorOf(answer.Err)
	})
	return out.Encode(message[Question, Result]{Result: result, Err: textOf(err)})
}

func exitAbove(most limit.Bytes) {
	for range time.Tick(watchInterval) {
		if heap() > most {
			os.Exit(exitMemory)
		}
	}
}
