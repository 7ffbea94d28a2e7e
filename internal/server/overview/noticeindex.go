package overview

import (
	"math"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// shelf holds the notices that a page treats alike.
type shelf struct {
	// state is pending also for a notice that has reached some of its audience and awaits others.
	state string
	open  bool
}

// noticeIndex ranks the open notices of each state by position, and the finished ones by their end.
type noticeIndex struct {
	shelves   map[shelf]ranking
	audiences *audiences
}

func newNoticeIndex(state lookup.State) *noticeIndex {
	x := &noticeIndex{map[shelf]ranking{}, newAudiences(state)}
	for _, n := range state.Ledger().Prefixed("") {
		x.audiences.addNotice(state, &n)
		x.shelve(&n, state.Now)
	}
	return x
}

func (x *noticeIndex) on(s shelf) ranking {
	if _, exists := x.shelves[s]; !exists {
		x.shelves[s] = newRanking()
	}
	return x.shelves[s]
}

func (x *noticeIndex) place(n *notices.Notice, now events.Time) (shelf, ranked) {
	switch {
	case n.Overdue(now):
		return shelf{api.NoticeExpired, false}, ranked{int64(n.ExpiresAt), n.ID}
	case n.Finished():
		return shelf{string(n.State), false}, ranked{int64(n.FinishedAt), n.ID}
	case x.audiences.unreached[n.ID].Awaited > 0:
		return shelf{api.NoticePending, true}, ranked{int64(n.Position), n.ID}
	}
	return shelf{string(n.State), true}, ranked{int64(n.Position), n.ID}
}

func (x *noticeIndex) shelve(n *notices.Notice, now events.Time) {
	s, item := x.place(n, now)
	x.on(s).Set(item)
}

func (x *noticeIndex) unshelve(n *notices.Notice, now events.Time) {
	s, item := x.place(n, now)
	x.on(s).Delete(item)
}

// advance takes the changed notices out while the agents are brought up to date, and so counts their
// audiences afresh.
func (x *noticeIndex) advance(before, after lookup.State, agents, changed set) {
	for _, id := range after.Ledger().Sweepable(after.Now, math.MaxInt) {
		changed[id] = true
	}
	for id := range changed {
		if n, found := before.Ledger().Notice(id); found {
			x.unshelve(&n, before.Now)
			x.audiences.removeNotice(&n)
		}
	}
	for conversation := range agents {
		for id, difference := range x.audiences.moveAgent(before, after, conversation) {
			n, _ := after.Ledger().Notice(id)
			x.unshelve(&n, after.Now)
			x.audiences.unreached[id] = x.audiences.unreached[id].plus(difference)
			x.shelve(&n, after.Now)
		}
	}
	for id := range changed {
		if n, found := after.Ledger().Notice(id); found {
			x.audiences.addNotice(after, &n)
			x.shelve(&n, after.Now)
		}
	}
}
