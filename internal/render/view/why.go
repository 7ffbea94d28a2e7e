package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

const maxCandidates = 200

// explanation is one notice being explained at one moment.
type explanation struct {
	*projections.Fold
	notice *notices.Notice
	now    events.Time
}

// Why explains a notice, for one conversation or, given "", for every agent that comes close.
func Why(f *projections.Fold, n *notices.Notice, conversation string, now events.Time) api.Why {
	e := explanation{f, n, now}
	return e.explain(e.candidates(conversation), conversation != "")
}

// WhyAmong is [Why] for a caller that has found the candidates itself.
func WhyAmong(f *projections.Fold, n *notices.Notice, candidates []lineage.Agent, now events.Time) api.Why {
	return explanation{f, n, now}.explain(candidates, false)
}

// explain takes narrowed to mean that others than the candidates may match.
func (e explanation) explain(candidates []lineage.Agent, narrowed bool) api.Why {
	why := api.Why{Notice: NamedNotice(e.Fold, e.notice, e.now), Candidates: []api.Candidate{}}
	why.History = history(why.Notice)
	matching := 0
	for _, a := range candidates {
		if notices.Matches(e.notice, a.Principal()) {
			matching++
		}
		if len(why.Candidates) == maxCandidates {
			why.More++
		} else {
			why.Candidates = append(why.Candidates, e.judge(a))
		}
	}
	why.Summary = e.summary(why.Notice, matching > 0 || narrowed)
	return why
}

func history(n api.Notice) []api.Step {
	steps := []api.Step{{At: n.CreatedAt, Event: "published", Conversation: n.Publisher.Conversation}}
	for _, r := range n.Receipts {
		steps = append(steps,
			api.Step{At: r.AttemptedAt, Event: "attempted", Conversation: r.Conversation},
			api.Step{At: r.DeniedAt, Event: "denied", Conversation: r.Conversation},
			api.Step{At: r.AcknowledgedAt, Event: "acknowledged", Conversation: r.Conversation})
	}
	if n.State != string(notices.Attempted) && n.State != string(notices.Acknowledged) {
		steps = append(steps, api.Step{At: n.FinishedAt, Event: n.State})
	}
	steps = slices.DeleteFunc(steps, func(s api.Step) bool { return s.At.IsZero() })
	slices.SortStableFunc(steps, func(a, b api.Step) int { return a.At.Compare(b.At) })
	return steps
}

// candidates lists the agents that match, then those that hold the narrowest axis named, or
// share a tree with the conversation named.
func (e explanation) candidates(only string) []lineage.Agent {
	if a, known := e.Tree().Agent(only); known {
		return []lineage.Agent{a}
	}
	r := e.notice.Recipient
	addressee, _ := e.Tree().Agent(r.Conversation)
	root := cmp.Or(r.Root, addressee.Root)
	var matching, near []lineage.Agent
	for _, listed := range e.Tree().List(true, e.now) {
		a := listed.Agent
		_, hasReceipt := e.Ledger().Receipt(e.notice.ID, a.Conversation)
		switch {
		case hasReceipt || a.Conversation == r.Conversation || notices.Matches(e.notice, a.Principal()):
			matching = append(matching, a)
		case root != "" && a.Root == root, r.Session != "" && a.Session == r.Session,
			r.Workspace != "" && a.Workspace == r.Workspace, r.Actor != "" && r.Host == a.Host:
			near = append(near, a)
		}
	}
	return append(matching, near...)
}

func (e explanation) when(at events.Time) string { return words.Relative(at.UTC(), e.now.UTC()) }

