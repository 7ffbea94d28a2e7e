// Package view turns the projections' rows into the wire types of package api.
package view

import (
	"cmp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// Node describes an agent as it is at the time now.
func Node(tree *lineage.Tree, a lineage.Agent, now events.Time) api.Node {
	return Listed(tree, lineage.Listed{Agent: a, State: tree.State(a, now), Resolution: tree.Resolution(a)}, now)
}

// Listed is [Node] for an agent that a listing has already judged.
func Listed(tree *lineage.Tree, listed lineage.Listed, now events.Time) api.Node {
	a := listed.Agent
	node := api.Node{
		Conversation: a.Conversation, Root: a.Root, Host: a.Host, Type: a.Type, Label: a.Label(), State: string(listed.State),
		Session: a.Session, Machine: a.Machine, Workspace: a.Workspace, Repository: a.Repository, Branch: a.Branch,
		StartedAt: a.StartedAt.UTC(), LastSeenAt: a.LastSeenAt.UTC(), StoppedAt: a.StoppedAt.UTC(),
		Name: a.UniqueName, Activity: string(a.Activity), ActivitySince: a.ActivitySince.UTC(), NeedsYou: tree.NeedsUser(a, now),
	}
	if a.Placed {
		node.Parent, node.Depth, node.Resolution = a.Parent, a.Depth, string(listed.Resolution)
	}
	return node
}

// Lineage gives an agent's own chain, without peers.
func Lineage(tree *lineage.Tree, a lineage.Agent) api.Observed[api.Lineage] {
	if !a.Placed {
		return api.Unknown[api.Lineage](api.ReasonNotResolvable)
	}
	value := api.Lineage{
		Conversation: a.Conversation, Root: a.Root, Depth: a.Depth, Parent: a.Parent,
		Generation: a.Generation, Resolution: string(tree.Resolution(a)), Label: a.Label(), Name: a.UniqueName,
	}
	if a.IsRoot() {
		return api.Known(api.SourceNative, value)
	}
	value.Subagent = &api.Subagent{ID: cmp.Or(a.Handle, a.Conversation), Type: a.Type, IsParallelWorker: a.Parallel}
	if !a.SpawnGuessed {
		value.Subagent.ToolCallID = a.SpawnCall
	}
	return api.Known(api.SourceDerived, value)
}

// Peers lists a placed agent's live peers.
func Peers(tree *lineage.Tree, a lineage.Agent, now events.Time) api.Peers {
	return api.Peers{
		Siblings: peers(tree, tree.Siblings(a, now), now),
		Children: peers(tree, tree.Children(a, now), now),
		Roots:    peers(tree, tree.Roots(a, now), now),
	}
}

func peers(tree *lineage.Tree, agents []lineage.Agent, now events.Time) []api.Peer {
	list := make([]api.Peer, len(agents))
	for i, a := range agents {
		list[i] = api.Peer{
			Conversation: a.Conversation, Depth: a.Depth, Parent: a.Parent, StartedAt: a.StartedAt.UTC(),
			Type: a.Type, Label: a.Label(), Host: a.Host, Workspace: a.Workspace,
			Name: a.UniqueName, Activity: string(a.Activity), ActivitySince: a.ActivitySince.UTC(), NeedsYou: tree.NeedsUser(a, now),
		}
	}
	return list
}
