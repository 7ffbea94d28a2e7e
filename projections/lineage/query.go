package lineage

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
)

// State is an agent's liveness at the time of a query.
type State string

// The states. Stale and stopped agents still resolve and can be addressed, but are nobody's peers.
const (
	Live    State = "live"
	Stale   State = "stale"
	Stopped State = "stopped"
)

// StaleAfter is how long an agent stays live with no hook from itself or a descendant. A root
// whose process is known stays live until that exits.
const StaleAfter = 30 * events.Minute

// Agent looks up a conversation, placed or not.
func (t *Tree) Agent(conversation string) (Agent, bool) { return t.agents.Get(conversation) }

// Prefixed yields the agents whose conversation begins with prefix, by id.
func (t *Tree) Prefixed(prefix string) iter.Seq2[string, Agent] { return t.agents.Prefixed(prefix) }

// Running yields the members of a root's tree that have not stopped, the root among them.
func (t *Tree) Running(root string) iter.Seq[Agent] { return t.openByTree.Rows(root) }

// Len counts the agents.
func (t *Tree) Len() int { return t.agents.Len() }

// Speaker returns the agent that sent h. It is unplaced if the tree contradicts the hook.
func (t *Tree) Speaker(h *events.Hook) Agent {
	a, _ := t.agents.Get(h.Conversation)
	a.Placed = a.Placed && (h.Root == "" || h.Root == a.Root)
	a.Conversation, a.Host, a.Machine, a.Session = h.Conversation, h.Host, h.Machine, h.Session
	a.Workspace, a.Repository, a.Branch, a.Generation = h.Workspace, h.Repository, h.Branch, h.Generation
	return a
}

// Resolution says how well a placed agent's place is known. It is [Confirmed] only if no edge
// above it is a guess.
func (t *Tree) Resolution(a Agent) Resolution { return walk{tree: t}.resolution(a) }

// State gives the liveness of a at the time now.
func (t *Tree) State(a Agent, now events.Time) State {
	return walk{tree: t, since: now - StaleAfter + 1}.state(a)
}

func state(a Agent, active bool) State {
	switch {
	case a.stopped():
		return Stopped
	case active:
		return Live
	default:
		return Stale
	}
}

// heardSince gives the agents that have been active since a time, or have a descendant that has.
func (t *Tree) heardSince(since events.Time) map[string]bool {
	heard := map[string]bool{}
	for _, a := range t.agents.Prefixed("") {
		if a.LastSeenAt >= since || a.keptLive() {
			t.markUpwards(heard, a)
		}
	}
	return heard
}

func (t *Tree) markUpwards(marked map[string]bool, a Agent) {
	for known := true; known && !marked[a.Conversation]; a, known = t.agents.Get(a.Parent) {
		marked[a.Conversation] = true
	}
}

// Siblings lists every other live agent under the same root, at any depth, the root included.
func (t *Tree) Siblings(a Agent, now events.Time) []Agent {
	return t.livePeers(t.openByTree.Rows(a.Root), a.Conversation, now)
}

// Children lists the live direct children.
func (t *Tree) Children(a Agent, now events.Time) []Agent {
	return t.livePeers(t.byParent.Rows(a.Conversation), a.Conversation, now)
}

// Roots lists the live roots of other trees in the same repository, else the same workspace.
func (t *Tree) Roots(a Agent, now events.Time) []Agent {
	if a.Project() == "" {
		return nil
	}
	return t.livePeers(t.openRoots.Rows(a.Project()), a.Root, now)
}

func (t *Tree) livePeers(candidates iter.Seq[Agent], except string, now events.Time) (peers []Agent) {
	w := t.rememberingWalk(now)
	for a := range candidates {
		if a.Conversation != except && a.Placed && w.state(a) == Live {
			peers = append(peers, a)
		}
	}
	return peers
}

// Listed is an agent with its liveness, and with what [Tree.Resolution] says of it.
type Listed struct {
	Agent
	State      State
	Resolution Resolution
}

// List returns agents by start, then id: all of them, or those that are live or need the user,
// and their ancestors.
func (t *Tree) List(all bool, now events.Time) []Listed {
	heard, shown := t.heardSince(now-StaleAfter+1), map[string]bool{}
	for _, a := range t.agents.Prefixed("") {
		if !all && (heard[a.Conversation] && !a.stopped() || t.NeedsUser(a, now)) {
			t.markUpwards(shown, a)
		}
	}
	var list []Listed
	w := t.rememberingWalk(now)
	for _, a := range t.agents.Prefixed("") {
		if all || shown[a.Conversation] {
			list = append(list, Listed{a, state(a, heard[a.Conversation]), w.resolution(a)})
		}
	}
	slices.SortFunc(list, inOrderOfStart)
	return list
}

func inOrderOfStart(a, b Listed) int {
	return cmp.Or(cmp.Compare(a.StartedAt, b.StartedAt), strings.Compare(a.Conversation, b.Conversation))
}

// needsUserFor is how long an agent counts as needing the user if no process shows it to be there.
const needsUserFor = 24 * events.Hour

// NeedsUser reports whether a waits for a person at the time now. It may be [Stale] meanwhile.
func (t *Tree) NeedsUser(a Agent, now events.Time) bool {
	if !a.Activity.NeedsUser() || a.stopped() || t.Headless(a) {
		return false
	}
	return a.process != "" && !a.displaced || now-a.ActivitySince < needsUserFor
}

// Headless reports whether a belongs to a run that has nobody to ask.
func (t *Tree) Headless(a Agent) bool {
	root, _ := t.agents.Get(a.Root)
	return a.headless || root.headless
}

// ListNeedingUser returns the agents that need the user and their ancestors, by start, then id.
func (t *Tree) ListNeedingUser(now events.Time) (list []Listed) {
	shown := map[string]bool{}
	for a := range t.needing.Rows(everyone) {
		if t.NeedsUser(a, now) {
			t.markUpwards(shown, a)
		}
	}
	w := t.rememberingWalk(now)
	for conversation := range shown {
		a, _ := t.agents.Get(conversation)
		list = append(list, Listed{a, w.state(a), w.resolution(a)})
	}
	slices.SortFunc(list, inOrderOfStart)
	return list
}
