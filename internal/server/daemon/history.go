package daemon

import (
	"cmp"
	"context"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
)

const (
	// historyInterval is how often a node looks whether its history needs work, and historyRetry
	// how long it waits after that has failed.
	historyInterval = time.Second
	historyRetry    = time.Minute
	// workSlice is how long such work goes on before it looks whether the node is busy, and busyRest
	// how many times longer it then rests.
	workSlice = 20 * time.Millisecond
	busyRest  = 9
)

func (d *Daemon) startIndexing(context.Context) error {
	d.inBackground(func(ctx context.Context) {
		pacer := &pacer{engine: d.engine}
		writer := &seek.Writer{Journal: d.stream, Rules: *d.config.Rules, Pace: func() error { return pacer.pace(ctx) }}
		for wait := historyInterval; pause.For(ctx, wait); {
			pacer.begin()
			wait = historyInterval
			if err := writer.CatchUp(ctx, d.engine.End()); err != nil && ctx.Err() == nil {
				d.config.Log.Warn("keep a snapshot", "error", err)
				wait = historyRetry
			}
		}
	})
	return nil
}

// pacer lets background work run at full speed on an idle node, and on a tenth of a core while records come in.
type pacer struct {
	engine *engine.Engine
	// began is when the present slice of work did, and position where the journal then ended.
	began    time.Time
	position uint64
}

func (p *pacer) begin() { p.began, p.position = time.Now(), p.engine.End().Position }

// pace fails once the work must end: the node is stopping, or its home may be another's.
func (p *pacer) pace(ctx context.Context) error {
	worked := time.Since(p.began)
	if worked < workSlice {
		return nil
	}
	if p.engine.End().Position != p.position {
		pause.For(ctx, min(busyRest*worked, maxRest))
	}
	p.begin()
	return cmp.Or(ctx.Err(), p.engine.Failure(), p.engine.Journal().CheckHome())
}
