package message

import (
	"iter"
	"regexp"
	"strings"
)

// An ErrorType is the API server's word for what is wrong with a field, as in k8s.io/apimachinery/pkg/util/validation/field.
type ErrorType string

// The types that decide what to do about an error.
const (
	Required         ErrorType = "Required value"
	Unsupported      ErrorType = "Unsupported value"
	TooLong          ErrorType = "Too long"
	NotFoundInObject ErrorType = "Not found"
)

// A FieldError is one error of the API server's validation.
type FieldError struct {
	Field string
	Type  ErrorType
	// Value is the value that was refused, as it was printed. It is empty unless that is a short scalar.
	Value string
	// Detail says what the value must be like.
	Detail string
}

// An InvalidObject is an object that the API server's validation has refused.
type InvalidObject struct {
	Kind, Name string
	Errors     []FieldError
}

var (
	invalidObject = regexp.MustCompile(`([A-Z]\w+)(?:\.[a-z0-9.-]+)? "([^"]*)" is invalid:?`)
	fieldError    = regexp.MustCompile(`(?:^|[\s\[*])((?:[a-zA-Z<][\w>-]*)(?:\.[\w-]+|\[[^\]\s]*\])*): ` +
		`(Required value|Invalid value|Unsupported value|Forbidden|Too long|Too many|Duplicate value|Not found)`)
	shortValue = regexp.MustCompile(`^: ("[^"]{0,60}"|-?[\d.]+|null|true|false)(?::|,|\]|$)`)
	anyValue   = regexp.MustCompile(`^: (?:"(?:[^"\\]|\\.)*"|.*[})\]]|[^\s:]+): `)
)

// InvalidObjects takes apart a message of the kind Invalid. An installer may have put several into one text.
func InvalidObjects(text string) []InvalidObject {
	text = prepare(text)
	var objects []InvalidObject
	for match, rest := range sections(invalidObject, text) {
		if errors := fieldErrors(rest); len(errors) > 0 {
			objects = append(objects, InvalidObject{Kind: match[1], Name: match[2], Errors: errors})
		}
	}
	return objects
}

func fieldErrors(text string) []FieldError {
	var errors []FieldError
	for match, rest := range sections(fieldError, text) {
		found := FieldError{Field: match[1], Type: ErrorType(match[2])}
		rest, _, _ = strings.Cut(rest, "\n")
		rest, _, _ = strings.Cut(rest, " && cannot patch")
		if strings.HasSuffix(match[2], " value") && found.Type != Required || found.Type == NotFoundInObject {
			found.Value, rest = cutValue(rest)
		}
		rest, _, _ = strings.Cut(strings.TrimLeft(rest, ": "), " (e.g. ")
		found.Detail = strings.TrimRight(rest, `,]*" `)
		errors = append(errors, found)
	}
	return errors
}

// cutValue splits what follows the type of an error. The value may be a whole Go struct.
func cutValue(text string) (value, detail string) {
	if match := shortValue.FindStringSubmatch(text); match != nil {
		value = match[1]
	}
	if printed := anyValue.FindString(text); printed != "" {
		detail = text[len(printed):]
	} else if _, afterCut, isCut := strings.Cut(text, "... "); isCut {
		detail = afterCut // someone has shortened the value
	}
	return value, detail
}

// sections yields the groups of each match of an expression, and the text from there up to the next match.
func sections(heading *regexp.Regexp, text string) iter.Seq2[[]string, string] {
	return func(yield func([]string, string) bool) {
		matches := heading.FindAllStringSubmatchIndex(text, -1)
		for i, at := range matches {
			end := len(text)
			if i+1 < len(matches) {
				end = matches[i+1][0]
			}
			groups := make([]string, len(at)/2)
			for group := range groups {
				groups[group] = text[at[2*group]:at[2*group+1]]
			}
			if !yield(groups, text[at[1]:end]) {
				return
			}
		}
	}
}
