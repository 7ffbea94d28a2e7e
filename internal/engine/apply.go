package engine

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// apply folds the next message. One that has been folded already is passed over.
func (e *Engine) apply(m journal.Message) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.failure != nil || m.Sequence <= e.sequence:
		return e.failure
	case m.Sequence != e.sequence+1:
		return e.fail(api.Errorf(api.Corrupt, "the journal has a gap after position %d", e.fold.Position))
	}
	own := e.inFlight != nil && bytes.Equal(e.inFlight.data, m.Pack)
	var entries []events.Entry
	var undecodable error
	if own {
		entries = e.inFlight.entries
	} else {
		entries, undecodable = events.DecodePack(m.Pack)
	}
	applied := make([]reducer.Applied, len(entries))
	for i, entry := range entries {
		var err error
		if applied[i], err = e.fold.Apply(entry); err == nil {
			err = e.witness(&applied[i])
		}
		if err != nil {
			return e.fail(explain(err))
		}
	}
	if undecodable != nil {
		return e.fail(explain(fmt.Errorf("position %d: %w", e.fold.Position+1, undecodable)))
	}
	if e.sequence = m.Sequence; own {
		e.inFlight.outcomes = append(e.inFlight.outcomes, outcomes{m.Sequence, applied})
	}
	close(e.advanced)
	e.advanced = make(chan struct{})
	return nil
}

// witness notes the evidence of a record, or compares a checkpoint with what has been noted.
func (e *Engine) witness(a *reducer.Applied) error {
	checkpoint, isCheckpoint := a.Body.(*events.Checkpoint)
	if !isCheckpoint {
		e.unsealed.add(a.Evidence())
		if e.observer != nil {
			e.observer(e.fold, a)
		}
		return nil
	}
	if !reducer.Intact(a.At, checkpoint) {
		return fmt.Errorf("position %d: the checkpoint has been altered", a.Position)
	}
	broken, differing := e.unsealed.confirm(checkpoint)
	if broken != 0 {
		return fmt.Errorf("position %d: the hash chain is broken", broken)
	}
	if differing != 0 {
		e.config.Log.Warn("a record does not mean what it meant to its writer; run lineage-node verify",
			"position", differing, "writer", checkpoint.Writer)
	}
	return nil
}

// explain gives a fold's error its code: a newer journal is not a damaged one.
func explain(err error) error {
	if errors.Is(err, events.ErrUnknown) || errors.Is(err, reducer.ErrMissingStep) {
		return api.Errorf(api.Unavailable, "%v; a newer lineage-node wrote this journal, so upgrade this one", err)
	}
	return api.Errorf(api.Corrupt, "%v; the operations page of the manual says how to repair a journal", err)
}

// Fail stops the fold for good, for damage that was found outside it.
func (e *Engine) Fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = e.fail(err)
}

// fail stops the fold for good. The caller holds the lock.
func (e *Engine) fail(err error) error {
	if e.failure == nil {
		e.failure = err
		close(e.failed)
	}
	return e.failure
}
