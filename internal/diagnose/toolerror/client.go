package toolerror

import (
	"cmp"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// ExplainClient explains the words that mean one thing from an installer, and another from a program in a pod.
// It is only for a text that is known to be an installer's.
func ExplainClient(said message.Message) []finding.Finding {
	if found, isKnown := clientFault(said); isKnown {
		return []finding.Finding{seen(found, said)}
	}
	return nil
}

func clientFault(said message.Message) (finding.Finding, bool) {
	if said.Port == 443 && strings.HasSuffix(said.Host, ".0.1") {
		return finding.Finding{}, false // that is the Service kubernetes, so the tool runs in a pod
	}
	if unreached, isUnreached := message.Find(said.Text, message.ServerNotReached); isUnreached {
		return serverNotReached(unreached), true
	}
	if account, isTiller := message.Find(said.Text, message.TillersAccount); isTiller && said.Is(message.Forbidden) {
		return rule.RequestForbidden.New("the installer, probably Helm 2's Tiller, runs as kube-system/%s, which may not %s %s",
			account.Name, said.Verb, said.Resource).WithFix(tillerFix), true
	}
	// A request to the API server is cut off when the time to wait is up.
	isCutOff := message.Says(said.Text, message.InstallerGaveUp) && message.Says(said.Text, message.APIRequest)
	switch {
	case said.IsConnectionFailure() && said.Host != "" && !kube.IsLoopback(said.Host) && !isCutOff:
		return hostUnreachable(said.Host, message.Innermost(said.Text)), true
	case said.Is(message.KindNotServed) && said.Details() == 0 && message.Says(said.Text, message.ResourceNotServed):
		return rule.UnknownAPI.New("the cluster does not serve the apiVersion of an object, and the tool does not say of which").
			WithFix("compare the manifests with `kubectl api-versions`: a CRD is missing, or they are for another Kubernetes"), true
	}
	return finding.Finding{}, false
}

// serverNotReached tells the cluster from the host of a manifest, for both of which kubectl says "the server".
func serverNotReached(m message.Message) finding.Finding {
	if source, isDownload := message.Find(m.Detail, message.HostOfManifests); isDownload {
		return hostUnreachable(source.Host, m.Detail)
	}
	return clusterUnreachable(m)
}

func hostUnreachable(host, problem string) finding.Finding {
	return rule.CannotConnect.New("the tool cannot reach %s: %s", host, finding.Brief(problem)).
		WithFix("check that address, and the DNS, the proxy and the firewall of the machine on which the tool runs")
}

func clusterUnreachable(m message.Message) finding.Finding {
	found := rule.InstallerFails.New("the tool cannot reach the cluster: %s", cmp.Or(finding.Brief(m.Detail), "it gives no reason"))
	switch reason, _ := message.Find(m.Text, message.CredentialPluginFailed, message.KubeconfigUnreadable,
		message.CertificateUntrusted, message.WordsOfAStrainedAPIServer); reason.Kind {
	case message.WordsOfAStrainedAPIServer:
		return found.WithFix("the API server is probably overloaded: give the control plane more memory, and try again")
	case message.CredentialPluginFailed:
		return found.WithFix("install the credential plugin that the kubeconfig names, and log in with it")
	case message.KubeconfigUnreadable:
		return found.WithFix("set KUBECONFIG to a file that this user may read, and that has the context")
	case message.CertificateUntrusted:
		return found.WithFix("%s", CertificateFix(m.Text, "get a kubeconfig with this cluster's CA, and see that no proxy is in between"))
	default:
		return found.WithFix("check KUBECONFIG and the context, that the server runs, and the DNS, the proxy and the firewall on the way")
	}
}

// CertificateFix returns the fix for a client that refuses the certificate of a server. The fallback is for an unknown CA.
func CertificateFix(text, fallback string) string {
	reason, _ := message.Find(text, message.CertificateOfOtherName, message.CertificateWithoutSAN, message.CertificateExpired)
	switch reason.Kind {
	case message.CertificateOfOtherName:
		return "the server's certificate does not cover the name that is called: issue one that does, or call it by a name that it has"
	case message.CertificateWithoutSAN:
		return "the server's certificate has only a Common Name: issue one with subject alternative names"
	case message.CertificateExpired:
		return "renew the server's certificate, or correct the clock"
	default:
		return fallback
	}
}
