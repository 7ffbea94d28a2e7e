package lineage

import (
	"cmp"
	"slices"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// Expected is a child that a spawn call has announced. It has no id yet, so a notice for it is
// addressed to the call. Unlike a [spawn], it is never taken by a guess: it stands until exact
// evidence ties a child to the call, or no child can come.
type Expected struct {
	events.Spawn
	Root, Label string
	// since is the position of the call.
	since    uint64
	calledAt events.Time
}

// Facts implements [reducer.Row].
func (e *Expected) Facts(f *reducer.Facts) {
	f.String("parent", &e.Parent)
	f.String("callId", &e.CallID)
	f.String("root", &e.Root)
	f.String("label", &e.Label)
	f.Position("since", &e.since)
	f.Time("calledAt", &e.calledAt)
}

// Expected lists the announced children that may still come, by parent.
func (t *Tree) Expected(now events.Time) (list []Expected) {
	for _, e := range t.expected.Prefixed("") {
		parent, _ := t.agents.Get(e.Parent)
		if parent.Placed && now-e.calledAt < spawnLifetime {
			e.Root = parent.Root
			list = append(list, e)
		}
	}
	return list
}

// expect notes an addressable call.
func (t *Tree) expect(h hook) {
	if h.Child == nil || !h.Child.Addressable || h.Call == nil || h.Call.ID == "" {
		return
	}
	parent, _ := t.agents.Get(cmp.Or(h.Child.Parent, h.Conversation))
	key := pair(parent.Conversation, h.Call.ID)
	if _, noted := t.expected.Get(key); noted || parent.Conversation == "" {
		return
	}
	t.dropExpected(parent.Root, h.ObservedAt-spawnLifetime)
	t.take(addressOpens)
	t.expected.Put(key, Expected{
		Spawn: events.Spawn{Parent: parent.Conversation, CallID: h.Call.ID},
		Root:  parent.Root, Label: h.Child.Label, since: h.position, calledAt: h.ObservedAt,
	})
}

// tieToCall makes a the child of the call that evidence names, if that call is addressable.
func (t *Tree) tieToCall(a *Agent, callID string) {
	if e, found := t.expected.Get(pair(a.Parent, callID)); found {
		t.take(addressByCall)
		t.tie(a, e)
	}
}

// tieToTask does the same where evidence names a task and no call. A parent's running tasks have
// different names, but an agent that was there before the call has had that name earlier.
func (t *Tree) tieToTask(a *Agent, task string) {
	var named []Expected
	for _, e := range t.expected.Prefixed(pair(a.Parent, "")) {
		if e.Label == task && e.since < a.Since {
			named = append(named, e)
		}
	}
	if len(named) == 1 && a.AddressedCall == "" {
		t.take(addressByTask)
		t.tie(a, named[0])
	}
}

func (t *Tree) tie(a *Agent, e Expected) {
	a.AddressedCall = e.CallID
	t.expected.Delete(pair(e.Parent, e.CallID))
}

// expectNoChild ends the wait for one call's child.
func (t *Tree) expectNoChild(key string) {
	if _, found := t.expected.Get(key); found {
		t.take(addressCloses)
		t.expected.Delete(key)
	}
}

// dropExpected ends the wait for the children that a tree called for up to a time.
func (t *Tree) dropExpected(root string, through events.Time) {
	for _, key := range slices.Collect(t.expectedIn.KeysBetween(root, 0, int64(through))) {
		t.expectNoChild(key)
	}
}

// ChildOf finds the agent that exact evidence ties to an addressable call.
func (t *Tree) ChildOf(spawn events.Spawn) (Agent, bool) {
	for a := range t.byParent.Rows(spawn.Parent) {
		if a.AddressedCall == spawn.CallID {
			return a, true
		}
	}
	return Agent{}, false
}
