package archive

import (
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
)

const (
	// dueBytes in the store fit one segment, and are enough for JetStream to shrink their block when they
	// go. Each run writes a base, so a large state waits for half its own size.
	dueBytes = 3 << 20
	// batchBytes is about how much one run takes of a backlog, so that a node which stops has not worked in vain.
	batchBytes = 32 << 20
	// spareBytes must be free besides room for the base, so that archiving never takes the last of a disk from a hook.
	spareBytes = 16 << 20
)

// Background archives the journal of a running node.
type Background struct {
	Engine *engine.Engine
	Rules  projections.Rules
	// Pace is called before a run and after each record. An error from it ends the run.
	Pace func() error
	// lookedAt is the last message that the store had when nothing was due.
	lookedAt uint64
}

// Step archives a batch if one is due.
func (b *Background) Step(ctx context.Context) (Result, error) {
	end := b.Engine.End().Sequence
	if end == b.lookedAt {
		return Result{}, nil
	}
	j := b.Engine.Journal()
	shape, err := j.Shape(ctx)
	if err != nil {
		return Result{}, err
	}
	baseBytes, messageBytes := bytesAt(j.Home().Base()), max(shape.Bytes/max(shape.Messages, 1), 1)
	waiting := end - min(end, j.Base().Sequence)
	if waiting < 2 || waiting*messageBytes < max(dueBytes, baseBytes/2) {
		b.lookedAt = end
		return Result{}, nil
	}
	if free, err := files.FreeBytes(string(j.Home())); err == nil && free < spareBytes+2*baseBytes {
		return Result{}, fmt.Errorf("nothing was archived: only %s are free", words.Size(free))
	}
	if err := b.Pace(); err != nil {
		return Result{}, err
	}
	return b.run(ctx, max(batchBytes, baseBytes)/messageBytes+2)
}

// run reads up to so many messages, and archives all but the last, which holds the evidence of the one before.
func (b *Background) run(ctx context.Context, messages uint64) (Result, error) {
	j := b.Engine.Journal()
	unlock, err := lock(ctx, j.Home())
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	start := journal.Base(j.Home()).Sequence
	last := min(b.Engine.End().Sequence, start+messages)
	if last < start+2 { // a command has gone first
		return Result{}, nil
	}
	from := &source.Stored{
		Known: source.Outline{Name: "this node"},
		Read: func(ctx context.Context, first uint64, visit func(journal.Message) error) error {
			return j.Read(ctx, first, last, visit)
		},
	}
	c, err := newCopier(j.Home(), from)
	if err != nil {
		return Result{}, err
	}
	c.lastMessage = last - 1
	report := c.verify(ctx, *from, verify.Options{Rules: b.Rules, Each: func(uint64, events.Entry) error { return b.Pace() }})
	// Evidence that is merely thin would stay so for ever, and verify finds it in the segments too.
	if !report.Complete {
		return Result{}, report.Refusal("nothing was archived", api.Unavailable)
	}
	return c.commit(j.CheckHome)
}
