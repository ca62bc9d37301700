package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
)

// pause is how long the user must stop typing before the whole folder is checked.
const pause = 500 * time.Millisecond

// A checker runs one check at a time. It first checks what is near a file that has changed, which is quick.
// In a pause it checks the whole folder, which alone shows how Flux or Argo CD deploy the file, and which has the last word.
type checker struct {
	*server
	// near has the last quick check of each open file, and whole the last check of each folder.
	near, whole map[string]outcome
	// surroundings are kept from one keystroke to the next.
	surroundings map[string]surrounding
	// isBorneOut tells, for each finding that a file's quick check had then, whether the check of the folder had it too.
	// The next quick checks decide on those that it had, and stay silent on the others.
	isBorneOut map[string]map[key]bool
	lastError  string
}

// An outcome is what a check has found.
type outcome struct {
	diagnostics []diagnostic
	// isDone means that a check of the folder has taken the place of a quick one.
	isDone bool
}

func (c *checker) run(ctx context.Context) {
	c.near, c.whole, c.surroundings, c.isBorneOut = map[string]outcome{}, map[string]outcome{}, map[string]surrounding{}, map[string]map[key]bool{}
	pending, pendingFolders := map[string]bool{}, map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		round, cancel := context.WithCancel(ctx)
		c.mutex.Lock()
		drafts := c.drafts
		maps.Copy(pending, c.changed)
		c.cancel, c.changed = cancel, map[string]bool{}
		c.mutex.Unlock()

		disk.UseDrafts(drafts)
		for _, file := range slices.Sorted(maps.Keys(pending)) {
			if folder := c.checkNear(round, file, drafts); round.Err() == nil {
				delete(pending, file)
				pendingFolders[folder] = true
			}
		}
		delete(pendingFolders, "")
		select {
		case <-round.Done():
		case <-time.After(pause):
		}
		for _, folder := range slices.Sorted(maps.Keys(pendingFolders)) {
			if c.checkWhole(round, folder, drafts); round.Err() == nil {
				delete(pendingFolders, folder)
			}
		}
		cancel()
	}
}

// checkNear returns the folder whose check will judge the file too, if any.
func (c *checker) checkNear(ctx context.Context, file string, drafts disk.Drafts) (folder string) {
	around, isKnown := c.surroundings[file]
	if !isKnown || around.folder == "" {
		around = c.surroundingOf(ctx, file, drafts[file])
	}
	if _, isOpen := drafts[file]; !isOpen || len(around.paths) == 0 {
		delete(c.near, file)
		delete(c.surroundings, file)
		c.publish(ctx, drafts)
		return around.folder
	}
	findings, _ := c.examine(ctx, around.paths, func(options *check.Options) { around.narrow(options, drafts[file]) })
	if ctx.Err() == nil {
		findings = slices.DeleteFunc(findings, func(found finding.Finding) bool { return !around.holds(found) })
		found := outcome{diagnostics: c.diagnosticsOf(findings, file, drafts)}
		c.surroundings[file], c.near[file] = around, found
		for other, theirs := range c.surroundings {
			if slices.Equal(theirs.paths, around.paths) && theirs.values == around.values && !around.isNew() {
				c.near[other] = found
			}
		}
		c.publish(ctx, drafts)
	}
	return around.folder
}

func (c *checker) checkWhole(ctx context.Context, folder string, drafts disk.Drafts) {
	var files, inUse []string
	for file, around := range c.surroundings {
		if around.folder == folder {
			files, inUse = append(files, file), append(inUse, around.paths...)
		}
	}
	// What is being edited is checked, also if nothing deploys it yet.
	findings, err := c.examine(ctx, []string{folder}, func(options *check.Options) {
		options.Configured = slices.Concat(options.Configured, inUse, files)
	})
	if ctx.Err() != nil {
		return
	} else if err != nil { // the quick checks stand
		delete(c.whole, folder)
		c.publish(ctx, drafts)
		return
	}
	whole := outcome{diagnostics: c.diagnosticsOf(findings, "", drafts)}
	isFound := map[key]bool{}
	for _, d := range whole.diagnostics {
		isFound[d.key()] = true
	}
	for _, file := range files {
		near := c.near[file]
		near.isDone, c.isBorneOut[file] = true, map[key]bool{}
		for _, d := range near.diagnostics {
			c.isBorneOut[file][d.key()] = isFound[d.key()]
		}
		c.near[file] = near
	}
	c.whole[folder] = whole
	c.publish(ctx, drafts)
	for _, file := range files {
		if around := c.surroundingOf(ctx, file, drafts[file]); ctx.Err() == nil {
			c.surroundings[file] = around
		}
	}
}

