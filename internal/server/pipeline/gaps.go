package pipeline

import (
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// Some hosts leave out of a payload what their earlier hooks have said: a subagent's root, or the id of
// a call. The node fills that in before it journals the hook, so a replay needs to know nothing of it.

func hasGaps(h *events.Hook) bool { return h != nil && (hosts.HasGaps(h) || hosts.IsServersDialog(h)) }

// fillGaps is for a live hook. A host waits for each answer, so the hooks before it have been folded,
// unless they were published without a reply subject.
func (p *Pipeline) fillGaps(h *events.Hook) {
	if !hasGaps(h) {
		return
	}
	if earlier := p.unawaited.Load(); earlier != nil {
		ctx, cancel := context.WithTimeout(context.Background(), api.HookDeadline)
		defer cancel()
		_, _ = earlier.Wait(ctx) // at worst the gaps stay
	}
	p.Engine.View(func(f *projections.Fold) { past{tree: f.Tree()}.fill(h) })
}

// fillFirstPart fills in as many deliveries as can be journaled together, and gives those.
func fillFirstPart(e *engine.Engine, deliveries []wire.Delivery) []wire.Delivery {
	for i, d := range deliveries {
		if !hasGaps(d.Hook) {
			continue
		}
		waits := false
		e.View(func(f *projections.Fold) {
			known := past{tree: f.Tree(), unfolded: deliveries[:i]}
			if waits = i > 0 && known.needsFold(d.Hook); !waits {
				known.fill(d.Hook)
			}
		})
		if waits {
			return deliveries[:i]
		}
	}
	return deliveries
}

// past is what has come before a hook.
type past struct {
	tree *lineage.Tree
	// unfolded are the deliveries that will be journaled together with it.
	unfolded []wire.Delivery
}

// needsFold reports whether only a tree with all earlier hooks can fill this one in.
func (p past) needsFold(h *events.Hook) bool {
	return hosts.IsServersDialog(h) || hosts.LacksAsker(h) || hosts.LacksSpawn(h) || hosts.MayEndEarly(h) ||
		hosts.LacksRoot(h) && p.rootOf(h) == ""
}

func (p past) fill(h *events.Hook) {
	if hosts.LacksRoot(h) {
		p.fillRoot(h)
	}
	switch {
	case hosts.IsServersDialog(h):
		findCaller(p.tree, h)
	case hosts.LacksAsker(h):
		findAsker(p.tree, h)
	case hosts.LacksSpawn(h):
		p.fillSpawn(h)
	case hosts.LacksCallID(h):
		p.fillCallID(h)
	case hosts.MayEndEarly(h) && p.hasRunningSubagent(h.Root):
		h.Kind = events.Notification
	}
}

// fillRoot leaves a subagent unplaced while its parent is unknown.
func (p past) fillRoot(h *events.Hook) {
	root := p.rootOf(h)
	// Only a subagent has a type, so one that has is not guessed to be a root.
	if a, _ := p.tree.Agent(h.Conversation); root == "" && h.RootOnly && a.Type == "" {
		root = h.Conversation
	}
	h.RootOnly = false
	if root != "" {
		hosts.SetRoot(h, root)
	}
}

func (p past) rootOf(h *events.Hook) string {
	known := h.Conversation
	if h.Origin != nil {
		known = h.Origin.Parent
	}
	a, _ := p.tree.Agent(known)
	return a.Root
}

// fillSpawn ties a subagent to a call only if no other could be its own.
func (p past) fillSpawn(h *events.Hook) {
	candidates := slices.DeleteFunc(p.tree.Expected(h.ObservedAt), func(e lineage.Expected) bool {
		isOtherParent := h.Origin.Parent != "" && e.Parent != h.Origin.Parent
		return e.Root != h.Root || isOtherParent || !hosts.CouldBeSpawn(h, e.CallID, e.Label)
	})
	// One that is resumed has its call already.
	a, _ := p.tree.Agent(h.Conversation)
	var sole lineage.Expected
	if len(candidates) == 1 && a.AddressedCall == "" {
		sole = candidates[0]
	}
	hosts.SetSpawn(h, sole.Spawn, sole.Label)
}

// fillCallID takes the newest open call with the same tool and arguments. An older one may have been denied.
func (p past) fillCallID(h *events.Hook) {
	var open []string
	for call := range p.tree.OpenCalls(h.Conversation) {
		if call.Tool == h.Call.Tool && call.InputDigest == h.Call.InputDigest {
			open = append(open, call.ID)
		}
	}
	for _, d := range p.unfolded {
		earlier := d.Hook
		switch {
		case earlier == nil || earlier.Call == nil || earlier.Conversation != h.Conversation:
		case earlier.Kind != events.ToolBefore:
			open = slices.DeleteFunc(open, func(id string) bool { return id == earlier.Call.ID })
		case earlier.Call.Tool == h.Call.Tool && earlier.Call.InputDigest == h.Call.InputDigest:
			open = append(open, earlier.Call.ID)
		}
	}
	if len(open) > 0 {
		hosts.SetCallID(h, open[len(open)-1])
	}
}

func (p past) hasRunningSubagent(root string) bool {
	for a := range p.tree.Running(root) {
		if !a.IsRoot() {
			return true
		}
	}
	return false
}
