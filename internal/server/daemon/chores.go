package daemon

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/server/liveness"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
)

// chores is the upkeep that no request asks for.
type chores struct {
	engine *engine.Engine
	home   home.Home
	// trimmed is the last message that has been dropped from the store.
	trimmed uint64
}

func (d *Daemon) startChores(context.Context) error {
	c := &chores{engine: d.engine, home: d.config.Home}
	d.every(200*time.Millisecond, "drain the spool", d.node.Ingester.DrainSpool)
	d.every(time.Second, "expire notices", c.expire)
	d.every(time.Hour, "retire old state", c.retire)
	d.every(time.Second, "trim the store", c.trim)
	d.inBackground(d.node.Courier.Run)
	d.inBackground(d.node.Repositories.Run)
	d.every(time.Hour, "take down old bells", d.node.Courier.TidyBells)
	return nil
}

func (d *Daemon) watchHosts(context.Context) error {
	watch := &liveness.Watch{Engine: d.engine, Machine: d.machine}
	d.every(liveness.Interval, "look for hosts that have exited", watch.LookHere)
	d.every(liveness.Interval, "look for hosts that no node watches", watch.LookElsewhere)
	serving, stop := context.WithCancel(context.Background())
	d.onClose(stop)
	return watch.ServePeers(serving)
}

// every does a chore now and at each interval. It logs a failure once, not for as long as it lasts.
func (d *Daemon) every(interval time.Duration, name string, chore func(context.Context) error) {
	d.inBackground(func(ctx context.Context) {
		for failing := false; ctx.Err() == nil; {
			err := chore(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				d.config.Log.Warn(name, "error", err)
			}
			failing = err != nil
			pause.For(ctx, interval)
		}
	})
}

// sweepSize keeps each sweep short enough not to hold up a hook. In a cluster only the leader sweeps.
const sweepSize = 128

// expire journals the expiry of the notices whose time has passed.
func (c *chores) expire(ctx context.Context) error {
	for c.engine.Leads() {
		now, sweep := c.engine.Now(), new(events.Swept)
		c.engine.View(func(f *projections.Fold) { sweep.Expired = f.Ledger().Sweepable(now, sweepSize) })
		if len(sweep.Expired) == 0 {
			break
		}
		if _, err := c.engine.Submit(now, sweep).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// retire journals the leaving of what has been finished or silent for [api.Retention]. All of it
// stays in the journal.
func (c *chores) retire(ctx context.Context) error {
	if !c.engine.Leads() {
		return nil
	}
	cutoff := c.engine.Now() - events.Time(api.Retention.Milliseconds())
	silent := c.engine.Snapshot().Tree().Silent(cutoff)
	for {
		sweep := &events.Swept{CutoffAt: cutoff, Conversations: silent[:min(len(silent), sweepSize)]}
		c.engine.View(func(f *projections.Fold) { sweep.Notices, sweep.Invocations = f.Ledger().Outdated(cutoff, sweepSize) })
		if len(sweep.Notices)+len(sweep.Invocations)+len(sweep.Conversations) == 0 {
			return nil
		}
		if _, err := c.engine.Append(ctx, sweep); err != nil {
			return err
		}
		silent = silent[len(sweep.Conversations):]
	}
}

// trim drops from the store what has been moved into segments.
func (c *chores) trim(ctx context.Context) error {
	base, own := journal.Base(c.home), false
	c.engine.View(func(f *projections.Fold) { own = base.Journal == f.Journal && base.Position <= f.Position })
	if !own || base.Sequence == c.trimmed || !c.engine.Leads() {
		return nil
	}
	err := c.engine.Journal().Trim(ctx)
	if err == nil && c.engine.Journal().Cluster() == nil { // a cluster may be waiting for its other nodes
		c.trimmed = base.Sequence
	}
	return err
}
