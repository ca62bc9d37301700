package lsp

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"strconv"

	"github.com/sourcegraph/jsonrpc2"
)

// A codec passes over a message that it cannot read, where that of the library would end the connection.
type codec struct{ jsonrpc2.VSCodeObjectCodec }

// contentLength may follow the rest of a message whose own length was wrong.
var contentLength = regexp.MustCompile(`(?i)Content-Length: *(\d{1,9})\s*$`)

// ReadObject implements jsonrpc2.ObjectCodec.
func (codec) ReadObject(stream *bufio.Reader, message any) error {
	for length := int64(0); ; {
		line, err := stream.ReadString('\n')
		if err != nil {
			return err
		}
		if match := contentLength.FindStringSubmatch(line); match != nil {
			length, _ = strconv.ParseInt(match[1], 10, 64) // the pattern has seen to that
		} else if line == "\r\n" && length > 0 {
			body, err := io.ReadAll(io.LimitReader(stream, length))
			if length = 0; err != nil || json.Unmarshal(body, message) == nil {
				return err
			}
		}
	}
}
