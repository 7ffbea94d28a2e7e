package archive

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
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
	// full is set once a message has reached beyond those. From then on the reader, which runs ahead
	// of the replay, leaves the segments alone.
	full     atomic.Bool
	segments journal.SegmentWriter
	// endState is the replay's state after the last message in the segments, which becomes the base.
	endState *projections.Fold
}

// newCopier starts the journal after what has been archived already.
func newCopier(dir home.Home, from *source.Stored) (*copier, error) {
	c := &copier{dir: dir, start: journal.Base(dir), until: math.MaxUint64, lastMessage: math.MaxUint64}
	c.segments = journal.SegmentWriter{Folder: store.Staging(dir), At: c.start}
	base, err := store.ReadBase(dir)
	if err != nil {
		return nil, fmt.Errorf("nothing was archived: %w; see lineage-node repair --dry-run", err)
	}
	from.StartAfter(base)
	leadsUp := func(s journal.Segment) bool { return s.First <= c.start.Sequence && c.start.Sequence <= s.Last }
	if !slices.ContainsFunc(journal.Segments(dir.Archive()), leadsUp) {
		c.startState = from.Known.Base
	}
	return c, nil
}

// verify replays the journal, and copies its messages as they are read.
func (c *copier) verify(ctx context.Context, from source.Stored, options verify.Options) verify.Report {
	read := from.Read
	from.Read = func(ctx context.Context, first uint64, visit func(journal.Message) error) error {
		return read(ctx, first, func(m journal.Message) error { return c.copy(m, visit) })
	}
	options.Before = func(fold *projections.Fold, _ events.Entry) {
		if c.full.Load() && fold.Position == c.segments.At.Position {
			c.endState = fold.Fork()
		}
	}
	report, _ := verify.Run(ctx, &from, options)
	return report
}

// copy knows that a message is one too many before the replay gets it.
func (c *copier) copy(m journal.Message, handOn func(journal.Message) error) error {
	records, _ := events.Unpack(m.Pack) // the replay says what is wrong with it
	if c.segments.At.Position+uint64(len(records)) > c.until || m.Sequence > c.lastMessage {
		c.full.Store(true)
	}
	if err := handOn(m); err != nil || c.full.Load() {
		return err
	}
	if c.firstPack == nil {
		c.firstPack = m.Pack
	}
	if c.segments.At.Journal == "" {
		c.segments.At.Journal = journal.IDIn(m.Pack)
	}
	return c.segments.Add(m.Pack)
}

// commit puts the segments in place, and then the base. mayWrite is asked before each.
func (c *copier) commit(mayWrite func() error) (Result, error) {
	end := c.segments.At
	result := Result{Records: end.Position - c.start.Position, From: c.start.Position + 1, To: end.Position}
	if c.endState == nil || c.endState.Chain != end.Chain {
		return result, fmt.Errorf("nothing was archived: the records do not go on from the base %s; see lineage-node verify", c.dir.Base())
	}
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
	if next != end.Sequence+1 {
		return result, fmt.Errorf("nothing was archived: %s was moved or emptied meanwhile", c.dir.Archive())
	}
	files.SyncDir(c.dir.Archive())
	files.SyncDir(string(c.dir))
	c.removeOverlapped(result.Segments)
	base := replay.Cursor{Fold: c.endState, Sequence: end.Sequence}.Head()
	if err := mayWrite(); err != nil {
		return result, err
	}
	return result, journal.WriteBase(c.dir, base)
}

// removeOverlapped deletes the segments of a run that was killed before its commit, once the new ones hold the same.
func (c *copier) removeOverlapped(written []string) {
	for _, segment := range journal.Segments(c.dir.Archive()) {
		if c.start.Sequence < segment.Last && segment.Last <= c.segments.At.Sequence && !slices.Contains(written, segment.Path) {
			_ = os.Remove(segment.Path) // it does no harm
		}
	}
}
