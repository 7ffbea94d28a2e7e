package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/past"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/projections"
)

// Peek gives the states of a stopped home. It writes nothing there and takes no lock, so a node
// may start meanwhile. A home in which no node has run has the state of no records.
func Peek(ctx context.Context, dir home.Home, rules projections.Rules, moment past.Moment, progress func(position uint64)) (past.States, error) {
	if err := RefuseBareArchive(dir); err != nil {
		return past.States{}, err
	}
	present := moment == past.Moment{}
	// The mark comes before the copy, which a node that starts in between can then only lengthen.
	mark := journal.ReadMark(dir)
	_, err := os.Stat(dir.Store())
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && (mark.Position > 0 || journal.Base(dir).Position > 0):
		return past.States{}, api.Errorf(api.Corrupt, "the store %s is missing; see lineage-node repair --dry-run", dir.Store())
	case missing && present:
		return past.States{End: past.State{Fold: projections.New(rules)}}, nil
	case missing:
		return past.States{}, past.ErrNoRecords
	case err != nil:
		return past.States{}, fmt.Errorf("read the home: %w", err)
	}
	if present {
		if fold := finalHead(dir, rules, mark); fold != nil {
			return past.States{End: past.State{Fold: fold}}, nil
		}
	}
	copied, err := openCopy(ctx, dir, func() {})
	if err != nil {
		return past.States{}, err
	}
	defer copied.Close()
	if present {
		end, err := copied.foldFromHead(ctx, rules, mark, progress)
		return past.States{End: end}, err
	}
	return copied.lookBack(ctx, rules, mark, moment, progress)
}

// lookBack verifies the records from the nearest snapshot up to a moment. Without snapshots it verifies all.
func (s *Store) lookBack(ctx context.Context, rules projections.Rules, mark journal.Mark, moment past.Moment, progress func(uint64)) (found past.States, err error) {
	last, err := s.Last(ctx)
	if err != nil {
		return found, err
	}
	from := s.Source()
	index, _ := seek.Open(ctx, s.Journal, last) // the verification says what is wrong
	if index.IsEmpty() {
		if err := SkipMissing(ctx, from, s.Home()); err != nil {
			return found, fmt.Errorf("%w; see lineage-node repair --dry-run", err)
		}
		return past.Read(ctx, from, rules, moment, progress)
	}
	if found.End, err = s.foldFromHead(ctx, rules, mark, progress); err != nil {
		return found, err
	}
	end := journal.Boundary{Sequence: last, Position: found.End.Position}
	position, err := moment.Find(end.Position, func(t events.Time) (uint64, events.Time, error) { return index.LastBy(ctx, end, t) })
	if err != nil {
		return found, err
	}
	from.SkipTo(ctx, position-1)
	found.Earlier, err = past.ReadUntil(ctx, from, rules, position, progress)
	return found, err
}

// finalHead gives the head that a node wrote as it stopped, or nil. It spares opening the store.
func finalHead(dir home.Home, rules projections.Rules, mark journal.Mark) *projections.Fold {
	// A crash leaves the endpoint file, and may have left the mark behind the store.
	_, crashed := dir.Endpoint()
	heads := journal.Heads(dir)
	if crashed || len(heads) == 0 || heads[0].Position != mark.Position {
		return nil
	}
	cursor, err := replay.Resume(rules, heads[0])
	if err != nil || cursor.Chain.Link() != mark.Link {
		return nil
	}
	return cursor.Fold
}

// foldFromHead folds what follows the newest sound head, as the start of a node would.
func (s *Store) foldFromHead(ctx context.Context, rules projections.Rules, mark journal.Mark, progress func(uint64)) (past.State, error) {
	cursor, _ := replay.Newest(rules, s.Heads(), s.Home(), func(error) {})
	last, err := s.Last(ctx)
	if err != nil {
		return past.State{}, err
	}
	var end past.State
	err = s.Read(ctx, cursor.Sequence+1, last, func(m journal.Message) error {
		applied, err := cursor.Advance(m, nil)
		if len(applied) > 0 {
			end.At = applied[len(applied)-1].At
		}
		progress(cursor.Position)
		return err
	})
	if err == nil && cursor.Position < mark.Position && !slices.Contains(s.Foreign(), s.Home().Mark()) {
		err = api.Errorf(api.Corrupt, "the store ends there, and the journal had reached position %d", mark.Position)
	}
	if _, unreadable := errors.AsType[*replay.UnreadableError](err); unreadable || api.CodeOf(err) == api.Corrupt {
		err = api.Errorf(api.Corrupt, "the journal in %s cannot be read beyond position %d: %v; see lineage-node verify", s.Home(), cursor.Position, err)
	}
	end.Fold = cursor.Fold
	return end, err
}
