package daemon

import (
	"cmp"
	"context"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
)

const (
	// workSlice is how long background work goes on before it looks whether the node is busy, and
	// busyRest how many times longer it then rests.
	workSlice = 20 * time.Millisecond
	busyRest  = 9
	// Work that has gone on for longer than a burst rests only as long as it works, or it might never catch up.
	burstTime = 10 * time.Second
)

// pacer lets background work run at full speed on an idle node, and rests it while records come in.
type pacer struct {
	engine *engine.Engine
	turns  *turns
	// endTurn is set while a job is under way.
	endTurn func()
	// began is when the present slice of work did, and position where the journal then ended.
	began       time.Time
	position    uint64
	behindSince time.Time
}

func (p *pacer) beginSlice() { p.began, p.position = time.Now(), p.engine.End().Position }

// pace begins a job, or goes on with it. It fails once the work must end: the node is stopping, or its
// home may be another's.
func (p *pacer) pace(ctx context.Context) error {
	switch worked := time.Since(p.began); {
	case p.endTurn == nil:
		p.endTurn = p.turns.await(ctx)
	case worked < workSlice:
		return nil
	case p.engine.End().Position != p.position:
		rest := worked
		if time.Since(p.behindSince) < burstTime {
			rest *= busyRest
		}
		pause.For(ctx, min(rest, time.Second))
	}
	p.beginSlice()
	return cmp.Or(ctx.Err(), p.engine.Failure(), p.engine.Journal().CheckHome())
}

// finish ends the job, if one was begun.
func (p *pacer) finish() {
	if p.endTurn != nil {
		p.endTurn()
		p.endTurn = nil
	}
}
