package node

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/view"
)

// Tree lists the agents.
func (n *Node) Tree(ctx context.Context, client Client, request api.TreeRequest) (api.Tree, error) {
	if request.Cursor != "" {
		return nextPage[api.Tree](n, client, request.Cursor)
	}
	m, err := n.at(ctx, request.At)
	if err != nil {
		return api.Tree{}, err
	}
	listed := m.Tree().List(request.All, m.now)
	nodes := make([]api.Node, len(listed))
	for i, a := range listed {
		nodes[i] = view.Node(m.Tree(), a.Agent, a.State)
	}
	position, asOf := m.Position, m.now.UTC()
	return firstPage(n, client, nodes, nodeBytes, func(page []api.Node, next string) api.Tree {
		tree := api.Tree{Position: position, AsOf: asOf, Nodes: make([]api.Node, 0, len(page)), Unplaced: []api.Node{}, Next: next}
		for _, node := range page {
			if node.Resolution == "" {
				tree.Unplaced = append(tree.Unplaced, node)
			} else {
				tree.Nodes = append(tree.Nodes, node)
			}
		}
		return tree
	}), nil
}

func nodeBytes(n *api.Node) int {
	return 400 + len(n.Conversation) + len(n.Root) + len(n.Parent) + len(n.Session) + len(n.Workspace) + len(n.Type) + len(n.Branch)
}

// Lineage gives one conversation's place and its live peers.
func (n *Node) Lineage(ctx context.Context, _ Client, request api.LineageRequest) (reply api.LineageReply, err error) {
	m, err := n.at(ctx, request.At)
	if err != nil {
		return reply, err
	}
	a, found, err := m.agent("conversation", request.Conversation, request.Prefix)
	if err != nil {
		return reply, err
	}
	if reply.Observed = view.Lineage(m.Tree(), a); found {
		reply.Node = new(view.Node(m.Tree(), a, m.Tree().State(a, m.now)))
	}
	if reply.Value != nil && !request.NoPeers {
		reply.Value.Peers = view.Peers(m.Tree(), a, m.now)
	}
	return reply, nil
}
