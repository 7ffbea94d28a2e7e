package daemon

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/pause"
	"github.com/lineage-node/lineage-node/projections"
)

const (
	// firstScrub lets the hooks that started a node go first.
	firstScrub    = 15 * time.Second
	scrubInterval = 24 * time.Hour
	scrubRetry    = 10 * time.Minute
	// scrubRest is how many times longer a scrub rests than it works.
	scrubRest = 9
)

// startAudit looks after the store for as long as the node runs.
func (d *Daemon) startAudit(context.Context) error {
	due := d.config.Now().Add(firstScrub)
	d.inBackground(func(ctx context.Context) { d.scrubFrom(ctx, due) })
	d.inBackground(d.followBase)
	return nil
}

// scrubFrom goes by the wall clock, since a timer stands still while a laptop sleeps.
func (d *Daemon) scrubFrom(ctx context.Context, due time.Time) {
	for pause.For(ctx, time.Second) {
		if left := due.Round(0).Sub(d.config.Now()); left > 0 && left <= scrubInterval {
			continue
		}
		began := time.Now()
		err := d.engine.Scrub(ctx, func() {
			pause.For(ctx, min(scrubRest*time.Since(began), 5*time.Second))
			began = time.Now()
		})
		if due = d.config.Now().Add(scrubInterval); err != nil && ctx.Err() == nil {
			d.config.Log.Error("read the journal again", "error", err)
			due = d.config.Now().Add(scrubRetry)
		}
		debug.FreeOSMemory()
	}
}

// followBase drops from the store what the archive command has moved into segments.
func (d *Daemon) followBase(ctx context.Context) {
	for trimmed, failing := uint64(0), false; pause.For(ctx, time.Second); {
		base, own := journal.Base(d.config.Home), false
		d.engine.View(func(f *projections.Fold) { own = base.Journal == f.Journal && base.Position <= f.Position })
		if !own || base.Sequence == trimmed {
			continue
		}
		err := d.engine.Journal().Trim(ctx)
		if err == nil {
			trimmed = base.Sequence
		} else if !failing && ctx.Err() == nil {
			d.config.Log.Warn("trim the store", "error", err)
		}
		failing = err != nil
	}
}
