package verify

import (
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/reducer"
)

// keptHooks is how many later hooks may pass before a hook's admission is judged without it.
const keptHooks = 1 << 14

// choices follows the hooks, and all that may alter what is due between a hook and its admission.
type choices struct {
	fold   *projections.Fold
	counts *Choices
	// hooks holds the latest hooks by event id, and olderHooks those before them.
	hooks, olderHooks map[string]openHook
	// revived gives the last position at which an unfinished notice may have become due again.
	revived map[string]uint64
	// changes counts the records and changes that could have altered what is due for someone.
	changes uint64
	// lastMove is where an agent's place last changed, and lastUpgrade where the rules did.
	lastMove, lastUpgrade uint64
}

// openHook is a hook that may still get an admission.
type openHook struct {
	position uint64
	speaker  events.Principal
	// changes is [choices.changes] at the hook.
	changes uint64
	// notShown and due say how the hook has been counted.
	notShown, due bool
}

// note follows a record that has just been folded.
func (c *choices) note(r *reducer.Applied) {
	_, isAdmission := r.Body.(*events.Admitted)
	for _, change := range r.Changes {
		switch change.Table {
		case "agent":
			if placeOf(change.Before) != placeOf(change.After) {
				c.lastMove = r.Position
			}
		case "notice":
			c.changes++
			if n, exists := change.After.(*notices.Notice); !exists || n.Finished() {
				delete(c.revived, change.Key)
			} else if change.Before != nil && !isAdmission {
				c.revived[change.Key] = r.Position
			}
		case "receipt":
			c.changes++
		}
	}
	switch body := r.Body.(type) {
	case *events.Hook:
		c.noteHook(body, r)
	case *events.Published:
		c.changes++ // a route's notice is counted as waiting before the ledger can refuse it
	case *events.Upgraded:
		c.lastUpgrade = r.Position
	}
}

// placeOf gives the root under which an agent is placed, or "".
func placeOf(row reducer.Row) string {
	if a, exists := row.(*lineage.Agent); exists && a.Placed {
		return a.Root
	}
	return ""
}

func (c *choices) noteHook(h *events.Hook, r *reducer.Applied) {
	if h.Via != "" || r.Outcome.Status != "" || !hosts.Carries(h) {
		return
	}
	speaker := c.fold.Tree().Speaker(h)
	hook := openHook{position: r.Position, speaker: speaker.Principal(), changes: c.changes, notShown: r.Due == nil}
	if hook.notShown {
		c.counts.NotShown++
		hook.due = len(c.fold.Ledger().Due(hook.speaker, r.At)) > 0
	}
	if hook.due {
		c.counts.NotShownButDue++
	}
	if _, taken := c.hook(h.ID); taken {
		// Two hooks share an id, so there is no telling which of them an admission answers.
		hook = openHook{}
	}
	if len(c.hooks) == keptHooks {
		c.olderHooks = c.hooks
		c.hooks = make(map[string]openHook, keptHooks)
	}
	c.hooks[h.ID] = hook
}

func (c *choices) hook(id string) (openHook, bool) {
	hook, found := c.hooks[id]
	if !found {
		hook, found = c.olderHooks[id]
	}
	return hook, found
}

// answered gives the hook that an admission answers, or the zero value for a client's admission.
func (c *choices) answered(a *events.Admitted) openHook {
	hook, _ := c.hook(a.InvocationID)
	// A client may borrow a hook's id. It names its actor, or else has other axes.
	borrowed := a.Principal.Actor != "" || !hook.notShown && !sameAxes(a.Principal, hook.speaker)
	if hook.position == 0 || borrowed {
		return openHook{}
	}
	delete(c.hooks, a.InvocationID)
	delete(c.olderHooks, a.InvocationID)
	if hook.notShown {
		c.counts.NotShown--
	}
	if hook.due {
		c.counts.NotShownButDue--
	}
	return hook
}
