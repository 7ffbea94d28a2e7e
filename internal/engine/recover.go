package engine

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/projections"
)

func (e *Engine) recover(ctx context.Context) error {
	last, err := e.config.Journal.Last(ctx)
	if err != nil {
		return err
	}
	mark := journal.ReadMark(e.config.Home)
	if last < mark.Sequence {
		return api.Errorf(api.Corrupt, "the journal has lost its tail: it had reached position %d in message %d, and the store ends at message %d",
			mark.Position, mark.Sequence, last)
	}
	if err := e.resume(last); err != nil {
		return err
	}
	e.unsealed.recomputing = true
	defer func() { e.unsealed.recomputing = false }()
	return e.config.Journal.Read(ctx, e.sequence+1, last, func(m journal.Message) error {
		if err := e.apply(m); err != nil {
			return err
		}
		if m.Sequence == mark.Sequence && e.fold.Chain.Link() != mark.Link {
			return api.Errorf(api.Corrupt, "the journal up to position %d is not the one that this home wrote", mark.Position)
		}
		return nil
	})
}

// resume loads the newest head that can be read. Without one, the fold begins at position 1.
func (e *Engine) resume(last uint64) error {
	for _, file := range journal.Heads(e.config.Home) {
		head, err := file.Read()
		if err == nil && head.Sequence > last {
			return api.Errorf(api.Corrupt, "the journal has lost its tail: a head stands at position %d, beyond the end of the store", head.Position)
		}
		var fold *projections.Fold
		if err == nil {
			fold, err = projections.Resume(e.config.Rules, head)
		}
		if err == nil {
			e.fold, e.sequence, e.headPosition = fold, head.Sequence, head.Position
			return nil
		}
		e.config.Log.Warn("passing over a head; the journal will rebuild it", "error", err)
	}
	return nil
}
