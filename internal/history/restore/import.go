// Package restore builds a home's store anew: from an export, or from what is sound in a damaged one.
package restore

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// Import verifies a journal while it copies it to a folder aside, and moves the copy into the
// home only after a match. So it can read a pipe, and a failure leaves nothing behind.
func Import(ctx context.Context, dir home.Home, from source.Source, rules projections.Rules, progress func(uint64)) (verify.Report, error) {
	return importWith(ctx, dir, from, rules, progress, newPacker)
}

type packerMaker func(ctx context.Context, dir home.Home, base *reducer.Head) (*packer, error)

func importWith(ctx context.Context, dir home.Home, from source.Source, rules projections.Rules, progress func(uint64), newPacker packerMaker) (report verify.Report, err error) {
	_, statErr := os.Stat(string(dir))
	_, lockErr := os.Stat(dir.Lock())
	occupied := api.Errorf(api.InvalidInput, "%s already holds a journal; set LINEAGE_HOME to an empty folder to import into", dir)
	lock, err := journal.LockHome(dir)
	if errors.Is(err, journal.ErrLocked) {
		return report, occupied
	} else if err != nil {
		return report, err
	}
	staging := home.Home(dir.Path("importing"))
	defer func() {
		_ = os.RemoveAll(string(staging))
		lock.Unlock()
		if err != nil && lockErr != nil {
			_ = os.Remove(dir.Lock())
		}
		if err != nil && statErr != nil {
			_ = os.Remove(string(dir))
		}
	}()
	if holdsJournal(dir) || len(journal.Segments(dir.Archive())) > 0 {
		return report, occupied
	}
	if err := os.RemoveAll(string(staging)); err != nil {
		return report, err
	}
	if report, err = stage(ctx, staging, from, rules, progress, newPacker); err != nil {
		return report, err
	}
	var m mover
	for _, segment := range journal.Segments(staging.Archive()) {
		m.move(segment.Path, dir.Archive())
	}
	files.SyncDir(dir.Archive())
	m.move(staging.Snapshots(), string(dir))
	m.move(staging.Base(), string(dir))
	m.move(staging.Store(), string(dir))
	if m.err != nil {
		return report, m.err
	}
	m.move(staging.Heads(), string(dir)) // without its head a store is only slower to start
	files.SyncDir(string(dir))
	return report, nil
}

func holdsJournal(dir home.Home) bool {
	return store.Exists(dir) || len(journal.Heads(dir)) > 0 || journal.ReadMark(dir).Sequence > 0 || journal.Base(dir).Sequence > 0
}

// stage writes the journal into an empty home while it is verified.
func stage(ctx context.Context, dir home.Home, from source.Source, rules projections.Rules, progress func(uint64), newPacker packerMaker) (verify.Report, error) {
	p, err := newPacker(ctx, dir, from.Outline().Base)
	if err != nil {
		return verify.Report{}, err
	}
	defer p.close()
	var writeErr error
	report, fold := verify.Run(ctx, from, verify.Options{Rules: rules, Each: func(position uint64, entry events.Entry) error {
		progress(position)
		writeErr = p.add(ctx, entry)
		return writeErr
	}})
	if err := cmp.Or(writeErr, report.Refusal("nothing was imported", api.InvalidInput)); err != nil {
		return report, err
	}
	if err := keepEvidence(ctx, from, fold, p); err != nil {
		return report, err
	}
	return report, p.finish(ctx, fold)
}

// keepEvidence journals what the closing line of a cut export says about its last records.
func keepEvidence(ctx context.Context, from source.Source, fold *projections.Fold, p *packer) error {
	ending, err := from.Ending(ctx)
	if err != nil {
		return err
	}
	for _, c := range ending.Evidence {
		kept := slices.DeleteFunc(c.Records, func(e events.Evidence) bool { return e.Position > ending.Reached })
		if len(kept) == 0 {
			continue
		}
		entry, err := events.Encode(reducer.Seal(c.At, c.Writer, c.Recomputed, kept))
		if err == nil {
			err = p.foldAndAdd(ctx, fold, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
