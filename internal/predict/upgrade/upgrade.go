// Package upgrade finds what a new version of a chart does to a release that the user has not asked for.
package upgrade

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/moved"
)

// A Previous is the revision of a release that an install replaces.
type Previous struct {
	// Inputs are its chart and its values: those of a render, or from helm.StoredInputs.
	Inputs *helm.Inputs
	// Objects have their namespaces filled in.
	Objects []*manifest.Object
	// Incomplete means that it has other objects too, or was rendered without some of its values.
	Incomplete bool
}

// PreviousOf returns the release that an install makes.
func PreviousOf(install *simulate.Install) Previous {
	return Previous{Inputs: install.Inputs, Objects: install.Objects, Incomplete: install.Incomplete}
}

// An upgrade is a previous release and the install that replaces it.
type upgrade struct {
	helm.Succession
	previous Previous
	install  *simulate.Install
	env      simulate.Environment
	// values is what has become of the user's values.
	values moved.Result
}

// Judge returns the findings of an install, with those of the upgrade added.
// A finding about a key that the new chart does not know gives way to one that says where it has gone.
func Judge(ctx context.Context, previous Previous, install *simulate.Install, env simulate.Environment) []finding.Finding {
	if previous.Inputs == nil || install.Inputs == nil {
		return install.Findings
	}
	u := &upgrade{Succession: helm.Succession{Old: previous.Inputs, Next: install.Inputs}, previous: previous, install: install, env: env}
	isWhole := !previous.Incomplete && !install.Incomplete
	if u.Old.HasSameChart(u.Next) {
		// With files alone, a password that is generated at each upgrade is no news of this change.
		if isWhole && u.Old.IsStored() {
			return slices.Concat(install.Findings, u.findingsOf(u.regeneratedPasswords(ctx)))
		}
		return install.Findings
	}
	var err error
	u.values, err = u.MovedValues(ctx)
	harms := u.unaskedHarms(ctx)
	if isWhole {
		harms = append(harms, u.regeneratedPasswords(ctx)...)
	}
	return slices.Concat(u.withValueFindings(install.Findings, harms), u.findingsOf(harms), u.staleCRDs(), u.untriedValues(err))
}

// A harm is a change of an object that costs data or exposes something.
type harm struct {
	// found makes the finding, which may cost a render.
	found func() finding.Finding
	// id is the same for one harm in renders with other values.
	id harmID
	// before and after are the texts that tell the change, if a value may choose them.
	before, after string
	// objects are the names of those that it concerns, and field is a part of the path of the field.
	objects []string
	field   string
	// restsOnAbsence means that only an object that a revision lacks shows it.
	restsOnAbsence bool
	// cause, if set, is the moved value that it follows from.
	cause *moved.Value
}

type harmID struct{ what, kind, name string }

func harmsOf(before, after []*manifest.Object) []harm {
	old, next := newRelease(before), newRelease(after)
	return slices.Concat(renames(old, next), exposures(old, next), databaseUpgrades(old, next))
}

// unaskedHarms leaves out those that come from the user's own values or patches.
func (u *upgrade) unaskedHarms(ctx context.Context) []harm {
	// A render that fails shows nothing either way.
	type verdict func(harm) (has, isKnown bool)
	try := func(render func(context.Context, moved.Table) ([]*manifest.Object, error), values moved.Table) verdict {
		objects := sync.OnceValues(func() ([]*manifest.Object, error) { return render(ctx, values) })
		return func(h harm) (has, isKnown bool) {
			after, err := objects()
			return err == nil && slices.ContainsFunc(harmsOf(u.previous.Objects, after), func(other harm) bool { return other.id == h.id }), err == nil
		}
	}
	chartAlone, valuesAlone, migrated := try(u.NextWith, u.Old.Values()), try(u.OldWith, u.Next.Values()), try(u.NextWith, u.values.Migrated)
	hasNewValues := !reflect.DeepEqual(u.Old.Values(), u.Next.Values())
	var harms []harm
	for _, h := range harmsOf(u.previous.Objects, u.install.Objects) {
		if h.restsOnAbsence && (u.previous.Incomplete || u.install.Incomplete) {
			continue
		}
		has, isKnown := chartAlone(h)
		if !has && (isKnown || u.install.Incomplete) {
			continue
		}
		// The new chart refuses the old values, so only the old chart can tell what the new ones ask for.
		if !isKnown && hasNewValues {
			if isAsked, _ := valuesAlone(h); isAsked {
				continue
			}
		}
		if values, isNamed := moved.Replaced(u.Next.Values(), func(text string) bool { return text == h.after }, h.before); isNamed {
			if has, isKnown := try(u.NextWith, values)(h); isKnown && !has {
				continue
			}
		}
		if cause := u.valueTouching(h); cause != nil {
			if has, isKnown := migrated(h); isKnown && !has {
				h.cause = cause
			}
		}
		harms = append(harms, h)
	}
	return harms
}

// valueTouching returns a value that has moved, and that has an effect on an object of a harm.
func (u *upgrade) valueTouching(h harm) *moved.Value {
	for i, value := range u.values.Values {
		for _, effect := range value.Effects {
			if value.Fate == moved.Dropped || effect.Kind != h.id.kind || !slices.Contains(h.objects, effect.Name) {
				continue
			}
			if h.isShownBy(effect) {
				return &u.values.Values[i]
			}
		}
	}
	return nil
}

// isShownBy reports whether an effect on one of its objects is the harm itself.
func (h harm) isShownBy(effect moved.Effect) bool {
	return effect.Field == "" || h.field != "" && strings.Contains(effect.Field, h.field)
}

// findingsOf leaves the harms that have a cause to the finding of that.
func (u *upgrade) findingsOf(harms []harm) []finding.Finding {
	var findings []finding.Finding
	for _, h := range harms {
		if h.cause == nil {
			findings = append(findings, h.found())
		}
	}
	return findings
}

// versions name the two charts in a sentence.
func (u *upgrade) versions() (old, next string) {
	if u.Old.Version() == u.Next.Version() {
		return "the chart before this change", "this one"
	}
	return "version " + u.Old.Version() + " of the chart", u.Next.Version()
}
