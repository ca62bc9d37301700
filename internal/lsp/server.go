// Package lsp is Berth's language server. It judges the text in an editor as part of its install.
package lsp

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"maps"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
)

// Options say how a server checks.
type Options struct {
	// Check returns the options of "berth check" for some paths.
	Check   func(paths []string) (check.Options, error)
	Version string
}

type document struct {
	uri     protocol.DocumentUri
	version protocol.Integer
}

type server struct {
	Options
	conn *jsonrpc2.Conn
	// wake tells the checker of a change.
	wake chan struct{}

	mutex sync.Mutex
	// folders are those of the workspace. Like all paths here, they are identities.
	folders []string
	// mayWatch means that the editor can tell of changes on the disk.
	mayWatch bool
	// drafts are the texts of the open files, and documents what the editor calls them.
	drafts    disk.Drafts
	documents map[string]document
	// changed are the files that have changed since their last check.
	changed map[string]bool
	// cancel ends the check that is running.
	cancel context.CancelFunc
	// shown is what the editor has been told of each file.
	shown map[string][]diagnostic
}

// Serve answers an editor until that says "exit" or goes away. Nothing else in the process may read files meanwhile.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) {
	ctx, stop := context.WithCancel(ctx)
	s := &server{
		Options: options, wake: make(chan struct{}, 1), cancel: func() {},
		drafts: disk.Drafts{}, documents: map[string]document{}, changed: map[string]bool{}, shown: map[string][]diagnostic{},
	}
	s.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, codec{}), jsonrpc2.HandlerWithError(s.handle),
		jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	var checking sync.WaitGroup
	checking.Go(func() { (&checker{server: s}).run(ctx) })
	select {
	case <-ctx.Done():
	case <-s.conn.DisconnectNotify():
	}
	stop()
	checking.Wait()
}

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch request.Method {
	case protocol.MethodInitialize:
		return answer(request, s.initialize)
	case protocol.MethodInitialized:
		if s.mayWatch {
			go s.watchFiles(ctx)
		}
		return json.RawMessage("null"), nil
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return nil, notice(request, func(protocol.DidChangeWatchedFilesParams) {
			for path := range s.drafts {
				s.recheck(path)
			}
		})
	case protocol.MethodTextDocumentHover:
		return answer(request, s.hover)
	case protocol.MethodTextDocumentCodeAction:
		return answer(request, s.quickFixes)
	case protocol.MethodShutdown:
		return json.RawMessage("null"), nil
	case protocol.MethodExit:
		return nil, conn.Close()
	case protocol.MethodTextDocumentDidOpen:
		return nil, notice(request, func(params protocol.DidOpenTextDocumentParams) {
			s.edit(document{params.TextDocument.URI, params.TextDocument.Version}, params.TextDocument.Text)
		})
	case protocol.MethodTextDocumentDidChange:
		return nil, notice(request, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return nil, notice(request, func(params protocol.DidSaveTextDocumentParams) { s.recheck(pathOf(params.TextDocument.URI)) })
	case protocol.MethodTextDocumentDidClose:
		return nil, notice(request, s.didClose)
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "Berth has no method " + request.Method}
}

func notice[Params any](request *jsonrpc2.Request, take func(Params)) error {
	var params Params
	if request.Params == nil || json.Unmarshal(*request.Params, &params) != nil {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "these are not the parameters of " + request.Method}
	}
	take(params)
	return nil
}

func answer[Params, Result any](request *jsonrpc2.Request, handle func(Params) Result) (result Result, err error) {
	err = notice(request, func(params Params) { result = handle(params) })
	return result, err
}

// initializeParams leave out most of what the editor can do, whose types differ between versions of the protocol.
type initializeParams struct {
	RootURI          protocol.DocumentUri       `json:"rootUri"`
	WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
	Capabilities     struct {
		Workspace struct {
			DidChangeWatchedFiles protocol.DidChangeWatchedFilesClientCapabilities `json:"didChangeWatchedFiles"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

func (s *server) initialize(params initializeParams) protocol.InitializeResult {
	for _, folder := range append(params.WorkspaceFolders, protocol.WorkspaceFolder{URI: params.RootURI}) {
		if path := pathOf(folder.URI); path != "" {
			s.folders = append(s.folders, path)
		}
	}
	mayWatch := params.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
	s.mayWatch = mayWatch != nil && *mayWatch
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "berth", Version: &s.Version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:   protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true},
			HoverProvider:      true,
			CodeActionProvider: protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}
}

func (s *server) watchFiles(ctx context.Context) {
	watchers := []protocol.FileSystemWatcher{{GlobPattern: "**/*.{yaml,yml,json,tpl}"}}
	_ = s.conn.Call(ctx, protocol.ServerClientRegisterCapability, protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: watchers},
	}}}, nil) // without it, the next edit finds those changes
}

func (s *server) didChange(params protocol.DidChangeTextDocumentParams) {
	for _, change := range params.ContentChanges {
		if whole, isWhole := change.(protocol.TextDocumentContentChangeEventWhole); isWhole {
			s.edit(document{params.TextDocument.URI, params.TextDocument.Version}, whole.Text)
		}
	}
}

func (s *server) edit(edited document, text string) {
	if path := pathOf(edited.uri); path != "" {
		s.drafts = maps.Clone(s.drafts) // a check may be reading the old ones
		s.drafts[path], s.documents[path] = []byte(text), edited
		s.recheck(path)
	}
}

func (s *server) didClose(params protocol.DidCloseTextDocumentParams) {
	path := pathOf(params.TextDocument.URI)
	s.drafts = maps.Clone(s.drafts)
	delete(s.drafts, path)
	s.recheck(path)
}

func (s *server) recheck(path string) {
	if path == "" {
		return
	}
	s.changed[path] = true
	s.cancel()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}
