package diagnose

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

const networkSigns = `timeout|deadline exceeded|connection re(?:fused|set)|unreachable|no route to host|server misbehaving|EOF`

// pullFaults are the ways in which runtimes and registries word a failed pull, the narrow ones first.
var pullFaults = []struct {
	sign        *regexp.Regexp
	reason, fix string
	// mayPass means that the next try may go well.
	mayPass, needsLogin bool
}{
	{sign: regexp.MustCompile(`no match for platform|no matching manifest for|no image found in (?:manifest list|image index)`),
		reason: "it is not built for the architecture of the node", fix: "use a build for that architecture, or keep the pod off such nodes with a nodeSelector on kubernetes.io/arch"},
	{sign: regexp.MustCompile(`(?i)toomanyrequests|429 Too Many|QPS exceeded`), mayPass: true,
		reason: "the rate of pulls is over a limit", fix: "pull with an account, through imagePullSecrets, or from a mirror"},
	{sign: regexp.MustCompile(`x509: `), reason: "the node does not trust the registry's certificate", fix: "give the node's runtime the registry's CA"},
	{sign: regexp.MustCompile(`HTTP response to HTTPS`), reason: "the registry speaks plain HTTP", fix: "serve it with TLS, or list it as insecure in the node's runtime"},
	{sign: regexp.MustCompile(`no such host`), reason: "the node cannot resolve the registry's name", fix: "correct the registry's name; a node does not use the cluster's DNS"},
	// containerd starts with "failed to authorize" whatever has gone wrong on the way to the token server.
	{sign: regexp.MustCompile(`failed to (?:authorize|fetch \w+ token).*(?:` + networkSigns + `|: 5\d\d [A-Z]|: 408 )`), mayPass: true,
		reason: "the registry's token server does not answer", fix: "check the node's DNS, proxy and firewall for the address of the token server, or use a mirror"},
	// Registries give one answer to both, so as not to tell which private repositories there are.
	{sign: regexp.MustCompile(`(?i)pull access denied|repository does not exist|unauthorized|403 Forbidden|no basic auth|authentication required|failed to authorize|denied: `), needsLogin: true,
		reason: "the repository does not exist, or it needs other credentials", fix: "correct its name or, if it is private, add imagePullSecrets that are valid for that registry"},
	{sign: regexp.MustCompile(`(?i): not found|manifest unknown|code = NotFound|manifest for \S+ not found|name unknown|deleted or has expired|not found in repository`),
		reason: "the registry has no such tag or name", fix: "correct the tag or the name"},
	{sign: regexp.MustCompile(networkSigns), mayPass: true,
		reason: "the node cannot reach the registry", fix: "check the registry's name, and the node's DNS, proxy and firewall, or use a mirror"},
	{sign: regexp.MustCompile(`no space left`), reason: "the node's disk is full", fix: "free or enlarge the node's disk"},
}

var imageInMessage = regexp.MustCompile(`image (?:tag |name )?"([^"]+)"`)

// image explains why a container does not get its image.
func (q inquiry) image(c container, reason string, seen evidence) verdict {
	// The state of a back-off may have lost the reason.
	if failed, isSeen := q.eventsOf(c).because("Failed").saying("Failed to pull image").last(); isSeen && !strings.Contains(seen.Text, ": ") {
		seen = failed.evidence
	} else if backOff, isSeen := q.eventsOf(c).because("BackOff").saying("pulling image").last(); isSeen && seen.Text == "" {
		seen = backOff.evidence
	}
	image := c.spec.Image
	if match := imageInMessage.FindStringSubmatch(seen.Text); image == "" && match != nil {
		image = match[1]
	}
	found := c.at(ImageNotPulled, keys("image"), "%s", strings.TrimSuffix(fmt.Sprintf("%s cannot get its image %q", c, image), ` ""`))
	switch reason {
	case "InvalidImageName":
		_, err := reference.ParseNormalizedNamed(image)
		return confirmed(q.predict([]*manifest.Object{c.owner}, checks.InvalidImage), c.isMeant).or(func() verdict {
			return because(c.at(checks.InvalidImage, keys("image"), "%s cannot start: %q is no image reference: %v", c, image, err).WithFix("write it as REGISTRY/NAME:TAG; in a chart, a value may be empty"))
		}).seenIn(seen)
	case "ErrImageNeverPull":
		found.Message += ": it is not on the node, and imagePullPolicy is Never"
		return becauseOf("image "+image, seen.backs(found.WithFix("load it onto the node, or set imagePullPolicy: IfNotPresent")))
	}
	for _, fault := range pullFaults {
		if !fault.sign.MatchString(seen.Text) {
			continue
		}
		if fault.mayPass && !q.isOver(2*moment, created(c.object)) {
			return starting("%s tries again to pull %s: %s", c.object, image, fault.reason)
		}
		if v := q.missingPullSecret(c, fault.needsLogin); !v.isSilent() {
			return v.seenIn(seen)
		}
		found.Message, found.MayHeal = found.Message+": "+fault.reason, fault.mayPass
		return becauseOf("image "+image, seen.backs(found.WithFix("%s", fault.fix)))
	}
	if found.MayHeal = true; seen.Text != "" && !strings.HasPrefix(seen.Text, "Back-off") {
		found.Message += ": " + finding.Brief(logs.Innermost(seen.Text))
	}
	return becauseOf("image "+image, seen.backs(found.WithFix("check its name and tag; %s shows the registry's answer", kubectl("describe", c.object))))
}

func (q inquiry) missingPullSecret(c container, isNeeded bool) verdict {
	missed, _ := q.events(c.object).because("FailedToRetrieveImagePullSecret").last()
	for _, secret := range c.Spec.ImagePullSecrets {
		key := kube.Key(kube.Secret, c.Namespace, secret.Name)
		_, presence := q.Observed.Get(key)
		if isNeeded && (presence == cluster.Absent || presence == cluster.Unknown && hasWord(missed.Text, secret.Name)) {
			return q.absent(need{checks.MissingPodSource, c.owner, nil, key, "cannot pull its private image " + c.spec.Image})
		}
	}
	return verdict{}
}
