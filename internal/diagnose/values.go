package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// chartValues are those that an object was rendered with, and the name of what has them.
type chartValues struct {
	*cluster.Values
	name string
	// holder has the values at root, if they are written in an object.
	holder *manifest.Object
	root   manifest.Path
}

// valuesBehind returns the values of the release that an object, or one of its owners, belongs to.
func (d *Diagnoser) valuesBehind(object *manifest.Object) (chartValues, bool) {
	for hops := 0; object != nil && hops < maxOwners; hops++ {
		written, isWritten := d.writtenValues(object)
		if release, isReleased := releaseOf(object); isReleased && d.Releases != nil {
			if recorded := d.Releases.ValuesOf(release); recorded != nil {
				written.Values, written.name = recorded, cmp.Or(written.name, describeRelease(release))
				return written, true
			}
		}
		if isWritten {
			return written, true
		}
		owner, isOwned := d.ownerOf(object)
		if !isOwned {
			break
		}
		object = d.get(owner)
	}
	return chartValues{}, false
}

func releaseOf(object *manifest.Object) (cluster.Release, bool) {
	if namespace, name, isOwn := strings.Cut(object.GetAnnotations()[record.ReleaseAnnotation], "/"); isOwn {
		return cluster.Release{Namespace: namespace, Name: name}, true
	}
	helm := record.HelmReleaseOf(object)
	return cluster.Release{Namespace: helm.Namespace, Name: helm.Name, IsHelm: true}, helm.Name != ""
}

func describeRelease(release cluster.Release) string {
	if release.IsHelm {
		return "the Helm release " + release.Name
	}
	return "the release " + release.Name
}

// writtenValues returns those in the HelmRelease or the Application that has applied an object.
func (d *Diagnoser) writtenValues(object *manifest.Object) (chartValues, bool) {
	key, root := gitOpsObjectOf(object), manifest.Field("spec", "values")
	var holder *manifest.Object
	switch key.GroupKind {
	case kube.FluxRelease:
		holder = d.get(key)
	case kube.Application:
		if named := d.find(byName, kube.Application, key.Namespace, key.Name); len(named) > 0 {
			holder, root = named[0], manifest.Field("spec", "source", "helm", "valuesObject")
		}
	}
	if holder == nil {
		return chartValues{}, false
	}
	values := &cluster.Values{Items: valuesAt(holder, root)}
	if key.GroupKind == kube.Application {
		values.Items = append(values.Items, textValuesOf(holder, root.Parent())...)
	}
	return chartValues{values, holder.String(), holder, root}, len(values.Items) > 0
}

var byName = index{"name", func(_ *Diagnoser, object *manifest.Object) []string { return []string{object.GetName()} }}

func valuesAt(object *manifest.Object, root manifest.Path) []cluster.Value {
	var items []cluster.Value
	for field, value := range object.Leaves(root) {
		if len(field) > len(root) && value != nil {
			items = append(items, cluster.Value{Key: field[len(root):].String(), Text: fmt.Sprint(value)})
		}
	}
	return items
}

// textValuesOf returns the values that an Application has as a text of YAML, and as parameters.
func textValuesOf(application *manifest.Object, helm manifest.Path) []cluster.Value {
	var items []cluster.Value
	for _, document := range manifest.NewFile("", []byte(application.Text(helm.Child("values")))).Documents() {
		content, _ := document.Decode() // Argo CD reports what it cannot read
		values := &manifest.Object{}
		values.Object, _ = content.Value.(map[string]any)
		items = append(items, valuesAt(values, nil)...)
	}
	for parameter := range application.Items(helm.Child("parameters")) {
		items = append(items, cluster.Value{Key: application.Text(parameter.Child("name")), Text: application.Text(parameter.Child("value"))})
	}
	return items
}

