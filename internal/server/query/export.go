package query

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/reducer"
)

// Export hands out the journal and lets the asking program fold it. That program's rules are then
// the ones on trial, and its work takes nothing from the hooks.
type Export struct {
	Engine  *engine.Engine
	History *engine.History
	Checks  *Checks
	Pages   *Pages
	Log     *slog.Logger
}

const (
	packsPerReply = 4096
	packsBytes    = 3 << 20
)

// Seal makes the evidence durable and says how far the journal reaches.
func (e *Export) Seal(ctx context.Context, client lookup.Client, request wire.SealRequest) (wire.Sealed, error) {
	if err := e.Engine.Sync(ctx); err != nil {
		return wire.Sealed{}, err
	}
	if !request.Peek {
		if err := e.Engine.Checkpoint(ctx); err != nil {
			e.Log.Warn("the last records stay without evidence", "error", err) // a full disk can still be exported
		}
	}
	snapshot := e.Engine.Snapshot()
	sealed := wire.Sealed{Position: snapshot.Position, Sequence: snapshot.Sequence}
	if request.Head {
		sealed.Head = e.offer(client, snapshot.Head())
	}
	return sealed, nil
}

// Seek finds the state from which a reader can go on to a position.
func (e *Export) Seek(ctx context.Context, client lookup.Client, request wire.SeekRequest) (sought wire.Sought, err error) {
	// Whoever looks into a divergence must see what the replay makes of it, and not what the node has stored.
	if summary, _ := e.Checks.Results(); summary != nil && summary.Verdict == api.Diverged {
		request.Position = 0
	}
	if head := e.History.StartFor(ctx, request.Position); head != nil {
		sought.Head = e.offer(client, head)
	}
	return sought, ctx.Err()
}

// offer gives the cursor under which a head waits.
func (e *Export) offer(client lookup.Client, head *reducer.Head) (cursor string) {
	// The first part is a blank of a page's size, so that the whole head waits under a cursor.
	parts := slices.AppendSeq([][]byte{nil}, slices.Chunk(head.Encode(), PageBytes))
	return FirstPage(e.Pages, client, parts, func(*[]byte) int { return PageBytes }, func(page [][]byte, next string) wire.HeadPart {
		return wire.HeadPart{Data: page[0], Next: next}
	}).Next
}

// Head gives the next part of the head that [Export.Seal] or [Export.Seek] took.
func (e *Export) Head(_ context.Context, client lookup.Client, request wire.HeadRequest) (wire.HeadPart, error) {
	return NextPage[wire.HeadPart](e.Pages, client, request.Cursor)
}

var errFull = errors.New("the reply is full")

// Packs gives messages of the journal as they are stored. Before a gap it gives what it can.
func (e *Export) Packs(ctx context.Context, _ lookup.Client, request wire.PacksRequest) (packs wire.Packs, err error) {
	if sequence := e.Engine.Snapshot().Sequence; request.First < 1 || request.First > request.Last || request.Last > sequence {
		return nil, api.Errorf(api.InvalidInput, "first and last must lie between 1 and %d", sequence)
	}
	last := min(request.Last, request.First+packsPerReply-1)
	err = e.Engine.Journal().Read(ctx, request.First, last, func(m journal.Message) error {
		if len(packs) > 0 && len(packs)+len(m.Pack) > packsBytes {
			return errFull
		}
		packs = packs.Append(m.Pack)
		return nil
	})
	if len(packs) > 0 {
		return packs, nil
	}
	return nil, err
}
