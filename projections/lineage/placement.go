package lineage

import (
	"cmp"
	"slices"

	"github.com/lineage-node/lineage-node/events"
)

// placeUnderNamedRoot places the speaker of a host that names the root in every hook.
func (t *Tree) placeUnderNamedRoot(h hook, firstStart bool) {
	a, _ := t.agents.Get(h.Conversation)
	if h.Conversation == h.Root {
		t.makeRoot(a)
		return
	}
	if a.IsRoot() {
		return // two conversations share an id; the root keeps it
	}
	if a.Root != h.Root {
		// The host's word on the root outranks whatever placed the agent elsewhere.
		a.Root, a.Parent, a.Edge, a.StatedDepth, a.SpawnCall, a.SpawnGuessed = h.Root, "", "", 0, "", false
		t.settle(a)
	}
	if _, known := t.agents.Get(h.Root); !known && (h.Kind == events.AgentStart || h.Origin != nil) {
		t.makeRoot(mentioned(h.Root, h))
	}
	if h.Origin != nil {
		t.attach(h.Conversation, *h.Origin, Transcript)
	}
	if firstStart {
		t.claimSpawn(h)
	}
}

func (t *Tree) makeRoot(a Agent) {
	if !a.IsRoot() {
		a.Parent, a.Edge, a.StatedDepth = "", Native, 0
		a.SpawnCall, a.SpawnGuessed, a.Handle, a.Path, a.Parallel = "", false, "", "", false
		t.settle(a)
	}
}

// attach applies exact evidence about an agent's parent, moving the agent if it was misfiled.
// Evidence that cannot be true, because it would make a cycle or cross trees, is ignored.
func (t *Tree) attach(conversation string, origin events.Origin, edge Resolution) {
	a, _ := t.agents.Get(conversation)
	if origin.Parent == "" || a.IsRoot() {
		return
	}
	if a.Parent != origin.Parent {
		parent, known := t.agents.Get(origin.Parent)
		if a.Edge == Transcript && edge != Transcript || known && parent.Root != a.Root || t.descends(origin.Parent, conversation) {
			return
		}
		a.Parent, a.StatedDepth, a.SpawnCall, a.SpawnGuessed = origin.Parent, 0, "", false
	}
	if a.Edge != Transcript {
		a.Edge = edge
	}
	a.StatedDepth = cmp.Or(origin.Depth, a.StatedDepth)
	a.Path = cmp.Or(origin.Path, a.Path)
	a.Name = cmp.Or(origin.Label, a.Name)
	t.consumeSpawn(&a, origin.CallID)
	t.settle(a)
}

// descends reports whether conversation is ancestor or lies below it.
func (t *Tree) descends(conversation, ancestor string) bool {
	for conversation != "" && conversation != ancestor {
		a, _ := t.agents.Get(conversation)
		conversation = a.Parent
	}
	return conversation != ""
}

// settle stores a, deriving its root and depth from its parent, and does the same for every
// descendant whose place changes as a result.
func (t *Tree) settle(a Agent) {
	for queue := []Agent{a}; len(queue) > 0; queue = queue[1:] {
		a = queue[0]
		parent, parentKnown := t.agents.Get(a.Parent)
		if parentKnown {
			a.Root = parent.Root
		}
		switch {
		case a.IsRoot():
			a.Placed, a.Root, a.Depth = true, a.Conversation, 0
		case parent.Placed:
			a.Placed, a.Depth = true, parent.Depth+1
		default:
			a.Placed, a.Depth = a.StatedDepth > 0, a.StatedDepth
		}
		stored, known := t.agents.Get(a.Conversation)
		if stored != a {
			t.put(a)
		}
		if !known || stored.Placed != a.Placed || stored.Root != a.Root || stored.Depth != a.Depth {
			queue = slices.AppendSeq(queue, t.byParent.Rows(a.Conversation))
		}
	}
}
