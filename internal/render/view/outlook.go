package view

import (
	"cmp"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// Forecast says how a pending notice will reach its recipient.
func Forecast(f *projections.Fold, n *notices.Notice, now events.Time) api.Forecast {
	forecast := api.Forecast{Notice: n.ID, Outlook: api.OutlookUnknown}
	a, known := RecipientOf(f.Tree(), n)
	switch {
	case n.Recipient.Actor != "":
		forecast.Outlook, forecast.Reason = api.OutlookInbox, "it waits in the inbox of "+api.OneLine(n.Recipient.Actor)
	case !n.ForOne():
		forecast.Outlook, forecast.Reason = api.OutlookNextStep, "it is shown at the next step of an agent that matches, and wakes none"
	case !known:
		forecast.Reason = "it is shown once its recipient speaks"
	case a.StoppedAt == 0 && !notices.Matches(n, a.Principal()):
		forecast.Reason = Known(a) + " does not match it yet"
	default:
		outlook, clause := Outlook(f.Tree(), n, a, now)
		forecast.Outlook, forecast.Reason = outlook, Known(a)+" "+clause
	}
	if n.DueAt > now {
		forecast.Reason = "it is due " + words.Relative(n.DueAt.UTC(), now.UTC()) + "; as things stand, " + forecast.Reason
	}
	return forecast
}

// Known is what to call an agent in a sentence.
func Known(a lineage.Agent) string {
	if Name(a) == "" {
		return api.OneLine(a.Conversation)
	}
	return Quoted(Name(a))
}

// RecipientOf finds the agent that a notice is for, if it is for one.
func RecipientOf(tree *lineage.Tree, n *notices.Notice) (lineage.Agent, bool) {
	if n.Spawn == (events.Spawn{}) {
		return tree.Agent(n.Recipient.Conversation)
	}
	return tree.ChildOf(n.Spawn)
}

// Outlook says how a notice will reach an agent that matches it. The agent is the subject of the clause.
func Outlook(tree *lineage.Tree, n *notices.Notice, a lineage.Agent, now events.Time) (outlook, clause string) {
	hindrance := tree.Hindrance(a)
	cause := causeOf(hindrance, a, tree.Waking(a.Conversation))
	switch {
	case hindrance == lineage.HasStopped:
		return api.OutlookStopped, "has stopped, and hears only if it is resumed"
	case !a.BetweenTurns():
		return api.OutlookNextStep, nextStep(tree, n, a, now) + ifTurnEnds(tree, n, a, cause)
	case n.Wakes() && hindrance == "":
		return api.OutlookWoken, "is idle, and will be woken"
	case n.Wakes() && hindrance == lineage.AlreadyRung:
		return api.OutlookWoken, "is idle, and has been rung to be woken"
	case !n.ForOne():
		cause = "a notice for many wakes nobody"
	case cause == "":
		cause = "the notice does not ask for that (--wake)"
	}
	return api.OutlookIdle, "is idle, and will not be woken: " + cause + "; it hears when it is next prompted"
}

func nextStep(tree *lineage.Tree, n *notices.Notice, a lineage.Agent, now events.Time) string {
	const shown = "is shown it at its next step"
	sender, _ := tree.Agent(n.Publisher.Conversation)
	switch {
	case sender.Parent == a.Conversation && sender.StoppedAt == 0 && tree.AwaitedByParent(sender):
		return "waits for the sender to finish, and only then " + shown
	case a.Activity.NeedsUser():
		return "waits for the user, and then " + shown
	case tree.State(a, now) == lineage.Stale:
		return shown + ", if it is still there"
	}
	return shown
}

// ifTurnEnds says what becomes of a waking notice whose recipient takes no further step.
func ifTurnEnds(tree *lineage.Tree, n *notices.Notice, a lineage.Agent, cause string) string {
	hindrance, w := tree.Hindrance(a), tree.Waking(a.Conversation)
	switch {
	case !n.Wakes():
		return ""
	case hindrance == lineage.InTurn:
		return ", or is woken if its turn ends first"
	case w.Consent == events.ConsentInVain:
		return ", but is not woken if its turn ends first, and its host cannot hold a stop"
	case !hindrance.HoldsStop():
		return ", but cannot be woken or held if its turn ends first: " + cause
	case w.HeldPosition > n.Position:
		return "; its stop has been held for it once"
	case w.Spent >= lineage.WakeBudget:
		return ", but its stop will not be held: " + causeOf(lineage.BudgetSpent, a, w)
	}
	return ", or has its stop held for it"
}

// causeOf is empty where nothing but time keeps a ring away.
func causeOf(hindrance lineage.Hindrance, a lineage.Agent, w lineage.Waking) string {
	switch hindrance {
	case lineage.NoConsent:
		return "the user has not given consent (lineage-node setup --wake)"
	case lineage.IsSubagent:
		return "a subagent is never rung"
	case lineage.IsHeadless:
		return "a headless run is never rung"
	case lineage.HasNoBell:
		if w.Consent == events.ConsentInVain {
			return "the node has no way to reach it"
		}
		return "its host has no way to wake an idle agent"
	case lineage.IsRemote:
		return "it runs on another machine than the node"
	case lineage.BellNotHung:
		return "its session began before the user's consent, and has no bell until it is started again"
	case lineage.IsDisplaced:
		return "its host has gone on to another conversation"
	case lineage.RingFailed:
		return "its ring failed: " + api.OneLine(w.Failure)
	case lineage.BudgetSpent:
		return fmt.Sprintf("its budget of %d wakes is spent until a person prompts it", lineage.WakeBudget)
	case lineage.NoFinishedTurn:
		return cmp.Or(unfinishedTurns[a.LastTurn], "it has had no prompt yet")
	}
	return ""
}

var unfinishedTurns = map[lineage.TurnResult]string{
	lineage.TurnInterrupted: "the user interrupted its last turn",
	lineage.TurnFailed:      "its last turn failed",
}
