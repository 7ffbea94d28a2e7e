// Package audit verifies a whole home: its journal, and the files beside it from which a node may
// one day start, which are the base, the heads and the segments.
package audit

import (
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// Result holds apart what was found in the journal and in the files beside it.
type Result struct {
	Journal verify.Report
	// Damaged lists the base first.
	Damaged []DamagedFile
}

// DamagedFile is a base, a head or a segment that is not what the journal says.
type DamagedFile struct {
	Path string
	verify.Divergence
	IsBase bool
}

// Run verifies a home's journal, or as much of it as is at hand. It replays once.
func Run(ctx context.Context, dir home.Home, from *source.Stored, options verify.Options) Result {
	if err := store.SkipMissing(ctx, from, dir); err != nil {
		return Result{Journal: verify.Unreadable(from.Outline().Name, err), Damaged: Inspect(dir, "")}
	}
	states := storedStates(dir)
	from.AfterMessage = states.keepSequence
	options.State = states.keepReplayed
	report, _ := verify.Run(ctx, from, options)
	if ctx.Err() != nil {
		return Result{Journal: report}
	}
	result := Result{Journal: report, Damaged: states.compare(report)}
	if start := from.Known.Base; start != nil {
		result.Damaged = append(result.Damaged, inspectSegments(dir, report.Journal, start.Sequence)...)
	}
	result.suspectBase(dir)
	return result
}

// Inspect finds the damage to the base and the heads that shows without a replay. Unless journalID
// is empty, the heads must be that journal's.
func Inspect(dir home.Home, journalID string) []DamagedFile {
	return storedStates(dir).compare(verify.Report{Journal: journalID})
}

// inspectSegments is for those up to a message, which were not replayed since others are missing.
func inspectSegments(dir home.Home, journalID string, last uint64) []DamagedFile {
	var damaged []DamagedFile
	for _, segment := range journal.Segments(dir.Archive()) {
		if segment.Last > last {
			continue
		}
		if _, err := segment.Load(journalID); api.CodeOf(err) == api.Corrupt {
			damaged = append(damaged, DamagedFile{Path: segment.Path, Divergence: *verify.Altered(1, "%v", err)})
		}
	}
	return damaged
}

// suspectBase names the state that was taken on trust where a wrong one would explain the divergence as well.
func (r Result) suspectBase(dir home.Home) {
	switch d := r.Journal.Divergence; {
	case d == nil:
	case r.Journal.Base > 0:
		d.Detail += startSuspicion(dir, r.Journal.Base)
	case d.Position == 1 && d.Cause == api.AlteredJournal && journal.Base(dir).Sequence == 0:
		d.Detail += fmt.Sprintf("; if the journal has been archived, its base %s is missing", dir.Base())
	}
}

func startSuspicion(dir home.Home, position uint64) string {
	if position < journal.Base(dir).Position {
		return fmt.Sprintf("; or else the oldest snapshot in %s is wrong, which only the segments before it can show", dir.Snapshots())
	}
	return fmt.Sprintf("; or else the base %s is wrong, which only its archive can show", dir.Base())
}

// DamagedBase reports whether the base is among the damaged files. A node that has started from
// it has written evidence that no sound replay agrees with.
func (r Result) DamagedBase() bool {
	return len(r.Damaged) > 0 && r.Damaged[0].IsBase
}

// Report is the result as one report. It names the earliest damage, which may have caused the rest.
func (r Result) Report() verify.Report {
	report := r.Journal
	if len(r.Damaged) == 0 {
		return report
	}
	first := &r.Damaged[0].Divergence
	if report.Divergence == nil || first.Position <= report.Divergence.Position {
		report.Verdict = api.Diverged
		report.Divergence = first
		report.Reason = ""
	}
	return report
}
