package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

// entries is what setup keeps in one kind of file. Both methods return the text as it was when
// there is nothing to do.
type entries interface {
	add(text string, programs Programs) (string, error)
	remove(text string, programs Programs) (string, error)
}

// both is two kinds of entries in one file.
type both struct{ first, second entries }

func (b both) add(text string, programs Programs) (string, error) {
	text, err := b.first.add(text, programs)
	if err != nil {
		return "", err
	}
	return b.second.add(text, programs)
}

func (b both) remove(text string, programs Programs) (string, error) {
	text, err := b.second.remove(text, programs)
	if err != nil {
		return "", err
	}
	return b.first.remove(text, programs)
}

// Setting is one file of a host, and what we keep in it.
type Setting struct {
	Path  string `json:"path"`
	Holds string `json:"holds"`
	entries
	// An own file is deleted when nothing is left in it.
	own bool
	// rule is set for the file that can hold one. allow adds or removes it, unless it is nil.
	rule  rule
	allow *bool
}

// Action is what a change does to a file.
type Action string

// The actions.
const (
	Keep   Action = "unchanged"
	Add    Action = "added"
	Update Action = "updated"
	Remove Action = "removed"
)

// Change is an edit that has been worked out, and not yet made.
type Change struct {
	Setting
	Action Action `json:"action"`

	before, after content
	backups       backups
	// madeFolder is the topmost folder that setup makes, or once made, for a file that was missing.
	madeFolder string
	// addedRule says that after the change the file has a rule that setup put in.
	addedRule bool
}

// Installer works out changes.
type Installer struct {
	Programs Programs
	// Home keeps the backups, so that none lands in a project's repository.
	Home home.Home
}

// Register works out the change that puts our entries into a file, or brings them up to date. If the
// file cannot be written, it gives that change along with the error.
func (in Installer) Register(s Setting) (Change, error) {
	c, stripped, err := in.begin(s)
	if err == nil {
		err = in.addAll(&c)
	}
	switch {
	case err != nil:
		c.after = c.before
		return c, s.failure(err)
	case c.after == c.before:
	case stripped == c.before:
		c.Action, c.madeFolder = Add, missingFolder(s.Path)
	default:
		c.Action = Update
	}
	return c, c.checkWritable()
}

func (in Installer) addAll(c *Change) (err error) {
	c.after, err = c.before.edit(c.add, in.Programs)
	if err != nil || c.allow == nil {
		return err
	}
	if !*c.allow {
		c.addedRule = false
		c.after, err = c.after.edit(c.rule.remove, in.Programs)
		return err
	}
	c.addedRule = c.addedRule || !c.after.holds(c.rule)
	c.after, err = c.after.edit(c.rule.add, in.Programs)
	return err
}

// Unregister works out the change that takes our entries out of a file.
func (in Installer) Unregister(s Setting) (Change, error) {
	c, stripped, err := in.begin(s)
	if err != nil || stripped == c.before {
		return c, s.failure(err)
	}
	c.Action, c.after, c.addedRule = Remove, stripped, false
	if s.own && strings.TrimPrefix(stripped.text, byteOrderMark) == "" {
		c.after = content{}
	}
	// Taking them out cannot tell a missing file from an empty one, or whether an emptied list was
	// there before. The backup can, as long as nothing else in the file has changed.
	if original, folder, kept := c.backups.original(); kept {
		again, err := in.addAndRemove(original, s.entries)
		if err == nil && in.withoutTraceOfRule(again, s) == in.withoutTraceOfRule(stripped, s) {
			c.after, c.madeFolder = original, folder
		}
	}
	return c, c.checkWritable()
}

func (in Installer) addAndRemove(file content, e entries) (content, error) {
	added, err := file.edit(e.add, in.Programs)
	if err != nil {
		return file, err
	}
	return added.edit(e.remove, in.Programs)
}

// withoutTraceOfRule makes a file the same whether or not a rule has been in it.
func (in Installer) withoutTraceOfRule(file content, s Setting) content {
	if s.rule == nil || file.holds(s.rule) {
		return file
	}
	file, _ = in.addAndRemove(file, s.rule) // one that takes no rule has had none
	return file
}

// begin reads a file, and also gives it without our entries.
func (in Installer) begin(s Setting) (c Change, stripped content, err error) {
	c = Change{Setting: s, Action: Keep, backups: backupsOf(in.Home, s.Path)}
	if c.before, err = readContent(s.Path); err != nil {
		return c, stripped, err
	}
	c.after, c.addedRule = c.before, c.before.holds(s.rule) && c.backups.addedRule()
	ours := s.entries
	if c.addedRule {
		ours = both{s.entries, s.rule}
	}
	stripped, err = c.before.edit(ours.remove, in.Programs)
	return c, stripped, err
}

// Needed says what a part of a host's settings needs to be in order: [Keep], [Add] or [Update]. It
// passes a path that is written in full, and a file that cannot be written.
func (in Installer) Needed(part Setting) (Action, error) {
	c, err := in.Register(part)
	if c.Action == Update {
		in.Programs = in.Programs.inFull()
		c, err = in.Register(part)
	}
	if c.Action != Keep {
		return c.Action, nil
	}
	return Keep, err
}

// ReadOnly reports whether the file is there, and setup may not write it.
func (s Setting) ReadOnly() bool { return errors.Is(checkWritable(s.Path), errReadOnly) }

func (c Change) checkWritable() error {
	if c.Action == Keep || !c.before.exists {
		return nil
	}
	return c.failure(checkWritable(c.Path))
}

func (s Setting) failure(err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == s.Path {
		err = failed.Err
	}
	return api.Errorf(api.CodeOf(err), "%s: %v", s.Path, err)
}

// Diff shows the change as a unified diff. It has no context lines, which could hold a secret.
func (c Change) Diff() string {
	before, after := strings.ReplaceAll(c.before.text, "\r\n", "\n"), strings.ReplaceAll(c.after.text, "\r\n", "\n")
	diff, _ := udiff.ToUnified(c.Path, c.Path, before, udiff.Lines(before, after), 0) // these edits fit this text
	return diff
}

// Apply makes the change, and returns where it has put a copy of the file, if there was one.
func (c Change) Apply() (backup string, err error) {
	if c.Action == Keep {
		return "", nil
	}
	if backup, err = c.backups.keep(c); err != nil {
		return "", c.failure(fmt.Errorf("keep a backup: %w", err))
	}
	if err := replace(c.Path, c.before, c.after); err != nil {
		return "", c.failure(err)
	}
	if c.Action == Remove {
		c.RemoveFolders()
		c.backups.forgetOriginal()
	}
	return backup, c.failure(c.backups.noteRule(c.addedRule))
}

// RemoveFolders removes the empty folders that setup made for a file that it has now removed. It is
// worth calling again once other files have gone.
func (c Change) RemoveFolders() {
	if c.Action == Remove {
		removeFolders(c.Path, c.madeFolder)
	}
}
