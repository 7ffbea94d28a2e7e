package engine

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// recentRecords is how far apart the recent states lie.
const recentRecords = 1024

// state is the fold and all that moves with it, under one lock.
type state struct {
	config *Config

	mu      sync.RWMutex
	cursor  replay.Cursor
	pending pending
	// recent holds the state at two places shortly before the end, older first, for a look at the last records.
	recent [2]replay.Cursor
	// foldTime is how long all folding has taken since the node started.
	foldTime time.Duration
	// inFlight is the pack being appended, whose submitters wait for its outcomes.
	inFlight  *pack
	observers []Observer
	// moved is closed and replaced whenever the fold moves.
	moved chan struct{}
	// failure is why the fold has stopped for good.
	failure error
	failed  chan struct{}
}

func (s *state) view(look func(*projections.Fold)) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	look(s.cursor.Fold)
}

func (s *state) snapshot() replay.Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cursor.Fork()
}

// end is where the fold stands.
func (s *state) end() journal.Boundary {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.endLocked()
}

func (s *state) endLocked() journal.Boundary {
	return journal.Boundary{Journal: s.cursor.Journal, Sequence: s.cursor.Sequence, Position: s.cursor.Position, Chain: s.cursor.Chain}
}

func (s *state) observe(observer Observer) (position uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers = append(s.observers, observer)
	return s.cursor.Position
}

func (s *state) timeFolding() time.Duration {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.foldTime
}

func (s *state) nextMove() <-chan struct{} {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.moved
}

// uncovered gives the evidence that no checkpoint holds yet, and the failure if there is one.
func (s *state) uncovered() ([]events.Evidence, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.pending.Evidence(), s.failure
}

// lacksCheckpoint reports whether a record up to a position still waits for its checkpoint.
func (s *state) lacksCheckpoint(position uint64) bool {
	evidence, _ := s.uncovered()
	return len(evidence) > 0 && evidence[0].Position <= position
}

// setInFlight has apply keep the outcomes of a pack, until the next call.
func (s *state) setInFlight(p *pack) (end journal.Boundary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight = p
	return s.endLocked()
}

// apply folds the next message. One that has been folded already is passed over.
func (s *state) apply(m journal.Message) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	began := time.Now()
	switch p := s.inFlight; {
	case s.failure != nil || m.Sequence <= s.cursor.Sequence:
		return s.failure
	case m.Sequence != s.cursor.Sequence+1:
		err = api.Errorf(api.Corrupt, "the journal has a gap")
	case p != nil && bytes.Equal(p.data, m.Pack):
		var applied []reducer.Applied
		applied, err = s.cursor.AdvanceDecoded(m.Sequence, p.entries, s.noteApplied)
		p.outcomes = append(p.outcomes, outcomes{m.Sequence, applied})
	default:
		_, err = s.cursor.Advance(m, s.noteApplied)
	}
	if err != nil {
		return s.failLocked(s.config.damaged(s.cursor.Position+1, err))
	}
	s.foldTime += time.Since(began)
	if s.recent[1].Fold == nil || s.cursor.Position-s.recent[1].Position >= recentRecords {
		s.recent = [2]replay.Cursor{s.recent[1], s.cursor.Fork()}
	}
	close(s.moved)
	s.moved = make(chan struct{})
	return nil
}

// recentBefore gives a recent state that is not beyond a position.
func (s *state) recentBefore(position uint64) (_ replay.Cursor, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cursor := range slices.Backward(s.recent[:]) {
		if cursor.Fold != nil && cursor.Position <= position {
			return cursor.Fork(), true
		}
	}
	return replay.Cursor{}, false
}

// noteApplied keeps the evidence of a record, or compares a checkpoint with what has been kept.
func (s *state) noteApplied(a *reducer.Applied) error {
	checkpoint, isCheckpoint := a.Body.(*events.Checkpoint)
	if !isCheckpoint {
		s.pending.Add(a.Evidence(), struct{}{})
		for _, observer := range s.observers {
			observer(s.cursor.Fold, a)
		}
		return nil
	}
	differing, err := s.config.compare(&s.pending, a.Position, a.At, checkpoint)
	if err == nil && differing != 0 {
		s.config.Log.Warn("a record does not mean what it meant to its writer; run lineage-node verify",
			"position", differing, "writer", checkpoint.Writer)
	}
	return err
}

func (s *state) err() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.failure
}

// fail stops the fold for good, and returns the first reason that it was given.
func (s *state) fail(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failLocked(err)
}

// failLeavingHead is fail for damage behind the fold. The state is still sound, so it leaves a
// head, with which a repair loses none of it.
func (s *state) failLeavingHead(damage error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		if err := journal.WriteHead(s.config.Home, s.cursor.Head()); err != nil {
			s.config.Log.Warn("keep a last head", "error", err)
		}
	}
	return s.failLocked(damage)
}

func (s *state) failLocked(err error) error {
	if s.failure == nil {
		s.failure = err
		if errors.Is(err, journal.ErrGone) {
			s.failure = lostFiles{api.Errorf(api.Unavailable, "the node is ending: %v", err)}
		}
		close(s.failed)
	}
	return s.failure
}
