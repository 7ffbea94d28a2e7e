package seek

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	// Snapshots lie so far apart that their changes cost each record about roomPerRecord bytes,
	// within these bounds.
	minInterval, maxInterval = 4096, 32768
	roomPerRecord            = 48
	// workPerRecord spaces the snapshots of a large state further, since each goes through all its bytes.
	workPerRecord = 1024
	// A whole state is written once the differences before it weigh maxWeight times as much, or are so many.
	maxWeight, maxDepth = 3, 256
	spanRecords         = 1024
)

// Writer adds snapshots as a journal grows. It folds the records by itself, and so also makes the
// snapshots of a journal that has been imported, or that an earlier release wrote.
type Writer struct {
	Journal *journal.Journal
	Rules   projections.Rules
	// Pace is called before any work, after each message and before each write. An error from it ends the work.
	Pace func() error
	// nextAt is the position before which there is nothing to do.
	nextAt uint64
}

var errCaughtUp = errors.New("caught up")

// CatchUp writes the snapshots that are due up to the end of the journal.
func (w *Writer) CatchUp(ctx context.Context, end journal.Boundary) error {
	if end.Position <= max(w.nextAt, minInterval) {
		return nil
	}
	if err := w.Pace(); err != nil {
		return err
	}
	x, err := Open(ctx, w.Journal, end.Sequence)
	if err != nil {
		return err
	}
	p := &pass{Writer: w, end: end}
	if err := p.resume(x); err != nil || end.Position <= w.nextAt {
		return err
	}
	err = w.Journal.Read(ctx, p.cursor.Sequence+1, end.Sequence, p.take)
	if err != nil && !errors.Is(err, errCaughtUp) {
		return err
	}
	w.nextAt = max(w.nextAt, end.Position)
	return nil
}

// pass is one reading of the journal, from the last snapshot on.
type pass struct {
	*Writer
	end    journal.Boundary
	cursor replay.Cursor
	// pending is the evidence that no checkpoint has confirmed yet.
	pending replay.Pending[struct{}]
	// previous is the last snapshot and previousState its state, if there is one.
	previous      Snapshot
	previousState *reducer.Head
	// gathering sums up the records since the last state that was taken.
	gathering Snapshot
	// taken waits with its state until checkpoints have confirmed its records.
	taken      Snapshot
	takenState *reducer.Head
}

// resume goes on from the first place where snapshots are missing, and deletes those beyond it.
func (p *pass) resume(x *Index) (err error) {
	var run []Snapshot
	if !x.IsEmpty() && (x.runs[0][0].after() == 0 || !x.isAtHand(0)) {
		run = x.runs[0]
	}
	for ; len(run) > 0 && x.isAtHand(run[len(run)-1].Sequence); run = run[:len(run)-1] {
		p.previousState, err = x.load(run)
		if err == nil {
			p.previous = run[len(run)-1]
			break
		} else if !errors.Is(err, errDamaged) {
			return err
		}
	}
	state := p.previousState
	if state == nil && !x.isAtHand(0) {
		if state, err = journal.BaseHead(x.dir); err != nil {
			return err
		}
	}
	if p.cursor, err = replay.Start(p.Rules, state); err != nil {
		return err
	}
	p.pending.Through = p.cursor.Position
	p.nextAt = max(p.previous.NextAt, p.cursor.Position+minInterval)
	return p.dropLater(x)
}

// dropLater spares the snapshots whose segments are away, since those may come back.
func (p *pass) dropLater(x *Index) error {
	if err := p.Pace(); err != nil {
		return err
	}
	for _, s := range slices.Backward(list(x.dir)) {
		if s.Position <= p.previous.Position || !x.isAtHand(s.Sequence) {
			continue
		}
		if err := os.Remove(s.Path(x.dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (p *pass) take(m journal.Message) error {
	if p.takenState == nil && p.cursor.Position >= p.nextAt {
		p.taken, p.takenState = p.gathering, p.cursor.Head()
		p.taken.Position, p.taken.Sequence, p.taken.NextSum = p.cursor.Position, p.cursor.Sequence, sumOf(m.Pack)
		p.gathering = Snapshot{}
	}
	spans := p.gathering.Spans
	if len(spans) == 0 {
		p.gathering.FirstSum = sumOf(m.Pack)
	}
	if len(spans) == 0 || p.cursor.Position-spans[len(spans)-1].After >= spanRecords {
		p.gathering.Spans = append(p.gathering.Spans, span{After: p.cursor.Position, First: m.Sequence, Earliest: math.MaxInt64})
	}
	current := &p.gathering.Spans[len(p.gathering.Spans)-1]
	current.Last = m.Sequence
	_, err := p.cursor.Advance(m, func(a *reducer.Applied) error {
		current.Earliest = min(current.Earliest, a.At)
		p.gathering.Latest = max(p.gathering.Latest, a.At)
		return p.compare(a)
	})
	if err != nil {
		return err
	}
	if err := p.Pace(); err != nil || !p.isConfirmed() {
		return err
	}
	if err := p.write(); err != nil || p.end.Position > p.nextAt {
		return err
	}
	return errCaughtUp
}

// compare keeps a build with other rules than the journal's writers from storing its own idea of the past.
func (p *pass) compare(a *reducer.Applied) error {
	checkpoint, isCheckpoint := a.Body.(*events.Checkpoint)
	if !isCheckpoint {
		p.pending.Add(a.Evidence(), struct{}{})
		return nil
	}
	return p.pending.Compare(a.At, checkpoint, func(c replay.Comparison[struct{}]) error {
		if c.Result == replay.OtherLink || c.Result == replay.OtherOutcome {
			return fmt.Errorf("the journal diverges at position %d; see lineage-node verify", c.Recorded.Position)
		}
		return nil
	})
}

func (p *pass) isConfirmed() bool {
	open := p.pending.Evidence()
	return p.takenState != nil && (len(open) == 0 || open[0].Position > p.taken.Position)
}

func (p *pass) write() error {
	s, state := p.taken, p.takenState
	content, stateBytes := &difference{State: *state}, sizeOf(state)
	changedBytes := stateBytes
	if p.previousState != nil {
		changes := differenceOf(p.previousState, state)
		changedBytes = sizeOf(&changes.State)
		if weight := p.previous.Weight + changedBytes; weight < maxWeight*stateBytes && p.previous.Depth < maxDepth {
			content, s.Depth, s.Weight = changes, p.previous.Depth+1, weight
		}
	}
	interval := max(minInterval, min(changedBytes/roomPerRecord, maxInterval), stateBytes/workPerRecord)
	s.NextAt = s.Position + uint64(interval)
	if err := p.Journal.CheckSpace(2 * stateBytes); err != nil {
		return err
	}
	if err := s.write(p.Journal.Home(), content); err != nil {
		return err
	}
	p.previous, p.previousState, p.takenState, p.nextAt = s, state, nil, s.NextAt
	return nil
}
