package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show before anything reaches the cluster.
var (
	ChartOfAnotherRelease = declare(finding.Rule{
		Name:     "chart-of-another-release",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A HelmRelease names the source of another release, and its own is unused",
		Doc: `This is what a copied HelmRelease leaves behind. Its chartRef has the name of another HelmRelease that uses it too,
while a source with its own name and another URL is used by none.`,
	})

	DuplicateField = declare(finding.Rule{
		Name:     "duplicate-field",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A map holds the same key twice",
		Doc: `kubectl and Helm keep the last value and drop the first in silence, so this is a warning for them. kustomize and
Flux refuse the file, so there it is an error. A key that overrides a merged one (<<) is sound, and for kubectl
and Helm so is one that repeats its value.`,
	})

	InvalidChart = declare(finding.Rule{
		Name:     "invalid-chart",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "Helm cannot load the chart, or the chart rules out this Kubernetes",
		Doc: `Chart.yaml, values.yaml or values.schema.json is broken, or the kubeVersion of the chart does not allow the
release given with --kubernetes-version.`,
	})

	InvalidHelmfile = declare(finding.Rule{
		Name:     "invalid-helmfile",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "helmfile cannot read the helmfile",
		Doc: `It has a misspelt field or a template that fails, or names a file, a chart, a release template or a needed
release that does not exist. A value that no environment sets is a warning, since the command line may give it.
The rule is silent about what a hook may write, what git ignores, and what rests on a secret, a program or an
environment variable.`,
	})

	InvalidKustomization = declare(finding.Rule{
		Name:     "invalid-kustomization",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "kustomize cannot build the kustomization",
		Doc: `It has an unknown field, names a file that is missing or is no manifest, holds an object twice, or has a patch
that cannot be applied. A file outside the kustomization's folder is a warning, since Flux and a flag of
kustomize allow it.`,
	})

	InvalidYAML = declare(finding.Rule{
		Name:     "invalid-yaml",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "A document is not valid YAML or JSON",
		Doc: `No installer can read the document. Berth goes on with the other documents and files, and treats whatever the
broken one might hold as unknown.`,
	})

	MissingType = declare(finding.Rule{
		Name:     "missing-type",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "A document lacks apiVersion or kind",
		Doc: `Every installer refuses a document that does not say what it is. The usual causes are a misspelt key, a stray
"---" in the middle of an object, and a template whose trimming joins the key to a comment above it.`,
	})

	MovedValue = declare(finding.Rule{
		Name:     "moved-value",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "The old version of a chart read a value, and the new one does not",
		Doc: `Helm ignores the value, and the objects fall back to the chart's default. Berth renders both versions with and
without it, and names a new key only after a render has shown that key's effect. It knows the old version from
--base, --against or the release on the cluster.`,
	})

	NotAManifest = declare(finding.Rule{
		Name:     "not-a-manifest",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "A file that is given as a manifest is something else",
		Doc: `The file was named on the command line or listed as a resource of a kustomization, and holds no Kubernetes
object. Such a file in a folder is only counted, since repositories hold many.`,
	})

	NotChecked = declare(finding.Rule{
		Name:     "not-checked",
		Severity: finding.Note,
		Stage:    finding.Render,
		Summary:  "A part of the install could not be judged",
		Doc: `Without --fetch, Berth does not touch the network, so it cannot see a chart, a remote base or a schema that is
neither on disk nor in its cache. It never runs a plugin. Whatever that part might create counts as unknown, not
as absent.`,
	})

	PatchMatchesNothing = declare(finding.Rule{
		Name:     "patch-matches-nothing",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "A patch applies to no object",
		Doc: `kustomize finds the object of a patch by group, version, kind, name and namespace, and stops if there is none. A
patch with a target that selects nothing is dropped in silence, which is a warning. Components are exempt, since
they serve many bases.`,
	})

	SourceUnavailable = declare(finding.Rule{
		Name:     "source-unavailable",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "The files or the values that an install names cannot be had",
		Doc: `An Addon, a Flux object or an Application names a path, package, version, source, ConfigMap or Secret that does
not exist, or a download fails. It is a warning where something that Berth cannot see may bring it, and for a
download, which may work from the cluster.`,
	})

	SuspectInput = declare(finding.Rule{
		Name:     "suspect-input",
		Severity: finding.Error,
		Stage:    finding.Render,
		Summary:  "The input of a release looks incomplete, and applying it may delete or reset something",
		Doc: `"berth apply" and the operator prune what the input lacks, so they refuse one with a file that was passed over
or has become empty, with one object twice, with nothing but hooks, or with no object in common with what is
deployed. They also refuse to make a generated value anew. --allow-suspect-input goes on, and a skipped file
that was allowed once is not asked about again.`,
	})

	TemplateFails = declare(finding.Rule{
		Name:     "template-fails",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "A template of the chart does not render",
		Doc: `The template has a syntax error, reads a value that is not there, or stops itself with required or fail. Berth
goes on with the other templates. Where the chart stops after asking the cluster, with lookup or for its APIs,
or only for a release name or a namespace that Berth has guessed, this is a warning. While a dependency is not on
disk, Berth reports the failures that its helpers and defaults could not prevent.`,
	})

	UnfilledTemplate = declare(finding.Rule{
		Name:     "unfilled-template",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A manifest outside a chart holds a placeholder that nothing has filled in",
		Doc: `Applied as it is, the manifest fails. It is a warning because a tool that Berth does not run, such as envsubst,
Ansible or Flux, may fill it in first. Berth does not judge such an object. Placeholders in free text, such as a
script, an annotation or the spec of a custom resource, are left alone. A file that is named on the command line
is judged as it is.`,
	})

	UnlistedManifest = declare(finding.Rule{
		Name:     "unlisted-manifest",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "A change adds a manifest that no kustomization lists",
		Doc: `It needs --base. The file lies beside a kustomization that Flux or Argo CD deploys, or one folder below it, and is
never applied. Berth is silent if a comment in that kustomization names the file.`,
	})

	UnsetVariable = declare(finding.Rule{
		Name:     "unset-variable",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "Nothing sets a ${VARIABLE} that Flux substitutes",
		Doc: `Since Flux 2.9, a variable that has no value and no default fails its Kustomization. Before, or with the feature
gate StrictPostBuildSubstitutions off, it becomes empty. It is an error if the repository shows a strict controller,
or if the object is refused with the empty value, and otherwise a warning. The rule is silent while a ConfigMap or Secret of
substituteFrom is not at hand.`,
	})

	UnusedValue = declare(finding.Rule{
		Name:     "unused-value",
		Severity: finding.Warning,
		Stage:    finding.Render,
		Summary:  "No template can read a value that was supplied",
		Doc: `Helm ignores a misspelt key, and a subchart's value that is not under the subchart's name. Berth reads every
branch of every template, and stays silent about keys that the chart's defaults or schema name, and under maps
that the chart passes on whole.`,
	})

	ValueBreaksSchema = declare(finding.Rule{
		Name:     "value-breaks-schema",
		Severity: finding.Error,
		Stage:    finding.Render,
		Grace:    untilNewInput,
		Summary:  "A value does not fit the chart's values.schema.json",
		Doc: `Helm checks the merged values against the schema of the chart and of each subchart, and stops if they do not
fit.`,
	})
)
