package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/reducer"
)

// Opened is a journal that must be closed after reading.
type Opened struct {
	*source.Stored
	// Stopped is the store, if no node is running.
	Stopped *Store
	Close   func()
}

// OpenHome opens the journal of a home on this machine: its store, or else the node that holds it.
// The store comes first, because a copy of a running home has an endpoint that leads to the
// original's node. With withHead a running node also gives its live state.
func OpenHome(ctx context.Context, dir home.Home, withHead bool) (Opened, error) {
	stopped, storeErr := OpenToRead(ctx, dir)
	if storeErr == nil {
		return Opened{Stored: stopped.Source(), Stopped: stopped, Close: stopped.Close}, nil
	}
	if errors.Is(storeErr, journal.ErrLocked) {
		return openNode(ctx, withHead, api.Errorf(api.Unavailable, "a node holds %s and does not answer; it may still be starting", dir))
	}
	if Exists(dir) {
		return Opened{}, storeErr
	}
	return openNode(ctx, withHead, storeErr)
}

// OpenRemote opens the journal of the node that LINEAGE_URL names.
func OpenRemote(ctx context.Context, withHead bool) (Opened, error) {
	return openNode(ctx, withHead, nil)
}

// openNode fails with unreachable, unless that is nil, if it cannot connect.
func openNode(ctx context.Context, withHead bool, unreachable error) (Opened, error) {
	node, err := client.Connect(client.Config{})
	if err != nil {
		return Opened{}, cmp.Or(unreachable, err)
	}
	from, err := source.OfNode(ctx, node, withHead)
	if err != nil {
		node.Close()
		return Opened{}, err
	}
	return Opened{Stored: from, Close: node.Close}, nil
}

// Source is the store's journal, with the head that the home's next start would resume from.
func (s *Store) Source() *source.Stored {
	var head journal.HeadFile
	if heads := s.Heads(); len(heads) > 0 {
		head = heads[0]
	}
	mark := s.Mark()
	// A restored or repaired home has no mark yet.
	reached := max(mark.Position, head.Position)
	return &source.Stored{
		Known:    source.Outline{Name: "the stopped home " + string(s.Home()), Expected: reached, HeadAt: head.Position, Mark: mark},
		ReadHead: head.Read, IsForeign: s.IsForeign, StartFor: s.startFor,
		Read: func(ctx context.Context, first uint64, visit func(journal.Message) error) error {
			last, err := s.Last(ctx)
			if err != nil {
				return err
			}
			return s.Read(ctx, first, last, visit)
		},
	}
}

func (s *Store) startFor(ctx context.Context, position uint64) (*reducer.Head, error) {
	last, err := s.Last(ctx)
	if err != nil {
		return nil, err
	}
	// Whoever looks into a divergence must see what the replay makes of it.
	if summary, _ := s.Home().Checks(""); summary != nil && summary.Verdict == api.Diverged {
		position = 0
	}
	index, err := seek.Open(ctx, s.Journal, last)
	return index.StartFor(position), err
}

// OfEngine is the journal of an engine in this process, as it stands. Reading it holds up no append.
func OfEngine(e *engine.Engine) *source.Stored {
	end := e.Snapshot()
	return &source.Stored{
		Known:    source.Outline{Name: "this node", Expected: end.Position, HeadAt: end.Position},
		ReadHead: func() (*reducer.Head, error) { return end.Head(), nil },
		StartFor: func(ctx context.Context, position uint64) (*reducer.Head, error) {
			index, err := seek.Open(ctx, e.Journal(), end.Sequence)
			return index.StartFor(position), err
		},
		Read: func(ctx context.Context, first uint64, visit func(journal.Message) error) error {
			return e.Journal().Read(ctx, first, end.Sequence, visit)
		},
	}
}
