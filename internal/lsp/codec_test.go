package lsp

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func TestABrokenMessageIsPassedOver(t *testing.T) {
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	stream := frame(`{"method": `) + "noise\r\n\r\n" + "Content-Length: 2\r\n\r\n{\"method\": \"cut\"}" + frame(`{"method": "sound"}`)
	var message struct{ Method string }
	if err := (codec{}).ReadObject(bufio.NewReader(strings.NewReader(stream)), &message); err != nil || message.Method != "sound" {
		t.Errorf("got %q, %v", message.Method, err)
	}
}
