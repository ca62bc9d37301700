package operator

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source/addon"
)

// An AllowedSources lists the sorts of sources that Addons may have, and the URLs at or below which they may lie. The empty one allows all.
type AllowedSources []string

var sourceSorts = []string{"builtin", "configmap", "oci", "chart"}

// Validate refuses an entry that would allow nothing.
func (a AllowedSources) Validate() error {
	for _, entry := range a {
		if address, err := url.Parse(entry); !slices.Contains(sourceSorts, entry) && (err != nil || address.Scheme == "" || address.Host == "") {
			return fmt.Errorf("%q is no URL, and none of %s", entry, finding.List(sourceSorts))
		}
	}
	return nil
}

func (a AllowedSources) check(source v1alpha1.Source) error {
	sort, address := addon.Address(source)
	if len(a) == 0 || slices.ContainsFunc(a, func(entry string) bool { return entry == sort || isBelow(entry, address) }) {
		return nil
	}
	return fmt.Errorf("this operator allows only the sources %s", finding.List(a))
}

func isBelow(allowed, address string) bool {
	home, homeErr := url.Parse(allowed)
	asked, err := url.Parse(address)
	if homeErr != nil || err != nil || home.Host == "" || home.Scheme != asked.Scheme || !strings.EqualFold(home.Host, asked.Host) {
		return false
	}
	folder := strings.TrimSuffix(home.Path, "/")
	rest, hasPrefix := strings.CutPrefix(path.Clean("/"+asked.Path), folder)
	// A tag or a digest may follow the name of a repository.
	return hasPrefix && (rest == "" || rest[0] == '/' || asked.Scheme == "oci" && (rest[0] == ':' || rest[0] == '@'))
}
