package helm

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"text/template"
)

// Randomness is what the template functions return that give Helm another result at each call.
type Randomness int

// The kinds of randomness.
const (
	// Steady values look random, and are the same at each run.
	Steady Randomness = iota
	// Constant values do not even depend on the calls before them, so two versions of a chart agree in them.
	Constant
	// Real values are Helm's own, and may be installed.
	Real
)

type randomnessKey struct{}

// WithRandomness returns a context for the renders of all charts, whoever asks for them: kustomize, helmfile or Flux.
func WithRandomness(ctx context.Context, randomness Randomness) context.Context {
	return context.WithValue(ctx, randomnessKey{}, randomness)
}

func randomnessIn(ctx context.Context) Randomness {
	randomness, _ := ctx.Value(randomnessKey{}).(Randomness)
	return randomness
}

// functions returns those that take the place of Helm's in one render.
func (r Randomness) functions() template.FuncMap {
	if r == Real {
		return template.FuncMap{}
	}
	functions := steadyFunctions()
	if r == Constant {
		maps.Copy(functions, constantFunctions)
		delete(functions, "buildCustomCert") // its result is the user's certificate
	}
	return functions
}

var constantFunctions = template.FuncMap{
	"randAlpha":    repeated("x"),
	"randAlphaNum": repeated("x"),
	"randAscii":    repeated("x"),
	"randNumeric":  repeated("1"),
	"randBytes":    func(length int) string { return base64.StdEncoding.EncodeToString([]byte(repeated("x")(length))) },
	"randInt":      func(low, _ int) int { return low },
	"uuidv4":       func() string { return "a0000000-0000-4000-8000-000000000000" },
	"bcrypt":       unsalted,
	"htpasswd":     func(user, password string) string { return user + ":" + unsalted(password) },
	"encryptAES":   func(key, text string) string { return unsalted(key + text) },
}

func repeated(character string) func(int) string {
	return func(length int) string { return strings.Repeat(character, max(length, 0)) }
}

// unsalted has the form of a hash. It changes with a password, and holds too little of it to test a guess.
func unsalted(password string) string {
	return fmt.Sprintf("$2a$10$%.2x%s", sha256.Sum256([]byte(password)), repeated("x")(49))
}
