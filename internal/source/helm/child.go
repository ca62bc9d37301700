package helm

import (
	"context"
	"errors"
	"fmt"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/sandbox"
)

var renderTask = sandbox.Task[job, Question, output]{
	Name:       "chart",
	IsReusable: true,
	Work: func(j job, oracle sandbox.Oracle[Question]) (output, error) {
		if j.Options.Live != nil {
			live := *j.Options.Live
			live.Lookup, j.Options.Live = oracle, &live
		}
		release, fault := j.prepare()
		switch {
		case fault != nil:
			return output{}, errors.New(fault.Text())
		case j.Options.Target != nil:
			return release.renderToInstall(oracle)
		}
		rendered := release.renderAll()
		release.markGuesses(rendered.Failures)
		return rendered, nil
	},
}

// ServeIfChild renders a chart and exits, if Render started this process to do so.
func ServeIfChild() {
	renderTask.Serve()
	experimentTask.Serve()
	workbenchService.Serve()
}

// renderInChild starts a render, and returns the function that waits for it.
func renderInChild(ctx context.Context, job job) func() (output, error) {
	var oracle sandbox.Oracle[Question]
	if target := job.Options.Target; target != nil {
		oracle = target.Lookup
	} else if live := job.Options.Live; live != nil {
		oracle = live.Lookup
	}
	var result output
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = renderTask.Run(ctx, job, oracle)
		done <- err
	}()
	return func() (output, error) {
		err := <-done
		if overrun, isOverrun := errors.AsType[*sandbox.OverrunError](err); isOverrun {
			return output{Overrun: overrun.Reason}, nil
		} else if err != nil {
			return output{}, fmt.Errorf("render %s: %w", job.Path, err)
		}
		var size limit.Bytes
		for _, text := range result.Files {
			size += limit.Bytes(len(text))
		}
		if size > limit.FileSize.Max() {
			return output{Overrun: limit.FileSize.Exceeded().Error()}, nil
		}
		return result, nil
	}
}
