package toolerror

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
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
		`no kind "Dial" is registered for version "x.io/v1"`:                                                                                                                                               "missing-crd: an object cannot be read: no CRD serves the kind Dial in x.io/v1",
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

// An advice is an error, and a part of the message or the fix that it must get. Without one, it must get no finding.
type advice struct{ text, want string }

func checkAdvice(t *testing.T, explain func(message.Message) []finding.Finding, all []advice) {
	t.Helper()
	for _, test := range all {
		var advised []string
		for _, found := range explain(message.Parse(test.text)) {
			advised = append(advised, found.Message+" | "+found.Fix)
		}
		got := strings.Join(advised, "")
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s\ngot  %s\nwant %s", test.text, got, test.want)
		}
	}
}

func TestTheAdviceFitsTheDetails(t *testing.T) {
	const inTemplate = `template: web/templates/a.yaml:3:9: executing "web/templates/a.yaml" at `
	checkAdvice(t, Explain, []advice{
		{
			`Pod in version "v1" cannot be handled as a Pod: v1.EnvVar.Value: ReadString: expects " or n, but found t, ` +
				`bigger context ...|{"name":"DEBUG","value":true}|...`,
			"DEBUG is given as the bare value true",
		},
		{
			`Pod in version "v1" cannot be handled as a Pod: v1.Container.Env: []v1.EnvVar: decode slice: expect [ or n`,
			"must be of the type list",
		},
		{
			`[unknown object type "nil" in Secret.data.a, unknown object type "nil" in Secret.data.b]`,
			"null for Secret.data.a and Secret.data.b",
		},
		{`ValidationError(CustomResourceDefinition.status): missing required field "conditions"`, "take the status out"},
		{`unable to decode "": no kind "Dial" is registered for version "x.io/v1"`, "upgrade Helm"},
		{`apiVersion "x.io/v1" in web/templates/dial.yaml is not available`, "install its CRDs first"},
		{`no matches for apps/, Kind=Deployment`, "| use a release of the add-on"},
		{`no matches for kind "Kustomization" in version "kustomize.config.k8s.io/v1beta1"`, "with -k"},
		{`no matches for kind "Dial" in version "x.io"`, "is only the group x.io"},
		{`cannot unmarshal string into Go struct field Kustomization.patches of type types.Patch`, "kustomize edit fix"},
		{`Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable`, "without --force"},
		{`Pod "web" is invalid: spec.containers[0].volumeMounts[0].name: Not found: "data"`, "no valid volume of that name"},
		{`Deployment.apps "web" is invalid: spec.selector: Invalid value: ... field is immutable`, "create it anew"},
		{`error converting YAML to JSON: yaml: invalid map key: map[interface {}]interface {}{"a":nil}`, "render it first"},
		{inTemplate + `<.Chart.IsRoot>: can't evaluate field IsRoot in type interface {}`, "it does not know .Chart.IsRoot"},
		{inTemplate + `<.Release.Name>: nil pointer evaluating interface {}.Name`, "lost the root scope"},
		{inTemplate + `<.Values.ca>: wrong type for value; expected string; got interface {}`, "has no default in the chart"},
		{inTemplate + `<b64enc>: wrong type for value; expected string; got float64`, "--set-string"},
		{inTemplate + `<semverCompare ">=2" .Values.tag>: error calling semverCompare: Invalid Semantic Version`, "as a version"},
		{`failed to fetch https://example.com/web-1.0.0.tgz : 404 Not Found`, "is not published there"},
		{`failed to fetch https://example.com/web-1.0.0.tgz : 401 Unauthorized`, "log in"},
		{`Kubernetes cluster unreachable: x509: certificate is valid for a.example.com, not localhost`, "does not cover the name"},
	})
}

func TestExplainClient(t *testing.T) {
	checkAdvice(t, ExplainClient, []advice{
		{
			`Error: UPGRADE FAILED: User "system:serviceaccount:kube-system:default" cannot list configmaps at the cluster scope`,
			"Tiller",
		},
		{`Error: UPGRADE FAILED: Get "https://example.com/web.tgz": context deadline exceeded`, "the tool cannot reach example.com"},
		{`Unable to connect to the server: dial tcp: lookup github.com: no such host`, "the tool cannot reach github.com"},
		{`Unable to connect to the server: getting credentials: exec: executable login-helper not found`, "credential plugin"},
		{`Error: release web failed: the server could not find the requested resource`, "kubectl api-versions"},
		{`Error: UPGRADE FAILED: Get "https://192.0.2.7/apis/apps/v1/deployments": context deadline exceeded`, ""},
		{`Unable to connect to the server: dial tcp 10.96.0.1:443: i/o timeout`, ""},
		{`Error: dial tcp 127.0.0.1:8200: connect: connection refused`, ""},
	})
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
