package apiserver

import "testing"

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"1.34": "1.34", "v1.34.2-eks-3abbec1": "1.34", "1.30.0+k3s1": "1.30",
		"1.3": "", "2.34": "", "latest": "", "": "",
	} {
		version, err := ParseVersion(text)
		if (err != nil) != (want == "") || err == nil && version.String() != want {
			t.Errorf("ParseVersion(%q) = %v, %v; want %q", text, version, err, want)
		}
	}
}
