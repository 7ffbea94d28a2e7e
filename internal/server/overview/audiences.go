package overview

import (
	"cmp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// Unreached counts the agents that match a notice for each of many, and have no receipt.
type Unreached struct {
	// Awaited ones may still be shown it.
	Awaited int `json:"awaited,omitempty"`
	// Missed ones were there while it was open, but they or the notice have ended.
	Missed int `json:"missed,omitempty"`
}

func (u Unreached) plus(v Unreached) Unreached {
	return Unreached{u.Awaited + v.Awaited, u.Missed + v.Missed}
}

func (u Unreached) minus(v Unreached) Unreached {
	return Unreached{u.Awaited - v.Awaited, u.Missed - v.Missed}
}

// axis is one axis of a recipient, with its value.
type axis struct{ name, value string }

// narrowestAxis is the one that the fewest agents are likely to hold.
func narrowestAxis(r events.Recipient) axis {
	for _, a := range []axis{{"root", r.Root}, {"session", r.Session}, {"workspace", r.Workspace}, {"host", r.Host}} {
		if a.value != "" {
			return a
		}
	}
	return axis{}
}

// member is all of an agent that decides how it stands to a notice for many.
type member struct {
	axes                 [4]axis
	machine              string
	placed               bool
	startedAt, stoppedAt events.Time
}

func memberOf(a *lineage.Agent) member {
	axes := [...]axis{{"root", a.Root}, {"session", a.Session}, {"workspace", a.Workspace}, {"host", a.Host}}
	return member{axes, a.Machine, a.Placed, a.StartedAt, a.StoppedAt}
}

// audiences joins the notices for each of many to the agents that they address.
type audiences struct {
	// agents lists each under all its axes, and notices each under its narrowest.
	agents, notices groups[axis]
	unreached       map[string]Unreached
}

func newAudiences(state lookup.State) *audiences {
	x := &audiences{groups[axis]{}, groups[axis]{}, map[string]Unreached{}}
	for conversation, a := range state.Tree().Prefixed("") {
		for _, held := range memberOf(&a).axes {
			x.agents.add(held, conversation)
		}
	}
	return x
}

func (x *audiences) addNotice(state lookup.State, n *notices.Notice) {
	if n.Audience != api.AudienceEach || n.ForOne() {
		return
	}
	narrowest := narrowestAxis(n.Recipient)
	var total Unreached
	for conversation := range x.agents[narrowest] {
		a, _ := state.Tree().Agent(conversation)
		total = total.plus(standing(state, n, &a))
	}
	x.notices.add(narrowest, n.ID)
	x.unreached[n.ID] = total
}

func (x *audiences) removeNotice(n *notices.Notice) {
	x.notices.remove(narrowestAxis(n.Recipient), n.ID)
	delete(x.unreached, n.ID)
}

// moveAgent lists an agent under its new axes, and gives the difference that this makes to each notice.
func (x *audiences) moveAgent(before, after lookup.State, conversation string) map[string]Unreached {
	was, wasKnown := before.Tree().Agent(conversation)
	is, isKnown := after.Tree().Agent(conversation)
	if wasKnown == isKnown && memberOf(&was) == memberOf(&is) {
		return nil
	}
	differences := map[string]Unreached{}
	if wasKnown {
		for _, held := range memberOf(&was).axes {
			x.agents.remove(held, conversation)
			for id := range x.notices[held] {
				n, _ := before.Ledger().Notice(id)
				differences[id] = differences[id].minus(standing(before, &n, &was))
			}
		}
	}
	if isKnown {
		for _, held := range memberOf(&is).axes {
			x.agents.add(held, conversation)
			for id := range x.notices[held] {
				n, _ := after.Ledger().Notice(id)
				differences[id] = differences[id].plus(standing(after, &n, &is))
			}
		}
	}
	return differences
}

// standing counts one agent.
func standing(state lookup.State, n *notices.Notice, a *lineage.Agent) Unreached {
	if _, hasReceipt := state.Ledger().Receipt(n.ID, a.Conversation); hasReceipt || !notices.Matches(n, a.Principal()) {
		return Unreached{}
	}
	closed := n.Finished() || n.Overdue(state.Now)
	switch {
	case a.StoppedAt != 0 && a.StoppedAt < n.CreatedAt, closed && a.StartedAt > cmp.Or(n.FinishedAt, n.ExpiresAt):
		return Unreached{}
	case a.StoppedAt != 0 || closed:
		return Unreached{Missed: 1}
	}
	return Unreached{Awaited: 1}
}
