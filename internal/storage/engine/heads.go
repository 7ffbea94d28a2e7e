package engine

import (
	"context"
	"errors"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
)

const (
	// headInterval is the usual number of records between heads. A larger state waits for as many records
	// as it has entities, so that heads cost a constant share of the work.
	headInterval = 20_000
	// Records that are slow to fold get a head after headFoldTime, since a start after a crash folds them
	// again. That too waits for headCostFactor times as long as the last head took.
	headFoldTime   = 3 * time.Second
	headCostFactor = 4
	// headRetry is the pause after a head could not be written.
	headRetry = time.Minute
)

// headSaver writes heads, so that a start need not fold the whole journal.
type headSaver struct {
	config *Config
	state  *state
	// saved is where the newest stored head stands.
	saved uint64
	// foldTime is the state's when that head was taken, and took how long it took to write.
	foldTime, took time.Duration
}

func (h *headSaver) isDue() bool {
	var manyRecords bool
	h.state.view(func(f *projections.Fold) { manyRecords = f.Position-h.saved >= uint64(max(headInterval, f.Len())) })
	slowRecords := h.state.timeFolding()-h.foldTime >= max(headFoldTime, headCostFactor*h.took)
	return manyRecords || slowRecords
}

func (h *headSaver) run(ctx context.Context) {
	for wait := time.Second; pause.For(ctx, wait); {
		wait = time.Second
		if !h.isDue() || h.state.err() != nil {
			continue
		}
		if err := h.save(); err != nil {
			h.config.Log.Warn("keep a head", "error", err)
			wait = headRetry
		}
	}
}

// save works on a snapshot, so hooks do not wait for it.
func (h *headSaver) save() error {
	began, foldTime := time.Now(), h.state.timeFolding()
	snapshot := h.state.snapshot()
	// A fold that has failed may have stopped in the middle of a message. One that has only lost its
	// store is sound, and its head is then all that a repair has.
	if failure := h.state.err(); failure != nil && !errors.Is(failure, journal.ErrGone) {
		return nil
	}
	if snapshot.Position == h.saved || h.config.Journal.CheckHome() != nil { // the path may be another node's by now
		return nil
	}
	if err := journal.WriteHead(h.config.Home, snapshot.Head()); err != nil {
		return err
	}
	h.saved, h.foldTime, h.took = snapshot.Position, foldTime, time.Since(began)
	return nil
}
