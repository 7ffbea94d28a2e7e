package restore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// These are the steps of a repair that move a home's files.

// removeForeign sets aside the files of another journal.
func (r *repair) removeForeign() (err error) {
	for _, path := range r.store.Foreign() {
		r.result.Foreign = append(r.result.Foreign, filepath.Base(path))
		r.result.Damage = &verify.Divergence{Cause: api.DamagedHead, Detail: "the home holds files of another journal"}
	}
	if !r.DryRun {
		r.result.SetAside, err = r.store.SetAsideForeign()
	}
	return err
}

// mendFiles puts right what the journal itself can replace: it folds a damaged base anew from the
// archive, and sets damaged heads aside. It reports whether it has found any such file.
func (r *repair) mendFiles(ctx context.Context) (bool, error) {
	found := audit.Run(ctx, r.dir, r.store.Source(), verify.Options{Rules: r.Rules})
	trustsBase := found.Journal.Base > 0 && found.Journal.Base == r.store.Base().Position
	if trustsBase && slices.ContainsFunc(found.Damaged, holdsAnotherState) {
		return false, api.Errorf(api.InvalidInput,
			"nothing was changed: the base and a head hold different states, and only the archive can show which is right; put it back at %s, or move %s aside to trust the base",
			r.dir.Archive(), r.dir.Heads())
	}
	shape, err := r.store.Shape(ctx)
	if err != nil {
		return false, err
	}
	var base *reducer.Head
	if found.DamagedBase() {
		base = archive.FoldBase(ctx, r.dir, shape, r.Rules)
	}
	var replaceable []audit.DamagedFile
	for _, file := range found.Damaged {
		if file.IsBase && base != nil || !file.IsBase && file.Cause == api.DamagedHead && found.Journal.Verdict == api.Match {
			replaceable = append(replaceable, file)
		}
	}
	if len(replaceable) == 0 {
		return false, nil
	}
	r.result.Damage = &replaceable[0].Divergence
	r.result.Position = max(found.Journal.To, journal.ReadMark(r.dir).Position)
	if r.DryRun {
		return true, nil
	}
	m := r.newMover()
	for _, file := range replaceable {
		m.setAside(file.Path)
	}
	if m.err != nil || base == nil {
		return true, m.err
	}
	return true, journal.WriteBase(r.dir, base)
}

func holdsAnotherState(file audit.DamagedFile) bool { return file.Entity != "" }

// swap moves the damaged parts aside and the new ones in. The store must be closed.
func (r *repair) swap() error {
	m := r.newMover()
	for _, segment := range r.badSegments {
		m.setAside(segment.Path)
	}
	if r.first.damage != nil {
		m.setAside(r.dir.Heads())
	}
	if r.needsNewStore() {
		m.setAside(r.dir.Store())
		m.setAside(r.dir.Base())
		if r.best.base == nil { // the new store has all that was sound of it
			m.setAside(r.dir.Archive())
		}
		for _, segment := range journal.Segments(r.staging.Archive()) {
			m.move(segment.Path, r.dir.Archive())
		}
		m.move(r.staging.Base(), string(r.dir))
		m.move(r.staging.Store(), string(r.dir))
		m.move(r.staging.Heads(), string(r.dir))
		// The mark goes last: while it is there, a node does not take a half-repaired home for a new one.
		m.setAside(r.dir.Mark())
	}
	files.SyncDir(m.aside)
	files.SyncDir(r.dir.Archive())
	files.SyncDir(string(r.dir))
	return m.err
}

// mover moves files and folders under their own names, if they are there, and none after its first error.
type mover struct {
	aside string
	err   error
}

// newMover makes the folder for what is set aside, and names it in the result.
func (r *repair) newMover() *mover {
	folder, err := os.MkdirTemp(string(r.dir), time.Now().UTC().Format("damaged-20060102-150405-"))
	r.result.SetAside = folder
	return &mover{folder, err}
}

func (m *mover) setAside(path string) { m.move(path, m.aside) }

func (m *mover) move(path, folder string) {
	if m.err == nil {
		m.err = os.MkdirAll(folder, 0o700)
	}
	if m.err != nil {
		return
	}
	if err := os.Rename(path, filepath.Join(folder, filepath.Base(path))); !errors.Is(err, fs.ErrNotExist) {
		m.err = err
	}
}
