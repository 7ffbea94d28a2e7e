package seek

import (
	"fmt"
	"os"
	"slices"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/reducer"
)

// This file is for a history whose beginning is deleted, and that then begins at a snapshot.

// Snapshots lists those from which the journal can be read, oldest first.
func (x *Index) Snapshots() []Snapshot {
	return slices.DeleteFunc(slices.Concat(x.runs...), func(s Snapshot) bool { return !x.isAtHand(s.Sequence) })
}

// StandAlone makes one of those hold its whole state, and reads it back.
func (x *Index) StandAlone(s Snapshot) error {
	state, err := x.load(upTo(slices.Concat(x.runs...), s))
	if err == nil && s.Depth > 0 {
		s.Depth, s.Weight = 0, 0
		err = s.write(x.dir, &difference{State: *state})
	}
	if err == nil {
		_, err = s.read(x.dir)
	}
	if err != nil {
		return fmt.Errorf("begin the history at %s: %w", s.Path(x.dir), err)
	}
	return nil
}

// upTo gives the run that ends with a snapshot.
func upTo(snapshots []Snapshot, last Snapshot) []Snapshot {
	i := slices.IndexFunc(snapshots, func(s Snapshot) bool { return s.Position == last.Position })
	runs := splitIntoRuns(snapshots[:i+1])
	return runs[len(runs)-1]
}

// DropBefore deletes the snapshots before one that stands alone.
func (x *Index) DropBefore(first Snapshot) error {
	for _, s := range slices.Backward(list(x.dir)) {
		if s.Position >= first.Position {
			continue
		}
		if err := os.Remove(s.Path(x.dir)); err != nil {
			return err
		}
	}
	return nil
}

// Begin stores the state from which a history goes on whose earlier records are not at hand. next is
// the message after it.
func Begin(dir home.Home, state *reducer.Head, next []byte) error {
	// Nothing is known of the times before it, so a search by time passes over none of those records.
	unknown := span{After: state.Position, First: 1, Last: state.Sequence}
	s := Snapshot{Position: state.Position, Sequence: state.Sequence, NextSum: sumOf(next), Spans: []span{unknown}}
	return s.write(dir, &difference{State: *state})
}

// OldestFrom gives the oldest state in a home that needs no message before first, or nil. It is for
// a home whose base is damaged, and the caller must check that the journal goes on from it.
func OldestFrom(dir home.Home, first uint64) *reducer.Head {
	x := &Index{dir: dir, firstAtHand: first, runs: splitIntoRuns(list(dir)), damaged: map[uint64]bool{}}
	for _, s := range x.Snapshots() {
		if state, err := x.load(upTo(slices.Concat(x.runs...), s)); err == nil {
			return state
		}
	}
	return nil
}
