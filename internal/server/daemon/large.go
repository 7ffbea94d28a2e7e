package daemon

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/projections"
)

// largeState is the number of entities from which it matters that a query reads the whole state, or
// that a job holds a second copy of it.
const largeState = 20_000

func (d *Daemon) stateIsLarge() bool {
	var entities int
	d.engine.View(func(f *projections.Fold) { entities = f.Len() })
	return entities >= largeState
}

// leastThreads leaves a hook a thread while a large query and the collector each keep one busy. The
// system lets it run at once, where Go would have it wait for their time slices to end.
const leastThreads = 4

func (d *Daemon) tendThreads(context.Context) error {
	d.inBackground(func(ctx context.Context) { addThreads(ctx, d.stateIsLarge) })
	return nil
}

// addThreads waits for the state to be large, since each thread costs an idle node over a megabyte.
func addThreads(ctx context.Context, stateIsLarge func() bool) {
	if os.Getenv("GOMAXPROCS") != "" || runtime.GOMAXPROCS(0) >= leastThreads {
		return
	}
	for !stateIsLarge() {
		if !pause.For(ctx, time.Second) {
			return
		}
	}
	runtime.GOMAXPROCS(leastThreads)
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
