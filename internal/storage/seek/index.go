package seek

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// Index is the snapshots of one journal, as they were when it was opened.
type Index struct {
	journal *journal.Journal
	dir     home.Home
	// firstAtHand is the message from which all can be read.
	firstAtHand uint64
	// runs are oldest first. In each, every snapshot was folded from the one before it.
	runs [][]Snapshot
	// damaged holds the positions of the files that have been found so.
	damaged map[uint64]bool
}

// Open finds the snapshots that belong to a journal whose last message is given. After an error the
// index is empty, and a reader can use it all the same.
func Open(ctx context.Context, j *journal.Journal, last uint64) (*Index, error) {
	x := &Index{journal: j, dir: j.Home(), firstAtHand: j.FirstAtHand(), damaged: map[uint64]bool{}}
	var runs [][]Snapshot
	for _, run := range splitIntoRuns(list(x.dir)) {
		run, err := x.ownPart(ctx, run, last)
		if err != nil {
			return x, err
		}
		if len(run) > 0 {
			runs = append(runs, run)
		}
	}
	x.runs = runs
	return x, nil
}

func splitIntoRuns(snapshots []Snapshot) (runs [][]Snapshot) {
	for i, s := range snapshots {
		if i == 0 || !s.follows(snapshots[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], s)
	}
	return runs
}

// ownPart cuts a run back to the newest snapshot that the journal goes on from. That one vouches
// for those from which it was folded.
func (x *Index) ownPart(ctx context.Context, run []Snapshot, last uint64) ([]Snapshot, error) {
	for i, s := range slices.Backward(run) {
		if s.Sequence >= last || !x.isAtHand(s.Sequence) {
			continue
		}
		var own bool
		err := x.journal.Read(ctx, s.Sequence+1, s.Sequence+1, func(m journal.Message) error {
			own = sumOf(m.Pack) == s.NextSum
			return nil
		})
		if err != nil || own {
			return run[:i+1], err
		}
	}
	return nil, nil
}

// isAtHand reports whether all messages after one can be read.
func (x *Index) isAtHand(sequence uint64) bool { return sequence+1 >= x.firstAtHand }

// IsEmpty reports whether there are no snapshots.
func (x *Index) IsEmpty() bool { return len(x.runs) == 0 }

// load gives the state of the last snapshot of a run.
func (x *Index) load(run []Snapshot) (*reducer.Head, error) {
	whole := len(run) - 1
	for whole >= 0 && run[whole].Depth > 0 {
		whole--
	}
	if whole < 0 || slices.ContainsFunc(run[whole:], func(s Snapshot) bool { return x.damaged[s.Position] }) {
		return nil, errDamaged
	}
	var differences []*difference
	for _, s := range run[whole:] {
		d, err := s.read(x.dir)
		if err != nil {
			x.damaged[s.Position] = errors.Is(err, errDamaged)
			return nil, err
		}
		differences = append(differences, d)
	}
	return stateAfter(differences), nil
}

// start is a stored state from which a reader might go on.
type start struct {
	position uint64
	read     func() (*reducer.Head, error)
}

// starts lists the snapshots and the base, and the given heads, oldest first.
func (x *Index) starts(heads []journal.HeadFile) (starts []start) {
	for _, run := range x.runs {
		for i, s := range run {
			if x.isAtHand(s.Sequence) {
				starts = append(starts, start{s.Position, func() (*reducer.Head, error) { return x.load(run[:i+1]) }})
			}
		}
	}
	if base := x.journal.Base(); base.Position > 0 {
		starts = append(starts, start{base.Position, journal.BaseFile(x.dir).Read})
	}
	for _, file := range heads {
		starts = append(starts, start{file.Position, file.Read})
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.position, b.position) })
	return starts
}

// Nearest gives the latest stored state that lies beyond one position and not beyond another, or nil.
func (x *Index) Nearest(beyond, position uint64) *reducer.Head {
	id := x.journal.Mark().Journal
	for _, s := range slices.Backward(x.starts(x.journal.Heads())) {
		if s.position <= beyond || s.position > position {
			continue
		}
		head, err := s.read()
		if err != nil || id != "" && head.Journal != id {
			continue
		}
		if head.Position <= position && x.isAtHand(head.Sequence) { // the base may have moved on since it was listed
			return head
		}
	}
	return nil
}

// Earliest gives the state where the history that is at hand begins. It is nil if that is position 1,
// or if no state can be read.
func (x *Index) Earliest() *reducer.Head {
	if x.isAtHand(0) {
		return nil
	}
	for _, s := range x.starts(nil) {
		if head, err := s.read(); err == nil {
			return head
		}
	}
	return nil
}

// StartFor gives the state from which to read the records after a position, or as many of them as
// are at hand. With nil they are read from position 1.
func (x *Index) StartFor(position uint64) *reducer.Head {
	if head := x.Nearest(0, position); head != nil {
		return head
	}
	return x.Earliest()
}
