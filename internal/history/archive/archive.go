// Package archive moves a verified prefix of a journal into compressed segments.
//
// A run only reads the journal and writes files, so hooks go on meanwhile. Writing the base is
// what commits it. Whoever has the store open then drops the messages up to it.
package archive

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/lineage-node/lineage-node/api"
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

// Result says what a run has moved.
type Result struct {
	Records uint64 `json:"records"`
	From    uint64 `json:"from,omitempty"`
	To      uint64 `json:"to,omitempty"`
	// Segments are the new files, and Bytes is their size.
	Segments []string `json:"segments"`
	Bytes    int64    `json:"bytes"`
}

// lockPoll is how often a run looks whether the one before it has ended.
const lockPoll = 50 * time.Millisecond

// Run verifies what a home has not archived yet and, after a match, archives its whole messages
// up to the position until. The newest message always stays in the store. If the node or another
// command is archiving, it waits for that.
func Run(ctx context.Context, dir home.Home, from *source.Stored, rules projections.Rules, until uint64, progress func(uint64)) (Result, error) {
	if store.ReadOnly(dir) {
		return Result{}, store.ErrReadOnly(dir)
	}
	unlock, err := lock(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	c, err := newCopier(dir, from)
	if err != nil {
		return Result{}, err
	}
	c.until = min(until, max(from.Known.Expected, 1)-1)
	nothing := Result{Segments: []string{}}
	if c.start.Position > from.Known.Expected && from.Known.Expected > 0 {
		return nothing, nil // the node has archived all of it meanwhile
	}
	report := c.verify(ctx, *from, verify.Options{Rules: rules, State: func(f *projections.Fold) { progress(f.Position) }})
	nothingToMove := c.full.Load() && c.segments.At.Position == c.start.Position || from.Known.Expected == c.start.Position
	if nothingToMove && report.Divergence == nil {
		return nothing, nil
	}
	if err := report.Refusal("nothing was archived", api.Unavailable); err != nil {
		return nothing, err
	}
	return c.commit(func() error { return nil })
}

// lock admits one run at a time, and clears away what a killed one has left.
func lock(ctx context.Context, dir home.Home) (unlock func(), err error) {
	file := flock.New(dir.Path("archive.lock"), flock.SetPermissions(0o600))
	if _, err := file.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("lock the archive of %s: %w", dir, err)
	}
	for _, segment := range journal.Segments(store.Staging(dir)) {
		_ = os.Remove(segment.Path)
	}
	for _, folder := range []string{string(dir), dir.Heads(), dir.Snapshots()} {
		files.RemoveAbandoned(folder)
	}
	return func() {
		removeStaging(dir)
		_ = file.Close()
	}, nil
}

// removeStaging leaves the folder where it tells segments without a base from a base that is lost.
func removeStaging(dir home.Home) {
	if journal.Base(dir).Sequence > 0 || len(journal.Segments(dir.Archive())) == 0 {
		_ = os.RemoveAll(store.Staging(dir))
	}
}

// FoldBase makes a home's base anew from its segments, and writes nothing. It gives nil unless they
// lead soundly from position 1, or from a snapshot, to where the store takes over.
func FoldBase(ctx context.Context, dir home.Home, store journal.Shape, rules projections.Rules) *reducer.Head {
	segments := journal.Segments(dir.Archive())
	from := &source.Stored{Read: func(_ context.Context, first uint64, visit func(journal.Message) error) error {
		return readSegments(segments, first, visit)
	}}
	if len(segments) > 0 && segments[0].First > 1 {
		from.StartAfter(seek.OldestFrom(dir, segments[0].First))
	}
	report, fold := verify.Run(ctx, from, verify.Options{Rules: rules})
	last := from.Sequence()
	if report.Divergence != nil || !report.Complete || report.Records == 0 || last+1 < store.First {
		return nil
	}
	return replay.Cursor{Fold: fold, Sequence: last}.Head()
}

// readSegments reads an archive by itself, up to its first gap.
func readSegments(segments []journal.Segment, next uint64, visit func(journal.Message) error) error {
	for _, segment := range segments {
		messages, err := segment.Load("")
		for i := 0; err == nil && i < len(messages); i++ {
			if messages[i].Sequence == next { // the segments of a run that did not commit may overlap
				err = visit(messages[i])
				next++
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
