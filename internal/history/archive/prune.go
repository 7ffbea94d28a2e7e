package archive

import (
	"context"
	"os"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
)

// Prune deletes the oldest segments that the user does not want kept, and says how many. It cuts
// only at a snapshot, from which the rest can then be read and verified. Nothing else may be
// writing snapshots.
func Prune(ctx context.Context, j *journal.Journal, last uint64, keep home.Retention, now time.Time) (deleted int, err error) {
	for keep != (home.Retention{}) {
		index, err := seek.Open(ctx, j, last)
		if err != nil {
			return deleted, err
		}
		segments := journal.Segments(j.Home().Archive())
		cut, found := chooseCut(j, index.Snapshots(), segments, keep, now)
		if !found {
			break
		}
		// In this order a crash leaves a snapshot for whatever segments are left.
		if err := index.StandAlone(cut); err != nil {
			return deleted, err
		}
		for _, segment := range segments {
			if segment.Last > cut.Sequence {
				continue
			}
			if err := os.Remove(segment.Path); err != nil {
				return deleted, err
			}
			deleted++
		}
		files.SyncDir(j.Home().Archive())
		if err := index.DropBefore(cut); err != nil {
			return deleted, err
		}
		// The snapshot has grown, so the rest may still be too large.
	}
	return deleted, nil
}

// chooseCut gives the snapshot before which to delete, if a whole segment lies there.
func chooseCut(j *journal.Journal, snapshots []seek.Snapshot, segments []journal.Segment, keep home.Retention, now time.Time) (cut seek.Snapshot, found bool) {
	if len(segments) == 0 {
		return cut, false
	}
	dir, base, oldest := j.Home(), j.Base(), segments[0]
	size := bytesAt(dir.Archive()) + bytesAt(dir.Snapshots())
	cutoff := events.TimeOf(now.AddDate(0, 0, -keep.Days))
	tooOld := keep.Days > 0
	for i, s := range snapshots {
		// A clock may step back, so a record goes only if all before it are old too.
		tooOld = tooOld && s.Latest < cutoff
		tooLarge := keep.Bytes > 0 && size > keep.Bytes
		if s.Sequence >= base.Sequence || !tooOld && !tooLarge {
			break
		}
		cut = s
		for ; len(segments) > 0 && segments[0].Last <= s.Sequence; segments = segments[1:] {
			size -= min(size, bytesAt(segments[0].Path))
		}
		if i > 0 { // it will hold a whole state, about as large as the first one's
			size -= min(size, bytesAt(s.Path(dir)))
		}
	}
	return cut, cut.Sequence > 0 && oldest.Last <= cut.Sequence
}
