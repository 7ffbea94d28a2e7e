package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// Staging is where segments are prepared. It lies within the archive, which may be
// on another disk, and is there until the base of those segments has been written.
func Staging(dir home.Home) string { return filepath.Join(dir.Archive(), ".staging") }

// ReadBase gives the state at a home's base, or nil if nothing has been archived. Its error has
// the code corrupt for all damage that shows without a replay.
func ReadBase(dir home.Home) (*reducer.Head, error) {
	// Listed first, so that a run that archives never seems to have lost the base.
	archived := len(journal.Segments(dir.Archive())) > 0
	_, stagingErr := os.Stat(Staging(dir))
	cut := journal.Base(dir)
	base, err := journal.BaseHead(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && archived && stagingErr != nil:
		return nil, api.Errorf(api.Corrupt, "the base %s is missing", dir.Base())
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, reducer.ErrDamagedHead):
		return nil, damagedBase(dir, "it has been cut short or changed")
	case err != nil:
		return nil, err
	case !standsAt(base, cut) && !standsAt(base, journal.Base(dir)): // it may just have been replaced
		return nil, damagedBase(dir, "its first line names another place than its state")
	case isForeign(dir, base):
		return nil, damagedBase(dir, "it belongs to another journal")
	}
	return base, nil
}

func damagedBase(dir home.Home, how string) error {
	return api.Errorf(api.Corrupt, "the base %s is damaged: %s", dir.Base(), how)
}

func standsAt(head *reducer.Head, cut journal.Boundary) bool {
	return head.Journal == cut.Journal && head.Sequence == cut.Sequence && head.Position == cut.Position && head.Chain == cut.Chain.String()
}

// isForeign reports whether the home's heads and its last segment name a journal, and none of them
// the base's.
func isForeign(dir home.Home, base *reducer.Head) bool {
	contradicted := false
	for _, file := range journal.Heads(dir) {
		head, err := file.Read()
		if err != nil {
			continue
		}
		if head.Journal == base.Journal {
			return false
		}
		contradicted = true
	}
	segments := journal.Segments(dir.Archive())
	if len(segments) == 0 {
		return contradicted
	}
	last := segments[len(segments)-1]
	if _, err := last.Load(base.Journal); err == nil {
		return false
	}
	_, err := last.Load("")
	return contradicted || err == nil
}

// SkipMissing starts a home's journal at its oldest snapshot, or else its base, if earlier segments
// are not at hand. While they are, it needs no sound base.
func SkipMissing(ctx context.Context, s *source.Stored, dir home.Home) error {
	base, err := ReadBase(dir)
	switch {
	case err != nil && segmentsStandIn(dir):
		return nil
	case err != nil:
		return err
	case base != nil && !journal.ArchiveIsWhole(dir):
		s.SkipTo(ctx, 0)
		if s.Known.Base == nil {
			s.StartAfter(base)
		}
	}
	return nil
}

// segmentsStandIn reports whether a reader gets from position 1 past a damaged base.
func segmentsStandIn(dir home.Home) bool {
	segments := journal.Segments(dir.Archive())
	if len(segments) == 0 || segments[0].First != 1 || !journal.ArchiveIsWhole(dir) {
		return false
	}
	_, err := segments[0].Load(journal.Base(dir).Journal)
	return err == nil
}
