package fix

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/pmezard/go-difflib/difflib"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// A File is one that edits change.
type File struct {
	Name          string
	Before, After []byte
}

// Save replaces each file whole. It writes none if any has changed since it was read.
func (p Plan) Save() error {
	for _, file := range p.Files {
		if data, err := disk.Read(file.Name); err != nil {
			return err
		} else if !bytes.Equal(data, file.Before) {
			return fmt.Errorf("%s has changed during the check, so nothing was fixed", file.Name)
		}
	}
	for _, file := range p.Files {
		path := disk.Identity(file.Name)
		before, err := os.Stat(path)
		if err == nil {
			err = atomic.WriteFile(path, bytes.NewReader(file.After))
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", file.Name, err)
		}
		restoreOwner(path, before)
	}
	return nil
}

// Preview returns the files as the edits of a held finding would leave them, after those of the plan.
func (p Plan) Preview(held finding.Finding) (files []File) {
	edits := map[string]finding.Edits{}
	for _, e := range held.Edits {
		edits[e.File] = append(edits[e.File], e)
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		before, isDraft := p.drafts[disk.Identity(name)]
		if !isDraft {
			before, _ = disk.Read(name) // the check has read it
		}
		if after, err := edit.NewText(before).Apply(edits[name]); err == nil {
			files = append(files, File{name, before, after})
		}
	}
	return files
}

// Diff returns the change in unified format, without secrets.
func (f File) Diff(redactor *redact.Redactor) string {
	const context = 2
	before, after, name := edit.NewText(f.Before), edit.NewText(f.After), filepath.ToSlash(f.Name)
	var diff strings.Builder
	write := func(sign string, text *edit.Text, start, end int) {
		for i, line := range linesOf(text)[start:end] {
			isReferredKey := referredKey.MatchString(strings.Join(text.Lines()[max(0, start+i-2):start+i+1], "\n"))
			if !isReferredKey && (text.MayHoldSecret(start+i+1) || manifest.SpeaksOfSecret(line)) {
				line = withoutValue(line)
			}
			diff.WriteString(sign + redactor.Text(line) + "\n")
		}
	}
	diff.WriteString("--- a/" + name + "\n+++ b/" + name + "\n")
	for _, hunk := range difflib.NewMatcher(linesOf(before), linesOf(after)).GetGroupedOpCodes(context) {
		first, last := hunk[0], hunk[len(hunk)-1]
		fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n", first.I1+1, last.I2-first.I1, first.J1+1, last.J2-first.J1)
		for _, part := range hunk {
			if part.Tag == 'e' {
				write(" ", before, part.I1, part.I2)
				continue
			}
			write("-", before, part.I1, part.I2)
			write("+", after, part.J1, part.J2)
		}
	}
	return diff.String()
}

func linesOf(text *edit.Text) []string {
	lines := text.Lines()
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

var (
	keyAndValue = regexp.MustCompile(`^([\s-]*(?:"?[\w./-]+"?:(?:\s+|$))?)(.*)`)
	referredKey = regexp.MustCompile(`KeyRef:\n(?:.*\n)?\s+key: \S+$`)
	// naming matches the keys whose values only refer to a secret.
	naming = regexp.MustCompile(`\b(?:apiVersion|kind|name|namespace|secretName|type|\w+Ref)"?:\s+$`)
)

func withoutValue(line string) string {
	match := keyAndValue.FindStringSubmatch(line)
	if match[2] == "" || naming.MatchString(match[1]) {
		return line
	}
	return match[1] + redact.Mask
}
