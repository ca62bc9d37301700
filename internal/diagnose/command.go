package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/berth-dev/berth/internal/manifest"
)

// kubectl writes a command on an object, in backquotes.
func kubectl(verb string, object manifest.Key, flags ...string) string {
	kind := strings.ToLower(object.Kind)
	if isCustom(object.GroupKind) {
		kind += "." + object.Group
	}
	words := []string{kind + "/" + cmp.Or(object.Name, "NAME")}
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	return "`kubectl " + verb + " " + shellescape.QuoteCommand(append(words, flags...)) + "`"
}

// orSee ends a fix with a step that looks at a pod, unless that may be gone by the time that the user reads it.
func (d *Diagnoser) orSee(fix, look string) string {
	if d.PodsMayGo {
		return fix
	}
	return fix + "; " + look
}

// canI writes the command that asks the authorizer about an account.
func canI(account manifest.Key, words ...string) string {
	namespace := cmp.Or(account.Namespace, "NAMESPACE")
	as := []string{"-n", namespace, "--as", serviceaccount.MakeUsername(namespace, account.Name)}
	return "`kubectl auth can-i " + shellescape.QuoteCommand(slices.Concat(words, as)) + "`"
}
