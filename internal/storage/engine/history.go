package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	maxBookmarks     = 16
	bookmarkInterval = 4096
	bookmarkLifetime = 2 * time.Minute
)

// History folds the journal again to look back. It begins at the nearest stored state, and remembers
// where recent replays stopped, so that paging forward or moving a slider goes on from there.
type History struct {
	config *Config
	state  *state
	// turn admits one replay at a time: each costs a core and a copy of the state.
	turn      chan struct{}
	mu        sync.Mutex
	bookmarks []replay.Cursor
	expiry    *time.Timer
}

// NewHistory looks back into the engine's journal.
func NewHistory(e *Engine) *History {
	return &History{config: e.config, state: e.state, turn: make(chan struct{}, 1)}
}

var errEnough = errors.New("enough")

// Replay calls visit for each record after a position, with the state just after that record,
// until visit returns false or the journal ends. It returns the fold where it stopped.
func (h *History) Replay(ctx context.Context, after uint64, visit func(*projections.Fold, *reducer.Applied) bool) (*projections.Fold, error) {
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	cursor := h.nearest(ctx, after)
	show := func(applied *reducer.Applied) error {
		if applied.Position%bookmarkInterval == 0 {
			h.keep(cursor)
		}
		if applied.Position > after && !visit(cursor.Fold, applied) {
			return errEnough
		}
		return nil
	}
	err := h.config.Journal.Read(ctx, cursor.Sequence+1, h.state.end().Sequence, func(m journal.Message) error {
		_, err := cursor.Advance(m, show)
		return err
	})
	h.keep(cursor) // even after a timeout, so that asking again gets further
	if unreadable, is := errors.AsType[*replay.UnreadableError](err); is {
		return nil, journal.Corruption(unreadable.Position, unreadable.Err.Error(), h.config.Journal.Cluster() != nil) // it has been folded before
	}
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return cursor.Fold, nil
}

// LastBy is [seek.Index.LastBy] for the whole journal.
func (h *History) LastBy(ctx context.Context, t events.Time) (position uint64, earliest events.Time, err error) {
	end := h.state.end()
	return h.index(ctx).LastBy(ctx, end, t)
}

// StartFor is [seek.Index.StartFor], for a reader in another process.
func (h *History) StartFor(ctx context.Context, position uint64) *reducer.Head {
	if recent, found := h.state.recentBefore(position); found {
		return recent.Head()
	}
	return h.index(ctx).StartFor(position)
}

// Earliest gives the state before the first record that is still at hand.
func (h *History) Earliest(ctx context.Context) (*projections.Fold, error) {
	cursor, err := replay.Start(h.config.Rules, h.index(ctx).Earliest())
	return cursor.Fold, err
}

func (h *History) index(ctx context.Context) *seek.Index {
	index, _ := seek.Open(ctx, h.config.Journal, h.state.end().Sequence) // a reader that needs the same messages fails too
	return index
}

// nearest gives a cursor at or before a position: from memory, unless a stored state is much nearer.
func (h *History) nearest(ctx context.Context, position uint64) replay.Cursor {
	best := h.bookmarkBefore(position)
	if recent, found := h.state.recentBefore(position); found && recent.Position > best.Position {
		best = recent
	}
	// What lies before the base need not be at hand.
	if position-best.Position < bookmarkInterval && best.Sequence >= h.config.Journal.Base().Sequence {
		return best
	}
	if head := h.index(ctx).Nearest(best.Position, position); head != nil {
		if stored, err := replay.Start(h.config.Rules, head); err == nil {
			return stored
		}
	}
	return best
}

func (h *History) bookmarkBefore(position uint64) replay.Cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	best := replay.Cursor{Fold: projections.New(h.config.Rules)}
	for _, bookmark := range h.bookmarks {
		if best.Position < bookmark.Position && bookmark.Position <= position {
			best = bookmark
		}
	}
	return best.Fork()
}

func (h *History) keep(cursor replay.Cursor) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.bookmarks = append(h.bookmarks, cursor.Fork())
	if len(h.bookmarks) > maxBookmarks {
		h.bookmarks = slices.Delete(h.bookmarks, 0, 1)
	}
	if h.expiry != nil {
		h.expiry.Stop()
	}
	h.expiry = time.AfterFunc(bookmarkLifetime, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.bookmarks = nil
	})
}
