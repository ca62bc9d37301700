package diagnose

import (
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// A guess is what the words of an error suggest, where its wording is not known.
type guess struct{ cause, fix string }

var guesses = map[message.Kind]guess{
	message.WordsOfABug: {
		"it has met a bug of its own, often on a setting or a resource that is empty",
		"compare its settings with those that its version needs, and try its latest patch release",
	},
	message.WordsOfRemoval: {
		"it is given a setting of an older version, which this one has dropped",
		"replace that setting as the release notes say, or go back to the image that it was written for",
	},
	message.WordsOfVersions: {
		"its version does not fit that of a peer, of its data or of its configuration",
		"bring both to versions that go together, as one release of the chart has them",
	},
	message.WordsOfExpiry: {"a certificate, a token or a licence that it uses has expired", "renew it, and restart the pod"},
	message.WordsOfCredentials: {
		"a server refuses its credentials",
		"check the token or password that it is given, and that this is meant for that server",
	},
	message.WordsOfARefusedRight: {
		"its account lacks a right",
		"grant that right where it is checked: in RBAC, in the cloud or in the server that it calls",
	},
	message.WordsOfARequiredSetting: {
		"a setting that it needs is missing or empty",
		"give that setting, in the chart's values if it comes from one; a newer image may need one that the manifest lacks",
	},
	message.WordsOfACertificate: {
		"a certificate or a key is missing, damaged, or not the one that its peer expects",
		"check the TLS Secret that it mounts, and the CA on both sides",
	},
	message.WordsOfAnUnreachableServer: {
		"a server that it needs does not answer",
		"check that server's address in its settings, that the server runs, and the network policies and firewalls between them",
	},
	message.WordsOfSomethingUnknown: {
		"it is given something that this build does not know",
		"correct or remove that; " + mayBeOtherVersion,
	},
	message.WordsOfAnInvalidValue: {
		"a value or a file that it is given is not valid",
		"correct that in its arguments, variables or configuration, which a chart fills from its values",
	},
	message.WordsOfSomethingAbsent: {"something that it needs does not exist", "create that first, or correct its name in the settings"},
	message.WordsOfAServiceLink: {
		"a Service of its name has Kubernetes set NAME_PORT to tcp://…, which it reads as its own port",
		"set enableServiceLinks: false on the pod, or set that variable to the number",
	},
	message.WordsOfAnIssuer: {
		"the URL of its OIDC issuer is wrong, or is not served to pods",
		"see that the issuer's /.well-known/openid-configuration answers from within the cluster, and names the same URL",
	},
	message.WordsOfAWrongURL: {"a URL that it is given leads nowhere", "correct that URL, or the route to the server behind it"},
	message.WordsOfAnUnusableFile: {
		"the directory of one of its files is missing, or its user may not write there",
		"mount a volume at that directory, with an fsGroup, or correct the path in its settings",
	},
	message.WordsOfAConflict: {
		"something is given twice, or is left from an earlier install",
		"remove one of the two",
	},
	message.WordsOfAStrainedAPIServer: {
		"the API server or its etcd is overloaded, or waits for a webhook",
		"check the control plane's memory and disk, and the webhooks for that request; then try again",
	},
	message.WordsOfASilentAggregatedAPI: {
		"an aggregated API is registered, and its server does not answer",
		"see which one `kubectl get apiservices` shows as not available; repair its server, or delete it",
	},
	message.WordsOfAValueOfOtherShape: {
		"a value is a list or a scalar where the chart's default is a map, or the other way round",
		"give it the shape that the chart's values.yaml has",
	},
	message.WordsOfAMissingScheme: {
		"a URL that it is given is empty, or lacks its scheme",
		"give the whole URL, with http:// or https://",
	},
	message.WordsOfAMalformedAddress: {
		"an address that it is given is not HOST:PORT",
		"give it with a port and without a scheme, and put an IPv6 address in brackets",
	},
	message.WordsOfAnUnescapedPassword: {
		"a password in a URL has a character that is special there",
		"percent-encode the password, or use one of letters and digits",
	},
	message.WordsOfAStrayNewline: {
		"a token or an address that it is given ends in a newline",
		"create its Secret again without that, as with echo -n",
	},
	message.WordsOfAWebPage: {
		"it gets a web page where it expects JSON: the URL is wrong, or a proxy or a login page answers",
		"check that URL from within the cluster",
	},
	message.WordsOfAnUnknownGate: {
		"it is given a feature gate that its version has dropped, or does not have yet",
		"remove that gate, or use the version that the settings were written for",
	},
}

func guessFrom(text string) (guess, bool) {
	family, isKnown := message.Classify(text)
	return guesses[family.Kind], isKnown
}

// remedyFor returns the fix for an error that is quoted and not explained. The fallback is for one of no family.
func remedyFor(text, fallback string) string {
	if known, isKnown := knownFaults[message.Parse(text).Kind]; isKnown {
		return "it " + known.problem + ": " + known.fix
	}
	if likely, isKnown := guessFrom(text); isKnown {
		return "probably " + likely.cause + ": " + likely.fix
	}
	return fallback
}

// probableCause words a guess about a program of which only the log is known.
func probableCause(p program, cause logs.Clue) (finding.Finding, bool) {
	likely, isKnown := guessFrom(cause.Text())
	return rule.ProbableCause.On(p.site(), "%s fails, probably because %s: %s", p, likely.cause, summaryOf(cause)).
		WithFix("%s", likely.fix), isKnown
}
