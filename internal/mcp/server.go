// Package mcp offers Berth's read-only commands to coding agents, over the Model Context Protocol.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/why"
)

// Options say what a server may use.
type Options struct {
	// Folders are the identities of those that it reads. The first is the working folder.
	Folders []string
	// Check returns the options of "berth check" for what a tool is given.
	Check func(context.Context, Input) (check.Options, error)
	// Connect returns the cluster and the namespace of its context. It is nil without leave to use one.
	Connect func(context.Context) (why.Cluster, string, error)
	// MayFetch is the leave to use the network.
	MayFetch bool
	Version  string
}

type server struct {
	Options
	// busy lets one tool run at a time, since a process acts as one Kubernetes release.
	busy sync.Mutex
}

const instructions = `Berth finds why a Kubernetes install fails. Call check after each change to manifests, a Helm chart, its values,
a kustomization, or Flux and Argo CD objects; call why when something fails on a cluster. No tool changes anything.
The first finding is the cause to fix first. An answer with nextOffset has more: repeat the call with that as offset.`

// Serve answers a client until that goes away.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) error {
	s := &server{Options: options}
	served := sdk.NewServer(&sdk.Implementation{Name: "berth", Version: options.Version}, &sdk.ServerOptions{Instructions: instructions})
	addTool(served, s, "check", s.check, "Find what will fail before it is installed, in manifests, Helm charts, kustomizations, helmfiles, "+
		"or a whole Flux or Argo CD repository. A finding has its file and line, its fix and, where that is certain, the edits that make it.")
	addTool(served, s, "why", s.why, "Find the root cause of a failure: on the cluster, in a saved bug report, dump or snapshot, or in the output of "+
		"kubectl or Helm. Where it names no cause, it returns the statuses, events and logs to go on from.")
	addTool(served, s, "render", s.render, "Return the objects that would be applied, as YAML. Secrets are hidden, so it is not for applying.")
	addTool(served, s, "diff", s.diff, "Show what a change does to the rendered objects, compared with a git revision or a folder.")
	addTool(served, s, "explain", s.explain, "Say what a rule finds and why that fails an install, with an example. Without a rule, list all.")
	err := served.Run(ctx, &sdk.IOTransport{Reader: stream, Writer: stream})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// addTool is the one way out for an answer, so it is where secrets are hidden and the size is kept.
func addTool[In interface{ offset() int }](served *sdk.Server, s *server, name string, run func(context.Context, In) (Answer, error), description string) {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(s.MayFetch || s.Connect != nil)}
	tool := &sdk.Tool{Name: name, Description: description, Annotations: hints}
	sdk.AddTool(served, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, answer Answer, err error) {
		s.busy.Lock()
		defer s.busy.Unlock()
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%s has crashed, which is a bug", name)
			}
		}()
		redactor := &redact.Redactor{}
		if answer, err = run(redact.NewContext(ctx, redactor), in); err != nil {
			return nil, Answer{}, errors.New(clip(redactor.Text(err.Error()), longestText))
		}
		return nil, answer.redacted(redactor).page(in.offset()), nil
	})
}
