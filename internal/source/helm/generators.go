package helm

import (
	"fmt"
	"reflect"
	"slices"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// The template functions that give another result at each call.
var (
	textGenerators        = []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "uuidv4", "shuffle", "genPrivateKey"}
	certificateGenerators = []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey"}
	// saltedFunctions follow from their arguments as far as a program can tell, so their results are not worth keeping.
	saltedFunctions = []string{"bcrypt", "htpasswd", "encryptAES", "now"}
)

// A call is one use of a generator. A chart makes its calls in the same order at each render.
type call struct {
	function string
	// One of text and certificate is set.
	text        string
	certificate certificate
	// issuer and givenKey are the arguments of the functions that take a CA or a private key.
	issuer   certificate
	givenKey string
}

func (c call) isCertificate() bool { return c.certificate.Cert != "" }

// generators give the real generators to the renders of one chart.
type generators struct {
	sprig template.FuncMap
	// salted has the first result for each function and its arguments.
	salted map[string][]reflect.Value
}

func newGenerators() *generators {
	return &generators{sprig: sprig.TxtFuncMap(), salted: map[string][]reflect.Value{}}
}

// functions returns the template functions for one render, which note each call.
// A call whose position is in replay returns what is there.
func (g *generators) functions(replay map[int]call, calls *[]call) template.FuncMap {
	functions := template.FuncMap{}
	for _, name := range slices.Concat(textGenerators, certificateGenerators) {
		generate := reflect.ValueOf(g.sprig[name])
		functions[name] = reflect.MakeFunc(generate.Type(), func(arguments []reflect.Value) []reflect.Value {
			var results []reflect.Value
			if earlier, isReplayed := replay[len(*calls)]; isReplayed && earlier.function == name {
				results = earlier.results(generate.Type())
			} else {
				results = generate.Call(arguments)
			}
			*calls = append(*calls, callOf(name, arguments, results[0]))
			return results
		}).Interface()
	}
	for _, name := range saltedFunctions {
		derive := reflect.ValueOf(g.sprig[name])
		functions[name] = reflect.MakeFunc(derive.Type(), func(arguments []reflect.Value) []reflect.Value {
			key := fmt.Sprintf("%s %q", name, arguments)
			if g.salted[key] == nil {
				g.salted[key] = derive.Call(arguments)
			}
			return g.salted[key]
		}).Interface()
	}
	return functions
}

// Sprig does not export the type of its certificates, which has the same fields as ours.
var certificateType = reflect.TypeFor[certificate]()

func callOf(function string, arguments []reflect.Value, result reflect.Value) call {
	made := call{function: function}
	if result.Kind() == reflect.String {
		made.text = result.String()
	}
	if !result.CanConvert(certificateType) {
		return made
	}
	made.certificate, _ = reflect.TypeAssert[certificate](result.Convert(certificateType))
	// The first argument is the common name.
	for _, argument := range arguments[1:] {
		if argument.CanConvert(certificateType) {
			made.issuer, _ = reflect.TypeAssert[certificate](argument.Convert(certificateType))
		} else if argument.Kind() == reflect.String {
			made.givenKey = argument.String()
		}
	}
	return made
}

// results are those of a function that has made this call without an error.
func (c call) results(function reflect.Type) []reflect.Value {
	results := []reflect.Value{reflect.ValueOf(c.text)}
	if c.isCertificate() {
		results[0] = reflect.ValueOf(c.certificate).Convert(function.Out(0))
	}
	if function.NumOut() > 1 {
		results = append(results, reflect.Zero(function.Out(1)))
	}
	return results
}
