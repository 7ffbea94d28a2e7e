// Package verify folds a journal again with today's rules, and holds the result against what was
// written down when each record was first applied: its link in the chain, its outcome, the
// digest of each entity that it changed, and the head.
package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/export"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// Options adjusts a verification. Only Rules is needed.
type Options struct {
	Rules projections.Rules
	// Each, if set, is shown every record once it is folded. An error from it ends the run.
	Each func(position uint64, entry events.Entry) error
}

type verifier struct {
	Options
	report Report
	fold   *projections.Fold
	// start is the position before the first record, and headAt that of the head.
	start, headAt uint64
	// atHead is the replay's state at the position of the head.
	atHead *projections.Fold
	// waiting holds the records whose evidence has not come by yet, and settled is the last that
	// has left it.
	waiting []reducer.Applied
	settled uint64
	// linked is the last position whose link agreed with a checkpoint.
	linked uint64
	// mark is a link that the journal's home wrote down, and offMark is set if the replay missed it.
	mark    journal.Mark
	offMark bool
	// unchecked gives, for an entity that a record without evidence changed, that record's position.
	unchecked map[entityKey]uint64
	// comparedAtGap is how many records had been compared when the last one could not be.
	comparedAtGap uint64
	// suspect is the record that a divergence is about, and recorded its evidence.
	suspect  *reducer.Applied
	recorded events.Evidence
}

// Run verifies a journal. It also returns the replay's state, which is whole only after a match.
// Its memory follows the state, not the length of the journal.
func Run(ctx context.Context, from source.Source, options Options) (Report, *projections.Fold) {
	outline := from.Outline()
	fold, err := outline.Fold(options.Rules)
	if err != nil {
		return Unreadable(outline.Name, err), projections.New(options.Rules)
	}
	start := fold.Position
	v := &verifier{
		Options: options, fold: fold, start: start, headAt: outline.HeadAt, mark: outline.Mark, settled: start, linked: start,
		unchecked: map[entityKey]uint64{},
	}
	if start > 0 && start == v.headAt {
		v.atHead = fold.Fork()
	}
	err = source.Entries(ctx, from, v.replay)
	ending, endingErr := from.Ending(ctx)
	if err == nil {
		if err = endingErr; err == nil {
			err = v.finish(ending)
		}
	}
	v.report.Source, v.report.Journal = outline.Name, v.fold.Journal
	v.report.Base, v.report.Records = start, v.fold.Position-start
	if v.report.Records > 0 {
		v.report.From, v.report.To = start+1, v.fold.Position
	}
	v.conclude(err, ending.Head)
	return v.report, v.fold
}

// Unreadable is the report on a journal that could not even be opened.
func Unreadable(name string, err error) Report {
	report := Report{Verdict: api.Unverifiable, Source: name, Reason: err.Error()}
	if line, ok := errors.AsType[*export.LineError](err); ok {
		report.Line = line.Line
	}
	return report
}

func (v *verifier) replay(entry events.Entry) error {
	applied, err := v.fold.Apply(entry)
	if err != nil {
		return err
	}
	v.tally(entry.Body)
	if applied.Position == v.mark.Position {
		v.offMark = applied.Link != v.mark.Link
	}
	if applied.Position == v.headAt {
		v.atHead = v.fold.Fork()
	}
	if _, isCheckpoint := entry.Body.(*events.Checkpoint); isCheckpoint {
		err = v.confirm(entry.Record, applied.Position)
	} else {
		v.await(applied)
	}
	if err == nil && v.Each != nil {
		err = v.Each(applied.Position, entry)
	}
	return err
}

func (v *verifier) finish(ending source.Ending) error {
	if v.fold.Position < ending.Reached {
		return &Divergence{
			Position: v.fold.Position + 1, Cause: api.AlteredJournal,
			Detail: fmt.Sprintf("the records end at position %d, but the journal had reached %d", v.fold.Position, ending.Reached),
		}
	}
	if v.fold.Position == 0 {
		v.report.Complete = true
		return errors.New("the journal holds no records, so there is nothing to compare")
	}
	for _, entry := range ending.Evidence {
		if err := v.confirm(entry.Record, 0); err != nil {
			return err
		}
	}
	v.passOver(v.fold.Position + 1)
	if ending.Chain != "" && (ending.Reached != v.fold.Position || ending.Chain != v.fold.Chain.String()) {
		return v.chainDiffers("the closing line")
	}
	if err := v.compareMark(); err != nil {
		return err
	}
	if err := v.compareHead(ending); err != nil {
		return err
	}
	v.report.Complete = true
	if v.report.Compared == 0 && v.start > 0 && v.settled == v.start {
		return fmt.Errorf("the records up to position %d are not at hand, and no later one has anything to compare", v.start)
	}
	if v.report.Compared == 0 {
		return errors.New("no record has evidence from its first application, so nothing was compared")
	}
	return nil
}

func (v *verifier) compareMark() error {
	switch {
	case !v.offMark:
		return nil
	case v.linked+1 < v.mark.Position:
		return v.chainDiffers("the home's high-water mark")
	}
	// Its own evidence vouches for it up to the mark, so it is another history altogether.
	return &Divergence{Position: v.start + 1, Cause: api.AlteredJournal, Detail: "the store holds a journal that this home did not write"}
}

func (v *verifier) chainDiffers(where string) *Divergence {
	return &Divergence{
		Position: min(v.linked+1, v.fold.Position), Cause: api.AlteredJournal,
		Detail: "the hash chain does not end as " + where + " says; it is sound up to position " + fmt.Sprint(v.linked),
	}
}

func (v *verifier) conclude(err error, head *reducer.Head) {
	divergence, diverged := errors.AsType[*Divergence](err)
	switch {
	case err == nil:
		v.report.Verdict = api.Match
		return
	case diverged:
	case errors.Is(err, events.ErrMalformed) || errors.Is(err, projections.ErrGenesis) || api.CodeOf(err) == api.Corrupt:
		divergence = &Divergence{Position: v.fold.Position + 1, Cause: api.AlteredJournal, Detail: err.Error()}
	default:
		unreadable := Unreadable("", err)
		v.report.Verdict, v.report.Reason, v.report.Line = api.Unverifiable, unreadable.Reason, unreadable.Line
		return
	}
	if v.suspect != nil {
		v.explain(divergence, head)
	}
	if len(divergence.Differences) > 0 {
		divergence.Difference = divergence.Differences[0]
	}
	v.report.Verdict, v.report.Divergence = api.Diverged, divergence
}
