package paste

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/plain"
)

var (
	yamlStart = regexp.MustCompile(`^(?:- )?(?:apiVersion: \S+|kind: [A-Z]\w+|(?:metadata|spec|containers|initContainers|livenessProbe|readinessProbe|items|containerStatuses|initContainerStatuses):)$`)
	yamlKey   = regexp.MustCompile(`^(?:- |-$|#|[a-z][\w.-]*:(?: |$))`)
	// ellipsis is how people say that they have left something out.
	ellipsis    = regexp.MustCompile(`(?i)^(?:- |# ?)?[\[(<]?(?:\.{3,}|…|\W*(?:snip|truncated|omitted|redacted)\b).{0,40}$`)
	lastApplied = regexp.MustCompile(`^(?:kubectl.kubernetes.io/last-applied-configuration[:=] *'?)?(\{"apiVersion":.*\})'?$`)
)

// readManifest reads one document of YAML or JSON.
func (s *scanner) readManifest() bool {
	line := s.peek(s.next)
	switch {
	case line == "{" && (strings.HasPrefix(s.peek(s.next+1), `"apiVersion"`) || strings.HasPrefix(s.peek(s.next+1), `"kind"`)):
		start, end := s.next, s.next+1
		for end < len(s.lines) && !isFence(s.peek(end)) && s.lines[end-1] != s.lines[start][:len(s.lines[start])-1]+"}" {
			end++
		}
		s.next = end
		s.addDocument(start, end)
	case strings.HasPrefix(line, `{"apiVersion":`), strings.HasPrefix(line, `{"kind":`):
		s.next++
		s.addDocument(s.next-1, s.next)
	case yamlStart.MatchString(line):
		start := s.next
		s.next = s.endOfYAML(start)
		s.addDocument(start, s.next)
	default:
		return false
	}
	return true
}

func (s *scanner) endOfYAML(start int) int {
	base, end := indentOf(s.lines[start]), start+1
	isItem := strings.HasPrefix(s.peek(start), "- ")
	hasVersion := strings.Contains(s.peek(start), "apiVersion:")
	for line := start + 1; line < len(s.lines); line++ {
		text, indent := s.peek(line), indentOf(s.lines[line])
		switch isVersion := strings.HasPrefix(text, "apiVersion:"); {
		case text == "":
		case indent > base && !isFence(text), ellipsis.MatchString(text), lastApplied.MatchString(text):
			end = line + 1
		case indent < base, isItem, isVersion && hasVersion, !yamlKey.MatchString(text), s.endsBlock(line):
			return end
		default:
			end, hasVersion = line+1, hasVersion || isVersion
		}
	}
	return end
}

// mostRepairs bounds how often a broken document is read again without its end.
const mostRepairs = 3

func (s *scanner) addDocument(start, end int) {
	lines, isCut := s.dedent(start, end)
	isFlat := slices.Contains(lines, "metadata:") && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "name: ") })
	for repairs := 0; repairs <= mostRepairs && len(lines) > 0 && !isFlat; repairs++ {
		file := &manifest.File{Name: s.file.Name, Text: strings.Join(lines, "\n")}
		file.Trace = func(at manifest.Location, _ manifest.Path) manifest.Place { return s.shift(at, start) }
		document := file.Documents()[0]
		content, err := document.Decode()
		if err == nil {
			s.addContent(start, document, content, isCut || repairs > 0)
			return
		}
		broken := len(lines)
		if syntax, isSyntax := errors.AsType[*manifest.SyntaxError](err); isSyntax && syntax.At.Line > 0 {
			broken = min(broken, syntax.At.Line)
		}
		lines = lines[:broken-1]
	}
	// Where the indentation is lost, what kubectl has kept on one line still gives the object.
	for line := start; line < end && end-start > 1; line++ {
		s.addLastApplied(line)
	}
}

func (s *scanner) addLastApplied(line int) {
	if match := lastApplied.FindStringSubmatch(s.peek(line)); match != nil {
		file := &manifest.File{Name: s.file.Name, Text: match[1]}
		file.Trace = func(manifest.Location, manifest.Path) manifest.Place { return manifest.Place{Location: s.at(line)} }
		for _, object := range plain.Read(file.Documents()).Objects {
			s.addObject(line, object, asWritten)
		}
	}
}

// dedent returns lines of YAML as they would stand in a file, with a blank one for each ellipsis.
func (s *scanner) dedent(start, end int) (lines []string, isCut bool) {
	margin := len(s.lines[start]) - len(strings.TrimLeft(s.lines[start], " \t"))
	if strings.HasPrefix(s.peek(start), "- ") {
		margin += len("- ")
	}
	for _, line := range s.lines[start:end] {
		line = line[min(margin, len(line)):]
		if trimmed := strings.TrimSpace(line); len(trimmed) < 60 && strings.ContainsAny(trimmed, ".…[(<") && ellipsis.MatchString(trimmed) {
			line, isCut = "", true
		} else if key, isLeftOut := strings.CutSuffix(line, ": ..."); isLeftOut {
			line, isCut = key+":", true
		}
		lines = append(lines, line)
	}
	return lines, isCut
}

