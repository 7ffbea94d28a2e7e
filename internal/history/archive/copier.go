package archive

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// copier writes into segments the very messages that the verification reads.
type copier struct {
	dir home.Home
	// start is the base as it was found.
	start journal.Boundary
	// startState is the state there, if no segment leads up to it. The history then begins there, and
	// must still do so once the base has moved on. firstPack is the message after it.
	startState *reducer.Head
	firstPack  []byte
	// until is the last position, and lastMessage the last message, that may be copied.
	until, lastMessage uint64
	// full is set once a message has reached beyond those.
	full bool
	// copied is the state after the last message in the segments, which becomes the base.
	copied   replay.Cursor
	segments journal.SegmentWriter
}

// newCopier starts the journal after what has been archived already.
func newCopier(dir home.Home, from *source.Stored, rules projections.Rules) (*copier, error) {
	c := &copier{dir: dir, start: journal.Base(dir), until: math.MaxUint64, lastMessage: math.MaxUint64}
	c.segments = journal.SegmentWriter{Folder: store.Staging(dir), At: c.start}
	base, err := store.ReadBase(dir)
	if err == nil {
		from.StartAfter(base)
		c.copied, err = replay.Start(rules, from.Known.Base)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was archived: %w; see lineage-node repair --dry-run", err)
	}
	leadsUp := func(s journal.Segment) bool { return s.First <= c.start.Sequence && c.start.Sequence <= s.Last }
	if !slices.ContainsFunc(journal.Segments(dir.Archive()), leadsUp) {
		c.startState = from.Known.Base
	}
	from.AfterMessage = c.copy
	return c, nil
}

func (c *copier) copy(m journal.Message, position uint64) error {
	c.full = position > c.until || m.Sequence > c.lastMessage
	if c.full {
		return nil
	}
	if c.firstPack == nil {
		c.firstPack = m.Pack
	}
	if _, err := c.copied.Advance(m, nil); err != nil {
		return err
	}
	c.segments.At.Journal = c.copied.Journal
	return c.segments.Add(m.Pack)
}

// commit puts the segments in place, and then the base. mayWrite is asked before each.
func (c *copier) commit(mayWrite func() error) (Result, error) {
	result := Result{Records: c.copied.Position - c.start.Position, From: c.start.Position + 1, To: c.copied.Position}
	if err := mayWrite(); err != nil {
		return result, err
	}
	if err := c.segments.Flush(); err != nil {
		return result, err
	}
	if c.startState != nil {
		if err := seek.Begin(c.dir, c.startState, c.firstPack); err != nil {
			return result, err
		}
	}
	next := c.start.Sequence + 1
	for _, segment := range journal.Segments(c.segments.Folder) {
		if segment.First != next {
			break
		}
		name := filepath.Join(c.dir.Archive(), filepath.Base(segment.Path))
		if err := os.Rename(segment.Path, name); err != nil {
			return result, err
		}
		result.Segments, result.Bytes = append(result.Segments, name), result.Bytes+int64(bytesAt(name))
		next = segment.Last + 1
	}
	if next != c.copied.Sequence+1 {
		return result, fmt.Errorf("nothing was archived: %s was moved or emptied meanwhile", c.dir.Archive())
	}
	files.SyncDir(c.dir.Archive())
	files.SyncDir(string(c.dir))
	c.removeOverlapped(result.Segments)
	base := c.copied.Head()
	if err := mayWrite(); err != nil {
		return result, err
	}
	return result, journal.WriteBase(c.dir, base)
}

// removeOverlapped deletes the segments of a run that was killed before its commit, once the new ones hold the same.
func (c *copier) removeOverlapped(written []string) {
	for _, segment := range journal.Segments(c.dir.Archive()) {
		if c.start.Sequence < segment.Last && segment.Last <= c.copied.Sequence && !slices.Contains(written, segment.Path) {
			_ = os.Remove(segment.Path) // it does no harm
		}
	}
}
