package redact

import (
	"strings"
	"testing"
)

func TestMayHoldSecretGoesByTheKeysAboveALine(t *testing.T) {
	for text, want := range map[string]bool{
		"db:\n  pass: a: b": true,
		"db:\n  privateKey: |\n    one\n    two\n three":       true,
		"env:\n- name: DB_PASSWORD\n  value: a: b":             true,
		"spec:\n  values:\n    a: 1\n    b: 2\n    c: a: b":    true,
		"db:\n  password: a\n  host: b\n  user: c\n   port: 1": false,
		"metadata:\n  name: a\n labels: {}":                    false,
	} {
		if got := MayHoldSecret(text+"\nnext: password", strings.Count(text, "\n")+1); got != want {
			t.Errorf("MayHoldSecret(%q) = %v", text, got)
		}
	}
}
