// Package store reads the journal of a home on this machine. If no node is running there, it
// starts a NATS server of its own on the home's store.
package store

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// Store is a locked home with a server that no other process can reach.
type Store struct {
	*journal.Journal
	// Close stops the server and unlocks the home. It may be called again.
	Close func()
}

// Exists reports whether a node has ever run in a home.
func Exists(dir home.Home) bool {
	_, err := os.Stat(dir.Store())
	return err == nil
}

// RefuseBareArchive fails for a home that only a cluster can begin from. It must come before anything
// makes a store there.
func RefuseBareArchive(dir home.Home) error {
	if Exists(dir) || journal.Base(dir).Sequence == 0 || journal.ReadMark(dir).Sequence > 0 || len(journal.Heads(dir)) > 0 {
		return nil
	}
	return api.Errorf(api.InvalidInput, "%s has an archive and no store, as import --cluster leaves it. Start it as a node of that cluster; "+
		"to use it for a single node instead, run lineage-node repair", dir)
}

// Open opens a home's journal. It fails with [journal.ErrLocked] while a node is running there.
func Open(ctx context.Context, dir home.Home) (*Store, error) {
	if !Exists(dir) {
		return nil, cmp.Or[error](RefuseBareArchive(dir), api.Errorf(api.NotFound, "there is no journal in %s", dir))
	}
	return Create(ctx, dir)
}

// Create is [Open] for a home that may have no journal yet.
func Create(ctx context.Context, dir home.Home) (*Store, error) {
	if ReadOnly(dir) {
		return nil, ErrReadOnly(dir)
	}
	lock, err := journal.LockHome(dir)
	if err != nil {
		return nil, err
	}
	return serve(ctx, dir, dir.Store(), lock.Unlock)
}

// Locked is [Create] for a caller that holds the home's lock, and keeps it after Close.
func Locked(ctx context.Context, dir home.Home) (*Store, error) {
	return serve(ctx, dir, dir.Store(), func() {})
}

// serve calls release once it has failed, or the store has been closed.
func serve(ctx context.Context, dir home.Home, storeDir string, release func()) (*Store, error) {
	server, err := broker.Start(broker.Config{StoreDir: storeDir, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		release()
		return nil, err
	}
	conn, err := server.JournalConn()
	s := &Store{Close: sync.OnceFunc(func() { conn.Close(); server.Close(); release() })}
	if err == nil {
		s.Journal, err = journal.Open(ctx, conn, dir)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}
