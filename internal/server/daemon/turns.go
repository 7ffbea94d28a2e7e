package daemon

import (
	"context"
	"runtime/debug"

	"github.com/lineage-node/lineage-node/projections"
)

// largeState is the number of entities from which a second copy of the state matters.
const largeState = 20_000

func (d *Daemon) stateIsLarge() bool {
	var entities int
	d.engine.View(func(f *projections.Fold) { entities = f.Len() })
	return entities >= largeState
}

// jobGCPercent lets the heap grow by so much between collections. Go's default lets it double.
const jobGCPercent = 30

// turns keeps down the memory of the background jobs, each of which folds a state of its own. While
// that is large they run one at a time, and garbage is collected sooner.
type turns struct {
	stateIsLarge func() bool
	taken        chan struct{}
}

func newTurns(stateIsLarge func() bool) *turns {
	return &turns{stateIsLarge: stateIsLarge, taken: make(chan struct{}, 1)}
}

// await returns when the job may begin, or ctx has ended.
func (t *turns) await(ctx context.Context) (end func()) {
	if !t.stateIsLarge() {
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
