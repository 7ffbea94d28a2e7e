package overview

import (
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// agentIndex knows who is live, and who was heard last.
type agentIndex struct {
	// live and ended rank the agents by their last hook or their stop.
	live, ended ranking
	// byLastHook finds those whom time alone has made stale.
	byLastHook ranking
}

func newAgentIndex(state lookup.State) *agentIndex {
	x := &agentIndex{newRanking(), newRanking(), newRanking()}
	for _, listed := range state.Tree().List(true, state.Now) {
		x.add(&listed.Agent, listed.State)
	}
	return x
}

func lastKnown(a *lineage.Agent) ranked {
	return ranked{int64(max(a.LastSeenAt, a.StoppedAt)), a.Conversation}
}

func (x *agentIndex) add(a *lineage.Agent, state lineage.State) {
	if state == lineage.Live {
		x.live.Set(lastKnown(a))
	} else {
		x.ended.Set(lastKnown(a))
	}
	x.byLastHook.Set(ranked{int64(a.LastSeenAt), a.Conversation})
}

func (x *agentIndex) remove(a *lineage.Agent) {
	x.live.Delete(lastKnown(a))
	x.ended.Delete(lastKnown(a))
	x.byLastHook.Delete(ranked{int64(a.LastSeenAt), a.Conversation})
}

// stateOf spares the walk through an agent's descendants that the tree would make.
func (x *agentIndex) stateOf(a *lineage.Agent) lineage.State {
	if a.StoppedAt != 0 {
		return lineage.Stopped
	}
	if _, live := x.live.Get(lastKnown(a)); live {
		return lineage.Live
	}
	return lineage.Stale
}

// advance judges again those who have changed or fallen silent, and their ancestors, whom they keep live.
func (x *agentIndex) advance(before, after lookup.State, changed set) {
	inBefore, inAfter := set{}, set{}
	review := func(conversation string) {
		addWithAncestors(inBefore, before.Tree(), conversation)
		addWithAncestors(inAfter, after.Tree(), conversation)
	}
	for conversation := range changed {
		review(conversation)
	}
	staleBy := func(now events.Time) int64 { return int64(now - lineage.StaleAfter) }
	for silent := range x.byLastHook.between(staleBy(after.Now), staleBy(before.Now)) {
		review(silent.id)
	}
	for conversation := range inBefore {
		a, _ := before.Tree().Agent(conversation)
		x.remove(&a)
		inAfter[conversation] = true
	}
	for conversation := range inAfter {
		if a, known := after.Tree().Agent(conversation); known {
			x.remove(&a) // an ancestor that is new to the role
			x.add(&a, after.Tree().State(a, after.Now))
		}
	}
}

// addWithAncestors passes over an agent that the tree does not hold.
func addWithAncestors(to set, tree *lineage.Tree, conversation string) {
	for a, known := tree.Agent(conversation); known && !to[a.Conversation]; a, known = tree.Agent(a.Parent) {
		to[a.Conversation] = true
	}
}
