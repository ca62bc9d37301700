package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A frame is one position in an error of Helm's engine.
type frame struct {
	template string
	// column counts bytes from 0, and is -1 where the error has none.
	line, column int
}

var framePattern = regexp.MustCompile(`(?:^|[\n(]|template: |started at )([^\n():"]+/templates/[^\n:"]+):(\d+)(?::(\d+))?`)

// framesOf returns the outermost first.
func framesOf(text string, templates map[string]*common.File) []frame {
	var frames []frame
	for _, match := range framePattern.FindAllStringSubmatch(text, -1) {
		next := frame{template: match[1], column: -1}
		next.line, _ = strconv.Atoi(match[2])
		if match[3] != "" {
			next.column, _ = strconv.Atoi(match[3])
		}
		if templates[next.template] != nil && !slices.Contains(frames, next) {
			frames = append(frames, next)
		}
	}
	return frames
}

var (
	ownMessage   = regexp.MustCompile(`(?s)^(execution|parse) error at \([^)]*\): (.*)`)
	nilPointer   = regexp.MustCompile(`at <([^>]*)>:\s+nil pointer evaluating [^\n]*\.(\w+)$`)
	outOfScope   = regexp.MustCompile(`can't evaluate field (` + strings.Join(builtInObjects, "|") + `) in`)
	valueMention = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
	// tplText is the text that tpl was given, which may be a secret.
	tplText = regexp.MustCompile(`(execution for|cannot parse template) "(?:[^"\\]|\\.)*"`)
)

func (r *release) explainFailure(failed failure) finding.Finding {
	text := tplText.ReplaceAllString(strings.TrimSpace(failed.Text), "$1 a value")
	frames := framesOf(text, r.templates())
	at := manifest.Location{File: r.path}
	if len(frames) > 0 {
		at = r.locateFrame(frames[len(frames)-1])
	}
	if found, isFound := r.atMalformedValue(text); isFound {
		return found.WithRelated(at, "tpl is called here")
	}
	found := r.withLostDefault(inPlainWords(text, at), text).InFile(at)
	found.HoldsForAnyValues = strings.HasPrefix(text, "parse error")
	if len(frames) > 1 {
		found = found.WithRelated(r.locateFrame(frames[0]), "that template is included from here")
	}
	if strings.HasPrefix(text, "execution error") && len(frames) > 0 {
		if doubt := r.doubtAbout(failed, frames[0]); doubt != "" {
			found = found.Doubted("%s", doubt)
		}
	}
	if failed.RestsOnGuess {
		found = found.Doubted("this depends on what Berth has guessed; add %s", r.options.guessedFlags())
	}
	const longestEvidence = 1000 // an include that calls itself has a thousand frames
	if len(text) > longestEvidence {
		text = "…" + strings.ToValidUTF8(text[len(text)-longestEvidence:], "")
	}
	return found.WithEvidence(finding.FromHelm, text)
}

func inPlainWords(text string, at manifest.Location) finding.Finding {
	if match := nilPointer.FindStringSubmatch(text); match != nil {
		parent, _, _ := strings.Cut(match[1], "."+match[2])
		if slices.Contains(builtInObjects, strings.TrimPrefix(parent, ".")) {
			return rule.TemplateFails.New("the template reads %s where the dot is not the top object", match[1]).
				WithFix("inside a with or a range, write $%s; in a named template, pass it the top object", match[1])
		}
		return rule.TemplateFails.New("the template reads %s, and %s is not set", match[1], parent).
			WithFix(`set that value, correct its name, or guard the line with "with"`)
	}
	match := ownMessage.FindStringSubmatch(text)
	switch {
	case match == nil:
		problem := strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
		found := rule.TemplateFails.New("the template fails: %s", problem)
		if match := outOfScope.FindStringSubmatch(problem); match != nil {
			return found.WithFix("the dot is not the top object here: inside a with or a range, write $.%s", match[1])
		}
		// A lookup that is refused is no fault of the chart.
		if refused, isForbidden := rule.InstallerForbidden(problem); isForbidden {
			return found.WithFix("%s", refused.Advice())
		}
		return found.WithFix("correct the template, or the value that it reads")
	case match[1] == "parse":
		return rule.TemplateFails.New("the template has a syntax error: %s", match[2]).WithFix("correct the syntax: each {{ needs its }}, and each if, with and range its end")
	}
	found := rule.TemplateFails.New("the chart stops itself: %s", strings.Join(strings.Fields(match[2]), " "))
	found.AsksForValues = true
	if value := valueMention.FindStringSubmatch(at.Text); value != nil && strings.Contains(at.Text, "required") {
		return found.WithFix("set the value %s; for a subchart, set it under the subchart's name", value[1][1:])
	}
	return found.WithFix("change the values as the chart asks")
}

func (r *release) locateFrame(f frame) manifest.Location {
	file := r.files[r.templates()[f.template]]()
	at := file.At(f.line, 0, 0)
	if f.column < 0 || f.column > len(at.Text) {
		return at
	}
	// The engine may point into the middle of .Values.a.b.
	start := strings.LastIndexAny(at.Text[:f.column], " ({") + 1
	word, _, _ := strings.Cut(at.Text[start:], " ")
	return file.At(f.line, utf8.RuneCountInString(at.Text[:start])+1, utf8.RuneCountInString(strings.TrimRight(word, ")}")))
}

// doubtAbout says why a chart that stops itself here might not do so on a cluster.
func (r *release) doubtAbout(failed failure, f frame) string {
	const guardLines = 4
	file := r.files[r.templates()[f.template]]()
	for line := f.line - guardLines; line <= f.line; line++ {
		if strings.Contains(file.At(line, 0, 0).Text, "APIVersions") {
			return "the chart asks which APIs the cluster serves: name them with --api-versions"
		}
	}
	if failed.AfterLookup && (r.options.IsUpgrade || strings.Contains(file.Text, "lookup")) {
		return "the chart looks up objects on the cluster, and found none here"
	}
	return ""
}
