package daemon

import (
	"context"
	"os"
	"runtime"

	"github.com/lineage-node/lineage-node/internal/base/pause"
)

// leastThreads leaves a hook a thread while a large query or job and the collector each keep one busy.
// The system lets it run at once, where Go would have it wait for their time slices to end.
const leastThreads = 4

func (d *Daemon) tendThreads(context.Context) error {
	if d.config.OwnsProcess {
		d.inBackground(func(ctx context.Context) { addThreadsWhileBusy(ctx, d.engine.Advanced) })
	}
	return nil
}

// addThreadsWhileBusy gives them up again when records stop coming, since each holds memory of its own.
func addThreadsWhileBusy(ctx context.Context, nextRecord func() <-chan struct{}) {
	usual := runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") != "" || usual >= leastThreads {
		return
	}
	for {
		select {
		case <-nextRecord():
		case <-ctx.Done():
			return
		}
		runtime.GOMAXPROCS(leastThreads)
		awaitQuiet(ctx, nextRecord)
		runtime.GOMAXPROCS(usual)
	}
}

// awaitQuiet returns within one quietSpell of the last record, which is before memory is handed back.
func awaitQuiet(ctx context.Context, nextRecord func() <-chan struct{}) {
	for recorded := nextRecord(); pause.For(ctx, quietSpell/2); recorded = nextRecord() {
		select {
		case <-recorded:
		default:
			return
		}
	}
}
