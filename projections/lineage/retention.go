package lineage

import (
	"slices"

	"github.com/lineage-node/lineage-node/events"
)

// Silent lists the conversations from which nothing has been heard since cutoff, nor from any
// descendant, but for roots whose process runs. Descendants come before their ancestors.
func (t *Tree) Silent(cutoff events.Time) []string {
	var silent []Agent
	heard := t.heardSince(cutoff)
	for _, a := range t.agents.Prefixed("") {
		if !heard[a.Conversation] {
			silent = append(silent, a)
		}
	}
	slices.SortStableFunc(silent, func(a, b Agent) int { return b.Depth - a.Depth })
	conversations := make([]string, len(silent))
	for i, a := range silent {
		conversations[i] = a.Conversation
	}
	// Some speakers, such as a stray stop, never became agents.
	addStray := func(conversation string, heardAt events.Time) {
		if _, known := t.agents.Get(conversation); !known && heardAt < cutoff {
			conversations = append(conversations, conversation)
		}
	}
	for conversation, r := range t.recent.Prefixed("") {
		addStray(conversation, r.HeardAt)
	}
	for conversation, m := range t.memories.Prefixed("") {
		addStray(conversation, m.HeardAt)
	}
	return conversations
}

func (t *Tree) forget(conversations []string, cutoff events.Time) {
	for _, conversation := range conversations {
		a, known := t.agents.Get(conversation)
		if known && (walk{tree: t, since: cutoff}).isActive(a) || !known && t.heardAt(conversation) >= cutoff {
			t.take(sweepSpares)
			continue
		}
		t.take(sweepForgets)
		t.agents.Delete(conversation)
		t.wakings.Delete(conversation)
		t.recent.Delete(conversation)
		t.memories.Delete(conversation)
		owned := pair(conversation, "")
		t.history.DeletePrefixed(owned)
		t.calls.DeletePrefixed(owned)
		t.denials.DeletePrefixed(owned)
		t.dialogs.DeletePrefixed(owned)
		t.spawns.DeletePrefixed(owned)
		t.expected.DeletePrefixed(owned)
	}
}
