package restore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// stretch is a sound run of records: from a state, or from nothing, up to a position.
type stretch struct {
	base         *reducer.Head
	start, reach uint64
	journal      string
	damage       *verify.Divergence
}

// survey is what a damaged home still holds.
type survey struct {
	store *store.Store
	RepairOptions
	// first begins where the store does, and best is the stretch that reaches furthest.
	first, best stretch
	// reached is the last position that the journal is known to have had.
	reached uint64
	// badSegments are the archive's damaged files, and segmentDamage is what is wrong with the last.
	badSegments   []journal.Segment
	segmentDamage *verify.Divergence
}

func (s *survey) needsNewStore() bool {
	return s.first.damage != nil && s.first.damage.Cause == api.AlteredJournal
}

// damage is what the survey has found, or nil.
func (s *survey) damage() *verify.Divergence { return cmp.Or(s.first.damage, s.segmentDamage) }

func (s *survey) source(base *reducer.Head) *source.Stored {
	from := s.store.Source()
	from.StartAfter(base)
	return from
}

// take follows the records from the store's beginning and, unless only a prefix is wanted, from each head beyond them.
func (s *survey) take(ctx context.Context) (err error) {
	dir := s.store.Home()
	base, _ := journal.BaseHead(dir) // without it, the records are read from position 1
	if base != nil && s.store.IsForeign(base.Journal) {
		base = nil
	}
	if s.first, err = s.follow(ctx, base); err != nil {
		return err
	}
	last, err := s.store.Last(ctx)
	if err != nil {
		return err
	}
	// Without a mark or a head, only the base shows that the store lacks something.
	if s.first.damage == nil && base != nil && last < base.Sequence {
		s.first.damage = verify.Altered(base.Position+1, "the store does not go on from the archive")
	}
	s.best, s.reached = s.first, max(s.first.reach, s.store.Mark().Position)
	for _, file := range slices.Backward(s.store.Heads()) {
		s.reached = max(s.reached, file.Position)
		head, err := file.Read()
		if err != nil || s.Prefix || head.Position <= s.best.reach {
			continue
		}
		if s.best, err = s.follow(ctx, head); err != nil {
			return err
		}
		if s.best.damage != nil && s.first.journal != "" && s.first.journal != head.Journal {
			s.best.reach = head.Position // what follows it in the store is another journal's
		}
	}
	s.reached = max(s.reached, s.best.reach)
	for _, segment := range journal.Segments(dir.Archive()) {
		if _, err := segment.Load(s.best.journal); api.CodeOf(err) == api.Corrupt {
			s.badSegments = append(s.badSegments, segment)
			s.segmentDamage = verify.Altered(0, "%v", err)
		}
	}
	return nil
}

// follow verifies the records after a base.
func (s *survey) follow(ctx context.Context, base *reducer.Head) (stretch, error) {
	report, fold := verify.Run(ctx, s.source(base), verify.Options{Rules: s.Rules})
	found := stretch{base: base, start: report.Base, reach: fold.Position, journal: fold.Journal, damage: report.Divergence}
	switch d := report.Divergence; {
	case d == nil && !report.Complete && base == nil && !journal.ArchiveIsWhole(s.store.Home()):
		found.damage = verify.Altered(fold.Position+1, "the base is damaged, and %s", report.Reason)
	case d == nil && !report.Complete:
		return found, api.Errorf(api.Unavailable, "nothing was changed, since the journal cannot be read: %s", report.Reason)
	case d != nil && d.Cause == api.ChangedReducer:
		return found, api.Errorf(api.InvalidInput,
			"nothing was changed: the journal is intact at position %d, but this program's rules differ from its writer's; see lineage-node verify", d.Position)
	case d != nil && d.Cause == api.AlteredJournal:
		found.reach = max(d.Position-1, found.start)
	}
	return found, nil
}

// copyTo writes the best stretch into an empty home, with a head at its end.
func (s *survey) copyTo(ctx context.Context, staging home.Home) error {
	from := s.source(s.best.base)
	fold, err := from.Outline().Fold(s.Rules)
	if err != nil {
		return err
	}
	p, err := newPacker(ctx, staging, s.best.base)
	if err != nil {
		return err
	}
	defer p.close()
	if fold.Position < s.best.reach {
		err = source.Entries(ctx, from, func(entry events.Entry) error {
			if err := p.foldAndAdd(ctx, fold, entry); err != nil || fold.Position < s.best.reach {
				return err
			}
			return source.ErrStop
		})
	}
	if err != nil && !errors.Is(err, source.ErrStop) {
		return err
	}
	return p.finish(ctx, fold)
}

// archiveFirst writes the whole messages of the first stretch as segments, where a head is to
// bridge the damage after them. It returns the last position that it has kept.
func (s *survey) archiveFirst(ctx context.Context, folder string) (uint64, error) {
	w := &journal.SegmentWriter{Folder: folder, At: journal.Boundary{Journal: s.first.journal}}
	if s.first.base != nil {
		w.At = journal.Base(s.store.Home())
	}
	if s.first.journal != s.best.journal {
		return 0, nil
	}
	from := s.source(s.first.base)
	from.AfterMessage = func(m journal.Message, position uint64) error {
		if position > s.first.reach {
			return source.ErrStop
		}
		return w.Add(m.Pack)
	}
	err := from.Records(ctx, func([]byte) error { return nil })
	// Past its last sound record the stretch runs into its damage, whatever form that has.
	ended := errors.Is(err, source.ErrStop) || errors.Is(err, events.ErrMalformed) ||
		w.At.Position == s.first.reach && slices.Contains([]api.Code{api.Corrupt, api.NotFound}, api.CodeOf(err))
	if err != nil && !ended {
		return 0, err
	}
	return w.At.Position, w.Flush()
}
