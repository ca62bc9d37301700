package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// These types are the part of SARIF 2.1.0 that Berth writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool       sarifTool      `json:"tool"`
		ColumnKind string         `json:"columnKind"`
		Results    []sarifResult  `json:"results"`
		Properties finding.Counts `json:"properties"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version,omitempty"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules,omitempty"`
	}
	sarifRule struct {
		ID                   string             `json:"id"`
		ShortDescription     sarifMessage       `json:"shortDescription"`
		FullDescription      sarifMessage       `json:"fullDescription"`
		Help                 sarifMessage       `json:"help"`
		HelpURI              string             `json:"helpUri"`
		DefaultConfiguration sarifConfiguration `json:"defaultConfiguration"`
	}
	sarifConfiguration struct {
		Level finding.Severity `json:"level"`
	}
	sarifResult struct {
		RuleID           string           `json:"ruleId"`
		Level            finding.Severity `json:"level"` // SARIF has the same three words
		Message          sarifMessage     `json:"message"`
		Locations        []sarifLocation  `json:"locations,omitempty"`
		RelatedLocations []sarifLocation  `json:"relatedLocations,omitempty"`
		Fixes            []sarifFix       `json:"fixes,omitempty"`
	}
	sarifFix struct {
		Description sarifMessage  `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion  `json:"deletedRegion"`
		Inserted sarifContent `json:"insertedContent"`
	}
	sarifContent struct {
		Text string `json:"text"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		ID       int                    `json:"id,omitempty"`
		Physical sarifPhysicalLocation  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogicalLocation `json:"logicalLocations,omitempty"`
		Message  sarifMessage           `json:"message,omitzero"`
	}
	sarifPhysicalLocation struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifLogicalLocation struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	homePage    = "https://github.com/berth-dev/berth"
)

func newSARIFLog(result finding.Result, options Options) sarifLog {
	driver := sarifDriver{Name: "Berth", Version: options.Version, InformationURI: homePage}
	for _, rule := range options.Rules {
		if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == rule.Name }) {
			driver.Rules = append(driver.Rules, newSARIFRule(rule))
		}
	}
	// An empty list says that the run found nothing, and none at all that it failed.
	run := sarifRun{Tool: sarifTool{driver}, ColumnKind: "unicodeCodePoints", Results: []sarifResult{}, Properties: result.Counts}
	for _, f := range result.Findings {
		run.Results = append(run.Results, newSARIFResult(f))
	}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

func newSARIFRule(rule *finding.Rule) sarifRule {
	doc := newSARIFMessage(strings.Join(strings.Fields(rule.Doc), " "))
	return sarifRule{
		ID:                   rule.Name,
		ShortDescription:     newSARIFMessage(rule.Summary),
		FullDescription:      doc,
		Help:                 doc,
		HelpURI:              homePage + "/blob/main/docs/rules.md#" + rule.Name,
		DefaultConfiguration: sarifConfiguration{rule.Severity},
	}
}

func newSARIFResult(f finding.Finding) sarifResult {
	result := sarifResult{RuleID: f.Rule, Level: f.Severity}
	lines := []string{f.Message}
	for i, related := range slices.Concat(chainOf(f), remarksOf(f)) {
		lines = append(lines, "= "+remark(related)) // few viewers show a related location that the message does not link to
		if related.Location.File != "" {
			result.RelatedLocations = append(result.RelatedLocations,
				sarifLocation{ID: i + 1, Physical: newSARIFPhysical(related.Location), Message: newSARIFMessage(related.Message)})
		}
	}
	if f.Fix != "" {
		lines = append(lines, "fix: "+f.Fix)
	}
	result.Message = newSARIFMessage(lines...)

	// GitHub refuses the whole log for one result without a file, so the repository's top stands for none.
	f.Location.File = cmp.Or(f.Location.File, ".")
	location := sarifLocation{Physical: newSARIFPhysical(f.Location)}
	if f.Object.Kind != "" {
		location.Logical = []sarifLogicalLocation{{Name: f.Object.String(), Kind: "resource"}}
	}
	result.Locations = []sarifLocation{location}
	if len(f.Edits) > 0 {
		result.Fixes = []sarifFix{newSARIFFix(f)}
	}
	return result
}

func newSARIFFix(f finding.Finding) sarifFix {
	fix := sarifFix{Description: newSARIFMessage(f.Fix)}
	if f.Caution != "" {
		fix.Description = newSARIFMessage(f.Fix, "take care: "+f.Caution)
	}
	for _, edit := range f.Edits {
		artifact := newSARIFPhysical(manifest.Location{File: edit.File}).Artifact
		i := slices.IndexFunc(fix.Changes, func(change sarifChange) bool { return change.Artifact == artifact })
		if i < 0 {
			i, fix.Changes = len(fix.Changes), append(fix.Changes, sarifChange{Artifact: artifact})
		}
		deleted := sarifRegion{StartLine: edit.Line, StartColumn: edit.Column, EndLine: edit.EndLine, EndColumn: edit.EndColumn}
		fix.Changes[i].Replacements = append(fix.Changes[i].Replacements, sarifReplacement{deleted, sarifContent{edit.Text}})
	}
	return fix
}

// Even in plain text, SARIF reads {0} as a placeholder and [text](target) as a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func newSARIFMessage(lines ...string) sarifMessage {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = sarifEscapes.Replace(Printable(line))
	}
	return sarifMessage{strings.Join(escaped, "\n")}
}

func newSARIFPhysical(at manifest.Location) sarifPhysicalLocation {
	uri := url.URL{Path: filepath.ToSlash(at.File)}
	if filepath.IsAbs(at.File) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(uri.Path, "/")}
	}
	region := sarifRegion{StartLine: at.Line, StartColumn: at.Column}
	if at.Column > 0 && at.Width > 0 {
		region.EndColumn = at.Column + at.Width
	}
	return sarifPhysicalLocation{Artifact: sarifArtifact{uri.String()}, Region: region}
}
