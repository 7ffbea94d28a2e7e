package lineage

import "github.com/lineage-node/lineage-node/events"

// Activity is what an agent was doing at its last hook. Some changes fire no hook, so it is to
// be shown with its age.
type Activity string

// The activities.
const (
	Working    Activity = "working"
	Idle       Activity = "idle"
	Permission Activity = "permission"
	Question   Activity = "question"
	Compacting Activity = "compacting"
	Failed     Activity = "failed"
)

// NeedsUser reports whether only a person can end the activity. [Tree.NeedsUser] judges an agent.
func (a Activity) NeedsUser() bool { return a.isDialog() || a == Failed }

func (a Activity) isDialog() bool { return a == Permission || a == Question }

// TurnResult is how a turn ended.
type TurnResult string

// The results of a turn.
const (
	TurnFinished    TurnResult = "finished"
	TurnInterrupted TurnResult = "interrupted"
	TurnFailed      TurnResult = "failed"
)

// become changes the activity. One that goes on keeps its age.
func (a *Agent) become(activity Activity, at events.Time) {
	if a.Activity != activity {
		a.Activity, a.ActivitySince = activity, at
	}
}

// noteActivity applies h to its speaker a, which the caller stores.
func (t *Tree) noteActivity(a *Agent, h hook) {
	if a.stopped() {
		// Its parent's word of its stop may come before its own.
		if h.Kind == events.AgentStop && h.Ending == events.Failed && !h.overtaken {
			t.endTurn(a, h)
		}
		return
	}
	wasAsking := a.Activity.isDialog()
	if wasAsking {
		t.closeDialogs(h)
	}
	t.followHook(a, h)
	opened := h.asks() != "" && t.openDialog(a, h)
	if wasAsking || opened {
		t.showDialogs(a, h)
	}
}

// followHook gives a the activity that it has if no dialog is open.
func (t *Tree) followHook(a *Agent, h hook) {
	switch h.Kind {
	case events.ToolAfter, events.ToolFailure, events.ToolBatch, events.Answered:
		t.endCall(a, h)
	case events.TurnStart, events.AgentStart:
		if t.inOrder(a, h, h.before(a.activityToldAt)) {
			// The last turn may have ended without a hook, so the age begins anew.
			t.take(activityTurn)
			a.Activity, a.ActivitySince, a.LastTurn = Working, h.ObservedAt, ""
		}
	case events.ToolBefore, events.Permission, events.Question:
		if t.inOrder(a, h, h.before(a.activityToldAt)) {
			t.take(activityCall)
			a.become(Working, h.ObservedAt)
			a.LastTurn = ""
		}
	case events.TurnEnd, events.AgentStop:
		if t.inOrder(a, h, h.before(a.activityToldAt)) {
			t.endTurn(a, h)
		}
	case events.SessionStart:
		if t.inOrder(a, h, h.overtaken) {
			t.take(activitySession)
			a.Activity, a.ActivitySince, a.LastTurn = Idle, h.ObservedAt, ""
		}
	case events.CompactionStart:
		if t.inOrder(a, h, h.overtaken) {
			t.take(activityCompacting)
			a.become(Compacting, h.ObservedAt)
		}
	case events.CompactionEnd:
		if t.inOrder(a, h, h.before(a.activityToldAt)) {
			t.endCompaction(a, h)
		}
	case "":
		// An older forwarder gives a prompt no kind. A subagent's turn id may be its root's.
		isNewTurn := a.IsRoot() && h.Generation != "" && h.Generation != a.Generation
		if isNewTurn && t.inOrder(a, h, h.overtaken) {
			t.take(activityUnknown)
			t.dialogs.DeletePrefixed(pair(a.Conversation, ""))
			a.Activity, a.ActivitySince, a.LastTurn = "", 0, ""
		}
	}
}

// inOrder reports whether h is not late, and then makes it the hook that later ones are held against.
func (t *Tree) inOrder(a *Agent, h hook, late bool) bool {
	if late {
		t.take(activityOutOfOrder)
		return false
	}
	a.activityToldAt = h.ObservedAt
	return true
}

func (t *Tree) endCall(a *Agent, h hook) {
	if !h.before(a.callEndedAt) {
		a.callEndedAt = h.ObservedAt
	}
	switch {
	case a.LastTurn != "":
		t.take(activityAfterTurn)
	case !h.overtaken && (a.Activity == "" || a.Activity == Idle):
		t.take(activityCall)
		a.become(Working, h.ObservedAt)
	}
}

func (t *Tree) endTurn(a *Agent, h hook) {
	switch h.Ending {
	case events.Failed:
		t.take(activityFailed)
		a.Activity, a.LastTurn = Failed, TurnFailed
	case events.Interrupted:
		t.take(activityCut)
		a.Activity, a.LastTurn = Idle, TurnInterrupted
	default:
		t.take(activityFinished)
		a.Activity, a.LastTurn = Idle, TurnFinished
	}
	a.ActivitySince = h.ObservedAt
}

func (t *Tree) endCompaction(a *Agent, h hook) {
	switch {
	case a.Activity != Compacting && a.Activity != "":
		// Another hook has shown since what came of it.
	case h.Manual:
		t.take(activityCompacted)
		a.become(Idle, h.ObservedAt)
	default:
		t.take(activityGoesOn)
		a.become(Working, h.ObservedAt)
		a.LastTurn = ""
	}
}
