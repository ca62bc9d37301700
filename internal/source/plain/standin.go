package plain

import "regexp"

// standIns are what tools leave in the place of a file's content until it is decrypted or downloaded.
var standIns = []struct {
	what string
	sign *regexp.Regexp
}{
	{"encrypted with git-crypt", regexp.MustCompile(`\A\x00GITCRYPT`)},
	{"encrypted with sops", regexp.MustCompile(`\b(?:sops_)?mac"? ?[:=] ?"?ENC\[AES256_GCM,`)},
	{"encrypted with Ansible Vault", regexp.MustCompile(`\A\$ANSIBLE_VAULT;`)},
	{"encrypted with age", regexp.MustCompile(`\A(?:age-encryption\.org/|-----BEGIN AGE ENCRYPTED FILE)`)},
	{"encrypted with PGP", regexp.MustCompile(`\A-----BEGIN PGP MESSAGE`)},
	{"a Git LFS pointer", regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/`)},
}

// StandsIn tells what a text is if it only stands for a file's content: "a Git LFS pointer".
func StandsIn(text string) (what string, isStandIn bool) {
	for _, known := range standIns {
		if known.sign.MatchString(text) {
			return known.what, true
		}
	}
	return "", false
}
