package helm

import (
	"cmp"
	"crypto/x509"
	"maps"
	"slices"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

// reusableCertificates returns the calls whose deployed certificates still serve or were put there by someone else,
// by their position. A generated CA and those that it signs are kept or issued anew together.
func (d draft) reusableCertificates(deployed map[string]string) map[int]call {
	groups := map[string][]int{}
	for i, made := range d.calls {
		if made.isCertificate() {
			root := d.rootOf(made).certificate.Cert
			groups[root] = append(groups[root], i)
		}
	}
	replay := map[int]call{}
	for _, group := range groups {
		reused := map[int]call{}
		allServe, isRotated := true, false
		for _, i := range group {
			old, isDeployed := d.asDeployed(d.calls[i], deployed)
			if isDeployed {
				reused[i] = old
			}
			allServe = allServe && isDeployed && d.stillServes(old, d.calls[i])
			isRotated = isRotated || isDeployed && hasOtherIssuer(old, d.calls[i])
		}
		if allServe || isRotated {
			maps.Copy(replay, reused)
		}
	}
	return replay
}

// rootOf returns the first generated certificate in the chain of one.
func (d draft) rootOf(made call) call {
	if i := slices.IndexFunc(d.calls, func(c call) bool { return c.isCertificate() && c.certificate == made.issuer }); i >= 0 {
		return d.rootOf(d.calls[i])
	}
	return made
}

// asDeployed returns a call with the deployed certificate and key. What no object holds, such as the key of a CA, stays as it is.
func (d draft) asDeployed(made call, deployed map[string]string) (_ call, isDeployed bool) {
	old := made
	for _, piece := range []*string{&old.certificate.Cert, &old.certificate.Key} {
		if part := trimmed(*piece); deployed[part] != "" {
			*piece = deployed[part] + (*piece)[len(part):]
		} else if d.holds(part) {
			return made, false
		}
	}
	return old, true
}

// stillServes reports whether a deployed certificate is as good as the one that was just made.
func (d draft) stillServes(old, made call) bool {
	if given := trimmed(made.givenKey); given != "" && !slices.Contains(d.texts(), given) && old.certificate.Key != made.certificate.Key {
		return false // the user has given another key
	}
	wanted, existing := firstCertificate(made.certificate.Cert), firstCertificate(old.certificate.Cert)
	if wanted == nil || existing == nil || !covers(existing, wanted) || isDueForRenewal(existing) {
		return false
	}
	hasGivenIssuer := made.issuer.Cert != "" && d.rootOf(made) == made
	issuer := firstCertificate(made.issuer.Cert)
	return !hasGivenIssuer || issuer != nil && existing.CheckSignatureFrom(issuer) == nil
}

// hasOtherIssuer reports whether a deployed certificate cannot be from a template. Sprig's functions give an issuer
// nothing but a common name, and sign a certificate that is no CA for use by clients as well as servers.
func hasOtherIssuer(old, made call) bool {
	wanted, existing := firstCertificate(made.certificate.Cert), firstCertificate(old.certificate.Cert)
	if wanted == nil || existing == nil || existing.Issuer.String() == wanted.Issuer.String() {
		return false
	}
	return len(existing.Issuer.Names) > 1 || !slices.Equal(existing.ExtKeyUsage, wanted.ExtKeyUsage)
}

// texts returns what the generators of text have made.
func (d draft) texts() []string {
	var texts []string
	for _, made := range d.calls {
		if made.text != "" {
			texts = append(texts, trimmed(made.text))
		}
	}
	return texts
}

func firstCertificate(text string) *x509.Certificate {
	certificates, err := certutil.ParseCertsPEM([]byte(text))
	if err != nil {
		return nil
	}
	return certificates[0]
}

// covers reports whether a certificate is valid for all names of another.
func covers(existing, wanted *x509.Certificate) bool {
	names := slices.Clone(wanted.DNSNames)
	for _, address := range wanted.IPAddresses {
		names = append(names, address.String())
	}
	if len(names) == 0 && !wanted.IsCA {
		return existing.Subject.CommonName == cmp.Or(wanted.Subject.CommonName, existing.Subject.CommonName)
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains(existing.DNSNames, name) && existing.VerifyHostname(name) != nil
	})
}

// isDueForRenewal is true in the last third of a certificate's life, as it is for cert-manager.
// With Helm each upgrade renews it, and charts rely on that.
func isDueForRenewal(existing *x509.Certificate) bool {
	return time.Until(existing.NotAfter) < existing.NotAfter.Sub(existing.NotBefore)/3
}
