package past

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/projections"
)

// State is a fold, and the time of its last record if that was read.
type State struct {
	*projections.Fold
	At events.Time
}

// States is what one reading of a journal has found.
type States struct {
	// End has no fold if this build's rules give only the earlier state rightly.
	End State
	// Earlier is the state at the moment that was asked for, unless that is the present.
	Earlier State
}

// Read folds a whole journal once, since an export may come through a pipe. It verifies as it
// goes, so that a changed record or rule is an error and not a wrong answer. Evidence that is
// merely missing keeps nothing from being read.
func Read(ctx context.Context, from source.Source, rules projections.Rules, moment Moment, progress func(position uint64)) (States, error) {
	s := &search{moment: moment}
	watched := &watchedSource{Source: from}
	report, end := verify.Run(ctx, watched, verify.Options{Rules: rules, Before: func(fold *projections.Fold, next events.Entry) {
		progress(fold.Position)
		s.before(fold, next.At)
	}})
	if s.matched {
		s.found = State{end.Fork(), s.last}
	}
	switch d := report.Divergence; {
	case d != nil && d.Cause == api.ChangedReducer:
		if moment.Position == 0 || moment.Position >= d.Position || s.found.Fold == nil {
			return States{}, ErrOtherRules(d.Position)
		}
		return States{Earlier: s.found}, nil
	case d != nil:
		return States{}, errDamaged(report)
	case ctx.Err() != nil:
		return States{}, ctx.Err()
	case !watched.ended:
		return States{}, api.Errorf(api.InvalidInput, "%s cannot be read: %s", report.Source, report.Reason)
	case moment != Moment{} && s.found.Fold == nil:
		return States{}, s.explainMiss(report, end.Position)
	}
	return States{End: State{end, s.last}, Earlier: s.found}, nil
}

// ReadUntil is [Read] for the state at one position. It stops at the checkpoint that covers it.
func ReadUntil(ctx context.Context, from source.Source, rules projections.Rules, position uint64, progress func(position uint64)) (State, error) {
	var found State
	report, _ := verify.Run(ctx, from, verify.Options{
		Rules: rules,
		State: func(fold *projections.Fold) {
			if fold.Position == position {
				found.Fold = fold.Fork()
			}
		},
		Each: func(reached uint64, entry events.Entry) error {
			progress(reached)
			if reached == position {
				found.At = entry.At
			}
			if c, isCheckpoint := entry.Body.(*events.Checkpoint); isCheckpoint && c.To >= position {
				return source.ErrStop
			}
			return nil
		},
	})
	switch d := report.Divergence; {
	case d != nil && d.Cause == api.ChangedReducer && d.Position <= position:
		return State{}, ErrOtherRules(d.Position)
	case d != nil && d.Cause == api.AlteredJournal:
		return State{}, errDamaged(report)
	case ctx.Err() != nil:
		return State{}, ctx.Err()
	case report.Base >= position:
		return State{}, errNotAtHand(report)
	case found.Fold == nil:
		return State{}, api.Errorf(api.InvalidInput, "%s cannot be read: %s", report.Source, report.Reason)
	}
	return found, nil
}

func errDamaged(report verify.Report) error {
	d := report.Divergence
	return api.Errorf(api.Corrupt, "%s is damaged at position %d: %s; see lineage-node verify", report.Source, d.Position, d.Detail)
}

func errNotAtHand(report verify.Report) error {
	return api.Errorf(api.NotFound, "this needs records from before position %d, which were archived, and %s does not hold them", report.Base+1, report.Source)
}

// search keeps the latest state that a moment stands for.
type search struct {
	moment Moment
	found  State
	// matched is set if the moment includes the record that was folded last.
	matched bool
	// earliest is the least time of any record, and last that of the record folded last.
	earliest, last events.Time
}

// before forks only where a run of matching records ends, since each fork slows the next records.
func (s *search) before(fold *projections.Fold, next events.Time) {
	matches := s.moment.includes(fold.Position+1, next)
	if s.matched && !matches {
		s.found = State{fold.Fork(), s.last}
	}
	if s.earliest == 0 || next < s.earliest {
		s.earliest = next
	}
	s.matched, s.last = matches, next
}

func (s *search) explainMiss(report verify.Report, end uint64) error {
	switch {
	case s.moment.Position > end:
		return errAfterEnd(s.moment.Position, end)
	case report.Base > 0:
		return errNotAtHand(report)
	case end == 0:
		return ErrNoRecords
	}
	return errBeforeStart(s.moment.Time, s.earliest)
}

// ErrNoRecords refuses to look back into a journal that has not begun.
var ErrNoRecords = api.Errorf(api.NotFound, "nothing has been recorded yet, so there is no history")

// watchedSource notes whether a source was read to its end, which a verdict does not say.
type watchedSource struct {
	source.Source
	ended bool
}

func (w *watchedSource) Ending(ctx context.Context) (source.Ending, error) {
	ending, err := w.Source.Ending(ctx)
	w.ended = err == nil
	ending.HeadDamage = nil // the records do without a head
	return ending, err
}
