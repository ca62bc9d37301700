package toolerror

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/evidence/message"
)

func TestExplain(t *testing.T) {
	var untyped []string
	for i := range 30 {
		untyped = append(untyped, fmt.Sprintf("spec.validation.openAPIV3Schema.properties[spec].properties[f%d].type: Required value: must not be empty for specified object fields", i))
	}
	for text, want := range map[string]string{
		`CustomResourceDefinition.apiextensions.k8s.io "dials.x.io" is invalid: [` + strings.Join(untyped, ", ") + "]":                                                                                     "invalid-crd: CustomResourceDefinition dials.x.io is refused: spec.f0.type, spec.f1.type, spec.f2.type, spec.f3.type, spec.f4.type, spec.f5.type and 24 more: must not be empty for specified object fields",
		`The Deployment "web" is invalid: spec.selector: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"a":"b"}, MatchExpressions:[]v1.LabelSelectorRequirement(nil)}: field is immutable`: "immutable-field: Deployment web is refused: spec.selector: field is immutable",
		"The Service \"web\" is invalid: \n* spec.ports[0].port: Invalid value: 0: must be between 1 and 65535, inclusive\n* spec.ports[1].name: Required value":                                           "invalid-value: Service web is refused: spec.ports[0].port (0): must be between 1 and 65535, inclusive; spec.ports[1].name: required value",
		`Secret \"login\" is invalid: data[.dockerconfigjson]: Invalid value: \"hunter2\": invalid character 'h'`:                                                                                          "invalid-value: Secret login is refused: data[.dockerconfigjson]: invalid character 'h'",
		`strict decoding error: unknown field "spec.replica", unknown field "spec.lables"`:                                                                                                                 "unknown-field: the cluster does not know the field spec.replica and spec.lables",
		`unable to recognize "": no matches for kind "Ingress" in version "extensions/v1beta1"`:                                                                                                            "removed-api: Kubernetes has removed Ingress of extensions/v1beta1",
		`no matches for kind "Issuer" in version "cert-manager.io/v1", no matches for kind "Certificate" in version "cert-manager.io/v1"`:                                                                  "missing-crd: an object is refused: no CRD serves the kind Issuer in cert-manager.io/v1",
		`error validating "chart/values.yaml": error validating data: [apiVersion not set, kind not set]`:                                                                                                  "not-a-manifest: chart/values.yaml is read as a Kubernetes manifest, and seems to be a Helm values file",
		`error parsing manifest: Object 'Kind' is missing in '.:53 {\n  errors\n}'`:                                                                                                                        "not-a-manifest: a file is read as a Kubernetes manifest, and seems to be a CoreDNS Corefile",
		`pods "web" is forbidden: no PriorityClass with name high was found`:                                                                                                                               `missing-class: the pod "web" is refused: PriorityClass "high" does not exist`,
		`Error: execution error at (web/templates/a.yaml:8:14): give a password`:                                                                                                                           "template-fails: the chart refuses its values at web/templates/a.yaml:8:14: give a password",
		`The Job "setup" is invalid: spec.template: Invalid value: core.PodTemplateSpec{ObjectMeta:v1.ObjectMeta{Name:"", Gen`:                                                                             "immutable-field: Job setup is refused: spec.template: field is immutable",
		`conversion webhook for x.io/v1, Kind=Dial failed: no kind "Dial" is registered for version "x.io/v2"`:                                                                                             "version-skew: the CRD of Dial has the version x.io/v2, which the operator that converts it does not know yet",
		`unable to decode "": no kind "Dial" is registered for version "x.io/v1"`:                                                                                                                          "missing-crd: an object cannot be read: no CRD serves the kind Dial in x.io/v1",
		`serviceaccount "web" not found`:               "",
		`the variable is not set, and that is invalid`: "",
	} {
		var got []string
		for _, found := range Explain(message.Parse(text)) {
			got = append(got, found.Rule+": "+found.Message)
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, "\n"), want)
		}
	}
}

func FuzzExplain(f *testing.F) {
	f.Add(`Pod "a" is invalid: [spec.a[0]: Invalid value: "b": c, spec.d: Required value] unknown field "e" no matches for kind "F" in version "g/v1"`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range Explain(message.Parse(text)) {
			if found.Message == "" || found.Fix == "" {
				t.Errorf("%+v lacks a message or a fix", found)
			}
		}
	})
}
