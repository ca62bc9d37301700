//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// helmProgram returns the program that a variable names.
func helmProgram(t *testing.T, variable string) string {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		t.Skip(variable + " is not set")
	}
	return program
}

func TestWorksWithHelm(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"E2E_HELM3", "E2E_HELM4"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			runScripts(t, "helm", filepath.Dir(helmProgram(t, variable)))
		})
	}
}
