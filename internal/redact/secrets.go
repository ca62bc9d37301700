package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Secrets collects what one source holds.
type Secrets struct {
	values []secret
	names  []string
	// depth counts the files and encodings around the value that is being read.
	depth int
}

// A secret is one text to hide.
type secret struct {
	text string
	rank rank
	// isFragment marks a line or a word of a longer secret, which is not looked for in base64.
	isFragment bool
}

// A rank says how surely a match is the secret, and so where it is hidden.
type rank int

const (
	// ordinary is a word, or the name of a user or a host. It is hidden only where it stands alone in a text.
	ordinary rank = iota
	// opaque is any other value. It is hidden in labels too, but not in the name of an object.
	opaque
	// password is a value under a password's name. It is hidden everywhere.
	password
)

const (
	// shortestSecret is the length below which a mask would tell more than it hides.
	shortestSecret = 4
	// longestWord is the length up to which a password of letters may well be a word.
	longestWord = 10
)

// AddValue adds what a Secret holds under a key, with all parts of it.
func (s *Secrets) AddValue(key, value string) {
	value = strings.TrimSpace(value)
	if len(value) < shortestSecret || isPlaceholder(value) && !strings.HasPrefix(value, "{{") {
		return
	}
	isPassword := holdsPassword(key, value)
	isWord := plainWord.MatchString(value)
	switch {
	case isWord && (slices.Contains(commonWords, strings.ToLower(value)) || !isPassword && optionKey.MatchString(key)):
	case !isPassword && smallNumber.MatchString(value):
	case isWord && (!isPassword || len(value) <= longestWord), !isPassword && describes(key, value):
		s.values = append(s.values, secret{text: value, rank: ordinary})
	case isPassword:
		s.values = append(s.values, secret{text: value, rank: password})
		s.addParts(value, password)
	default:
		s.values = append(s.values, secret{text: value, rank: opaque})
		s.addParts(value, opaque)
	}
}

// describes reports whether a value is the name of a user, a host, a file or the like.
func describes(key, value string) bool {
	return filePath.MatchString(value) ||
		lowerCaseName.MatchString(value) && (descriptiveKey.MatchString(key) || optionKey.MatchString(key))
}

// AddValues adds each scalar of unstructured content as a value of a Secret.
func (s *Secrets) AddValues(content any) { eachScalar("", content, s.AddValue) }

// AddParts adds the scalars of unstructured content that goes into a Secret, but for words, names and numbers.
func (s *Secrets) AddParts(key string, content any) { eachScalar(key, content, s.addPart) }

// AddPasswords adds the scalars of unstructured content that have a password's name, and the credentials in URLs and flags.
func (s *Secrets) AddPasswords(content any) {
	eachScalar("", content, func(key, value string) {
		switch {
		case holdsPassword(key, value):
			s.AddValue(key, value)
		case strings.ContainsAny(value, "=@") && !strings.Contains(value, "\n"):
			s.addCredentials(value)
		case strings.Contains(value, "kind: Secret"):
			s.addWrittenSecrets(value)
		default:
			s.addSpans(value, findClientPasswords(value))
		}
	})
}

// addWrittenSecrets adds the Secrets among manifests that are held as text, as in a ConfigMap or a chart's extra objects.
func (s *Secrets) addWrittenSecrets(text string) {
	for document := range strings.SplitSeq(text, "\n---") {
		var fields map[string]any
		if yaml.Unmarshal([]byte(document), &fields) == nil && fields["kind"] == kube.Secret.Kind {
			s.addSecret(map[string]any{"data": fields["data"], "stringData": fields["stringData"]})
		}
	}
}

func (s *Secrets) addCredentials(text string) { s.addSpans(text, findCredentials(text)) }

func (s *Secrets) addSpans(text string, passwords []span) {
	for _, found := range passwords {
		s.AddValue("password", text[found.start:found.end])
	}
}

// eachScalar visits the strings and numbers of unstructured content, each with the key that says what it is.
func eachScalar(key string, content any, visit func(key, value string)) {
	switch content := content.(type) {
	case map[string]any:
		for key, value := range content {
			eachScalar(meaningOf(key, content), value, visit)
		}
	case []any:
		for i, item := range content {
			eachScalar(meaningOfItem(key, content, i), item, visit)
		}
	case string:
		visit(key, content)
	case int64:
		visit(key, strconv.FormatInt(content, 10))
	case float64:
		// A template prints a large number with an exponent.
		visit(key, strconv.FormatFloat(content, 'f', -1, 64))
		visit(key, fmt.Sprint(content))
	}
}

// meaningOf returns the name for the value of a pair such as {name: A, value: b}, the client that
// a container's args are for, and any other key as it is.
func meaningOf(key string, fields map[string]any) string {
	switch key {
	case "value":
		name, _ := fields["name"].(string)
		return cmp.Or(name, key)
	case "args":
		command, _ := fields["command"].([]any)
		return cmp.Or(clientIn(command), key)
	}
	return key
}

// meaningOfItem returns the flag before an item of a list, or else the key of the list.
func meaningOfItem(key string, items []any, i int) string {
	if isClientPassword(key, items, i) {
		return "--password"
	}
	if i == 0 {
		return key
	}
	flag, _ := items[i-1].(string)
	item, _ := items[i].(string)
	if strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") && !strings.HasPrefix(item, "--") {
		return flag
	}
	return key
}

func (s *Secrets) addNames(names ...string) {
	for _, name := range names {
		// What no API server would take as a name may be a secret in the wrong place.
		if len(name) >= shortestSecret && lowerCaseName.MatchString(name) {
			s.names = append(s.names, name)
		}
	}
}

func (s *Secrets) addObject(object *manifest.Object) {
	s.addNames(object.GetNamespace(), object.GetName())
	switch {
	case isSecret(object):
		s.addSecret(object.Object)
	case object.GetKind() != kube.CRD.Kind:
		s.AddPasswords(object.Object)
	}
}

// isSecret is true also of one whose kind is misspelt.
func isSecret(object *manifest.Object) bool {
	kind := object.GetKind()
	isMisspelt := object.GetAPIVersion() == "v1" && strings.HasPrefix(strings.ToLower(kind), "sec")
	return kind == kube.Secret.Kind || isMisspelt || object.Object["stringData"] != nil
}

// fieldsWithoutValues are those of a Secret that are public. Any other may be a misspelt "data".
var fieldsWithoutValues = []string{"apiVersion", "kind", "metadata", "type", "immutable", "sops"}

func (s *Secrets) addSecret(fields map[string]any) {
	secretType, _ := fields["type"].(string)
	if slices.Contains(kube.RecordTypes, secretType) {
		return
	}
	for field, entries := range fields {
		if slices.Contains(fieldsWithoutValues, field) {
			continue
		}
		eachScalar("", entries, func(key, value string) {
			decoded, err := base64.StdEncoding.DecodeString(value)
			if field == "data" && err == nil {
				value = string(decoded)
			}
			s.addNames(key)
			s.AddValue(key, value)
		})
	}
	// kubectl keeps the values that it has last applied, which may be older ones.
	annotation, _ := manifest.Field("metadata", "annotations", corev1.LastAppliedConfigAnnotation).In(fields)
	text, _ := annotation.(string)
	var applied map[string]any
	if json.Unmarshal([]byte(text), &applied) == nil {
		s.addSecret(applied)
	}
}
