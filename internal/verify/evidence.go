package verify

import (
	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	// maxWaiting is as far as a node lets evidence fall behind its records.
	maxWaiting = 1 << 16
	maxGaps    = 100

	recomputed = "its evidence was recomputed after a crash"
	unsealed   = "no checkpoint covers it"
)

func (v *verifier) await(applied reducer.Applied) {
	if v.waiting = append(v.waiting, applied); len(v.waiting) > maxWaiting {
		v.passOver(v.waiting[1].Position)
	}
}

// confirm holds the waiting records against a checkpoint at the given position, which is 0 for
// one from beyond the end of a cut export.
func (v *verifier) confirm(record events.Record, position uint64) error {
	checkpoint, ok := record.Body.(*events.Checkpoint)
	if !ok || !reducer.Intact(record.At, checkpoint) {
		return &Divergence{
			Position: min(position-1, v.fold.Position) + 1, Cause: api.AlteredJournal, Type: record.Body.Type(),
			Detail: "the checkpoint does not match its own sum",
		}
	}
	for _, recorded := range checkpoint.Records {
		// Two nodes of a cluster may both cover a record.
		if recorded.Position <= v.settled || position == 0 && recorded.Position > v.fold.Position {
			continue
		}
		if v.passOver(recorded.Position); len(v.waiting) == 0 || v.waiting[0].Position != recorded.Position {
			position := min(recorded.Position, v.fold.Position)
			if gaps := v.report.NotCompared; len(gaps) > 0 && gaps[len(gaps)-1].From > v.linked {
				position = gaps[len(gaps)-1].From // a record that no checkpoint knows has pushed the others along
			}
			return &Divergence{
				Position: position, Cause: api.AlteredJournal,
				Detail: "a checkpoint has evidence for a record that is not there",
			}
		}
		if err := v.compare(recorded, checkpoint.Recomputed); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) compare(recorded events.Evidence, wasRecomputed bool) error {
	applied := v.take()
	divergence := func(cause api.Cause, detail string) error {
		v.suspect, v.recorded = new(applied), recorded
		return &Divergence{Position: applied.Position, Cause: cause, Detail: detail}
	}
	if recorded.Link != applied.Link {
		return divergence(api.AlteredJournal, "the record's link in the hash chain is not the one written down: it, or the journal just before it, has been changed")
	}
	if v.linked = applied.Position; wasRecomputed {
		v.skip(applied, recomputed)
		return nil
	}
	if !reducer.Agree(recorded, applied.Evidence()) {
		return divergence(api.ChangedReducer, "the record is intact, but today's rules make something else of it")
	}
	v.report.Compared++
	for i := 0; len(v.unchecked) > 0 && i < len(applied.Changes); i++ {
		delete(v.unchecked, entityKey{applied.Changes[i].Table, applied.Changes[i].Key})
	}
	return nil
}

func (v *verifier) take() reducer.Applied {
	applied := v.waiting[0]
	v.waiting[0], v.waiting, v.settled = reducer.Applied{}, v.waiting[1:], applied.Position
	return applied
}

// passOver gives up on evidence for the records before a position.
func (v *verifier) passOver(position uint64) {
	for len(v.waiting) > 0 && v.waiting[0].Position < position {
		v.skip(v.take(), unsealed)
	}
}

func (v *verifier) skip(applied reducer.Applied, reason string) {
	for _, c := range applied.Changes {
		if c.After == nil {
			delete(v.unchecked, entityKey{c.Table, c.Key})
		} else {
			v.unchecked[entityKey{c.Table, c.Key}] = applied.Position
		}
	}
	gaps := v.report.NotCompared
	// Gaps with only a checkpoint between them are one. So are all beyond the first hundred.
	if n := len(gaps); n == maxGaps || n > 0 && gaps[n-1].Reason == reason && v.comparedAtGap == v.report.Compared {
		gaps[n-1].To = applied.Position
		gaps[n-1].Records++
	} else {
		v.report.NotCompared = append(v.report.NotCompared, Gap{applied.Position, applied.Position, 1, reason})
	}
	v.comparedAtGap = v.report.Compared
}
