package lineage

import "github.com/lineage-node/lineage-node/events"

// walk answers the questions that depend on an agent's ancestors or descendants. One that
// remembers its answers visits each agent once, however deep the tree is.
type walk struct {
	tree *Tree
	// since is the earliest time at which a hook counts as activity.
	since events.Time
	// guesses and active are nil in a walk for one agent.
	guesses map[string]Resolution
	active  map[string]bool
}

func (t *Tree) rememberingWalk(now events.Time) walk {
	return walk{tree: t, since: now - StaleAfter + 1, guesses: map[string]Resolution{}, active: map[string]bool{}}
}

func (w walk) resolution(a Agent) Resolution {
	if a.Edge != Confirmed {
		return a.Edge
	}
	return w.nearestGuess(a)
}

// nearestGuess gives the first edge from a upwards that is not exact, or else [Confirmed].
func (w walk) nearestGuess(a Agent) Resolution {
	if a.IsRoot() {
		return Confirmed
	}
	if !a.Edge.exact() {
		return a.Edge
	}
	if guess, remembered := w.guesses[a.Conversation]; remembered {
		return guess
	}
	guess := Confirmed
	if parent, known := w.tree.agents.Get(a.Parent); known {
		guess = w.nearestGuess(parent)
	}
	if w.guesses != nil {
		w.guesses[a.Conversation] = guess
	}
	return guess
}

func (w walk) state(a Agent) State { return state(a, !a.stopped() && w.isActive(a)) }

// isActive reports whether a or one of its descendants has been active, or is kept live by its process.
func (w walk) isActive(a Agent) bool {
	if a.LastSeenAt >= w.since || a.keptLive() {
		return true
	}
	active, remembered := w.active[a.Conversation]
	if remembered {
		return active
	}
	for child := range w.tree.byParent.Rows(a.Conversation) {
		if active = w.isActive(child); active {
			break
		}
	}
	if w.active != nil {
		w.active[a.Conversation] = active
	}
	return active
}
