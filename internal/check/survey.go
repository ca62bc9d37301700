package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/predict/upgrade"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/channel"
)

// A survey is all that some paths install, rendered and not yet judged. It must be closed.
type survey struct {
	groups       []*group
	skippedFiles int
	// findings belong to no install.
	findings []finding.Finding

	// spare are the installs that nothing deploys, without test data and the like.
	spare []*source.Install

	plan   *gitops.Plan
	addons *expansion
	// rest are the installs of no cluster, and server knows their CRDs.
	rest   []*simulate.Install
	server *apiserver.Server
}

// A group is the installs of one cluster, or one install that belongs to none.
type group struct {
	// name is the same in each revision of a repository.
	name     string
	cluster  *gitops.Cluster
	installs []*simulate.Install
	env      simulate.Environment
	// family is set for a chart whose values Berth has chosen.
	family *family
	// isOnlyTested means that a cluster comes of the test values of a chart, whose defaults the user has asked for.
	isOnlyTested bool
	// hasBlankRoot means that it comes of a chart whose values are given elsewhere, as by Terraform.
	hasBlankRoot bool
	// isInBoth means that the head and the base have a group of this name.
	isInBoth bool
	// previous has the release that each of its installs upgrades, if that is known.
	previous map[*simulate.Install]upgrade.Previous
	// findings come from comparing it with its base.
	findings []finding.Finding
	// withoutSchema are the custom resources that nothing describes, once it has been judged.
	withoutSchema []*manifest.Object
}

func (s *survey) isEmpty() bool { return len(s.groups)+len(s.findings)+len(s.plan.Untouched) == 0 }

// definitions returns the CRDs of all clusters, each of which may judge the objects of the others.
func (s *survey) definitions() (crds []*manifest.Object) {
	for _, c := range slices.Concat(s.plan.Clusters, s.plan.Untouched) {
		crds = append(crds, slices.DeleteFunc(objectsOfUnits(c), func(object *manifest.Object) bool { return object.GroupKind() != kube.CRD })...)
	}
	return crds
}

func (s *survey) close() {
	s.addons.close()
	s.plan.Close()
}

// A setting is what is known before any path is read.
type setting struct {
	Options
	server  *apiserver.Server
	against []*manifest.Object
	view    cluster.View
	// hasRelease, if set, tells the releases of Flux that the base has.
	hasRelease func(gitops.Release) bool
	// isSpared, if set, tells the charts whose variants the change since the base cannot touch.
	isSpared func(chart string) bool
	// change, if set, lets a cluster that reads no changed file go unrendered.
	change *gitops.Change
}

func (s setting) survey(ctx context.Context, checkout func() gitops.Checkout) (*survey, error) {
	if s.Source.Facts == nil {
		s.Source.Facts = func() channel.Facts { return channel.FactsOf(s.view) }
	}
	if len(s.Source.Bounds.Roots) == 0 {
		s.Source.Bounds = source.BoundsAround(s.Paths)
	}
	options := s.Source
	definitions, _ := s.view.List(kube.CRD, "")
	options.APIVersions = slices.Concat(options.APIVersions, manifest.DefinedAPIs(definitions))
	// What Flux, Argo CD or an Addon renders is no release of Helm's command line.
	withReleases := options
	withReleases.Live = s.helmReleases(ctx)
	if s.Installer != simulate.Berth {
		// Flux builds most of those itself, with patches and variables of its own.
		withReleases.MayWait = gitops.IsLeaf
	}
	read, err := source.Load(ctx, s.Paths, withReleases)
	if err != nil {
		return nil, err
	}
	charts, err := source.LoadRemote(ctx, s.Charts, withReleases)
	if err != nil {
		return nil, err
	}
	s.server = s.server.With(writtenObjects(charts))
	if s.HasValues && len(charts) == 0 && len(read.Installs) > 0 && !slices.ContainsFunc(read.Installs, func(install *source.Install) bool { return install.TakesValues }) {
		return nil, errors.New("-f and --set give values to a chart, and there is none; name manifests as arguments: berth check FILE")
	}
	made := &survey{skippedFiles: read.SkippedFiles, plan: &gitops.Plan{Rest: read.Installs}}
	made.addons = &expansion{options: options, before: s.view}
	// "berth apply" answers for all of its own objects, and only for those.
	if s.Installer == simulate.Berth {
		made.addons.server = s.serverFor(s.view, writtenObjects(read.Installs))
	} else {
		err = s.follow(ctx, made, read.Installs, checkout)
	}
	if err == nil {
		made.plan.Rest = append(made.plan.Rest, charts...)
		err = s.expandAddons(ctx, made)
	}
	if err != nil {
		made.close()
		return nil, err
	}
	s.group(made, checkout)
	if s.Installer != simulate.Berth {
		scopeOf(s.Options).relate(made.groups)
	}
	return made, nil
}

