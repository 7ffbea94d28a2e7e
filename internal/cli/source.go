package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/broker"
	"github.com/lineage-node/lineage-node/internal/export"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/internal/store"
)

// openJournal opens the export that args names, else the running node's journal, else the
// stopped home's. If its archive is not at hand it begins at its base. With withHead it also
// comes with the state at its end.
func (a *app) openJournal(ctx context.Context, args []string, withHead bool) (from source.Source, done func(), err error) {
	if len(args) > 0 {
		return a.openExport(args[0])
	}
	stored, _, done, err := openStored(ctx, withHead)
	if dir, local := localHome(); err == nil && local {
		if err = source.SkipMissing(stored, dir); err != nil {
			done()
		} else if base := stored.Outline().Base; base != nil {
			a.warnf("Beginning at position %d: %s does not hold all the records before it.", base.Position+1, dir.Archive())
		}
	}
	return stored, done, err
}

// openStored also gives the store, if no node is running.
func openStored(ctx context.Context, withHead bool) (from source.Stored, stopped *store.Store, done func(), err error) {
	node, connectErr := client.Connect(client.Config{})
	if connectErr == nil {
		if from, err = source.OfNode(ctx, node, withHead); err != nil {
			node.Close()
		}
		return from, nil, node.Close, err
	}
	dir, local := localHome()
	if !local {
		return nil, nil, nil, connectErr
	}
	stopped, err = store.Open(ctx, dir)
	if errors.Is(err, journal.ErrLocked) {
		return nil, nil, nil, api.Errorf(api.Unavailable, "a node holds %s and does not answer; it may still be starting", dir)
	} else if err != nil {
		return nil, nil, nil, err
	}
	return source.OfHome(stopped), stopped, stopped.Close, nil
}

// localHome is the home whose journal the commands read, unless they ask a remote node.
func localHome() (dir home.Home, local bool) {
	dir, err := home.FromEnv()
	return dir, err == nil && os.Getenv("LINEAGE_URL") == ""
}

// singleHome is the home for a command that changes a single node's files.
func singleHome(command string) (home.Home, error) {
	if os.Getenv("LINEAGE_URL") != "" {
		return "", api.Errorf(api.InvalidInput, "%s works on a node's own files; run it on that machine, without LINEAGE_URL", command)
	}
	dir, err := home.FromEnv()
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
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is a folder")}
	}
	return os.Open(name)
}
