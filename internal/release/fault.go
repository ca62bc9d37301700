package release

import (
	"errors"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// A fault is an error that is the install's, and not Berth's: it is reported as findings.
type fault struct{ findings []finding.Finding }

func (f *fault) Error() string { return f.findings[0].Text() }

func faultOf(findings ...finding.Finding) error { return &fault{findings} }

func hasError(findings []finding.Finding) bool {
	return finding.Result{Findings: findings}.Reaches(finding.Error)
}

// findingsIn separates the faults in an error, which may join several, from the rest.
func findingsIn(err error) (findings []finding.Finding, rest error) {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, part := range joined.Unwrap() {
			more, other := findingsIn(part)
			findings, rest = append(findings, more...), errors.Join(rest, other)
		}
		return findings, rest
	}
	if f, isFault := errors.AsType[*fault](err); isFault {
		return f.findings, nil
	}
	if err != nil {
		if found, isForbidden := rule.InstallerForbidden(err.Error()); isForbidden {
			return []finding.Finding{found}, nil
		}
	}
	return nil, err
}
