package sandbox

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/berth-dev/berth/internal/base/collector"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/sandbox/spawn"
)

const (
	exitMemory   = 3
	deepestStack = 32 << 20
)

// Serve does the task until its input ends, if Run has started this process to do so.
// A program that calls Run must call it first, and so must its tests.
func (t Task[Job, Question, Result]) Serve() { serveIfNamed(t.Name, t.serve) }

// parent waits for the assignment of this child. Without one, the parent has ended and never needed it.
var parent = sync.OnceValues(func() (*gob.Decoder, assignment) {
	in := gob.NewDecoder(os.Stdin)
	var a assignment
	if in.Decode(&a) != nil {
		os.Exit(0)
	}
	return in, a
})

func serveIfNamed(name string, serve func(*gob.Decoder, *gob.Encoder) error) {
	if !spawn.IsChild() {
		return
	}
	in, assigned := parent()
	if assigned.Task != name {
		return
	}
	debug.SetMaxStack(deepestStack)
	err := (limit.Flag{}).Set(assigned.Limits)
	if err == nil {
		go exitAbove(limit.RenderMemory.Max())
		err = serve(in, gob.NewEncoder(os.Stdout))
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
	if t.IsReusable {
		collector.Relax()
	}
	requests := receive[request[Job]](in)
	ask := func(question Question) ([]byte, error) {
		if err := out.Encode(message[Question, Result]{IsQuestion: true, Question: question}); err != nil {
			return nil, err
		}
		answer := <-requests
		return answer.JSON, errorOf(answer.Err)
	}
	for {
		result, err := t.Work((<-requests).Job, ask)
		if err := out.Encode(message[Question, Result]{Result: result, Err: textOf(err)}); err != nil {
			return err
		}
	}
}

func exitAbove(most limit.Bytes) {
	for range time.Tick(watchInterval) {
		if heap() > most {
			os.Exit(exitMemory)
		}
	}
}
