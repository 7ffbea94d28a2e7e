package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/server/node"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
)

const (
	// historyInterval is how often a node looks whether its history needs work. The pause between two
	// batches lets a waiting archive command have its turn.
	historyInterval = time.Second
	batchPause      = 100 * time.Millisecond
	// After a failure it waits for firstHistoryRetry, and after each further one for historyRetry.
	firstHistoryRetry, historyRetry = 5 * time.Second, time.Minute
)

// historian does, one after another, all that writes or deletes segments and snapshots.
type historian struct {
	config   *Config
	engine   *engine.Engine
	node     *node.Node
	pacer    *pacer
	archiver *archive.Background
	writer   *seek.Writer
	// pruned is what the last deletion went by. It is due again when any of that has changed.
	pruned pruning
}

type pruning struct {
	keep home.Retention
	base uint64
	hour time.Time
}

// task is one of the historian's. One that fails holds up no other.
type task struct {
	name string
	// do reports whether there may be more to do at once.
	do      func(context.Context) (more bool, err error)
	problem error
	retryAt time.Time
}

func (d *Daemon) startHistorian(context.Context) error {
	d.inBackground(func(ctx context.Context) {
		h := &historian{config: &d.config, engine: d.engine, node: d.node, pacer: &pacer{engine: d.engine, turns: d.turns}}
		pace := func() error { return h.pacer.pace(ctx) }
		h.archiver = &archive.Background{Engine: d.engine, Rules: *d.config.Rules, Pace: pace}
		h.writer = &seek.Writer{Journal: d.stream, Rules: *d.config.Rules, Pace: pace}
		h.run(ctx)
	})
	return nil
}

func (h *historian) run(ctx context.Context) {
	tasks := []*task{{name: "keep a snapshot", do: h.keepSnapshots}, {name: "archive", do: h.archive}, {name: "delete old segments", do: h.prune}}
	for wait := historyInterval; pause.For(ctx, wait); {
		if wait == historyInterval {
			h.pacer.behindSince = time.Now()
		}
		wait = historyInterval
		var problem error
		for _, t := range tasks {
			if h.try(ctx, t) {
				wait = batchPause
			}
			problem = cmp.Or(t.problem, problem)
		}
		var text string
		if problem != nil {
			text = problem.Error()
		}
		h.node.DiskProblem.Store(&text)
	}
}

func (h *historian) try(ctx context.Context, t *task) (more bool) {
	if time.Now().Before(t.retryAt) || h.engine.Failure() != nil || h.engine.Outage() != nil {
		return false
	}
	more, err := t.do(ctx)
	h.pacer.finish()
	if err == nil || ctx.Err() != nil {
		t.problem = nil
		return more
	}
	t.retryAt = time.Now().Add(historyRetry)
	if t.problem == nil {
		h.config.Log.Warn(t.name, "error", err)
		t.retryAt = time.Now().Add(firstHistoryRetry)
	}
	t.problem = fmt.Errorf("the node cannot %s: %w", t.name, err)
	return false
}

func (h *historian) keepSnapshots(ctx context.Context) (bool, error) {
	return false, h.writer.CatchUp(ctx, h.engine.End())
}

func (h *historian) archive(ctx context.Context) (bool, error) {
	if h.config.ManualArchive {
		return false, nil
	}
	result, err := h.archiver.Step(ctx)
	return result.Records > 0, err
}

func (h *historian) prune(ctx context.Context) (bool, error) {
	j, now := h.engine.Journal(), h.config.Now()
	due := pruning{keep: h.config.Home.Retention(), hour: now.Truncate(time.Hour)}
	if due.keep == (home.Retention{}) {
		return false, nil
	}
	due.base = j.Base().Sequence
	if due == h.pruned {
		return false, nil
	}
	// Deleting what diverges would turn the finding into a match.
	summary, checks := h.node.Checks.Results()
	if summary != nil && summary.Verdict == api.Diverged {
		return false, errors.New("the journal diverges; see lineage-node verify")
	}
	// The first check of a new build is reading those segments.
	if checks.Rules == nil || j.CheckHome() != nil {
		return false, nil
	}
	deleted, err := archive.Prune(ctx, j, h.engine.End().Sequence, due.keep, now)
	if deleted > 0 {
		h.config.Log.Info("deleted old segments, as asked by lineage-node archive", "count", deleted)
	}
	if err == nil {
		h.pruned = due
	}
	return false, err
}
