//go:build linux

package bench

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

func given(b *testing.B, variable string) string {
	b.Helper()
	if os.Getenv(variable) == "" {
		b.Skip(variable + " is not set")
	}
	return os.Getenv(variable)
}

// BenchmarkRealChart gives values, so that Berth too renders the chart once.
func BenchmarkRealChart(b *testing.B) {
	folder, values := given(b, "BENCH_CHART"), filepath.Join(b.TempDir(), "values.yaml")
	must(b, os.WriteFile(values, []byte("{}\n"), 0o600))
	race(b, "berth/helm", []string{"../../bin/berth", "check", folder, "-f", values}, []string{"helm", "template", folder, "-f", values})
}

// BenchmarkRealEditor times the language server from a change of values.yaml to its findings.
func BenchmarkRealEditor(b *testing.B) {
	folder := given(b, "BENCH_CHART")
	values, err := os.ReadFile(filepath.Join(folder, "values.yaml"))
	must(b, err)
	server := exec.CommandContext(b.Context(), "../../bin/berth", "lsp")
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	must(b, errors.Join(inputErr, outputErr, server.Start()))
	published := make(chan string, 100)
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{output, input}, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(b.Context(), stream, jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		published <- string(*request.Params)
		return struct{}{}, nil
	}))
	defer conn.Close()
	must(b, conn.Call(b.Context(), protocol.MethodInitialize, protocol.InitializeParams{RootURI: new("file://" + folder)}, nil))
	document := protocol.TextDocumentItem{URI: "file://" + filepath.Join(folder, "values.yaml"), Text: string(values)}
	must(b, conn.Notify(b.Context(), protocol.MethodTextDocumentDidOpen, protocol.DidOpenTextDocumentParams{TextDocument: document}))
	<-published

	var times [2]time.Duration
	for i := int32(1); b.Loop(); i++ {
		version := strconv.Itoa(int(i))
		change := protocol.DidChangeTextDocumentParams{ContentChanges: []any{protocol.TextDocumentContentChangeEventWhole{Text: document.Text + "\nchanged: " + version}}}
		change.TextDocument.URI, change.TextDocument.Version = document.URI, i
		start := time.Now()
		must(b, conn.Notify(b.Context(), protocol.MethodTextDocumentDidChange, change))
		for answer := ""; !strings.Contains(answer, `"version":`+version); {
			select {
			case answer = <-published:
			case <-time.After(time.Minute):
				b.Fatal("the server has not answered for version " + version)
			}
		}
		times[0], start = times[0]+time.Since(start), time.Now()
		must(b, exec.CommandContext(b.Context(), "helm", "template", folder).Run())
		times[1] += time.Since(start)
	}
	b.ReportMetric(times[0].Seconds()/float64(b.N), "berth-s")
	b.ReportMetric(times[0].Seconds()/times[1].Seconds(), "berth/helm")
}

// BenchmarkRealRepository wants a checkout in which one file differs from HEAD.
func BenchmarkRealRepository(b *testing.B) {
	folder := given(b, "BENCH_REPOSITORY")
	whole := []string{"../../bin/berth", "check", folder}
	b.Run("base", func(b *testing.B) { race(b, "base/whole", append(whole[:3:3], "--base", "HEAD"), whole) })
	b.Run("earlier", func(b *testing.B) {
		race(b, "berth/earlier", whole, []string{given(b, "BENCH_EARLIER"), "check", folder})
	})
	b.Run("kustomize", func(b *testing.B) {
		// One build for each Kustomization of Flux in each cluster, as a script in CI would run them.
		const script = `../../bin/berth render "$1" --only-object Kustomization -o json | jq -r '.items[].spec.path // empty' >"$2/paths"`
		const each = `while read -r path; do kustomize build --load-restrictor LoadRestrictionsNone "$1/$path" |
			../../bin/kubeconform -strict -ignore-missing-schemas -schema-location "$2/{{.ResourceKind}}.json"; done <"$2/paths"; true`
		location := schemas(b)
		must(b, exec.CommandContext(b.Context(), "sh", "-c", script, "sh", folder, location).Run())
		race(b, "berth/script", whole, []string{"sh", "-c", each, "sh", folder, location})
	})
}