// follow renders what Flux and Argo CD would make of some installs, and keeps of the others those that may be in use.
func (s setting) follow(ctx context.Context, made *survey, installs []*source.Install, checkout func() gitops.Checkout) (err error) {
	scope := scopeOf(s.Options)
	aside, installs := source.Split(installs, scope.isAside)
	if len(installs) == 0 { // a run that checks nothing must not pass for a clean one
		aside, installs = source.Split(aside, isStarter)
	}
	made.addons.server = s.serverFor(s.view, writtenObjects(installs))
	if installs, err = source.WithVariants(ctx, installs, made.addons.options, mayBeRoot); err != nil {
		return err
	}
	options := gitops.Options{Source: s.Source, Server: made.addons.server, Checkout: checkout, View: s.view, IsNamed: scope.isNamed, Below: scope.below}
	options.HasRelease, options.Change = s.hasRelease, s.change
	if s.Live != nil {
		options.View, options.Live = cluster.With(cluster.Any(), s.against), s.view
	}
	if made.plan, err = gitops.Make(ctx, installs, options); err != nil {
		return err
	}
	kept, spare := scope.deployed(made.plan)
	if err := source.Build(ctx, kept, s.Source); err != nil {
		return err
	}
	if len(spare) > 0 { // a CRD that nothing deploys may be out of date
		made.addons.server = s.serverFor(s.view, writtenObjects(kept))
	}
	made.findings = slices.Concat(made.plan.Notes, scope.undeployedNotes(slices.Concat(spare, made.plan.Unreached(aside)), kept))
	made.spare = spare
	for _, install := range kept {
		for i, found := range install.Findings {
			if made.plan.Deploys {
				found = scope.weighHelmfile(install, found)
			}
			install.Findings[i] = scope.weighTemplate(found)
		}
	}
	made.plan.Rest, err = source.WithVariants(ctx, kept, made.addons.options, func(install *source.Install) bool {
		return s.isSpared == nil || !s.isSpared(install.Path)
	})
	return err
}

// expandAddons places the installs of no cluster, and those that their Addons ask for.
func (s setting) expandAddons(ctx context.Context, made *survey) error {
	addons := made.addons
	addons.define(writtenObjects(made.plan.Rest))
	made.rest = place(made.plan.Rest, s.Installer, addons.server)
	// What an isolated install defines must not be rendered in this process either.
	if !s.Source.IsIsolated {
		if err := addons.expand(ctx, placedObjects(made.rest)); err != nil {
			return err
		}
	}
	made.server = addons.server.With(writtenObjects(addons.installs))
	made.rest, made.findings = append(made.rest, place(addons.installs, simulate.Berth, made.server)...), append(made.findings, addons.findings...)
	return nil
}