// withValue goes on from the field at fault to the value of the chart that sets it. It is false if it finds none.
func (d *Diagnoser) withValue(found finding.Finding) (finding.Finding, bool) {
	if found.Basis != finding.Seen {
		return found, false
	}
	object := d.get(found.Object.Key())
	trace := newValueTrace(found, object)
	for _, candidate := range d.objectsAround(found, object) {
		values, isKnown := d.valuesBehind(candidate)
		if !isKnown {
			continue
		}
		isFresh := d.isWithin(24*time.Hour, values.Deployed) || !found.Since.IsZero() && found.Since.Sub(values.Deployed).Abs() < freshChange
		value, isFound := trace.likeliest(values.Items, isFresh)
		// The field of a bare symptom, such as a probe that fails, says less than a change does.
		if suspects, hasChanged := values.suspects(found); isFresh && hasChanged &&
			(!isFound || !value.IsChanged && found.Confidence == finding.SymptomOnly) {
			return suspects, true
		}
		if isFound {
			if !trace.shows(value.Text) {
				value.Text = ""
			}
			return values.blame(found, value), true
		}
	}
	return found, false
}

// objectsAround returns the object of a finding, and then those that fail for it, the nearest first.
func (d *Diagnoser) objectsAround(found finding.Finding, object *manifest.Object) []*manifest.Object {
	objects := []*manifest.Object{object}
	for _, link := range slices.Backward(found.Chain[max(0, len(found.Chain)-maxPods):]) {
		objects = append(objects, d.get(link.Object.Key()))
	}
	return where(objects, func(object *manifest.Object) bool { return object != nil })
}

func (v chartValues) blame(found finding.Finding, value cluster.Value) finding.Finding {
	found.ValuesKey = value.Key
	setting := withDetail(value.Key, ": ", shortValue(value.Key, value.Text))
	switch earlier := shortValue(value.Key, value.Earlier); {
	case value.IsDefault:
		found = found.WithOtherFix("that is the chart's default %s, so set that value in %s", setting, v.name)
	case value.IsChanged:
		changed := withDetail(fmt.Sprintf("which revision %d has changed", v.Revision), " from ", earlier)
		found = found.WithOtherFix("that is the value %s of %s, %s", setting, v.name, changed)
	default:
		found = found.WithOtherFix("that is the value %s of %s", setting, v.name)
	}
	if v.holder != nil && v.holder.Origin != nil && !value.IsDefault {
		place := v.holder.Locate(v.root.Join(value.Path()), manifest.AtValue)
		place.Location.Sensitive = place.Location.Sensitive || manifest.SpeaksOfSecret(value.Key)
		return found.WithRelated(place.Location, "it is set here")
	}
	return found
}

// shortValue is empty for a text that is long, or that may be a secret.
func shortValue(key, text string) string {
	if text == "" || len(text) > 60 || strings.Contains(text, "\n") || manifest.SpeaksOfSecret(key+" "+text) {
		return ""
	}
	return strconv.Quote(text)
}

// maxSuspects is the most changed values that are worth naming, where none is linked to the failure.
const maxSuspects = 4

// suspects names what the last revision has changed, if that is little.
func (v chartValues) suspects(found finding.Finding) (finding.Finding, bool) {
	var changes []string
	var key string
	changed := where(v.Items, func(value cluster.Value) bool { return value.IsChanged })
	if block, isOne := commonBlock(changed); isOne {
		changed = []cluster.Value{block}
	}
	for _, value := range changed {
		changes, key = append(changes, "the value "+value.Key), value.Key
	}
	if v.EarlierChart != "" && v.EarlierChart != v.Chart {
		changes = append(changes, fmt.Sprintf("the chart from %s to %s", v.EarlierChart, v.Chart))
	}
	if len(changes) == 0 || len(changes) > maxSuspects {
		return found, false
	}
	if len(changes) == 1 {
		found.ValuesKey = key
	}
	return found.WithOtherFix("revision %d of %s has changed only %s", v.Revision, v.name, finding.List(changes)), true
}

// commonBlock returns the list, or the map below the top, that holds all of some values.
func commonBlock(values []cluster.Value) (cluster.Value, bool) {
	if len(values) < 2 {
		return cluster.Value{}, false
	}
	block := values[0]
	for _, value := range values[1:] {
		if block = blockOf(block, value); !value.Path().HasPrefix(block.Path()) {
			return cluster.Value{}, false
		}
	}
	steps, first := len(block.Path()), values[0].Path()
	return block, steps > 1 || steps == len(first) || first[steps].IsIndex
}
