package daemon

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
)

const (
	// The first checks let the hooks that started a node go first.
	firstRulesCheck = 2 * time.Second
	firstScrub      = 15 * time.Second
	checkInterval   = 24 * time.Hour
	checkRetry      = 10 * time.Minute
	// scrubRest is how many times longer a scrub rests than it works.
	scrubRest = 9
	maxRest   = 5 * time.Second
)

// auditor looks after the store and the rules for as long as the node runs.
type auditor struct {
	config *Config
	engine *engine.Engine
	turns  *turns
	checks *query.Checks
}

func (d *Daemon) startAudit(context.Context) error {
	a := &auditor{config: &d.config, engine: d.engine, turns: d.turns, checks: d.node.Checks}
	started := d.config.Now()
	d.inBackground(func(ctx context.Context) { a.run(ctx, started) })
	return nil
}

// run makes one check at a time, so that neither overwrites what the other has just found.
func (a *auditor) run(ctx context.Context, started time.Time) {
	a.warnIfNotSaved(a.config.Home.NoteBuild(a.checks.Build()))
	_, checks := a.checks.Results()
	a.checks.Tried.Store(checks.Rules != nil && checks.Rules.Verdict != api.Unverifiable)

	scrubAt := started.Add(firstScrub)
	rulesAt := started.Add(firstRulesCheck)
	for a.awaitTick(ctx) {
		if a.isDue(scrubAt) && !a.rulesAwaited() {
			scrubAt = a.nextCheck(a.scrub(ctx))
			debug.FreeOSMemory()
		}
		if a.isDue(rulesAt) || a.rulesAwaited() {
			finished := !a.rulesNeedCheck() || a.checkRules(ctx)
			a.checks.Tried.Store(ctx.Err() == nil)
			rulesAt = a.nextCheck(finished)
			debug.FreeOSMemory()
		}
	}
}

// awaitTick is short only while a request for history may come to wait for the next tick.
func (a *auditor) awaitTick(ctx context.Context) bool {
	if a.checks.Tried.Load() {
		return pause.For(ctx, time.Second)
	}
	return pause.For(ctx, 50*time.Millisecond)
}

// isDue goes by the wall clock, since a timer stands still while a laptop sleeps.
func (a *auditor) isDue(at time.Time) bool {
	left := at.Round(0).Sub(a.config.Now())
	return left <= 0 || left > checkInterval
}

func (a *auditor) nextCheck(finished bool) time.Time {
	if finished {
		return a.config.Now().Add(checkInterval)
	}
	return a.config.Now().Add(checkRetry)
}

// resting returns a function that pauses some times longer than the work since its last call took.
func resting(ctx context.Context, times time.Duration) func() {
	began := time.Now()
	return func() {
		pause.For(ctx, min(times*time.Since(began), maxRest))
		began = time.Now()
	}
}

// scrub reads all that is stored again, without a replay, and reports whether it came to the end.
func (a *auditor) scrub(ctx context.Context) bool {
	if err := a.engine.Scrub(ctx, resting(ctx, scrubRest)); err != nil {
		if ctx.Err() == nil {
			a.config.Log.Error("read the journal again", "error", err)
		}
		return false
	}
	if dropped := seek.DropDamaged(a.config.Home, resting(ctx, scrubRest)); dropped > 0 {
		a.config.Log.Warn("deleted damaged snapshots; the journal will rebuild them", "count", dropped)
	}
	if damaged := audit.Inspect(a.config.Home, a.engine.Snapshot().Journal); len(damaged) > 0 {
		report := audit.Result{Damaged: damaged}.Report()
		a.warnIfNotSaved(a.config.Home.NoteVerification(report.Verification(a.config.Now())))
	}
	return true
}
