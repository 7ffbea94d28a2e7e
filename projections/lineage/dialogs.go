package lineage

import (
	"cmp"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// An agent's other calls go on while one waits for the user, and several may wait at once. So each
// dialog is tied to its call where that can be told, and stays open through the hooks of others.

// maxDialogs bounds those of one conversation.
const maxDialogs = 16

// dialog is a request for permission or a question that is not known to have been answered.
type dialog struct {
	Conversation string
	// CallID is absent if no call was found for it, and Tool if the host did not name that either.
	CallID, Tool string
	Generation   string
	Activity     Activity
	OpenedAt     events.Time
}

func (d *dialog) Facts(f *reducer.Facts) {
	f.String("conversation", &d.Conversation)
	f.String("callId", &d.CallID)
	f.String("tool", &d.Tool)
	f.String("generation", &d.Generation)
	f.String("activity", (*string)(&d.Activity))
	f.Time("openedAt", &d.OpenedAt)
}

func (d *dialog) key() string { return pair(d.Conversation, d.CallID) }

func (t *Tree) dialogsOf(conversation string) (open []dialog) {
	for _, d := range t.dialogs.Prefixed(pair(conversation, "")) {
		open = append(open, d)
	}
	return open
}

// call gives as much of its call as h names.
func (h hook) call() events.Call { return *cmp.Or(h.Call, new(events.Call)) }

// asks gives the activity of the dialog that h opens, if it opens one.
func (h hook) asks() Activity {
	switch {
	case h.Kind == events.Permission:
		return Permission
	case h.Kind == events.Question, h.Kind == events.ToolBefore && h.call().Effect == events.Asks:
		return Question
	}
	return ""
}

// openDialog reports whether the user is being asked.
func (t *Tree) openDialog(a *Agent, h hook) bool {
	if t.Headless(*a) {
		t.take(dialogHeadless)
		return false
	}
	call, how := t.callAskedAbout(h)
	stillWaits := call.OpenedAt != 0 && !call.late && call.Generation == a.Generation && how != dialogByTool
	switch {
	case h.overtaken && !stillWaits:
		t.take(dialogTooLate)
		return false
	case len(t.dialogsOf(h.Conversation)) >= maxDialogs:
		t.take(dialogTooMany)
		return false
	}
	t.take(how)
	d := dialog{
		Conversation: h.Conversation, CallID: call.ID, Tool: h.call().Tool,
		Generation: h.Generation, Activity: h.asks(), OpenedAt: h.ObservedAt,
	}
	t.dialogs.Put(d.key(), d)
	return true
}

// callAskedAbout finds the call of the dialog that h opens, and says by which rule.
func (t *Tree) callAskedAbout(h hook) (found Call, how *reducer.Case) {
	named := h.call()
	if named.ID != "" {
		found, _ = t.calls.Get(pair(h.Conversation, named.ID))
		found.ID = named.ID
		return found, dialogByID
	}
	how = dialogAlone
	for call := range t.callsOf.Rows(h.Conversation) { // oldest first
		_, asked := t.dialogs.Get(pair(h.Conversation, call.ID))
		switch {
		case asked || call.Tool != named.Tool || call.Generation != h.Generation:
		case named.InputDigest != "" && call.InputDigest == named.InputDigest:
			found, how = call, dialogByInput
		case how != dialogByInput:
			found, how = call, dialogByTool
		}
	}
	return found, how
}

func (t *Tree) closeDialogs(h hook) {
	for _, d := range t.dialogsOf(h.Conversation) {
		if h.closes(d) {
			t.take(dialogCloses)
			t.dialogs.Delete(d.key())
		} else {
			t.take(dialogStaysOpen)
		}
	}
}

// closes reports whether h shows that a dialog of its speaker is over.
func (h hook) closes(d dialog) bool {
	if h.before(d.OpenedAt) {
		return false
	}
	call := h.call()
	// Where either lacks a call id, the tool decides; where either lacks that too, any call will do.
	sameCall := d.Tool == call.Tool || d.Tool == "" || call.Tool == ""
	if d.CallID != "" && call.ID != "" {
		sameCall = d.CallID == call.ID
	}
	switch h.Kind {
	case events.ToolAfter, events.ToolFailure, events.Answered:
		return sameCall
	case events.ToolBefore:
		// Some hosts ask before the call begins, and a refusal may end a turn without a hook.
		return sameCall || h.Generation != d.Generation
	case events.ToolBatch, events.TurnStart, events.TurnEnd, events.AgentStart, events.AgentStop,
		events.SessionStart, events.CompactionStart:
		return true
	}
	return false
}

// showDialogs gives a the activity of its oldest open dialog, which is the one on the screen.
func (t *Tree) showDialogs(a *Agent, h hook) {
	var oldest dialog
	for _, d := range t.dialogsOf(a.Conversation) {
		if oldest.OpenedAt == 0 || d.OpenedAt < oldest.OpenedAt {
			oldest = d
		}
	}
	switch {
	case oldest.OpenedAt != 0:
		a.Activity, a.ActivitySince = oldest.Activity, oldest.OpenedAt
	case a.Activity.isDialog():
		a.become(Working, h.ObservedAt)
	}
}
