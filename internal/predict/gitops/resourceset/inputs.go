package resourceset

import (
	"errors"
	"fmt"
	"hash/adler32"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// An Input is what a template reads as inputs.
type Input = map[string]any

// A Provider is a ResourceSet or a ResourceSetInputProvider, and the inputs that it exports.
type Provider struct {
	*manifest.Object
	Inputs []Input
}

// Inline returns the inputs that a ResourceSet holds itself.
func Inline(set *manifest.Object) Provider {
	provider := Provider{Object: set}
	for item := range set.Items(manifest.Field("spec", "inputs")) {
		provider.Inputs = append(provider.Inputs, set.Block(item))
	}
	return provider
}

// Static returns the one input of a provider of that type. The operator makes its id from the UID, which no file has.
func Static(provider *manifest.Object) Provider {
	input := Input{}
	maps.Copy(input, provider.Block(manifest.Field("spec", "defaultValues")))
	input["id"] = idOf(provider.String())
	return Provider{provider, []Input{input}}
}

func idOf(text string) string { return strconv.FormatUint(uint64(adler32.Checksum([]byte(text))), 10) }

// exported returns the inputs, each with its provider's name.
func (p Provider) exported() []Input {
	inputs := make([]Input, len(p.Inputs))
	for i, input := range p.Inputs {
		inputs[i] = Input{}
		maps.Copy(inputs[i], input)
		inputs[i]["provider"] = map[string]any{
			"apiVersion": p.GetAPIVersion(), "kind": p.GetKind(), "name": p.GetName(), "namespace": p.GetNamespace(),
		}
	}
	return inputs
}

// Flatten is the default strategy: the inputs of one provider after those of another.
func Flatten(providers []Provider) []Input {
	var inputs []Input
	for _, provider := range providers {
		inputs = append(inputs, provider.exported()...)
	}
	return inputs
}

const mostPermutations = 10_000

var notInKey = regexp.MustCompile(`[^a-z0-9]+`)

// Permute returns each combination of one input from each provider, under the provider's name.
func Permute(providers []Provider, includesEmpty bool) ([]Input, error) {
	permutations, ids, isAny := []Input{{}}, []string{""}, false
	for _, provider := range providers {
		if len(provider.Inputs) == 0 && !includesEmpty {
			continue
		}
		if isAny = true; len(permutations)*len(provider.Inputs) > mostPermutations {
			return nil, errors.New("its inputs have more than 10,000 permutations")
		}
		key := strings.Trim(notInKey.ReplaceAllString(strings.ToLower(provider.GetName()), "_"), "_")
		var longer []Input
		var longerIDs []string
		for i, permutation := range permutations {
			for j, input := range provider.exported() {
				next := maps.Clone(permutation)
				next[key] = input
				longer, longerIDs = append(longer, next), append(longerIDs, fmt.Sprintf("%s/%s=%d", ids[i], key, j))
			}
		}
		permutations, ids = longer, longerIDs
	}
	if !isAny {
		return nil, nil
	}
	for i, permutation := range permutations {
		permutation["id"] = idOf(strings.TrimPrefix(ids[i], "/"))
	}
	return permutations, nil
}
