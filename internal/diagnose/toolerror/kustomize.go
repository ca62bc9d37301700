package toolerror

import (
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// kustomizeFindings are for a kustomization that does not build.
var kustomizeFindings = findingTable{
	message.PatchTargetNotFound: func(m message.Message) finding.Finding {
		return rule.PatchMatchesNothing.New("a patch is for %s, and the build has no such object", m.Name).
			WithFix("give the patch the kind, name and namespace that the object has in its base")
	},
	message.DuplicateResource: func(m message.Message) finding.Finding {
		return rule.DuplicateObject.New("the kustomization holds %s twice", m.Name).
			WithFix("list it once, and change it with a patch")
	},
	message.FileOutsideRoot: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the kustomization names the file %s, which lies outside of its folder", m.Path).
			WithFix("put a kustomization beside that file, and name its folder")
	},
	message.ResourcePathNotFound: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the kustomization names %s, which does not exist", m.Path).
			WithFix("correct the path, and see that the file is committed")
	},
	message.UnknownKustomizationField: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("kustomize does not know the field %s of a kustomization", m.Field).
			WithFix("correct it; if it is right, use a newer kustomize: the one in kubectl lags behind")
	},
	message.NoKustomization: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("the folder %s has no kustomization.yaml", m.Path).
			WithFix("name the folder that has it, or apply plain manifests with -f")
	},
	message.PatchPathMissing: func(m message.Message) finding.Finding {
		return rule.PatchMatchesNothing.New("a JSON patch is for the path %s, which its target does not have", m.Field).
			WithFix("correct the path, or add its parent first; a newer base may have changed its layout")
	},
	message.GeneratorBaseMissing: func(m message.Message) finding.Finding {
		return rule.InvalidKustomization.New("a generator is to merge or replace %s, which no base has", m.Name).
			WithFix("list the base that has it under resources and give the same name and namespace, or take away behavior")
	},
}
