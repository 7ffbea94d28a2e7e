package ledger

import (
	"fmt"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// question is one that somebody waits on, in one state.
type question struct {
	notices.Notice
	state lookup.State
	asker events.Principal
	// recipient is empty for the user, and for a child that has not spoken.
	recipient lineage.Agent
	reply     *notices.Notice
	// whyNoReply says why no reply is to be expected.
	whyNoReply string
}

// replies lists those that are there for the asker, shown or not.
func (q *question) replies() (list []notices.Notice) {
	for n := range q.state.Ledger().Replies(q.ID) {
		isOwn := n.Publisher.Conversation != "" && n.Publisher.Conversation == q.Publisher.Conversation
		if notices.Matches(&n, q.asker) && !isOwn && q.endedAs(&n) == "" && n.DueAt <= q.state.Now {
			list = append(list, n)
		}
	}
	return list
}

// endedAs is the state of a notice that will not be read, or "".
func (q *question) endedAs(n *notices.Notice) string {
	state := view.Notice(n, q.state.Now).State
	if slices.Contains([]string{api.NoticeExpired, api.NoticeWithdrawn, api.NoticeUnavailable}, state) {
		return state
	}
	return ""
}

func (q *question) judge() {
	var known bool
	q.recipient, known = view.RecipientOf(q.state.Tree(), &q.Notice)
	if endedAs := q.endedAs(&q.Notice); endedAs != "" {
		q.whyNoReply = "the question is " + endedAs
	} else if known {
		q.whyNoReply = q.judgeRecipient()
	} else if q.Spawn.CallID != "" && !q.childIsExpected() {
		q.whyNoReply = "the call that was to start its recipient is over, and no agent is known to have come of it"
	}
}

func (q *question) childIsExpected() bool {
	return slices.ContainsFunc(q.state.Tree().Expected(q.state.Now), func(e lineage.Expected) bool { return e.Spawn == q.Spawn })
}

func (q *question) judgeRecipient() string {
	tree, a := q.state.Tree(), q.recipient
	receipt, wasRead := q.state.Ledger().Receipt(q.ID, a.Conversation)
	outlook, clause := view.Outlook(tree, &q.Notice, a, q.state.Now)
	// A session without a turn is about to be prompted, and a subagent's report begins its parent's next.
	rests := a.BetweenTurns() && a.LastTurn != "" && len(tree.Children(a, q.state.Now)) == 0
	switch {
	case outlook == api.OutlookStopped && wasRead:
		return view.Known(a) + " was shown the question, and has stopped"
	case outlook == api.OutlookStopped, outlook == api.OutlookIdle && rests && !wasRead:
		return view.Known(a) + " " + clause
	case rests && wasRead && a.ActivitySince >= receipt.AttemptedAt:
		return view.Known(a) + " was shown the question, and has ended its turn"
	}
	if counter, found := q.counterQuestion(); found {
		asker, _ := tree.Agent(counter.Publisher.Conversation)
		return fmt.Sprintf("%s is waiting for your reply to %s, so neither could go on; answer that first", view.Known(asker), counter.ID)
	}
	return ""
}

// counterQuestion finds one that closes a circle of agents who wait for each other. Only the asker to
// whom the circle's newest question is put gives way, so the others still get their replies.
func (q *question) counterQuestion() (notices.Notice, bool) {
	type link struct {
		conversation string
		// newest is the position of the newest question on the way there.
		newest uint64
	}
	me := q.Publisher.Conversation
	seen := map[string]bool{me: true}
	for next := []link{{q.recipient.Conversation, q.Position}}; me != "" && len(next) > 0; next = next[1:] {
		at := next[0]
		if seen[at.conversation] {
			continue
		}
		seen[at.conversation] = true
		for n := range q.state.Ledger().QuestionsOf(at.conversation) {
			to, known := view.RecipientOf(q.state.Tree(), &n)
			switch {
			case !known || !q.isOpen(&n):
			case to.Conversation == me && n.Position > at.newest:
				return n, true
			default:
				next = append(next, link{to.Conversation, max(at.newest, n.Position)})
			}
		}
	}
	return notices.Notice{}, false
}

// isOpen reports whether a question has no reply, and could still get one.
func (q *question) isOpen(n *notices.Notice) bool {
	for range q.state.Ledger().Replies(n.ID) {
		return false
	}
	return q.endedAs(n) == ""
}

// standing says what a question that may still be answered is waiting for.
func (q *question) standing() string {
	const later = "; a later reply comes as a notice"
	switch {
	case q.State == notices.Pending:
		return view.Forecast(q.state.Fold, &q.Notice, q.state.Now).Reason + later
	case q.recipient.Conversation == "":
		return "it has been read" + later
	}
	return view.Known(q.recipient) + " was shown the question" + later
}
