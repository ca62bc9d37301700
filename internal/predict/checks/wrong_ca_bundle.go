package checks

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

func checkCABundles(p *pass) {
	for _, configuration := range p.own(kube.MutatingWebhooks, kube.ValidatingWebhooks) {
		for _, hook := range webhook.Of(configuration) {
			roots := x509.NewCertPool()
			if hook.ClientConfig.Service == nil || !roots.AppendCertsFromPEM(hook.ClientConfig.CABundle) || isStandIn(hook.ClientConfig.CABundle) {
				continue
			}
			if problem := p.bundleProblem(hook, roots); problem != "" {
				site := finding.Site{Object: configuration, Field: hook.Field.Child("clientConfig", "caBundle")}.Key()
				p.report(rule.Untrusted(site, hook.String(), problem))
				break
			}
		}
	}
}

func (p *pass) bundleProblem(hook webhook.Hook, roots *x509.CertPool) string {
	host := hook.ClientConfig.Service.Name + "." + hook.ClientConfig.Service.Namespace + ".svc"
	var problem string
	for _, secret := range p.servingSecrets(hook) {
		chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
		if err != nil || chain[0].Subject.CommonName == helm.StandInName {
			return "" // it is made at install
		}
		options := x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: chain[0].NotBefore, Intermediates: x509.NewCertPool()}
		for _, intermediate := range chain[1:] {
			options.Intermediates.AddCert(intermediate)
		}
		if _, err = chain[0].Verify(options); err == nil {
			return ""
		}
		problem = fmt.Sprintf("does not verify the certificate in the Secret %s for the name %s", secret.Name, host)
	}
	if existing, _ := p.Before.Get(hook.Configuration.Key()); existing != nil && problem == "" {
		for _, running := range webhook.Of(existing) {
			if bundle := bytes.TrimSpace(running.ClientConfig.CABundle); running.Name == hook.Name && len(bundle) > 0 && !bytes.Contains(hook.ClientConfig.CABundle, bundle) {
				return "overwrites the one that is on the cluster, and the install brings no certificate to go with it"
			}
		}
	}
	return problem
}

// servingSecrets returns the known Secrets with a certificate that the pods of a hook use.
func (p *pass) servingSecrets(hook webhook.Hook) []*corev1.Secret {
	var secrets []*corev1.Secret
	for _, w := range p.serversOf(hook) {
		for _, source := range p.sourcesOf(w) {
			object, _ := p.Get(source.To)
			if secret := simulate.Stored[*corev1.Secret](p.Cluster, object); secret != nil && slices.Contains(keysOf(object), corev1.TLSCertKey) {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}

func isStandIn(bundle []byte) bool {
	certificates, err := cert.ParseCertsPEM(bundle)
	return err == nil && certificates[0].Subject.CommonName == helm.StandInName
}