// group gives each install its environment. A whole cluster sees only itself; the rest may all be on one.
func (s setting) group(made *survey, checkout func() gitops.Checkout) {
	all, open, isOpenPartial := placedObjects(made.rest), placedObjects(made.rest), false
	everywhere := made.definitions()
	for _, c := range made.plan.Clusters {
		g := s.groupOf(c, made.addons.server.With(everywhere))
		if made.groups, all = append(made.groups, g), append(all, g.env.Peers...); !c.IsWhole {
			open, isOpenPartial = append(open, g.env.Peers...), isOpenPartial || g.env.IsPartial
		}
	}
	openSet := sync.OnceValue(func() cluster.Set { return cluster.NewSet(open) })
	for _, g := range made.groups {
		if !g.cluster.IsWhole {
			g.env.Peers, g.env.Neighbours, g.env.IsPartial = open, openSet(), isOpenPartial
		}
	}
	env := s.withLive(simulate.Environment{Cluster: s.view, Server: made.server.With(everywhere), Neighbours: cluster.NewSet(all), Provided: s.Provided})
	for _, install := range made.rest {
		g := &group{name: s.nameOf(install, checkout), installs: []*simulate.Install{install}, env: env}
		s.upgrade(g)
		made.groups = append(made.groups, g)
	}
}

func (s setting) groupOf(c *gitops.Cluster, server *apiserver.Server) *group {
	g, objects := &group{name: c.Name, cluster: c}, objectsOfUnits(c)
	// The cluster's own CRDs will replace those that it has now.
	server = server.With(slices.Concat(inFull(c.View, objects), objects))
	for _, u := range c.Units {
		g.installs = append(g.installs, u.Place(server))
	}
	peers := placedObjects(g.installs)
	isUnfollowed := func(object *manifest.Object) bool {
		return simulate.InstallsMore(object) && !gitops.IsGitOpsObject(object)
	}
	g.env = simulate.Environment{
		Cluster: c.View, Server: server, Neighbours: cluster.NewSet(peers), Provided: slices.Concat(s.Provided, c.Provided()),
		Peers: peers, IsPartial: c.IsPartial() || slices.ContainsFunc(peers, isUnfollowed),
	}
	g.env.Siblings = g.env.Neighbours
	if c.IsLive {
		g.env = s.withLive(g.env)
	}
	return g
}

func (s setting) withLive(env simulate.Environment) simulate.Environment {
	if s.Live != nil {
		if env.DryRunner, env.Updater = s.Live, s.Live; s.Replay {
			env.Caller = s.Live
		}
		if s.runsOtherVersion() {
			env.RunningVersion = s.Live.Version
		}
	}
	return env
}

func (s setting) nameOf(install *simulate.Install, checkout func() gitops.Checkout) string {
	if s.Base == "" {
		return ""
	}
	release := install.Namespace + "/" + install.Release
	return fmt.Sprintln(install.Kind, relative(checkout().Root, install.Path), release, install.Instance, filepath.Base(install.Variant.File))
}

// serverFor lets a CRD on the cluster count for more than one in another install, which may never be applied.
func (s setting) serverFor(view cluster.View, objects []*manifest.Object) *apiserver.Server {
	return s.server.With(slices.Concat(objects, inFull(view, objects)))
}

// inFull returns the CRDs of a cluster, with the schemas of those that some objects need. A list from a running cluster has none.
func inFull(view cluster.View, objects []*manifest.Object) []*manifest.Object {
	definitions, _ := view.List(kube.CRD, "")
	isUsed := map[schema.GroupKind]bool{}
	for _, object := range objects {
		isUsed[object.GroupKind()] = true
	}
	for i, crd := range definitions {
		if isUsed[manifest.KindDefinedBy(crd)] {
			full, _ := view.Get(crd.Key())
			definitions[i] = cmp.Or(full, crd)
		}
	}
	return definitions
}

func place(read []*source.Install, installer simulate.Installer, server *apiserver.Server) []*simulate.Install {
	installs := make([]*simulate.Install, len(read))
	for i, found := range read {
		installs[i] = simulate.NewInstall(found, installer, server)
	}
	return installs
}

func writtenObjects(installs []*source.Install) (objects []*manifest.Object) {
	for _, install := range installs {
		objects = append(objects, install.Objects...)
	}
	return objects
}

func placedObjects(installs []*simulate.Install) (objects []*manifest.Object) {
	for _, install := range installs {
		objects = append(objects, install.Objects...)
	}
	return objects
}

func objectsOfUnits(c *gitops.Cluster) (objects []*manifest.Object) {
	for _, u := range c.Units {
		objects = append(objects, u.Objects...)
	}
	return objects
}
