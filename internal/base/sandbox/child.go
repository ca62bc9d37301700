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
func (t Task[Job, Question, Result]) Serve() { serveIfNamed(t.Name, t.serve) }

func serveIfNamed(name string, serve func(*gob.Decoder, *gob.Encoder) error) {
	if os.Getenv(taskVariable) != name {
		return
	}
	debug.SetMaxStack(deepestStack)
	err := (limit.Flag{}).Set(os.Getenv(limitsVariable))
	if err == nil {
		go exitAbove(limit.RenderMemory.Max())
		err = serve(gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// receive ends the process when its input ends, as when the parent dies: no one would then stop an endless loop.
func receive[Message any](in *gob.Decoder) <-chan Message {
	messages := make(chan Message)
	go func() {
		for {
			var next Message
			if in.Decode(&next) != nil {
				os.Exit(1)
			}
			messages <- next
		}
	}()
	return messages
}

func (t Task[Job, Question, Result]) serve(in *gob.Decoder, out *gob.Encoder) error {
	var job Job
	if err := in.Decode(&job); err != nil {
		return err
	}
	replies := receive[reply](in)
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
