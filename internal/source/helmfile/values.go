package helmfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// values returns the files and flags of a release, in helmfile's order.
func (d *draft) values() helm.Values {
	var values helm.Values
	for i, entry := range slices.Concat(d.own.ValuesTemplate, d.own.Values) {
		if entry.isMap() {
			values.Inline = append(values.Inline, d.inlineValues(entry, i < len(d.own.ValuesTemplate))...)
		} else {
			values.Inline = append(values.Inline, d.valuesFiles(entry)...)
		}
	}
	for _, entry := range d.own.Secrets {
		d.gap.add(onValue)
		layers, _ := d.secretsIn(d.own.ValuesPathPrefix.text() + d.expand(entry))
		text, _ := toYAML(merge(layers)) // they are maps of text
		values.Inline = append(values.Inline, helm.InlineAt(nowhere, "secrets", text))
	}
	for _, set := range d.own.SetTemplate {
		d.addFlag(&values, &values.Set, set, d.expand)
	}
	for _, set := range d.own.Set {
		d.addFlag(&values, &values.Set, set, node.text)
	}
	for _, set := range d.own.SetString {
		d.addFlag(&values, &values.SetString, set, node.text)
	}
	for _, set := range d.own.Env {
		d.addFlag(&values, &values.Set, setSpec{Name: set.Name, Value: node{&yaml.Node{Value: standIn}}}, node.text)
	}
	if slices.ContainsFunc(values.Inline, func(inline helm.Inline) bool { return hasStandIn(inline.Text) }) {
		d.gap.add(onValue)
	}
	return values
}

var nowhere = manifest.Tracer(func(manifest.Path, manifest.Part) manifest.Place { return manifest.Place{} })

func (d *draft) valuesFiles(entry node) []helm.Inline {
	var all []helm.Inline
	files := wanted{
		what: "file of values", pattern: d.own.ValuesPathPrefix.text() + d.expand(entry), at: entry,
		isOptional: isLenient(cmp.Or(d.own.MissingFileHandler, d.spec.MissingFileHandler)), isAfterHook: d.hasHooks(),
	}
	paths := d.find(files, &d.gap)
	if len(paths) > 1 {
		d.refuse(entry, rule.InvalidHelmfile.New("%s matches %d files, and a release takes one for each entry", files.pattern, len(paths)).
			WithFix("list the files one by one"))
	}
	for _, path := range paths {
		within := d.scopeOf(d.data)
		within.folder = filepath.Dir(path)
		if file, _ := d.readValues(path, within, &d.gap); file != nil {
			all = append(all, helm.InlineAt(helm.OriginIn(file), path, withoutReferences(file.Text)))
		}
	}
	return all
}

// ownAction is one in a value that helmfile before version 1 fills in, and a later one leaves to the chart.
var ownAction = regexp.MustCompile(`\{\{[^}]*\.(?:Values|StateValues|Environment)\b`)

func (d *draft) inlineValues(entry node, isTemplate bool) []helm.Inline {
	layers := d.layersOf([]node{entry}, &d.gap)
	text, _ := toYAML(merge(layers)) // they were read from YAML
	if isTemplate {
		if text = d.expandText(text, entry); text == standIn {
			return nil
		}
	}
	d.doubtOlderAction(text)
	return []helm.Inline{helm.InlineAt(d.origins[entry.Node], "the values of "+d.data.Name, text)}
}

func (d *draft) doubtOlderAction(text string) {
	if !strings.HasSuffix(d.path, templateExtension) && ownAction.MatchString(text) {
		d.gap.add(doubt{on: "the version of helmfile", shapes: true})
	}
}

var flagEscapes = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`)

// addFlag adds an entry of set to some flags.
func (d *draft) addFlag(values *helm.Values, flags *[]string, set setSpec, text func(node) string) {
	value, at := flagEscapes.Replace(withoutReferences(text(set.Value))), set.Value
	switch {
	case value != "":
		d.doubtOlderAction(text(set.Value))
	case set.File.isSet():
		paths := d.find(wanted{what: "file", pattern: text(set.File), at: set.File, isAfterHook: d.hasHooks()}, &d.gap)
		if len(paths) == 0 {
			return
		}
		if _, err := d.open(paths[0]); err != nil {
			d.gap.add(onFile)
			return
		}
		value, at, flags = flagEscapes.Replace(paths[0]), set.File, &values.SetFile
	case len(set.Values) > 0:
		items := make([]string, len(set.Values))
		for i, item := range set.Values {
			items[i] = flagEscapes.Replace(withoutReferences(text(item)))
		}
		value, at = fmt.Sprintf("{%s}", strings.Join(items, ",")), set.Name
	default:
		return
	}
	argument := flagEscapes.Replace(text(set.Name)) + "=" + value
	if hasStandIn(argument) {
		d.gap.add(onValue)
		at = node{}
	}
	if _, err := strvals.Parse(argument); err != nil {
		d.refuse(set.Name, rule.InvalidHelmfile.New("Helm cannot set %s", text(set.Name)).WithFix("write keys with dots between them, and [0] for an item of a list"))
		return
	}
	*flags = append(*flags, argument)
	values.TraceFlag(argument, manifest.Tracer(func(_ manifest.Path, part manifest.Part) manifest.Place {
		place := manifest.Place{Location: d.at(at)}
		if part == manifest.AtKey {
			place.Location = d.at(set.Name)
		}
		return place
	}))
}
