package hosts

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/events"
)

// gaps are facts that a host's payloads leave out, and that follow from its earlier hooks. The node
// fills them in before it journals a hook, so the reducers need not know.
type gaps struct {
	// root means that a subagent names at most its parent.
	root bool
	// childStopsWithTurn means that a subagent's stop looks like the end of a root's turn.
	childStopsWithTurn bool
	// callID means that the end of a call has none. Its beginning goes by its hook's event id.
	callID bool
	// asker means that a request for permission names only the root.
	asker bool
	// earlyEnd means that a headless run reports its end while subagents still work, and again later.
	earlyEnd bool
	// isSpawn, if set, says whether a call could be the one that has started the speaker. It is asked
	// at a subagent's hooks of the kind spawnAt.
	isSpawn func(origin *events.Origin, callID, label string) bool
	spawnAt events.Kind
}

// HasGaps reports whether any hook of this one's host may have some.
func HasGaps(h *events.Hook) bool {
	g := Named(h.Host).gaps
	return g.root || g.callID || g.asker || g.earlyEnd || g.isSpawn != nil
}

// LacksRoot reports whether a hook's root is to be found from its parent, or its speaker's earlier hooks.
func LacksRoot(h *events.Hook) bool { return h.Root == "" && Named(h.Host).gaps.root }

// SetRoot also corrects what was read on the guess that the speaker is a root.
func SetRoot(h *events.Hook, root string) {
	h.Root, h.Session = root, root
	if h.Conversation == root {
		return
	}
	h.Trigger = ""
	if h.Kind == events.TurnEnd && Named(h.Host).gaps.childStopsWithTurn {
		h.Kind = events.AgentStop
	}
}

// LacksCallID reports whether a hook ends a call that is known only by its tool and arguments.
func LacksCallID(h *events.Hook) bool {
	ends := h.Kind == events.ToolAfter || h.Kind == events.ToolFailure
	return ends && h.Call != nil && h.Call.ID == "" && Named(h.Host).gaps.callID
}

// SetCallID gives such a hook its call.
func SetCallID(h *events.Hook, id string) {
	h.Call.ID = id
	for i := range h.Batch {
		h.Batch[i].ID = id
	}
}

// LacksAsker reports whether a hook names the root for a dialog that any agent of its tree may have opened.
func LacksAsker(h *events.Hook) bool {
	return h.Kind == events.Permission && h.Conversation == h.Root && Named(h.Host).gaps.asker
}

// Spawns reports whether a host's tool waits for a subagent.
func Spawns(host, tool string) bool { return Named(host).tool(tool).spawns }

// MayEndEarly reports whether a hook tells of an end that counts only once no subagent works.
func MayEndEarly(h *events.Hook) bool {
	return h.Kind == events.SessionEnd && h.Headless && Named(h.Host).gaps.earlyEnd
}

// LacksSpawn reports whether a subagent's hook has what it takes to find the call that has started it.
func LacksSpawn(h *events.Hook) bool {
	g := Named(h.Host).gaps
	return g.isSpawn != nil && h.Kind == g.spawnAt && h.Origin != nil
}

// CouldBeSpawn is for a hook that [LacksSpawn].
func CouldBeSpawn(h *events.Hook, callID, label string) bool {
	return Named(h.Host).gaps.isSpawn(h.Origin, callID, label)
}

// SetSpawn gives such a hook its call. Without one it takes out what was only there to find it.
func SetSpawn(h *events.Hook, spawn events.Spawn, label string) {
	if strings.HasSuffix(h.Origin.CallID, taskMarkEnd) {
		h.Origin.CallID = ""
	}
	if spawn.CallID != "" {
		h.Origin.Parent, h.Origin.CallID = spawn.Parent, spawn.CallID
		h.Origin.Label = cmp.Or(h.Origin.Label, label)
		h.AgentType = cmp.Or(h.AgentType, label)
	}
}

// Where only its task ties a subagent to a call, the call's id begins with a mark of the task, and the
// subagent's prompt hook brings that mark for an id.

const taskMarkEnd = "~"

func taskMark(task string) string {
	return strconv.FormatUint(xxhash.Sum64String(strings.TrimSpace(task)), 36) + taskMarkEnd
}

func hasSameTask(origin *events.Origin, callID, _ string) bool {
	return origin.CallID != "" && strings.HasPrefix(callID, origin.CallID)
}

// endsWait says that a spawn call has ended with its child, so that nobody expects one any more.
func (r *reading) endsWait() { r.Batch = []events.BatchCall{{ID: r.Call.ID}} }
