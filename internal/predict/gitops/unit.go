package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// A Unit is the install of one GitOps object. It is incomplete and empty if that cannot be rendered.
type Unit struct {
	*source.Install
	GitOpsObject *manifest.Object

	// parent holds the GitOps object, which lies in the cluster home. The objects go to the cluster destination.
	parent            *Unit
	home, destination string
	// subject is the field of the GitOps object that names what is installed.
	subject manifest.Path
	missing []reference
	unset   []unsetVariable
	// lacksValues means that a chart was rendered without some of its values, and hasStandIns that variables are not known.
	lacksValues, hasStandIns bool
	// chart is the path of the chart, if it has one.
	chart string
	// output is set if an ArtifactGenerator makes its source.
	output *output
	// isGuess means that its ApplicationSet may make it with other parameters, or not at all. guessed has those that it makes so.
	isGuess bool
	guessed []manifest.Key
	// pin is the revision that it, or a parent, takes this repository at, if that is fixed.
	pin string
}

// A reference is a field that names an object.
type reference struct {
	holder *manifest.Object
	field  manifest.Path
	to     address
}

func newUnit(gitOpsObject *manifest.Object, parent *Unit) *Unit {
	u := &Unit{Install: &source.Install{Kind: source.Kustomization}, GitOpsObject: gitOpsObject, parent: parent, home: parent.destinationOrHome(), subject: spec()}
	u.destination, u.hasStandIns = cmp.Or(destinationOf(gitOpsObject), u.home), gitOpsObject.Find(nil, hasStandIn) != nil
	if parent != nil {
		u.pin, u.isGuess = parent.pin, parent.isGuess || slices.Contains(parent.guessed, gitOpsObject.Key())
	}
	return u
}

func (u *Unit) destinationOrHome() string {
	if u == nil {
		return ""
	}
	return u.destination
}

func (u *Unit) address() address { return address{u.home, u.GitOpsObject.Key()} }

// Place returns the install as its controller applies it.
func (u *Unit) Place(server *apiserver.Server) *simulate.Install {
	if u.GitOpsObject.GroupKind().Group == kube.Application.Group {
		install := simulate.NewInstall(u.Install, simulate.ArgoCD, server)
		if u.hasSyncOption("ServerSideApply=true") {
			install.Modes, install.KeepsCopy = apiserver.ServerSide, false
		}
		install.KeepsCopy = install.KeepsCopy && !u.hasSyncOption("Replace=true")
		install.Recreates = u.hasSyncOption("Force=true")
		install.IgnoresSecrets = slices.Contains(u.GitOpsObject.Texts("spec.ignoreDifferences.*.kind"), kube.Secret.Kind)
		return install
	}
	install := simulate.NewInstall(u.Install, simulate.Flux, server)
	install.TakesOver = !u.GitOpsObject.IsTrue(spec("install", "disableTakeOwnership"))
	install.Recreates = u.GitOpsObject.IsTrue(spec("force"))
	// Flux stores a release beside its HelmRelease, unless it is told another namespace.
	storage := u.GitOpsObject.Text(spec("storageNamespace"))
	install.StoresElsewhere = storage == "" && u.destination == u.home || cmp.Or(storage, u.GitOpsObject.GetNamespace()) != u.Namespace
	install.ReplacesCRDs = u.GitOpsObject.Text(spec("upgrade", "crds")) == "CreateReplace"
	install.CreatesCRDs = u.GitOpsObject.Text(spec("upgrade", "crds")) == "Create"
	return install
}

func (u *Unit) hasSyncOption(option string) bool {
	return slices.Contains(u.GitOpsObject.Texts("spec.syncPolicy.syncOptions.*"), option)
}

func (e *expansion) relocation(u *Unit) func(finding.Finding) (finding.Finding, bool) {
	return func(found finding.Finding) (finding.Finding, bool) {
		relocated, isDoubted := e.relocate(u, found), u.doubts(found)
		// Where values are left out, a note says so already.
		if isDoubted && found.Is(rule.TemplateFails) && !u.lacksValues {
			return u.notRendered(relocated), true
		}
		return relocated, !isDoubted
	}
}

// notRendered is the note for a template that fails, and may do so only for a stand-in among its values.
func (u *Unit) notRendered(failure finding.Finding) finding.Finding {
	return rule.NotChecked.New("%s is not checked in full, since a template fails: %s", u.GitOpsObject, MarkUnknown(failure.Text(), "${...}")).
		InFile(failure.Location).
		WithRemark("its values have a variable that is secret or not set, which may be the cause").
		WithFix("to be sure, check the chart by itself, with real values")
}

// qualify makes a warning of an error in what the controller may never apply.
func (u *Unit) qualify(found finding.Finding) finding.Finding {
	switch {
	case found.Severity != finding.Error:
	case u.isGuess:
		return found.Doubted("Argo CD may generate %s with other parameters", u.GitOpsObject)
	case u.isSuspended():
		return found.Doubted("%s is suspended, so this shows once it is resumed", u.GitOpsObject)
	}
	return found
}

// isSuspended reports whether its controller is told to leave it alone.
func (u *Unit) isSuspended() bool {
	return u.GitOpsObject.IsTrue(spec("suspend")) || hasMark(u.GitOpsObject, operatorGroup+"/reconcile", "disabled")
}

// doubts reports whether a finding may come from what the render had to do without.
func (u *Unit) doubts(found finding.Finding) bool {
	if found.HoldsForAnyValues || found.Object == u.GitOpsObject.Ref() && !found.Quotes(hasStandIn) {
		return false
	}
	if u.hasStandIns {
		isTouched := strings.Contains(found.Location.Text, "${") && found.Rule != rule.UnsetVariable.Name
		if isTouched || found.Quotes(hasStandIn) || u.isBesideStandIn(found) {
			return true
		}
	}
	// With values left out, only a fault of one that is there is sure.
	isAtValue := found.Location.Line > 0 && (!disk.IsWithin(u.chart, found.Location.File) || slices.Contains(u.Values.Files, found.Location.File))
	return (u.lacksValues || u.hasStandIns && u.chart != "" && found.Stage == finding.Render) && !isAtValue
}

// reach is how many steps up and down the API server's rules compare a field with others, as a request with its limit.
const reach = 2

// isBesideStandIn reports whether a value is refused for what stands near it.
func (u *Unit) isBesideStandIn(found finding.Finding) bool {
	if found.Rule != rule.InvalidValue.Name && found.Rule != rule.MissingField.Name {
		return false
	}
	for _, object := range u.Objects {
		if object.GetKind() != found.Object.Kind || object.GetName() != found.Object.Name {
			continue
		}
		field := manifest.ParsePath(found.Field, object.Object)
		for near, value := range object.Leaves(field[:max(len(field)-reach, 0)]) {
			text, _ := value.(string)
			// A stand-in within an image or an address is as good as the real thing.
			isWhole := hasStandIn(text) && !strings.ContainsAny(text, "/:.")
			if hasStandIn(text) && near.HasPrefix(field) || isWhole && field.HasPrefix(near[:max(len(near)-reach, 0)]) {
				return true
			}
		}
	}
	return false
}
