package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Kind is what a worktree has done to a file.
type Kind string

// The kinds. A file that was moved and not staged is deleted, as far as git knows.
const (
	Modified Kind = "modified"
	Added    Kind = "added"
	Deleted  Kind = "deleted"
	Renamed  Kind = "renamed"
)

// change is what a worktree has done to one file since a base, committed or not.
type change struct {
	kind Kind
	// from is its name at the base, and to its name now.
	from, to string
	// baseBlob is its content at the base.
	baseBlob string

	// The rest is read when it is needed.
	isRead bool
	// content is a digest of the file.
	content [sha256.Size]byte
	// sameContent is set if at most its name or mode has changed.
	sameContent bool
	// whole marks a file that is not merged by lines.
	whole bool
	// union marks one whose lines never conflict.
	union bool
	// obstacle says why its lines cannot be compared.
	obstacle string
	hunks    []hunk
}

// diff has each change under both of its names.
type diff map[string]*change

// changesSince reads the changes of some files. The result may hold others, unread.
func (w *Work) changesSince(ctx context.Context, base string, paths []string) (diff, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	d, listed := w.diffs[base]
	if !listed {
		var err error
		d, err = w.listChanges(ctx, base)
		if err != nil {
			return nil, err
		}
		w.diffs[base] = d
	}
	unread := map[*change]bool{}
	for _, path := range paths {
		if c := d[path]; c != nil && !c.isRead && c.kind != Deleted {
			unread[c] = true
		}
	}
	for some := range slices.Chunk(slices.Collect(maps.Keys(unread)), pathsPerCommand/2) {
		if err := w.read(ctx, base, some); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// listChanges takes all files, since the other name of a renamed one could be any.
func (w *Work) listChanges(ctx context.Context, base string) (diff, error) {
	output, err := w.git(ctx, "", "diff-index", "--raw", "-z", "-M", "--ignore-submodules=all", base, "--")
	d := readRawDiff(output)
	for path, file := range w.dirty {
		switch {
		case !file.untracked:
		case d[path] == nil:
			d[path] = &change{kind: Added, from: path, to: path}
		default:
			d[path] = &change{kind: Modified, from: path, to: path, isRead: true, obstacle: "it is no longer tracked"}
		}
	}
	return d, err
}

// readRawDiff reads as far as the output is whole.
func readRawDiff(output string) diff {
	d := diff{}
	for fields := strings.Split(output, "\x00"); len(fields) > 2; fields = fields[2:] {
		// It has the two modes, the two blobs, and a letter.
		about := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		if len(about) != 5 {
			break
		}
		c := &change{kind: Modified, from: fields[1], to: fields[1], baseBlob: about[2]}
		switch about[4][0] {
		case 'A':
			c.kind = Added
		case 'D':
			c.kind = Deleted
		case 'R':
			fields = fields[1:]
			c.kind, c.to = Renamed, fields[1]
		}
		d[c.from], d[c.to] = c, c
	}
	return d
}

func (w *Work) read(ctx context.Context, base string, changes []*change) error {
	var names, byLines []string
	for _, c := range changes {
		names = append(names, c.to)
	}
	drivers, err := w.attribute(ctx, "merge", names)
	if err != nil {
		return err
	}
	filters, err := w.filtersOf(ctx, names)
	if err != nil {
		return err
	}
	for _, c := range changes {
		c.readFile(w.Top)
		c.noteAttributes(drivers[c.to], filters[c.to])
		if c.kind != Added && !c.whole && c.obstacle == "" {
			byLines = append(byLines, c.from, c.to)
		}
	}
	var patches map[string]patch
	if len(byLines) > 0 {
		// An attribute may tell diff that a file is binary, and leave merge to treat it as text.
		patches, err = w.patchOf(ctx, byLines, "diff-index", "-M", "--text", base)
	}
	for _, c := range changes {
		c.hunks, c.isRead = patches[c.to].hunks, err == nil
	}
	return err
}

const (
	maxFileBytes = 16 << 20
	// sniffedBytes is how far git looks for a NUL.
	sniffedBytes = 8000
)

func (c *change) readFile(top string) {
	name := top + "/" + c.to
	var content []byte
	info, err := os.Lstat(name)
	switch {
	case err != nil:
	case info.Mode()&os.ModeSymlink != 0:
		target, _ := os.Readlink(name)
		content, c.whole = []byte(target), true
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		c.obstacle = "it is too large"
	default:
		content, err = os.ReadFile(name)
		c.whole = bytes.IndexByte(content[:min(len(content), sniffedBytes)], 0) >= 0
	}
	if err != nil {
		c.obstacle = "it cannot be read"
	}
	c.content = sha256.Sum256(content)
	c.sameContent = isBlob(c.baseBlob, content)
}

func isBlob(id string, content []byte) bool {
	digest := sha1.New()
	if len(id) == 2*sha256.Size {
		digest = sha256.New()
	}
	fmt.Fprintf(digest, "blob %d\x00%s", len(content), content)
	return hex.EncodeToString(digest.Sum(nil)) == id
}

func (c *change) noteAttributes(driver, filter string) {
	switch {
	case driver == "unset" || driver == "binary" || driver == "lfs" || filter == "lfs":
		c.whole = true
	case filter != "":
		c.obstacle = "it has a filter"
	case driver == "union":
		c.union = true
	case driver != "unspecified" && driver != "set" && driver != "text":
		c.obstacle = "it has a merge driver of its own"
	}
}
