package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/process"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/textfile"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/export"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
)

// openJournal opens the export that args names, else the running node's journal, else the
// stopped home's. If old segments are not at hand it begins after them. With withHead it also
// comes with the state at its end.
func (a *app) openJournal(ctx context.Context, args []string, withHead bool) (from source.Source, done func(), err error) {
	if len(args) > 0 {
		return a.openExport(args[0])
	}
	stored, _, done, err := openStored(ctx, withHead)
	if err != nil {
		return nil, nil, err
	}
	dir, local := localHome()
	if !local {
		stored.SkipTo(ctx, 0)
	} else if err := store.SkipMissing(ctx, stored, dir); err != nil {
		done()
		return nil, nil, fmt.Errorf("%w; see lineage-node repair --dry-run", err)
	}
	if base := stored.Outline().Base; base != nil {
		a.warnOfBase(base.Position)
	}
	return stored, done, nil
}

func (a *app) warnOfBase(position uint64) {
	a.warnf("Beginning at position %d: older records have been deleted from the archive, moved away, or lost to damage.", position+1)
}

// openStored also gives the store, if no node is running.
func openStored(ctx context.Context, withHead bool) (from *source.Stored, stopped *store.Store, done func(), err error) {
	var opened store.Opened
	if dir, local := localHome(); local {
		opened, err = openHome(ctx, dir, withHead)
	} else {
		opened, err = store.OpenRemote(ctx, withHead)
	}
	return opened.Stored, opened.Stopped, opened.Close, err
}

func openHome(ctx context.Context, dir home.Home, withHead bool) (store.Opened, error) {
	process.AwaitEndpoint(ctx, dir)
	return store.OpenHome(ctx, dir, withHead)
}

// verifyHome verifies a home's journal and the files beside it, and keeps the result for status.
func (a *app) verifyHome(ctx context.Context, dir home.Home, options verify.Options) verify.Report {
	opened, err := openHome(ctx, dir, true)
	if err != nil {
		return verify.Unreadable("", err)
	}
	defer opened.Close()
	bar := a.progress("verifying", "record", opened.Outline().Expected)
	options.Each = bar.atRecord
	report := audit.Run(ctx, dir, opened.Stored, options).Report()
	bar.clear()
	if report.Base > 0 {
		a.warnOfBase(report.Base)
	}
	if report.Verdict == api.Unverifiable || store.ReadOnly(dir) {
		return report
	}
	if err := dir.NoteVerification(report.Verification(time.Now())); err != nil {
		a.warnf("The result could not be kept for status: %v", err)
	}
	return report
}

// localHome is the home whose journal the commands read, unless they ask a remote node.
func localHome() (dir home.Home, local bool) {
	dir, err := home.FromEnv()
	return dir, err == nil && !home.NodeIsRemote()
}

// ownHome is the home for a command that changes a node's files.
func ownHome(command string) (home.Home, error) {
	if home.NodeIsRemote() {
		return "", api.Errorf(api.InvalidInput, "%s works on a node's own files; run it on that machine, without LINEAGE_URL", command)
	}
	return home.FromEnv()
}

// singleHome is [ownHome] for a command that a cluster does not have.
func singleHome(command string) (home.Home, error) {
	dir, err := ownHome(command)
	if err == nil && inCluster(dir) {
		err = api.Errorf(api.InvalidInput, "%s is for a single node, and %s holds a replica of a cluster; see docs/cluster.md", command, dir)
	}
	return dir, err
}

func inCluster(dir home.Home) bool { return broker.Member(dir.Store()) != "" }

func (a *app) openExport(name string) (from source.Source, done func(), err error) {
	file, err := a.open(name)
	if err != nil {
		return nil, nil, api.Errorf(api.NotFound, "%v", err)
	}
	if name == "-" {
		name = "standard input"
	}
	if from, err = export.Open(file, name); err != nil {
		file.Close()
		return nil, nil, err
	}
	return from, func() { file.Close() }, nil
}

// open opens a file that the user has named, or stdin for "-". Its errors are *fs.PathError.
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	return textfile.Open(name)
}
