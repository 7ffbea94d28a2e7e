package lineage

import "github.com/lineage-node/lineage-node/events"

// Hindrance is the first thing that keeps an agent from being rung. The zero value means none.
type Hindrance string

// The hindrances, in the order in which they are looked for.
const (
	HasStopped Hindrance = "stopped"
	NoConsent  Hindrance = "no-consent"
	// IsSubagent, IsHeadless, HasNoBell and IsRemote have its stop held instead.
	IsSubagent Hindrance = "subagent"
	IsHeadless Hindrance = "headless"
	HasNoBell  Hindrance = "host-has-no-bell"
	IsRemote   Hindrance = "remote"
	// BellNotHung is a session from before the consent.
	BellNotHung Hindrance = "bell-not-hung"
	// IsDisplaced is a conversation that its host's process has left for another.
	IsDisplaced Hindrance = "displaced"
	RingFailed  Hindrance = "ring-failed"
	AlreadyRung Hindrance = "already-rung"
	BudgetSpent Hindrance = "budget-spent"
	InTurn      Hindrance = "in-turn"
	// NoFinishedTurn is a root that has had no prompt yet, or whose last turn was cut short.
	NoFinishedTurn Hindrance = "no-finished-turn"
)

// BetweenTurns reports whether the agent takes no step until it is prompted.
func (a *Agent) BetweenTurns() bool { return a.Activity == Idle || a.Activity == Failed }

// Hindrance says why a cannot be rung now.
func (t *Tree) Hindrance(a Agent) Hindrance {
	w := t.Waking(a.Conversation)
	if lasting := t.lastingHindrance(a, w.Consent); lasting != "" {
		return lasting
	}
	switch {
	case a.BetweenTurns() && w.FailedAt != 0:
		return RingFailed
	case a.BetweenTurns() && w.RungAt != 0:
		return AlreadyRung
	case w.Spent >= WakeBudget:
		return BudgetSpent
	case !a.BetweenTurns():
		return InTurn
	case a.LastTurn != TurnFinished:
		return NoFinishedTurn
	}
	return ""
}

// lastingHindrance gives one that the end of a turn does not lift.
func (t *Tree) lastingHindrance(a Agent, consent events.Consent) Hindrance {
	switch {
	case a.stopped():
		return HasStopped
	case consent == "":
		return NoConsent
	case !a.IsRoot():
		return IsSubagent
	case t.Headless(a):
		return IsHeadless
	case consent == events.ConsentFromAfar:
		return IsRemote
	case consent == events.ConsentWithoutBell:
		return BellNotHung
	case consent != events.ConsentToRing:
		return HasNoBell
	case a.displaced:
		return IsDisplaced
	}
	return ""
}

// HoldsStop reports whether an agent with this hindrance has its stop held, in place of a ring.
func (h Hindrance) HoldsStop() bool {
	return h == IsSubagent || h == IsHeadless || h == HasNoBell || h == IsRemote
}

// MayHold reports whether h is a stop that a waking notice may hold.
func (t *Tree) MayHold(h *events.Hook) bool {
	a, _ := t.agents.Get(h.Conversation)
	finishes := (h.Kind == events.AgentStop || h.Kind == events.TurnEnd) && h.Ending == ""
	hasBudget := t.Waking(h.Conversation).Spent < WakeBudget
	return finishes && h.Via == "" && a.Placed && hasBudget && t.lastingHindrance(a, h.Consent).HoldsStop()
}
