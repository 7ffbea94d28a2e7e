package restore

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
)

// RepairOptions adjusts a repair. Only Rules is needed.
type RepairOptions struct {
	Rules projections.Rules
	// DryRun only says what a repair would do.
	DryRun bool
	// Prefix keeps just the records before the damage, even where a head could bridge it.
	Prefix bool
}

// Span is a range of positions, with both ends.
type Span struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

func span(after, to uint64) *Span {
	if to <= after {
		return nil
	}
	return &Span{after + 1, to}
}

// Repaired says what a repair found, kept and lost.
type Repaired struct {
	// Damage is absent if there was nothing to repair.
	Damage *verify.Divergence `json:"damage,omitempty"`
	// Position is where the journal goes on.
	Position uint64 `json:"position"`
	// Bridged records are gone from the journal, but a head has kept all that they did.
	Bridged *Span `json:"bridged,omitempty"`
	// Lost records are gone with all that they did.
	Lost *Span `json:"lost,omitempty"`
	// Segments are the damaged files that leave the archive. The state does not need them.
	Segments []string `json:"segments,omitempty"`
	// MayHaveLostMore is set if nothing sound says how far the journal had reached.
	MayHaveLostMore bool `json:"mayHaveLostMore,omitempty"`
	// Displaced counts the messages of another journal that the store held. They leave with it.
	Displaced uint64 `json:"displaced,omitempty"`
	// Foreign are the heads, mark or base of another journal, which leave the home unused.
	Foreign []string `json:"foreign,omitempty"`
	// SetAside is the folder that has all that was replaced. It is absent after a dry run.
	SetAside string `json:"setAside,omitempty"`
}

// Repair makes a damaged home fit to start. It keeps the latest state that sound heads and
// records lead to, and moves whatever it replaces into a folder aside.
func Repair(ctx context.Context, dir home.Home, options RepairOptions) (Repaired, error) {
	if !holdsJournal(dir) {
		return Repaired{}, api.Errorf(api.NotFound, "there is no journal in %s", dir)
	}
	if store.ReadOnly(dir) {
		return Repaired{}, store.ErrReadOnly(dir)
	}
	lock, err := journal.LockHome(dir)
	if errors.Is(err, journal.ErrLocked) {
		return Repaired{}, api.Errorf(api.Unavailable, "a node is running in %s; end it first with: lineage-node stop", dir)
	} else if err != nil {
		return Repaired{}, err
	}
	defer lock.Unlock()
	r := &repair{survey: survey{RepairOptions: options}, dir: dir, staging: home.Home(dir.Path("repairing"))}
	if err := os.RemoveAll(string(r.staging)); err != nil { // left by a crash
		return Repaired{}, err
	}
	defer os.RemoveAll(string(r.staging))
	if options.DryRun && !store.Exists(dir) {
		defer os.RemoveAll(dir.Store()) // opening it makes an empty one
	}
	if r.store, err = store.Locked(ctx, dir); err != nil {
		return Repaired{}, err
	}
	defer r.store.Close()
	err = r.run(ctx)
	return r.result, err
}

// repair is one under way. Where several of its steps find damage, the result tells of the last.
type repair struct {
	survey
	// staging is the home in which a new store is built.
	dir, staging home.Home
	result       Repaired
}

func (r *repair) run(ctx context.Context) error {
	if err := r.removeForeign(); err != nil {
		return err
	}
	// What follows trusts the base, so a dry run, which leaves it damaged, can say no more.
	if found, err := r.mendFiles(ctx); err != nil || found && r.DryRun {
		return err
	}
	if err := r.take(ctx); err != nil {
		return err
	}
	if err := r.prepare(ctx); err != nil || r.DryRun {
		return err
	}
	r.store.Close()
	if r.damage() != nil {
		if err := r.swap(); err != nil {
			return err
		}
	}
	if last := r.dir.Verification(); last != nil && last.Verdict == api.Diverged {
		return r.dir.ForgetVerification()
	}
	return nil
}

// prepare says what the repair comes to, and builds the new store if one is needed.
func (r *repair) prepare(ctx context.Context) error {
	r.result.Damage = cmp.Or(r.damage(), r.result.Damage)
	r.result.Position = cmp.Or(r.best.reach, r.result.Position)
	for _, segment := range r.badSegments {
		r.result.Segments = append(r.result.Segments, filepath.Base(segment.Path))
	}
	if !r.needsNewStore() {
		return nil
	}
	if err := r.noteUncounted(ctx); err != nil {
		return err
	}
	r.result.Lost = span(r.best.reach, r.reached)
	if r.best.base != r.first.base {
		kept, err := r.archiveFirst(ctx, r.staging.Archive())
		if err != nil {
			return err
		}
		r.result.Bridged = span(kept, r.best.start)
	}
	if r.DryRun {
		return nil
	}
	return r.copyTo(ctx, r.staging)
}

// noteUncounted tells of the losses that have no positions in the journal that is kept.
func (r *repair) noteUncounted(ctx context.Context) error {
	shape, err := r.store.Shape(ctx)
	if err != nil {
		return err
	}
	mark := r.store.Mark()
	kept := cmp.Or(mark.Journal, r.best.journal)
	displaced := r.first.journal != "" && r.first.journal != kept
	if displaced {
		r.result.Displaced = shape.Messages
	}
	beyondMark := !displaced && r.best.damage != nil && shape.Last > mark.Sequence
	r.result.MayHaveLostMore = mark.Sequence == 0 || beyondMark
	return nil
}