func (e explanation) judge(a lineage.Agent) api.Candidate {
	c := api.Candidate{Conversation: a.Conversation, Label: a.Label(), Name: a.UniqueName}
	receipt, _ := e.Ledger().Receipt(e.notice.ID, a.Conversation)
	obstacle := e.Ledger().Obstacle(e.notice, a.Principal(), e.now)
	switch {
	case receipt.AcknowledgedAt != 0:
		c.Reached, c.Reason = true, "acknowledged it "+e.when(receipt.AcknowledgedAt)
	case receipt.AttemptedAt != 0:
		c.Reached, c.Reason = true, "was shown it "+e.when(receipt.AttemptedAt)+"; no acknowledgement"
	case obstacle.Cause == notices.OtherAxis:
		c.Axis, c.Reason = obstacle.Axis, otherAxis(obstacle)
	case obstacle.Cause == notices.NoLineage:
		c.Reason = "is not placed in a tree, and a notice for each conversation needs one"
	case obstacle.Cause == notices.IsPublisher:
		c.Reason = "published it, and asked to be left out"
	case obstacle.Cause == notices.Denied:
		c.Reason = "the authoriser denied the delivery"
	case obstacle.Cause == notices.NotYetDue:
		c.Reason = "matches, but the notice is held back; it is due " + e.when(e.notice.DueAt)
	case obstacle.Cause != 0:
		c.Reason = "matches, but " + e.closure()
	default:
		var clause string
		c.Outlook, clause = Outlook(e.Tree(), e.notice, a, e.now)
		c.Reason = e.silence(a)
		if c.Outlook == api.OutlookIdle || c.Outlook != api.OutlookStopped && e.notice.Wakes() {
			c.Reason = clause
		}
	}
	return c
}

func otherAxis(o notices.Obstacle) string {
	switch {
	case o.Axis == "actor":
		return fmt.Sprintf("the notice is for the client %q, and agents have no actor", o.Want)
	case o.Axis == notices.AxisSpawn:
		return "its host has not shown it to be the child of the call addressed"
	case o.Axis == notices.AxisMachine:
		return "its workspace is on another machine"
	case o.Have == "" && (o.Axis == "conversation" || o.Axis == "root"):
		return "is not placed in a tree, so it matches no " + o.Axis
	case o.Have == "":
		return "its host names no " + o.Axis
	case o.Axis == "conversation":
		return "is not the conversation addressed"
	}
	return fmt.Sprintf("its %s is %q, not %q", o.Axis, o.Have, o.Want)
}

func (e explanation) closure() string {
	switch n := e.notice; {
	case n.State == notices.Expired || n.Overdue(e.now):
		return "the notice expired " + e.when(n.ExpiresAt)
	case n.State == notices.Withdrawn:
		return "the notice was withdrawn " + e.when(n.FinishedAt)
	case n.State == notices.Unavailable:
		return "the authoriser denied its delivery " + e.when(n.FinishedAt)
	}
	return "another agent was first"
}

func (e explanation) silence(a lineage.Agent) string {
	switch state := e.Tree().State(a, e.now); {
	case state == lineage.Stopped:
		return "stopped " + e.when(a.StoppedAt) + "; no hook since"
	case state == lineage.Stale:
		return "is stale; last heard " + e.when(a.LastSeenAt)
	case a.LastSeenAt > max(e.notice.CreatedAt, e.notice.DueAt):
		return "last heard " + e.when(a.LastSeenAt) + ", on a hook that cannot carry a notice or had no room; the next one that can will show it"
	}
	return "last heard " + e.when(a.LastSeenAt) + "; no hook since the notice became due"
}

func (e explanation) summary(n api.Notice, anyMatch bool) string {
	switch state := notices.State(n.State); {
	case state == notices.Acknowledged:
		return "Its recipient acknowledged it " + e.when(e.notice.FinishedAt) + "."
	case state == notices.Attempted && e.notice.Finished():
		return "It was shown " + e.when(e.notice.FinishedAt) + ", and its budget is spent."
	case state == notices.Attempted:
		return "It has been shown " + words.Count(e.notice.Attempts, "time") + ", and is still open."
	case state != notices.Pending:
		return "It will reach nobody else: " + e.closure() + "."
	case e.notice.DueAt > e.now:
		return "It is held back, and is due " + e.when(e.notice.DueAt) + "."
	case !anyMatch:
		return "No known agent matches its recipient. It waits for one that does."
	}
	return "It is pending: " + Forecast(e.Fold, e.notice, e.now).Reason + "."
}
