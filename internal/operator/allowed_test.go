package operator

import (
	"testing"

	"github.com/berth-dev/berth/api/v1alpha1"
)

func TestAnAllowanceEndsAtTheEndOfAName(t *testing.T) {
	allowed := AllowedSources{"builtin", "oci://registry.example/team", "https://charts.example/stable/"}
	artifact := func(url string) v1alpha1.Source { return v1alpha1.Source{OCI: &v1alpha1.OCISource{URL: url}} }
	chart := func(url string) v1alpha1.Source {
		return v1alpha1.Source{Chart: &v1alpha1.ChartSource{Repository: url}}
	}
	for source, want := range map[v1alpha1.Source]bool{
		{Package: "coredns"}: true,
		{Package: "coredns", ConfigMap: &v1alpha1.Reference{Name: "files"}}: false,
		artifact("oci://registry.example/team/shop:1"):                      true,
		artifact("oci://registry.example/team:1"):                           true,
		artifact("oci://registry.example/teams/shop"):                       false,
		artifact("oci://registry.example.other/team"):                       false,
		chart("https://charts.example/stable"):                              true,
		chart("https://charts.example/stable/../private"):                   false,
		chart("http://charts.example/stable"):                               false,
	} {
		if err := allowed.check(source); (err == nil) != want {
			t.Errorf("%+v %+v %+v: %v", source, source.OCI, source.Chart, err)
		}
		if err := AllowedSources(nil).check(source); err != nil {
			t.Error(err)
		}
	}
}
