package gitops

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops/appset"
	"github.com/berth-dev/berth/internal/rule"
)

// applicationSet makes the Applications of its generators.
func (r *render) applicationSet(ctx context.Context) error {
	d := r.GitOpsObject
	r.subject, r.Namespace = spec("template"), d.GetNamespace()
	written, err := json.Marshal(d.Block(spec()))
	if err != nil {
		return err
	}
	made, err := applicationSetTask.Run(ctx, written, func(question generatorQuestion) ([]byte, error) {
		if question.Git == nil {
			return json.Marshal(r.registeredClusters())
		}
		entries, err := r.gitEntries(ctx, *question.Git)
		if errors.Is(err, errStopped) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return json.Marshal(entries)
	})
	if err != nil {
		return r.templateFails(r.subject, err.Error(), "correct the template")
	}
	for _, gap := range made.Gaps {
		_ = r.skip(gap.Field, "%s", gap.Reason) // the other generators are still judged
	}
	for _, fault := range made.Faults {
		r.reportGeneratorFault(fault)
	}
	for _, application := range made.Applications {
		if err := r.addApplication(application); err != nil {
			return err
		}
	}
	return nil
}

func (r *render) reportGeneratorFault(fault appset.FieldError) {
	if fault.InTemplate {
		_ = r.templateFails(fault.Field, fault.Problem, fault.Fix) // the other generators are still judged
		return
	}
	r.leaveOut(rule.InvalidValue.AtKey(r.GitOpsObject, fault.Field, "%s fails: %s", r.GitOpsObject, fault.Problem).WithFix("%s", fault.Fix))
}

// templatePlace starts an error of text/template. It counts within one text, and not in a file.
var templatePlace = regexp.MustCompile(`^template: [:\d]+ (executing "" )?`)

// templateFails stops at a template of the GitOps object itself.
func (r *render) templateFails(field manifest.Path, problem, fix string) error {
	if r.hasStandIns {
		return r.skip(field, "its template does not run without the variables that Berth does not know")
	}
	problem = templatePlace.ReplaceAllString(problem, "")
	found := rule.TemplateFails.AtKey(r.GitOpsObject, field, "the template of %s fails: %s", r.GitOpsObject, finding.Brief(problem))
	return r.stop(found.WithFix("%s", fix))
}

func (r *render) addApplication(made appset.Application) error {
	d, application := r.GitOpsObject, &manifest.Object{}
	application.Origin = manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		switch {
		case d.Text(made.Template.Join(field)) != "":
			return d.Locate(made.Template.Join(field), part)
		case !d.Has(spec("template").Join(field)) && application.Has(field) && d.Has(spec("templatePatch")):
			return d.Below(spec("templatePatch")).Locate(field, part)
		}
		return d.Locate(spec("template").Join(field), part)
	})
	if err := utiljson.Unmarshal(made.JSON, &application.Object); err != nil {
		return err
	}
	application.SetGroupVersionKind(kube.Application.WithVersion("v1alpha1"))
	application.SetNamespace(d.GetNamespace())
	r.Objects = append(r.Objects, application)
	if made.IsGuess {
		r.guessed = append(r.guessed, application.Key())
	}
	return nil
}

// gitEntries returns what a git generator selects.
func (r *render) gitEntries(ctx context.Context, query appset.GitQuery) (entries []appset.GitEntry, err error) {
	t, err := r.argoTree(ctx, query.RepoURL, query.Revision, query.Field.Child("repoURL"))
	if err != nil {
		return nil, err
	}
	hasNewGlobbing := r.argoSetting("argocd-cmd-params-cm", "applicationsetcontroller.enable.new.git.file.globbing") == "true"
	err = t.walk(t.root, func(file string, isFolder bool) error {
		name, err := filepath.Rel(t.root, file)
		switch name = filepath.ToSlash(name); {
		case isFolder && query.SelectsFolder(name):
			entries = append(entries, appset.GitEntry{Path: name})
		case !isFolder && query.SelectsFile(name, hasNewGlobbing):
			data, err := disk.Read(file)
			entries = append(entries, appset.GitEntry{Path: name, Text: manifest.NewFile(file, data).Text})
			r.files = append(r.files, file)
			return err
		}
		return err
	})
	return entries, err
}

// registeredClusters reads the Secrets that tell Argo CD of a cluster, but for their credentials.
func (r *render) registeredClusters() []appset.Cluster {
	// Any other install may bring one.
	r.isBlocked = r.isBlocked || r.patience == forAll
	var clusters []appset.Cluster
	isListed := map[string]bool{"": true}
	for _, secret := range r.list(r.home, kube.Secret, r.GitOpsObject.GetNamespace()) {
		entries := secret.Entries()
		c := appset.Cluster{
			Name: entries["name"].Text, Server: entries["server"].Text, Project: entries["project"].Text,
			Labels: secret.GetLabels(), Annotations: secret.GetAnnotations(),
		}
		// Encryption, or a tool that fills in secrets, leaves no address.
		isPlain := strings.HasPrefix(c.Server, "http") && !strings.ContainsAny(c.Name+c.Server, "[<${")
		if c.Labels["argocd.argoproj.io/secret-type"] == "cluster" && isPlain && !isListed[c.Name] {
			clusters, isListed[c.Name] = append(clusters, c), true
		}
	}
	return clusters
}
