package message

import (
	"embed"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

//go:embed wordings/*.yaml
var files embed.FS

// A Speaker is who words a message. It is the name of a file of wordings.
type Speaker string

// The speakers.
const (
	APIServer   Speaker = "apiserver"
	Helm        Speaker = "helm"
	Templates   Speaker = "templates"
	Charts      Speaker = "charts"
	Kustomize   Speaker = "kustomize"
	Flux        Speaker = "flux"
	ArgoCD      Speaker = "argocd"
	Kubectl     Speaker = "kubectl"
	Controllers Speaker = "controllers"
	Scheduler   Speaker = "scheduler"
	Kubelet     Speaker = "kubelet"
	Runtime     Speaker = "runtime"
	Clouds      Speaker = "clouds"
	Databases   Speaker = "databases"
	Host        Speaker = "host"
	Programs    Speaker = "programs"
	// Families stands for any program whose wording is not known.
	Families Speaker = "families"
)

// IsInstaller reports whether the speaker renders or applies manifests.
func (s Speaker) IsInstaller() bool {
	return slices.Contains([]Speaker{Helm, Templates, Charts, Kustomize, Flux, ArgoCD, Kubectl}, s)
}

// speakers are in the order in which Parse tries them. A speaker comes before those that wrap its words,
// and before the broad wordings of programs. Within a file, a narrow wording comes before a broad one.
var speakers = []Speaker{
	APIServer, Templates, Charts, Helm, Kustomize, Flux, ArgoCD, Kubectl,
	Controllers, Scheduler, Kubelet, Clouds, Databases, Host, Runtime, Programs, Families,
}

// A wording is one row of a file: one way in which a speaker says something.
type wording struct {
	Kind Kind `yaml:"kind"`
	// IsPart marks words that mean something only within another message. Only Find looks for them.
	IsPart bool `yaml:"part"`
	// Pattern is a regular expression. Its groups are named after the details of a Message, and it may use the shorthands.
	Pattern string `yaml:"pattern"`
	// Implies has the details that the words do not spell out.
	Implies Message `yaml:"implies"`
	// Samples are texts with the details that they must give. CounterSample is a like text that must not match.
	Samples       []Message `yaml:"samples"`
	CounterSample string    `yaml:"counterSample"`

	expression *regexp.Regexp
	// literals are in lower case. Any text that matches has one of them, which spares most texts the expression.
	literals []string
}

const (
	filePath = `(?P<path>\.{0,2}/[^\s'"‘’:,;)]*)`
	quote    = "['\"‘’`]?"
)

var shorthands = strings.NewReplacer(
	"{path}", filePath,
	"{host}", `\[?(?P<host>[\w.-]+|::1)\]?`,
	"{port}", `(?P<port>\d+)`,
	"{quote}", quote,
	// A path, as programs write it before and after a message of the C library.
	"{before}", filePath+quote+`(?::| failed \(\d+:| \(| ) ?(?:\w+ )?`,
	"{after}", `(?:[:,]| @ \w+ -| -)(?: \w+)? `+quote+filePath,
)

type wordings struct {
	all, whole, families []*wording
	byKind               map[Kind][]*wording
}

// table panics on a file that is broken, which the tests of this package find.
var table = sync.OnceValue(func() wordings {
	loaded := wordings{byKind: map[Kind][]*wording{}}
	for _, speaker := range speakers {
		rows, err := load(speaker)
		if err != nil {
			panic(fmt.Sprintf("wordings of %s: %v", speaker, err))
		}
		loaded.all = append(loaded.all, rows...)
	}
	for _, row := range loaded.all {
		loaded.byKind[row.Kind] = append(loaded.byKind[row.Kind], row)
		if !row.IsPart {
			loaded.whole = append(loaded.whole, row)
		} else if row.Implies.Speaker == Families {
			loaded.families = append(loaded.families, row)
		}
	}
	return loaded
})

func load(speaker Speaker) ([]*wording, error) {
	data, err := files.ReadFile("wordings/" + string(speaker) + ".yaml")
	if err != nil {
		return nil, err
	}
	var rows []*wording
	if err := yaml.Load(data, &rows, yaml.WithKnownFields()); err != nil {
		return nil, err
	}
	for _, row := range rows {
		pattern := shorthands.Replace(row.Pattern)
		if row.expression, err = regexp.Compile(pattern); err != nil {
			return nil, err
		}
		row.literals = literalsOf(pattern)
		row.Implies.Kind, row.Implies.Speaker = row.Kind, speaker
	}
	return rows, nil
}

func (w *wording) mayMatch(lower string) bool {
	return w.literals == nil || slices.ContainsFunc(w.literals, func(literal string) bool { return strings.Contains(lower, literal) })
}

func (w *wording) message(text string, match []string) Message {
	found := w.Implies
	found.Text = text
	for i, name := range w.expression.SubexpNames() {
		if name != "" && match[i] != "" {
			found.set(name, match[i])
		}
	}
	return found
}

// set takes the name that a detail has in the files. A number that is out of range stays 0.
func (m *Message) set(name, value string) {
	field := reflect.ValueOf(m).Elem().FieldByName(strings.ToUpper(name[:1]) + name[1:])
	if field.Kind() == reflect.String {
		field.SetString(value)
	} else if number, err := strconv.ParseInt(value, 10, 32); err == nil {
		field.SetInt(number)
	}
}