// examine tells the user of a check that fails, once.
func (c *checker) examine(ctx context.Context, paths []string, adjust func(*check.Options)) ([]finding.Finding, error) {
	redactor := &redact.Redactor{}
	findings, err := func() (_ []finding.Finding, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the check has crashed, which is a bug: %v", cause)
			}
		}()
		options, err := c.Check(paths)
		if err != nil || ctx.Err() != nil {
			return nil, err
		}
		adjust(&options)
		examination, err := check.Examine(redact.NewContext(ctx, redactor), options)
		return examination.Findings, err
	}()
	if err != nil && ctx.Err() == nil && !errors.Is(err, check.ErrNothing) && err.Error() != c.lastError {
		c.lastError = err.Error()
		message := protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: "berth: " + redactor.Text(err.Error())}
		_ = c.conn.Notify(ctx, protocol.ServerWindowShowMessage, message) // Serve ends when the editor has gone
	}
	return redact.Value(redactor, findings), err
}

// current returns the findings of all files, as far as they are known.
func (c *checker) current(drafts disk.Drafts) map[string][]diagnostic {
	all, isAdded := map[string][]diagnostic{}, map[placedKey]bool{}
	open := texts{}
	for file, draft := range drafts {
		open[file] = edit.NewText(draft).Lines()
	}
	add := func(d diagnostic) {
		if placed := (placedKey{d.key(), d.Range, d.Message}); !isAdded[placed] {
			all[d.file], isAdded[placed] = append(all[d.file], d), true
		}
	}
	isSuperseded := map[key]bool{}
	for _, file := range slices.Sorted(maps.Keys(c.near)) {
		if near := c.near[file]; !near.isDone {
			for k, isBorneOut := range c.isBorneOut[file] {
				isSuperseded[k] = isSuperseded[k] || isBorneOut
			}
			for _, d := range near.diagnostics {
				isBorneOut, isKnown := c.isBorneOut[file][d.key()]
				if d, isThere := d.movedTo(open); isThere && (isBorneOut || !isKnown) {
					add(d)
				}
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(c.whole)) {
		for _, d := range c.whole[folder].diagnostics {
			if d, isThere := d.movedTo(open); isThere && !isSuperseded[d.key()] {
				add(d)
			}
		}
	}
	return all
}

// publish sends what has changed, and always answers for an open file, unless the user has typed on.
func (c *checker) publish(ctx context.Context, drafts disk.Drafts) {
	all := c.current(drafts)
	c.mutex.Lock()
	if ctx.Err() != nil {
		c.mutex.Unlock()
		return
	}
	var messages []protocol.PublishDiagnosticsParams
	files := slices.Concat(slices.Collect(maps.Keys(all)), slices.Collect(maps.Keys(c.shown)), slices.Collect(maps.Keys(c.near)))
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if _, isOpen := drafts[file]; isOpen || !reflect.DeepEqual(all[file], c.shown[file]) {
			message := protocol.PublishDiagnosticsParams{URI: c.uriOf(file), Diagnostics: []protocol.Diagnostic{}}
			if version := c.documents[file].version; isOpen && version >= 0 {
				message.Version = new(protocol.UInteger(version))
			}
			for _, d := range all[file] {
				message.Diagnostics = append(message.Diagnostics, d.Diagnostic)
			}
			messages = append(messages, message)
		}
	}
	c.shown = all
	c.mutex.Unlock()
	for _, message := range messages {
		_ = c.conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, message) // Serve ends when the editor has gone
	}
}
