package daemon

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
)

func (d *Daemon) tendMemory(context.Context) error {
	d.inBackground(d.releaseWhenIdle)
	return nil
}

// quietSpell is longer than JetStream keeps a block in memory.
const quietSpell = 12 * time.Second

// releaseWhenIdle hands memory back to the system twice after the node's last work. An idle Go
// program collects only every two minutes, and pooled buffers outlive one collection.
func (d *Daemon) releaseWhenIdle(ctx context.Context) {
	var position, archived uint64
	var verified time.Time
	for spells := 0; pause.For(ctx, quietSpell); spells++ {
		if now := d.node.Position(); now != position {
			position, spells = now, 0
		}
		if now := d.stream.Base().Position; now != archived {
			archived, spells = now, 0
		}
		if last := d.config.Home.Verification(); last != nil && !last.At.Equal(verified) {
			verified, spells = last.At, 0
		}
		if spells == 1 || spells == 2 {
			debug.FreeOSMemory()
		}
	}
}

const (
	// largeState is the number of entities from which a second copy of the state matters.
	largeState = 20_000
	// jobGCPercent lets the heap grow by so much between collections. Go's default lets it double.
	jobGCPercent = 30
)

// turns keeps down the memory of the background jobs, each of which folds a state of its own. While
// that is large they run one at a time, and garbage is collected sooner.
type turns struct {
	engine *engine.Engine
	taken  chan struct{}
}

func newTurns(e *engine.Engine) *turns { return &turns{engine: e, taken: make(chan struct{}, 1)} }

// await returns when the job may begin, or ctx has ended.
func (t *turns) await(ctx context.Context) (end func()) {
	var entities int
	t.engine.View(func(f *projections.Fold) { entities = f.Len() })
	if entities < largeState {
		return func() {}
	}
	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	usual := debug.SetGCPercent(jobGCPercent)
	return func() {
		debug.FreeOSMemory()
		debug.SetGCPercent(usual)
		<-t.taken
	}
}
