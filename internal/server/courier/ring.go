package courier

import (
	"context"
	"errors"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

const (
	// answerTime is how long a ring may go without its prompt. Codex without its daemon takes ten seconds.
	answerTime = 30 * events.Second
	// otherNodeTime is how long a node of a cluster leaves a ring to the others.
	otherNodeTime = 3 * events.Second
)

// wake does what is due for each of the agents that a notice asks to wake.
func (c *Courier) wake(ctx context.Context, conversations []string) (err error) {
	for _, conversation := range conversations {
		var (
			a       lineage.Agent
			step    *events.Ring
			reports []events.Body
		)
		c.withState(func(state lookup.State) {
			a, _ = state.Tree().Agent(conversation)
			if a.BetweenTurns() && a.StoppedAt == 0 {
				waking := state.Ledger().Waking(a.Principal(), state.Now)
				step, reports = c.nextStep(state, a, waking), reportsOn(state, a, waking)
			}
		})
		err = errors.Join(err, c.takeStep(ctx, a, step), c.publishReports(ctx, reports))
	}
	return err
}

// nextStep gives nil if there is none to take.
func (c *Courier) nextStep(state lookup.State, a lineage.Agent, waking []notices.Notice) *events.Ring {
	if len(waking) == 0 {
		return nil
	}
	hindrance := state.Tree().Hindrance(a)
	rungAt := max(state.Tree().Waking(a.Conversation).RungAt, c.startedAt)
	readyAt := max(a.ActivitySince, waking[0].CreatedAt, waking[0].DueAt)
	// Without the bell a ring can only fail, so the node that has it gets time to send it.
	leftToOthers := func() bool {
		return c.engine.Journal().Cluster() != nil && state.Now-readyAt < otherNodeTime && !c.bellOf(a).Hung()
	}
	switch {
	case hindrance == "" && !leftToOthers():
		return &events.Ring{Conversation: a.Conversation, Step: events.RingSent, Notice: waking[0].ID}
	case hindrance == lineage.AlreadyRung && state.Now-rungAt > answerTime:
		return failure(a, "its host has not answered it")
	}
	return nil
}

func failure(a lineage.Agent, why string) *events.Ring {
	return &events.Ring{Conversation: a.Conversation, Step: events.RingFailed, Failure: why}
}

// takeStep journals a step before it rings, so that the rules can refuse it.
func (c *Courier) takeStep(ctx context.Context, a lineage.Agent, step *events.Ring) error {
	if step == nil {
		return nil
	}
	applied, err := c.engine.Append(ctx, step)
	if err != nil || step.Step != events.RingSent || applied[0].Outcome.Refused() {
		return err
	}
	c.ringing.Go(func() {
		if err := c.ring(ctx, a); err != nil && ctx.Err() == nil {
			_, _ = c.engine.Append(ctx, failure(a, err.Error())) // otherwise it fails for want of an answer
		}
	})
	return nil
}

func (c *Courier) bellOf(a lineage.Agent) bell.Bell { return bell.Of(c.home, a.Host, a.Conversation) }

func (c *Courier) ring(ctx context.Context, a lineage.Agent) error {
	b, host := c.bellOf(a), hosts.Named(a.Host)
	address, err := b.Address()
	switch {
	case a.Machine != c.machine:
		return errors.New("no node runs on its machine")
	case err != nil || host.Ringing == nil:
		return errors.New("its bell is gone, as when the user has withdrawn consent")
	case host.Ringing.Watched():
		return b.Touch()
	case host.Ringing.Message != nil:
		return c.post(ctx, host, address, a.Conversation)
	}
	return c.runProgram(ctx, host, address, a.Conversation)
}

// touchAgain repeats the rings that a host may have heard while no node was there to confirm them.
// A prompt that a host's program has queued does not get lost, and is not sent again.
func (c *Courier) touchAgain() {
	for _, conversation := range c.toWake() {
		c.withState(func(state lookup.State) {
			a, _ := state.Tree().Agent(conversation)
			w, ringing := state.Tree().Waking(conversation), hosts.Named(a.Host).Ringing
			if w.RungAt != 0 && w.HeardBy == "" && ringing.Watched() {
				_ = c.bellOf(a).Touch() // otherwise it fails for want of an answer
			}
		})
	}
}

// TidyBells takes down the bells of the roots that have stopped, or been forgotten.
func (c *Courier) TidyBells(context.Context) error {
	tree := c.engine.Snapshot().Tree()
	c.forgetTokens(tree)
	keep := map[string]bool{}
	for _, a := range tree.Prefixed("") {
		if a.IsRoot() && a.StoppedAt == 0 {
			keep[bell.Name(a.Host, a.Conversation)] = true
		}
	}
	// A bell is hung before its session's first hook reaches the node.
	return bell.Tidy(c.home, keep, time.Now().Add(-time.Hour))
}
