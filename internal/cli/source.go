package cli

import (
	"context"
	"errors"
	"os"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/export"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/internal/store"
)

// openJournal opens the export that args names, else the running node's journal, else the
// stopped home's.
func (a *app) openJournal(ctx context.Context, args []string, withHead bool) (from source.Source, done func(), err error) {
	if len(args) > 0 {
		return a.openExport(args[0])
	}
	node, connectErr := client.Connect(client.Config{})
	if connectErr == nil {
		if from, err = source.OfNode(ctx, node, withHead); err != nil {
			node.Close()
		}
		return from, node.Close, err
	}
	dir, err := home.FromEnv()
	if err != nil || os.Getenv("LINEAGE_URL") != "" {
		return nil, nil, connectErr
	}
	stopped, err := store.Open(ctx, dir)
	if errors.Is(err, journal.ErrLocked) {
		return nil, nil, api.Errorf(api.Unavailable, "a node holds %s and does not answer; it may still be starting", dir)
	} else if err != nil {
		return nil, nil, err
	}
	return source.OfHome(stopped), stopped.Close, nil
}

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
