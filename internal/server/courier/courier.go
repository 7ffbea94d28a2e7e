// Package courier sees a notice through where no hook will: it rings idle roots, and tells a sender
// whose notice is left unread. It goes by the state, so a restart loses nothing.
package courier

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
)

const (
	// settleTime comes before each round. It lets an asker that is waiting take its reply, and
	// keeps a busy node from making a round for every change.
	settleTime = 50 * time.Millisecond
	// lookInterval is for what happens without a record: a notice becomes due, or a ring too old.
	lookInterval = time.Second
)

// Courier is one node's. In a cluster, the node that has a root's bell rings it.
type Courier struct {
	engine  *engine.Engine
	feed    *query.Feed
	home    home.Home
	machine string
	log     *slog.Logger

	startedAt events.Time
	// reportedThrough is the position up to which stops have been looked at.
	reportedThrough uint64
	// lookedBack is set once those from before the start have been too.
	lookedBack bool
	// ringing counts the hosts' programs that are running, and slots bounds them.
	ringing sync.WaitGroup
	slots   chan struct{}
	// tokens holds a string for each root whose host wants one with a ring. A restart loses them.
	tokens sync.Map
}

// New returns a courier that will report every stop from the present position on.
func New(e *engine.Engine, feed *query.Feed, dir home.Home, machine string, log *slog.Logger) *Courier {
	c := &Courier{engine: e, feed: feed, home: dir, machine: machine, log: log, startedAt: e.Now(), slots: make(chan struct{}, maxPrograms)}
	e.View(func(f *projections.Fold) { c.reportedThrough = f.Position })
	return c
}

// Run makes rounds until ctx ends.
func (c *Courier) Run(ctx context.Context) {
	defer c.ringing.Wait()
	c.touchAgain()
	for failing := false; pause.For(ctx, settleTime); {
		changed := c.feed.Changed()
		toWake := c.toWake()
		err := errors.Join(c.wake(ctx, toWake), c.reportStops(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("wake agents, and report unread notices", "error", err)
		}
		failing = err != nil
		var again <-chan time.Time
		if failing || len(toWake) > 0 {
			again = time.After(lookInterval)
		}
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
		}
	}
}

func (c *Courier) toWake() (conversations []string) {
	c.engine.View(func(f *projections.Fold) { conversations = slices.Collect(f.Ledger().ToWake()) })
	return conversations
}

// withState lends the present state for a moment. A snapshot would make the next hook copy what it changes.
func (c *Courier) withState(use func(lookup.State)) {
	now := c.engine.Now()
	c.engine.View(func(f *projections.Fold) { use(lookup.State{Fold: f, Now: now}) })
}
