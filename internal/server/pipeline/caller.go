package pipeline

import (
	"cmp"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// A host may report a dialog as its root's, though a subagent's call has opened it. Only the tree
// knows the open calls, so the node finds the caller before it journals the hook.

// findCaller gives such a hook to the agent that waits on the server.
func findCaller(tree *lineage.Tree, h *events.Hook) {
	beginning := h.Call.Tool
	h.Call = nil // a server may also ask outside any call
	if earlier, found := earlierSpeaker(tree, h); found {
		h.Conversation = earlier
	} else if call, found := newestCall(tree, h, beginning); found {
		giveTo(h, call)
	}
}

// findAsker gives a request for permission to the agent whose call has begun last, since a host asks
// as a call begins. One that is asking already comes second.
func findAsker(tree *lineage.Tree, h *events.Hook) {
	if earlier, found := earlierSpeaker(tree, h); found {
		h.Conversation = earlier
		return
	}
	var newest, newestAsking lineage.Call
	for a := range tree.Running(h.Root) {
		best := &newest
		if a.Activity.NeedsUser() {
			best = &newestAsking
		}
		for call := range tree.OpenCalls(a.Conversation) {
			if call.OpenedAt >= best.OpenedAt && !hosts.Spawns(a.Host, call.Tool) {
				*best = call
			}
		}
	}
	if call := cmp.Or(newest, newestAsking); call.ID != "" {
		giveTo(h, call)
	}
}

func giveTo(h *events.Hook, call lineage.Call) {
	h.Conversation, h.Generation = call.Conversation, call.Generation
	h.Call = &events.Call{Tool: call.Tool, InputDigest: call.InputDigest}
}

// earlierSpeaker finds who was given this very hook before, so that it counts as a duplicate.
func earlierSpeaker(tree *lineage.Tree, h *events.Hook) (conversation string, found bool) {
	if h.Via == "" {
		return "", false
	}
	for conversation, a := range tree.Prefixed("") {
		if a.Root == h.Root && tree.HasHistory(conversation, h.ID) {
			return conversation, true
		}
	}
	return "", false
}

// newestCall passes over older ones, since an interrupted call is left open.
func newestCall(tree *lineage.Tree, h *events.Hook, beginning string) (newest lineage.Call, found bool) {
	for call := range tree.OpenMCPCalls() { // oldest first
		caller, _ := tree.Agent(call.Conversation)
		inTree := caller.Root == h.Root && caller.StoppedAt == 0
		couldBe := h.Conversation == h.Root || h.Conversation == call.Conversation
		if inTree && couldBe && strings.HasPrefix(call.Tool, beginning) {
			newest, found = call, true
		}
	}
	return newest, found
}
