package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
)

const (
	// rulesBatch is how many records the check of the rules folds between rests.
	rulesBatch = 1024
	// rulesRest is how many times longer it rests than it works.
	rulesRest = 4
)

// rulesNeedCheck is false once this build has matched, for as long as nobody finds a divergence.
func (a *auditor) rulesNeedCheck() bool {
	summary, checks := a.checks.Results()
	return checks.Rules == nil || checks.Rules.Verdict != api.Match || summary.Verdict == api.Diverged
}

// checkRules verifies the home with this node's own rules and plugins. It keeps nothing if ctx
// ends first, so the next start begins again. It reports whether it came to a verdict.
func (a *auditor) checkRules(ctx context.Context) bool {
	endTurn := a.turns.await(ctx)
	result := a.replay(ctx)
	endTurn()
	if ctx.Err() != nil {
		return false
	}
	now := a.config.Now()
	whole := result.Report().Verification(now)
	rules := result.Journal.Verification(now)
	damaged := len(result.Damaged) > 0 || rules.Cause == api.AlteredJournal
	if rules.Cause == api.AlteredJournal || rules.Verdict != api.Match && result.DamagedBase() {
		rules = api.Verification{Verdict: api.Unverifiable, At: whole.At, Detail: "damage is in the way"}
	}
	a.checks.BlamesPlugin.Store(blamesPlugin(result.Journal))
	a.saveRules(rules)
	last := a.config.Home.Verification()
	cleared := whole.Verdict == api.Match && last != nil && last.Verdict == api.Diverged
	if damaged || cleared {
		a.warnIfNotSaved(a.config.Home.NoteVerification(whole))
	}
	if whole.Verdict == api.Diverged {
		a.config.Log.Error("the journal diverges under this build", "position", whole.Position, "cause", whole.Cause, "detail", whole.Detail)
	}
	return whole.Verdict != api.Unverifiable
}

// blamesPlugin reports whether the first divergence is the one that a plugin's replay has found.
func blamesPlugin(report verify.Report) bool {
	for _, replayed := range report.Plugins {
		if replayed.Verdict == api.Diverged && report.Divergence != nil && report.Divergence.Detail == replayed.Detail {
			return true
		}
	}
	return false
}

func (a *auditor) saveRules(rules api.Verification) {
	a.warnIfNotSaved(a.config.Home.NoteRules(a.checks.Build(), rules))
	switch rules.Verdict {
	case api.Diverged:
		a.checks.Divergence.Store(&rules)
	case api.Match:
		a.checks.Divergence.Store(nil)
	case api.Unverifiable:
	}
}

func (a *auditor) warnIfNotSaved(err error) {
	if err != nil {
		a.config.Log.Warn("keep the result of a check", "error", err)
	}
}

func (a *auditor) replay(ctx context.Context) (result audit.Result) {
	var reached uint64
	// A rule that panics on an old record must not take down a node that serves new ones well.
	defer func() {
		if cause := recover(); cause != nil {
			result.Journal = verify.Report{Verdict: api.Diverged, Divergence: &verify.Divergence{
				Position: reached + 1, Cause: api.ChangedReducer, Detail: fmt.Sprint("today's rules panic: ", cause),
			}}
		}
	}()
	sealing, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_ = a.engine.Checkpoint(sealing) // else the last few records, which this build has written, go uncompared
	rest := resting(ctx, rulesRest)
	options := verify.Options{Rules: *a.config.Rules, Plugins: a.config.Plugins, Each: func(position uint64, _ events.Entry) error {
		reached = position
		if position%rulesBatch == 0 && !a.rulesAwaited() {
			rest()
		}
		return nil
	}}
	return audit.Run(ctx, a.config.Home, store.OfEngine(a.engine), options)
}

func (a *auditor) rulesAwaited() bool {
	return a.checks.Awaited.Load() && !a.checks.Tried.Load()
}
