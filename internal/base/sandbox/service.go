package sandbox

import (
	"context"
	"encoding/gob"
	"runtime"

	"github.com/berth-dev/berth/internal/base/collector"
)

// A Service is a task with many requests about one job, for which a child stays. The limits hold for each request.
type Service[Job, Request, Response any] struct {
	Name string
	// Open runs in the child, once.
	Open func(Job) (func(Request) Response, error)
}

// Serve answers requests until its input ends, if a Pool has started this process to do so.
func (s Service[Job, Request, Response]) Serve() { serveIfNamed(s.Name, s.serve) }

func (s Service[Job, Request, Response]) serve(in *gob.Decoder, out *gob.Encoder) error {
	collector.Relax()
	var job Job
	if err := in.Decode(&job); err != nil {
		return err
	}
	requests := receive[Request](in)
	answer, err := s.Open(job)
	for err == nil {
		err = out.Encode(answer(<-requests))
	}
	return err
}

// A Pool has up to one child for each core. It is safe for concurrent use, and must be closed.
type Pool[Job, Request, Response any] struct {
	name string
	job  Job
	// idle has nil for a child that has yet to be started.
	idle chan *process
}

// Pool returns one that starts its children as they are needed.
func (s Service[Job, Request, Response]) Pool(job Job) *Pool[Job, Request, Response] {
	pool := &Pool[Job, Request, Response]{name: s.Name, job: job, idle: make(chan *process, runtime.GOMAXPROCS(0))}
	for range cap(pool.idle) {
		pool.idle <- nil
	}
	return pool
}

// Ask waits for a free child, and for its answer. A child that goes past a limit is replaced.
func (p *Pool[Job, Request, Response]) Ask(ctx context.Context, request Request) (response Response, err error) {
	child := <-p.idle
	isNew := child == nil
	if isNew {
		if child, err = start(assign(p.name)); err != nil {
			p.idle <- nil
			return response, err
		}
	}
	err = child.exchange(ctx, func() error {
		if isNew {
			if err := child.out.Encode(p.job); err != nil {
				return err
			}
		}
		if err := child.out.Encode(request); err != nil {
			return err
		}
		return child.in.Decode(&response)
	})
	if err != nil {
		p.idle <- nil
		return response, err
	}
	p.idle <- child
	return response, nil
}

// Close waits for the requests that are under way, and ends the children.
func (p *Pool[Job, Request, Response]) Close() {
	for range cap(p.idle) {
		if child := <-p.idle; child != nil {
			_ = child.end() // the end of its input is how it is told
		}
	}
}
