// Package plain reads objects from YAML and JSON text, whether a user or a
// template wrote it, and explains the text that holds none.
package plain

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Result is what some documents hold.
type Result struct {
	Objects  []*manifest.Object
	Findings []finding.Finding
	// Incomplete means that a document could not be read, so there may be more objects.
	Incomplete bool
	// LackDefaults are the templates that read a value whose default is in a dependency that is not at hand.
	LackDefaults []string
	// unreadSecrets are the texts of those that may be Secrets.
	unreadSecrets []string
}

// Add appends another result.
func (r *Result) Add(other Result) {
	r.Objects = append(r.Objects, other.Objects...)
	r.Findings = append(r.Findings, other.Findings...)
	r.LackDefaults = append(r.LackDefaults, other.LackDefaults...)
	r.unreadSecrets = append(r.unreadSecrets, other.unreadSecrets...)
	r.Incomplete = r.Incomplete || other.Incomplete
}

// RestsOnAbsentDefault reports whether a finding faults what such a template has computed.
func (r *Result) RestsOnAbsentDefault(found finding.Finding) bool {
	isThere := func(related manifest.Related) bool { return slices.Contains(r.LackDefaults, related.Location.File) }
	key := found.Field[strings.LastIndexByte(found.Field, '.')+1:]
	isWritten := strings.Contains(found.Location.Text, key+":") && !strings.Contains(found.Location.Text, "{{")
	return found.Field != "" && !isWritten &&
		(slices.Contains(r.LackDefaults, found.Location.File) || slices.ContainsFunc(found.Related, isThere))
}

// ReadFile reads a file that is meant to hold manifests. If it is some other
// kind of file, one finding says which.
func ReadFile(file *manifest.File) Result {
	if what, isOther := Describe(file); isOther {
		return Result{Findings: []finding.Finding{notAManifest(file, what)}}
	}
	var result Result
	for _, read := range ReadEach(file.Documents()) {
		result.Add(read)
	}
	return result
}

// Read reads documents that are each meant to be a manifest, or empty.
// A broken one does not hide the others.
func Read(documents []*manifest.Document) Result {
	var result Result
	for _, document := range documents {
		result.Add(readDocument(document, &manifest.Decoder{}))
	}
	return result
}

var readFiles = memo.Recent[[2]string, Result]{Capacity: 32 << 20}

// ReadOnce is Read for a large file that several installs have. They share its objects, so none may change them.
func ReadOnce(file *manifest.File) Result {
	return readFiles.Get([2]string{file.Name, file.Text}, len(file.Text), func() Result {
		var result Result
		for _, read := range parallel.Map(file.Documents(), func(d *manifest.Document) Result { return readDocument(d, &manifest.Decoder{}) }) {
			result.Add(read)
		}
		return result
	})
}

// batch is how many documents one core reads in a row.
const batch = 256

var decoders = sync.Pool{New: func() any { return manifest.NewDecoder() }}

// ReadEach returns what each document holds. It is for many objects that stay as they are, since they may share maps.
func ReadEach(documents []*manifest.Document) []Result {
	return slices.Concat(parallel.Map(slices.Collect(slices.Chunk(documents, batch)), func(some []*manifest.Document) []Result {
		decoder, _ := decoders.Get().(*manifest.Decoder)
		defer decoders.Put(decoder)
		results := make([]Result, len(some))
		for i, document := range some {
			results[i] = readDocument(document, decoder)
		}
		return results
	})...)
}

func readDocument(document *manifest.Document, decoder *manifest.Decoder) Result {
	var result Result
	content, err := document.DecodeWith(decoder)
	if syntax, isBroken := errors.AsType[*manifest.SyntaxError](err); isBroken {
		result = Result{Findings: []finding.Finding{Explain(document, syntax)}, Incomplete: true}
	} else {
		result = ReadContent(document, content)
	}
	if result.Incomplete && MayBeSecret(document.Text) {
		result.unreadSecrets = []string{document.Text}
	}
	return result
}

// ReadContent reads a document that is decoded already.
func ReadContent(document *manifest.Document, content manifest.Content) Result {
	if content.Value == nil {
		return Result{}
	}
	result := readValue(document, nil, content.Value)
	if found, isFound := lostSeparator(document, content); isFound {
		result.Findings = append(result.Findings, found)
		return result
	}
	for _, duplicate := range content.Duplicates {
		result.Findings = append(result.Findings, duplicateField(document, duplicate, result.Objects))
	}
	return result
}

// readValue reads the object or list at one field of a document.
func readValue(document *manifest.Document, at manifest.Path, value any) Result {
	fields, _ := value.(map[string]any)
	object := &manifest.Object{Unstructured: unstructured.Unstructured{Object: fields}, Origin: document.Below(at)}
	if object.GetAPIVersion() == "" || object.GetKind() == "" {
		return Result{Findings: []finding.Finding{missingType(document, at, value)}, Incomplete: true}
	}
	itemKind, isList := strings.CutSuffix(object.GetKind(), "List")
	items, hasItems := fields["items"]
	// A custom kind may end in "List" too, such as an AccessList. It has a name and no items.
	if !isList || !hasItems && object.GetName() != "" {
		return Result{Objects: []*manifest.Object{object}}
	}
	list, isSequence := items.([]any)
	if items != nil && !isSequence {
		return Result{Findings: []finding.Finding{itemsAreNoList(object)}, Incomplete: true}
	}
	var result Result
	for i, item := range list {
		// The API server leaves the type out of the items of a typed list.
		if fields, isMap := item.(map[string]any); isMap && fields["kind"] == nil && fields["apiVersion"] == nil && itemKind != "" {
			fields["apiVersion"], fields["kind"] = object.GetAPIVersion(), itemKind
		}
		result.Add(readValue(document, at.Child("items").Index(i), item))
	}
	return result
}

// place traces a location in a document that may not hold an object, and so cannot hide its own secrets.
func place(document *manifest.Document, at manifest.Location, field manifest.Path) manifest.Place {
	traced := document.File.Place(at, field)
	if mayBeSecret.MatchString(document.Text) {
		return traced.Concealed()
	}
	return traced
}

// MayBeSecret reports whether text that could not be read as an object may hold a Secret.
func MayBeSecret(text string) bool { return mayBeSecret.MatchString(text) }
