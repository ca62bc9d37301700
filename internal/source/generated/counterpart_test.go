package generated

import "testing"

func TestCounterpart(t *testing.T) {
	const part, sibling = "NEWnewNEW123", "OTHERother45"
	pem := func(body string) string {
		return "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----"
	}
	for _, c := range []struct{ name, part, text, other, want string }{
		{"the whole key", part, part, "rotated by hand\n", "rotated by hand\n"},
		{"a key that ends in a line break", part, part + "\n", "rotated", "rotated"},
		{"a file of which another line changes", part, "port: 2\npassword: " + part + "\n", "port: 1\nlog: on\npassword: old one\n", "old one"},
		{"the second of two equal settings", part, "[a]\npw=" + sibling + "\n[b]\npw=" + part + "\n", "[a]\npw=first\n[b]\npw=second\n", "second"},
		{"two on one line", part, `{"a":"` + sibling + `","b":"` + part + `"}`, `{"a":"x","b":"y"}`, "y"},
		{"a URL whose host changes", part, "pg://app:" + part + "@new/db", "pg://app:kept@old/db", "kept"},
		{"a URL whose user and host change", part, "pg://shop:" + part + "@new/db", "pg://app:OLDoldOLD123@old/db", "OLDoldOLD123"},
		{"the second certificate of a chain", pem("b"), pem("a") + "\n" + pem("b") + "\n", pem("x") + "\n" + pem("y") + "\n", pem("y")},
		{"a setting that is new", part, "port: 1\ntoken: " + part + "\n", "port: 1\nhost: db\n", ""},
		{"a section that is new", part, "pw=" + sibling + "\npw=" + part + "\n", "pw=first\n", ""},
		{"a line of its own among others", part, "a\n" + part + "\n", "a\nb\n", ""},
		{"an empty key", part, part, "", ""},
		{"a text that is not UTF-8", part, "\xff" + part, "\xffold", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, isFound := Counterpart(c.part, c.text, c.other, []string{c.part, sibling})
			if got != c.want || isFound != (c.want != "") {
				t.Errorf("got %q and %t, want %q", got, isFound, c.want)
			}
		})
	}
}
