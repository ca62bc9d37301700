package gitops

import "testing"

func TestARemoteIsKnownHoweverItIsSpelt(t *testing.T) {
	for remote, spellings := range map[string]map[string]bool{
		"https://git.example/team/fleet.git": {
			"git@git.example:team/fleet.git":           true,
			"git@git.example/team/fleet":               true,
			"git.example/Team/Fleet/":                  true,
			"ssh://git@ssh.git.example:443/team/fleet": true,
			"https://me@git.example/scm/team/fleet":    true,
			"https://git.example/other/fleet":          false,
			"https://git.example/team/fleet-charts":    false,
			"oci://registry.example/team/fleet":        false,
			"":                                         false,
		},
		"git@ssh.devops.example:v3/firm/team/fleet": {"https://firm@devops.example/firm/team/_git/fleet": true},
		"https://git.example/fleet":                 {"https://other.example/fleet": false},
	} {
		for url, want := range spellings {
			if got := (Checkout{Remotes: []string{remote}}).isRemote(url); got != want {
				t.Errorf("with the remote %s, %q is this repository: %t, want %t", remote, url, got, want)
			}
		}
	}
}