// shift moves a location in a document to the line of the paste that it was made from.
func (s *scanner) shift(at manifest.Location, start int) manifest.Place {
	if at.Line == 0 {
		return manifest.Place{Location: s.at(start)}
	}
	shifted := s.file.At(start+at.Line, 0, 0)
	if before, isKept := strings.CutSuffix(strings.TrimRight(shifted.Text, " \t"), at.Text); isKept {
		shifted.Column, shifted.Width = at.Column+utf8.RuneCountInString(before), at.Width
	}
	return manifest.Place{Location: shifted}
}

func (s *scanner) addContent(start int, document *manifest.Document, content manifest.Content, isCut bool) {
	fields, isMap := content.Value.(map[string]any)
	kind, _ := fields["kind"].(string)
	switch {
	case !isMap, strings.Contains(document.Text, "{{") && !strings.Contains(document.Text, "uid"):
	case strings.HasSuffix(kind, "List") && fields["items"] != nil:
		s.command.isDump = s.command.isDump || kind != "List"
		for _, object := range plain.ReadContent(document, content).Objects {
			s.addManifest(start, object, isCut)
			if kind != "List" {
				s.add(start, piece{listed: kube.Key(object.GroupKind(), object.GetNamespace(), "")})
			}
		}
	case kind != "":
		object := &manifest.Object{Unstructured: unstructured.Unstructured{Object: fields}, Origin: document.Below(nil)}
		if object.GetAPIVersion() == "" {
			object.SetGroupVersionKind(KindNamed(kind).WithVersion("v1"))
			object.SetKind(kind)
			isCut = true
		}
		s.addManifest(start, object, isCut)
	default:
		s.addFragment(start, document, fields)
	}
}

func (s *scanner) addManifest(line int, object *manifest.Object, isCut bool) {
	f := asWritten
	if status := object.Block(manifest.Field("status")); object.GetUID() != "" || object.GetResourceVersion() != "" || status["conditions"] != nil || status["phase"] != nil {
		f = asStored
	}
	if isCut || object.GetName() == "" && object.GetGenerateName() == "" {
		f, object.Detail = asFragment, manifest.Sketched
	}
	// What was left out of a workload may be all that lies between its head and the spec of its pods.
	if spec := manifest.Field("spec"); f == asFragment && kube.IsWorkload(object.GroupKind()) && object.Has(spec.Child("containers")) {
		template, content := kube.TemplateIn(object), map[string]any{"spec": object.Block(spec)}
		for _, step := range slices.Backward(template) {
			content = map[string]any{step.Key: content}
		}
		object.Object["spec"] = content["spec"]
		object.Origin = nested{template, object.Origin}
	}
	s.addObject(line, object, f)
}

// addFragment finds the place of a part of a pod or of a workload.
func (s *scanner) addFragment(line int, document *manifest.Document, fields map[string]any) {
	object, at := manifest.Sketch(kube.Key(kube.Pod, "", "")), manifest.Path(nil)
	spec, _ := fields["spec"].(map[string]any)
	switch {
	case spec["template"] != nil:
		object = manifest.Sketch(kube.Key(kube.Deployment, "", ""))
		fallthrough
	case spec["containers"] != nil:
		object.Object["spec"], object.Object["metadata"] = spec, fields["metadata"]
	case fields["containers"] != nil, fields["initContainers"] != nil:
		object.Object["spec"], at = fields, manifest.Field("spec")
	case fields["containerStatuses"] != nil, fields["initContainerStatuses"] != nil:
		object.Object["status"], at = withStates(fields), manifest.Field("status")
	case fields["livenessProbe"] != nil, fields["readinessProbe"] != nil:
		object.Object["spec"], at = map[string]any{"containers": []any{fields}}, manifest.Field("spec", "containers").Index(0)
	default:
		return
	}
	object.Origin = nested{at, document.Below(nil)}
	s.addObject(line, object, asFragment)
}

// withStates completes the status of a pod that was copied without its phase, or with only the last state of a container.
func withStates(status map[string]any) map[string]any {
	status = runtime.DeepCopyJSON(status)
	if status["phase"] == nil {
		status["phase"] = string(corev1.PodRunning)
	}
	containers, _ := status["containerStatuses"].([]any)
	for _, container := range containers {
		if fields, isMap := container.(map[string]any); isMap && fields["state"] == nil && fields["lastState"] != nil {
			fields["state"] = fields["lastState"]
		}
	}
	return status
}

// A nested is the origin of an object of which only the part at one field was written.
type nested struct {
	at    manifest.Path
	inner manifest.Origin
}

func (n nested) Locate(field manifest.Path, part manifest.Part) manifest.Place {
	if !field.HasPrefix(n.at) {
		return n.inner.Locate(nil, part)
	}
	return n.inner.Locate(field[len(n.at):], part)
}
