package lineage

import (
	"iter"
	"slices"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// maxOpenCalls bounds the windows of one conversation: hosts leave some calls without an end.
const maxOpenCalls = 128

// Call is a tool call that has begun and not ended.
type Call struct {
	Conversation, ID, Tool, InputDigest, Generation string
	OpenedAt                                        events.Time
	// late is set if later hooks were journaled before its start, so that it may have ended already.
	late bool
}

// Facts implements [reducer.Row].
func (c *Call) Facts(f *reducer.Facts) {
	f.String("conversation", &c.Conversation)
	f.String("id", &c.ID)
	f.String("tool", &c.Tool)
	f.String("inputDigest", &c.InputDigest)
	f.String("generation", &c.Generation)
	f.Time("openedAt", &c.OpenedAt)
	f.Bool("late", &c.late)
}

// OpenMCPCalls yields the open calls to MCP tools, oldest first.
func (t *Tree) OpenMCPCalls() iter.Seq[Call] { return t.mcpCalls.Rows(everyone) }

// OpenCalls yields one conversation's open calls, oldest first.
func (t *Tree) OpenCalls(conversation string) iter.Seq[Call] { return t.callsOf.Rows(conversation) }

// AwaitedByParent reports whether the call that started a has not ended. Its parent then takes no
// further step until a has finished.
func (t *Tree) AwaitedByParent(a Agent) bool {
	_, open := t.calls.Get(pair(a.Parent, a.SpawnCall))
	return open
}

func (t *Tree) trackCalls(h hook) {
	for _, call := range h.Batch {
		t.take(callInBatch)
		t.calls.Delete(pair(h.Conversation, call.ID))
	}
	switch {
	case h.Kind == events.TurnEnd:
		for _, call := range slices.Collect(t.callsOf.Rows(h.Conversation)) {
			if !h.before(call.OpenedAt) {
				t.take(callTurnEnds)
				t.calls.Delete(pair(h.Conversation, call.ID))
			}
		}
	case h.Call == nil || h.Call.ID == "":
	case h.Kind == events.ToolBefore:
		if t.callsOf.Count(h.Conversation) >= maxOpenCalls {
			t.take(callTooMany)
			oldest, _ := t.callsOf.First(h.Conversation)
			t.calls.Delete(pair(h.Conversation, oldest.ID))
		}
		t.take(callOpens)
		t.calls.Put(pair(h.Conversation, h.Call.ID), Call{
			Conversation: h.Conversation, ID: h.Call.ID, Tool: h.Call.Tool, InputDigest: h.Call.InputDigest,
			Generation: h.Generation, OpenedAt: h.ObservedAt, late: h.overtaken,
		})
	case h.Kind == events.ToolAfter || h.Kind == events.ToolFailure:
		t.take(callCloses)
		t.calls.Delete(pair(h.Conversation, h.Call.ID))
	}
}
